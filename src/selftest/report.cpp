#include "selftest/report.hpp"

#include <fmt/format.h>

#include <chrono>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "runtime/programs/first_use.hpp"

namespace clvox::selftest {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

/// The rest of the check's line, and what follows it.
std::string outcome(const Check& check, const Trial& trial, Tally& tally) {
  if (const auto lack = lacking(trial.context.device(), check.needs); !lack.empty()) {
    ++tally.skipped;
    return fmt::format("skipped: the device has no {}\n", lack);
  }
  const auto start = Clock::now();
  std::string error = "-";
  std::string cause;
  bool passed = false;
  try {
    const double found = check.run(trial).error();
    error = fmt::format("{:.2g}", found);
    passed = found <= check.tolerance;
  } catch (const std::exception& thrown) {
    cause = "    ";
    for (const char letter : detail::trim(thrown.what())) cause += letter == '\n' ? "\n    " : std::string(1, letter);
    cause += '\n';
  }
  ++(passed ? tally.passed : tally.failed);
  return fmt::format("{:<6} {:>9} {:>9.2g} {:>7.2f}\n{}", passed ? "ok" : "FAILED", error, check.tolerance,
                     seconds_since(start), cause);
}

}  // namespace

std::string describe_system(const DeviceInfo& device) {
  const auto said = [](bool has) { return has ? "yes" : "no"; };
  using detail::readable_bytes;
  return fmt::format("system    {}\n", detail::operating_system()) +
         fmt::format("device    {} ({}, {}, {} compute units)\n", device.name, device.vendor, name_of(device.type),
                     device.compute_units) +
         fmt::format("driver    {} ({})\n", device.driver, device.platform) +
         fmt::format("memory    {}; largest buffer {}; local {}; shared with the host: {}\n",
                     readable_bytes(device.memory), readable_bytes(device.largest_buffer),
                     readable_bytes(device.local_memory), said(device.shares_host_memory)) +
         fmt::format("kernels   largest group {} ({}); doubles: {}; images: {}\n", device.largest_group,
                     fmt::join(device.largest_group_sides, " x "), said(device.has_doubles), said(device.has_images));
}

Tally run_checks(const Checks& checks, const Trial& trial, const std::function<void(std::string_view)>& write) {
  const auto start = Clock::now();
  detail::observe_kernels(trial.context, [](const detail::KernelUse&) {});
  Tally tally;
  write(fmt::format("{:<34} {:<6} {:>9} {:>9} {:>7}\n", "check", "result", "error", "tolerance", "seconds"));
  for (const Check& check : checks) {
    write(fmt::format("{:<34} ", check.name));
    write(outcome(check, trial, tally));
  }
  write(fmt::format("\n{}: {} ok, {} failed, {} skipped, in {:.1f} s\n", tally.failed == 0 ? "PASSED" : "FAILED",
                    tally.passed, tally.failed, tally.skipped, seconds_since(start)));
  return tally;
}

}  // namespace clvox::selftest
