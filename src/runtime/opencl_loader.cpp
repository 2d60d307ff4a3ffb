#include "runtime/opencl_loader.hpp"

#include <fmt/core.h>

#include <string>
#include <vector>

#include "base/shared_library.hpp"
#include "clvox/error.hpp"

namespace clvox::detail {
namespace {

#if defined(_WIN32)
constexpr const char* loader_file = "OpenCL.dll";
constexpr const char* loader_remedy = "install the graphics driver from your GPU's maker, which has it";
#elif defined(__APPLE__)
constexpr const char* loader_file = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
constexpr const char* loader_remedy = "clvox needs a macOS that has this framework";
#else
constexpr const char* loader_file = "libOpenCL.so.1";
constexpr const char* loader_remedy =
    "install it with your GPU's OpenCL driver, or with PoCL to run on the CPU "
    "(Debian and Ubuntu: apt install ocl-icd-libopencl1 pocl-opencl-icd)";
#endif

OpenclFunctions load_opencl() {
  const std::vector<std::string> files{loader_file};
  OpenclFunctions functions;
#define CLVOX_LOAD(name) &&load_function(functions.name, #name, files)
  functions.complete = true CLVOX_OPENCL_FUNCTIONS(CLVOX_LOAD);  // NOLINT(readability-simplify-boolean-expr)
#undef CLVOX_LOAD
  return functions;
}

}  // namespace

const OpenclFunctions& opencl() {
  static const OpenclFunctions functions = load_opencl();
  return functions;
}

void require_opencl() {
  if (opencl().complete) return;
  throw DeviceError(fmt::format("no OpenCL device was found, since the OpenCL loader {} {}; {}", loader_file,
                                opencl().clGetPlatformIDs == nullptr ? "cannot be loaded" : "is older than version 1.2",
                                loader_remedy));
}

}  // namespace clvox::detail
