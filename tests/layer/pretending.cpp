#include "layer/pretending.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iostream>
#include <string>

namespace clvox::test::layer {
namespace {

constexpr cl_device_info amd_free_memory = 0x4039;

struct Pretence {
  cl_icd_dispatch honest;
  std::string driver{};
  std::string platform{};
  bool tells_free{};
  std::atomic<std::int64_t> free{};
  std::string right{};
  std::string wrong{};
};

Pretence* pretence;  // Never freed: static objects may call OpenCL until the process ends.

cl_int pretended_answer(const void* value, std::size_t bytes, std::size_t room, void* answer, std::size_t* written) {
  if (answer != nullptr && room < bytes) return CL_INVALID_VALUE;
  if (answer != nullptr) std::memcpy(answer, value, bytes);
  if (written != nullptr) *written = bytes;
  return CL_SUCCESS;
}

cl_int pretended_device(cl_device_id device, cl_device_info key, size_t room, void* answer, size_t* written) {
  if (key == CL_DRIVER_VERSION && !pretence->driver.empty()) {
    return pretended_answer(pretence->driver.c_str(), pretence->driver.size() + 1, room, answer, written);
  }
  if (key == amd_free_memory && pretence->tells_free) {
    const auto kib = static_cast<std::size_t>(std::max<std::int64_t>(pretence->free, 0) / 1024);
    const std::array both{kib, kib};
    return pretended_answer(both.data(), sizeof both, room, answer, written);
  }
  return pretence->honest.clGetDeviceInfo(device, key, room, answer, written);
}

cl_int pretended_platform(cl_platform_id platform, cl_platform_info key, size_t room, void* answer, size_t* written) {
  if (key != CL_PLATFORM_NAME) return pretence->honest.clGetPlatformInfo(platform, key, room, answer, written);
  return pretended_answer(pretence->platform.c_str(), pretence->platform.size() + 1, room, answer, written);
}

std::int64_t bytes_on_card(cl_mem buffer) {
  std::size_t bytes = 0;
  cl_mem_flags flags = 0;
  pretence->honest.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  pretence->honest.clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr);
  return (flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) != 0 ? 0 : static_cast<std::int64_t>(bytes);
}

cl_mem counted_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  cl_mem buffer = pretence->honest.clCreateBuffer(context, flags, bytes, host, status);
  if (buffer != nullptr && (pretence->free -= bytes_on_card(buffer)) < 0) std::cerr << "overdrawn\n";
  return buffer;
}

// clvox holds one reference to each of its buffers.
cl_int counted_release(cl_mem buffer) {
  pretence->free += bytes_on_card(buffer);
  return pretence->honest.clReleaseMemObject(buffer);
}

cl_program patched_program(cl_context context, cl_uint count, const char** texts, const size_t* sizes, cl_int* status) {
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    source.append(texts[i], sizes != nullptr && sizes[i] != 0 ? sizes[i] : std::strlen(texts[i]));
  }
  for (auto at = source.find(pretence->right); at != std::string::npos;
       at = source.find(pretence->right, at + pretence->wrong.size())) {
    source.replace(at, pretence->right.size(), pretence->wrong);
  }
  const char* start = source.c_str();
  return pretence->honest.clCreateProgramWithSource(context, 1, &start, nullptr, status);
}

cl_int traced_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset, const size_t* size,
                     const size_t* group, cl_uint count, const cl_event* waits, cl_event* event) {
  std::cerr << "launch\n";
  return pretence->honest.clEnqueueNDRangeKernel(queue, kernel, axes, offset, size, group, count, waits, event);
}

cl_int traced_flush(cl_command_queue queue) {
  std::cerr << "flush\n";
  return pretence->honest.clFlush(queue);
}

}  // namespace

void pretend(cl_icd_dispatch& table, Settings& unused) {
  pretence = new Pretence{table};
  table.clGetDeviceInfo = pretended_device;
  if (const auto driver = unused.extract("driver")) pretence->driver = driver.mapped();
  if (const auto platform = unused.extract("platform")) {
    pretence->platform = platform.mapped();
    table.clGetPlatformInfo = pretended_platform;
  }
  if (const auto bytes = unused.extract("free")) {
    pretence->tells_free = true;
    pretence->free = std::stoll(bytes.mapped());
    table.clCreateBuffer = counted_buffer;
    table.clReleaseMemObject = counted_release;
  }
  if (const auto patch = unused.extract("patch")) {
    std::ifstream file(patch.mapped());
    std::getline(std::getline(file, pretence->right), pretence->wrong);
    if (!pretence->right.empty()) table.clCreateProgramWithSource = patched_program;
  }
  if (unused.extract("trace")) {
    table.clEnqueueNDRangeKernel = traced_launch;
    table.clFlush = traced_flush;
  }
}

}  // namespace clvox::test::layer
