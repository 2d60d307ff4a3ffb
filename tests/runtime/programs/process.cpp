// What can be tested only in a process of its own. The argument names the case; the exit status is the verdict.

#include <cstdlib>
#include <iostream>
#include <optional>
#include <random>

#include "clvox/error.hpp"
#include "clvox/runtime/context.hpp"
#include "clvox/runtime/kernel_manager.hpp"

namespace {

using namespace clvox;

// The source is new each time, so that a driver that compiles at the first launch is still doing so at exit.
void queue_work(const Context& context) {
  const Kernel kernel = KernelManager(context, R"(
    kernel void spin(global uint* out) {
      uint x = SEED + get_global_id(0);
      for (int i = 0; i < 2000; ++i) x = x * x + i;
      out[get_global_id(0)] = x;
    })",
                                      {.defines = {{"SEED", std::random_device()()}}})
                            .kernel("spin");
  const Queue other(context);
  for (const std::int64_t group : {1, 2, 4}) {
    kernel.launch({.size = {1024}, .group = {group}, .queue = other}, overwrites(context.buffers().allocate(4096)));
  }
}

// Made before main() or within it. The second is destroyed after all of the driver's statics.
const std::optional<Context> early =
    std::getenv("CLVOX_TEST_EARLY") != nullptr ? std::optional(Context()) : std::nullopt;
std::optional<Context> late;

int no_device(const std::string& cause) {
  if (!list_devices().empty()) return 1;
  try {
    const Context context;
  } catch (const DeviceError& error) {
    const std::string message = error.what();
    std::cout << message << '\n';
    return message.find(cause) != std::string::npos && message.find("install") != std::string::npos ? 0 : 1;
  }
  return 1;
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string name = argc == 2 ? argv[1] : "";
  if (name == "no_device") return no_device("OCL_ICD_VENDORS");
  if (name == "no_loader") return no_device("libOpenCL.so.1 cannot be loaded");
  if (name == "global_context") {
    queue_work(early.value());
  } else if (name == "late_global_context") {
    queue_work(late.emplace());
  } else if (name == "exit_with_work_queued") {
    const Context context;
    queue_work(context);
    std::exit(0);
  } else {
    return 2;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
