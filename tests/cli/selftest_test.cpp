#include <algorithm>
#include <cmath>

#include "cli/program.hpp"
#include "clvox/runtime/kernel_manager.hpp"
#include "selftest/report.hpp"

using namespace clvox;
using namespace clvox::test;
using selftest::Comparison;
using selftest::Trial;
using selftest::Values;

TEST_CASE("a comparison sees one wrong value, a NaN, a wrong length and too little judged") {
  const Values right{1, -4, 2};
  CHECK(Comparison(right, right).error() == 0);
  CHECK(Comparison(Values{1, -4, 3}, right).error() == 0.25);
  CHECK(Comparison(Values{0.5}, {0}).error() == 0.5);
  CHECK(Comparison(Values{9, -4, 2}, {NAN, -4, 2}).error() == 0);
  for (const Comparison& bad : {Comparison(Values{NAN, -4, 2}, right), Comparison(Values{1, -4}, right),
                                Comparison(right, {NAN, NAN, 2}), Comparison(Values{}, {})}) {
    CHECK(std::isinf(bad.error()));
  }
}

TEST_CASE("wrong results and broken kernels fail their checks, and the rest still run") {
  std::string report;
  const auto kernel_writes = [&](const std::string& code) {
    return [&report, code](const Trial& trial) {
      CHECK(report.back() == ' ');  // Its line has begun.
      const AnyImage out(trial.context, {Grid({1})});
      KernelManager(trial.context, "kernel void k(global float* out) { *out = " + code + "; }")
          .kernel("k")
          .launch({.size = {1}, .group = {1}}, overwrites(out));
      return Comparison(out, Values{4});
    };
  };
  const selftest::Checks checks{{"wrong", 0.2, kernel_writes("5")},
                                {"broken", 1, kernel_writes("no_such_name")},
                                {"near", 0.25, kernel_writes("5")}};
  const auto tally = run_checks(checks, {test_context()}, [&](std::string_view text) { report += text; });
  CHECK(tally.failed == 2);
  CHECK_HAS(report, " FAILED      0.25       0.2 ");
  CHECK_HAS(report, "\n    kernel k does not compile");
  CHECK_HAS(report, "no_such_name");
  CHECK_HAS(report, "\nFAILED: 1 ok, 2 failed, 0 skipped");
}

TEST_CASE("selftest reports the device and the chosen checks") {
  const Workspace work;
  const std::string report = work.succeeds({"selftest", "--only", "transfers$"}).out;
  CHECK(report.starts_with("clvox     0."));
  CHECK_HAS(report, test_context().device().name);
  CHECK_HAS(report, test_context().device().driver);
  CHECK_HAS(report, "\nruntime/staged-transfers ");
  CHECK_HAS(report, "\nPASSED: 3 ok, 0 failed, 0 skipped");
  CHECK(work.succeeds({"selftest", "--list", "--only", "^fft/c"}).out == "fft/convolution\n");
  work.fails(2, "no check matches \"abacus\"", {"selftest", "--only", "abacus"});
  work.fails(2, "\"(\" is no regular expression", {"selftest", "--only", "("});
}

TEST_CASE("selftest exits with 1 after a failure") {
  // The first check's image has a million bytes, and the last one's 283,500.
  const Outcome outcome = Workspace().run({"selftest", "--only", "^runtime/(pinned-)?transfers", "--memory", "900K"});
  CHECK(outcome.status == 1);
  CHECK_HAS(outcome.out, "\nFAILED: 1 ok, 1 failed");
  CHECK_HAS(outcome.err, "1 of the checks failed");
}

TEST_CASE("every check passes, and would fail on a result that is slightly too large" * doctest::skip(!full_run())) {
  for (const selftest::Check& check : selftest::all_checks()) {
    CAPTURE(check.name);
    const DeviceInfo device = test_context().device();
    if (check.needs == selftest::Needs::doubles && !device.has_doubles) continue;
    if (check.needs == selftest::Needs::images && !device.has_images) continue;
    Comparison found = check.run({test_context()});
    CHECK(found.error() <= check.tolerance);
    for (double& value : found.actual) value = 1.02 * value + 0.002;
    CHECK(found.error() > check.tolerance);
  }
}
