#include <sys/wait.h>

#include <csignal>

#include "cli/program.hpp"
#include "clvox/filters/gaussian.hpp"

using namespace clvox;
using namespace clvox::test;
namespace fs = std::filesystem;

namespace {

const Words smooth{"gaussian", "in.mha", "out.mha"};

AnyImage put_input(const Workspace& work) {
  AnyImage input =
      noise(test_context(), {Grid({20, 9, 7}, {.spacing = {0.5, 1.0, 2.0}, .origin = -3.0}), PixelType::int16}, 1);
  work.put("in.mha", input);
  work.put("out.mha", "old");
  return input;
}

/// The size of the hidden file that is being written, or 0.
std::uintmax_t unfinished_bytes(const Workspace& work) {
  for (const auto& entry : fs::directory_iterator(work.path())) {
    std::error_code gone;
    const std::uintmax_t bytes = fs::file_size(entry.path() / "new/out.mha", gone);
    if (entry.path().filename().string().starts_with('.') && !gone) return bytes;
  }
  return 0;
}

}  // namespace

TEST_CASE("gaussian's flags reach the filter") {
  const Workspace work;
  const AnyImage input = put_input(work);
  const auto check = [&](const Words& flags, const GaussianOptions& options, PixelType type) {
    work.succeeds(smooth + flags);
    const AnyImage output = work.image("out.mha");
    CHECK(output.type() == type);
    CHECK(output.grid().matches(input.grid()));
    CHECK(values_of(output) == values_of(gaussian(input, options, {.type = type})));
  };
  check({"--sigma", "1.5"}, {.sigma = 1.5}, PixelType::int16);
  check({"--sigma=1,0,2", "--max-error", "0.2", "--type", "float32", "--memory", "1GiB"},
        {.sigma = {1.0, 0.0, 2.0}, .max_error = 0.2}, PixelType::float32);
  check({"--sigma", "1.5", "--no-use-spacing"}, {.sigma = 1.5, .use_spacing = false}, PixelType::int16);
  check({"--sigma", "1.5", "--no-use-spacing", "--use-spacing"}, {.sigma = 1.5}, PixelType::int16);
}

TEST_CASE("a file may be its own output") {
  const Workspace work;
  const AnyImage input = put_input(work);
  work.succeeds({"gaussian", "in.mha", "in.mha", "--sigma", "1"});
  CHECK(values_of(work.image("in.mha")) == values_of(gaussian(input)));
}

TEST_CASE("one line names the device and the time; --quiet keeps only warnings") {
  const Workspace work;
  put_input(work);
  const Outcome outcome = work.succeeds(smooth + Words{"--sigma", "1"});
  CHECK(outcome.out.empty());
  CHECK_HAS(outcome.err, " s on " + test_context().device().name);
  CHECK(outcome.err.find_first_of("\r\n") == outcome.err.size() - 1);
  CHECK(work.succeeds(smooth + Words{"--sigma", "1", "--quiet"}).err.empty());
  CHECK(work.succeeds(smooth + Words{"--sigma", "5", "--max-radius", "1", "--quiet"})
            .err.starts_with("clvox: warning: "));
}

TEST_CASE("a terminal gets a progress bar, which is erased at the end") {
  const Workspace work;
  put_input(work);
  const Outcome outcome = work.run(smooth + Words{"--sigma", "1"}, {.terminal = true});
  CHECK(outcome.status == 0);
  CHECK_HAS(outcome.err, "\rgaussian [" + std::string(30, '-') + "]   0%");
  CHECK_HAS(outcome.err, "\rgaussian [" + std::string(30, '#') + "] 100%");
  CHECK_HAS(outcome.err, "    \rclvox: gaussian took");
  CHECK(work.run(smooth + Words{"--sigma", "1", "--quiet"}, {.terminal = true}).err.empty());
}

TEST_CASE("bad input gives one line and leaves the old output") {
  const Workspace work;
  put_input(work);
  work.put("cut.mha", work.bytes("in.mha").substr(0, 1500));
  work.fails(1, "sigma is -1", smooth + Words{"--sigma", "-1"});
  work.fails(1, "sigma along y is nan", smooth + Words{"--sigma", "1,NaN,1"});
  work.fails(1, "2 values for 3 axes", smooth + Words{"--sigma", "1,1"});
  work.fails(1, "1.0 KiB", smooth + Words{"--sigma", "1", "--memory", "1K"});
  work.fails(1, "cannot read gone .mha: No such file", {"gaussian", "gone\n.mha", "out.mha", "--sigma", "1"});
  work.fails(1, "cannot read cut.mha: it is cut off", {"gaussian", "cut.mha", "out.mha", "--sigma", "1"});
  // With a device that does not exist, to show that the output is checked first.
  work.fails(1, "cannot write gone/out.mha", {"gaussian", "in.mha", "gone/out.mha", "--sigma", "1", "--device", "99"});
}

TEST_CASE("Ctrl-C while writing leaves the old output and no other file") {
  const Workspace work;
  work.put("in.mha", "NDims = 3\nDimSize = 512 512 100\nElementType = MET_UCHAR\nElementDataFile = LOCAL\n" +
                         std::string(512 * 512 * 100, 'x'));
  const auto interrupt_when_writing = [&](pid_t process) {
    siginfo_t ended{};
    while (unfinished_bytes(work) == 0 && ended.si_pid == 0)
      waitid(P_PID, process, &ended, WEXITED | WNOHANG | WNOWAIT);
    kill(process, SIGINT);
  };
  // On a busy machine the writing may be over before the signal arrives.
  bool interrupted = false;
  for (int attempt = 0; attempt < 10 && !interrupted; ++attempt) {
    work.put("out.mha", "old");
    const Outcome outcome =
        work.run(smooth + Words{"--sigma", "0", "--type", "float32"}, {.meanwhile = interrupt_when_writing});
    CHECK(std::distance(fs::directory_iterator(work.path()), {}) == 2);
    interrupted = outcome.status == -SIGINT && fs::file_size(work / "out.mha") == 3;
  }
  CHECK(interrupted);
}
