#include "tomo/solvers/vector_algebra.hpp"

#if CLVOX_HAVE_CLBLAST

#include <clblast_c.h>
#include <fmt/core.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "base/shared_library.hpp"
#include "clvox/error.hpp"
#include "plan/step.hpp"
#include "runtime/internal.hpp"

namespace clvox::detail {
namespace {

struct ClblastFunctions {
  decltype(&CLBlastSaxpy) axpy{};
  decltype(&CLBlastOverrideParameters) override_parameters{};
  decltype(&CLBlastClearCache) clear_cache{};
  bool complete{};
};

/// Set as the program ends, just before CLBlast's statics are destroyed. A static context outlives those.
std::atomic<bool> clblast_has_ended;

const ClblastFunctions& clblast() {
  static const ClblastFunctions functions = [] {
    const std::vector<std::string> files{"libclblast.so.1", "libclblast.1.dylib", "clblast.dll", "libclblast.dll"};
    ClblastFunctions found;
    found.complete = load_function(found.axpy, "CLBlastSaxpy", files) &&
                     load_function(found.override_parameters, "CLBlastOverrideParameters", files) &&
                     load_function(found.clear_cache, "CLBlastClearCache", files) &&
                     std::atexit([] { clblast_has_ended = true; }) == 0;
    return found;
  }();
  return functions;
}

void check_clblast(CLBlastStatusCode status, std::string_view routine) {
  if (status == CLBlastSuccess) return;
  const std::string text = fmt::format("CLBlast's {} failed with {}", routine, status_name(static_cast<int>(status)));
  if (is_out_of_memory(static_cast<int>(status))) throw OutOfMemory(text);
  throw DeviceError(text);
}

/// Lives as long as a context that has used CLBlast, whose process-wide cache would keep the OpenCL context for ever.
struct ClblastUser {
  ClblastUser() = default;
  ClblastUser(const ClblastUser&) = delete;
  ClblastUser& operator=(const ClblastUser&) = delete;
  ~ClblastUser() {
    if (!clblast_has_ended) clblast().clear_cache();
  }

  std::once_flag prepared;
};

void prepare_clblast(const Context& context) {
  std::call_once(Internal::state(context)->attachment<ClblastUser>().prepared, [&device = context.device()] {
    if (device.largest_group >= 1024) return;
    // Its tuned groups take no account of what the device allows.
    const std::size_t group = device.largest_group >= 256 ? 256 : 64;
    std::array names{"WGS", "WPT", "VW"};
    const std::array<std::size_t, 3> values{group, 1, 1};
    check_clblast(clblast().override_parameters(device.id, "Xaxpy", CLBlastPrecisionSingle, names.size(), names.data(),
                                                values.data()),
                  "set-up");
  });
}

}  // namespace

bool clblast_is_installed() { return clblast().complete; }

void clblast_add(const AnyImage& y, float factor, const AnyImage& x, const Call& call) {
  const auto enqueue = [&](cl_command_queue queue, const std::vector<cl_mem>& buffers) {
    check_clblast(clblast().axpy(x.info().values(), factor, buffers[0], 0, 1, buffers[1], 0, 1, &queue, nullptr),
                  "Axpy");
  };
  prepare_clblast(x.context());
  Step(call.queue.value_or(x.context().queue()), {}, {}, call.after)
      .external({.uses = arguments(reads(x), updates(y)), .enqueue = enqueue, .name = "CLBlast Axpy"});
}

}  // namespace clvox::detail

#endif
