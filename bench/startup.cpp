// The driver's own start: a context and a queue on the first device whose name has the argument in it.

#include <array>
#include <cstdio>
#include <string_view>

#include "clvox/runtime/opencl.hpp"

namespace {

constexpr cl_uint most = 16;

cl_device_id device_named(std::string_view wanted) {
  std::array<cl_platform_id, most> platforms{};
  clGetPlatformIDs(most, platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    std::array<cl_device_id, most> devices{};
    if (platform != nullptr) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, most, devices.data(), nullptr);
    for (cl_device_id device : devices) {
      std::array<char, 1024> name{};
      if (device == nullptr) break;
      clGetDeviceInfo(device, CL_DEVICE_NAME, name.size() - 1, name.data(), nullptr);
      if (std::string_view(name.data()).find(wanted) != std::string_view::npos) return device;
    }
  }
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  cl_device_id device = device_named(argc > 1 ? argv[1] : "");
  cl_context context = device == nullptr ? nullptr : clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = context == nullptr ? nullptr : clCreateCommandQueue(context, device, 0, nullptr);
  if (queue == nullptr) {
    static_cast<void>(std::fputs("there is no such device, or it does not open\n", stderr));
    return 1;
  }
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
