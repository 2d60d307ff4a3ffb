#pragma once

// Includes VkFFT for fft.cpp alone, and redirects its calls of the C library and of OpenCL to the functions here.

#include <clocale>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <unordered_map>

#include "runtime/opencl_loader.hpp"
#include "runtime/programs/launch_cuts.hpp"
#include "runtime/programs/program.hpp"

namespace clvox::detail {

struct FailedCall {
  std::string_view function{};
  cl_int status{CL_SUCCESS};
  std::exception_ptr thrown{};  ///< Set instead if a program could not be built.
};

/// The first of VkFFT's OpenCL calls that failed on this thread. Its own codes tell neither which nor why.
inline thread_local FailedCall vkfft_failure;

template <class Result, class... Parameters>
Result noting_failure(std::string_view name, Result(CL_API_CALL* function)(Parameters...),
                      std::type_identity_t<Parameters>... arguments) {
  const Result result = function(arguments...);
  cl_int status = CL_SUCCESS;
  if constexpr (std::is_same_v<Result, cl_int>) {
    status = result;
  } else if (const cl_int* const given = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...))) {
    status = *given;
  }
  if (vkfft_failure.status == CL_SUCCESS && !vkfft_failure.thrown) vkfft_failure = {name, status};
  return result;
}

/// What the calls made for one plan depend on.
struct VkfftSetting {
  std::int64_t items_at_once{};  ///< The most work-items of a launch, or 0 for any number.
  cl_ulong local_memory{};       ///< What VkFFT is told that the device has.
  const Programs* programs{};
  /// What it has taken with malloc and not given back. It forgets a table of each plan for long real lines.
  std::unordered_map<void*, std::unique_ptr<void, void (*)(void*)>> heap;
};

/// The setting of the plan that this thread is handing to VkFFT. It is null between such calls.
inline thread_local VkfftSetting* vkfft_setting;

/// Every call into VkFFT goes through here.
template <class Call>
auto with_setting(VkfftSetting& setting, const Call& call) {
  vkfft_setting = &setting;
  const std::unique_ptr<VkfftSetting, void (*)(VkfftSetting*)> until_return(
      &setting, [](VkfftSetting* /*setting*/) { vkfft_setting = nullptr; });
  return call();
}

inline cl_int vkfft_device_info(cl_device_id device, cl_device_info key, std::size_t size, void* answer,
                                std::size_t* written) {
  const cl_int status = noting_failure("clGetDeviceInfo", opencl().clGetDeviceInfo, device, key, size, answer, written);
  if (key == CL_DEVICE_LOCAL_MEM_SIZE) *static_cast<cl_ulong*>(answer) = vkfft_setting->local_memory;
  return status;
}

/// Stands in for clEnqueueNDRangeKernel. VkFFT's launches have three axes, a group and no events.
inline cl_int vkfft_launch(cl_command_queue queue, cl_kernel kernel, const std::size_t* size,
                           const std::size_t* group) {
  cl_int status = CL_SUCCESS;
  cut_launch({size[0], size[1], size[2]}, {group[0], group[1], group[2]}, vkfft_setting->items_at_once,
             [&](const std::size_t* offset, const std::size_t* part) {
               if (status != CL_SUCCESS) return;
               status = noting_failure("clEnqueueNDRangeKernel", opencl().clEnqueueNDRangeKernel, queue, kernel, 3,
                                       offset, part, group, 0, nullptr, nullptr);
             });
  return status;
}

/// Builds one of VkFFT's programs, changed so that each part of a cut launch numbers its groups as the whole would.
inline cl_program vkfft_program(std::string source, cl_int* status) {
  constexpr std::string_view in_part = "get_group_id(";
  constexpr std::string_view in_whole = "CLVOX_GROUP(";
  for (auto at = source.find(in_part); at != std::string::npos; at = source.find(in_part, at)) {
    source.replace(at, in_part.size(), in_whole);
  }
  source.insert(0, "#define CLVOX_GROUP(d) (get_group_id(d) + (uint)get_global_offset(d) / (uint)get_local_size(d))\n");
  try {
    *status = CL_SUCCESS;
    return vkfft_setting->programs->foreign_program(source).take();
  } catch (const std::exception&) {
    vkfft_failure.thrown = std::current_exception();  // VkFFT releases what it has made only if it sees a status.
    *status = CL_BUILD_PROGRAM_FAILURE;
    return nullptr;
  }
}

inline void* vkfft_malloc(std::size_t bytes) {
  std::unique_ptr<void, void (*)(void*)> block(std::malloc(bytes), std::free);
  void* const start = block.get();
  vkfft_setting->heap.emplace(start, std::move(block));
  return start;
}

inline void vkfft_free(void* block) {
  if (vkfft_setting->heap.erase(block) == 0) std::free(block);  // It came from calloc.
}

/// VkFFT would change the locale of the whole process. Plans are made under in_c_locale() instead.
inline char* keep_locale(int /*category*/, const char* /*locale*/) { return const_cast<char*>("C"); }

}  // namespace clvox::detail

#define CLVOX_NOTED(function, ...) \
  clvox::detail::noting_failure(#function, clvox::detail::opencl().function, __VA_ARGS__)
#define clCreateProgramWithBinary clvox::detail::opencl().clCreateProgramWithBinary
#define clEnqueueReadBuffer clvox::detail::opencl().clEnqueueReadBuffer
#define clGetProgramBuildInfo clvox::detail::opencl().clGetProgramBuildInfo
#define clGetProgramInfo clvox::detail::opencl().clGetProgramInfo
#define clReleaseCommandQueue clvox::detail::opencl().clReleaseCommandQueue
#define clReleaseKernel clvox::detail::opencl().clReleaseKernel
#define clReleaseMemObject clvox::detail::opencl().clReleaseMemObject
#define clReleaseProgram clvox::detail::opencl().clReleaseProgram
#define clBuildProgram(...) CL_SUCCESS
#define clCreateBuffer(...) CLVOX_NOTED(clCreateBuffer, __VA_ARGS__)
#define clCreateCommandQueue(...) CLVOX_NOTED(clCreateCommandQueue, __VA_ARGS__)
#define clCreateKernel(...) CLVOX_NOTED(clCreateKernel, __VA_ARGS__)
#define clCreateProgramWithSource(context, one, source, length, status) \
  (static_cast<void>(length), clvox::detail::vkfft_program(*(source), status))
#define clEnqueueNDRangeKernel(queue, kernel, axes, offset, size, group, ...) \
  clvox::detail::vkfft_launch(queue, kernel, size, group)
#define clEnqueueWriteBuffer(...) CLVOX_NOTED(clEnqueueWriteBuffer, __VA_ARGS__)
#define clFinish(...) CLVOX_NOTED(clFinish, __VA_ARGS__)
#define clGetDeviceInfo(...) clvox::detail::vkfft_device_info(__VA_ARGS__)
#define clSetKernelArg(...) CLVOX_NOTED(clSetKernelArg, __VA_ARGS__)
#define malloc(bytes) clvox::detail::vkfft_malloc(bytes)
#define free(block) clvox::detail::vkfft_free(block)
#define setlocale clvox::detail::keep_locale
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#undef setlocale
#undef free
#undef malloc
#undef clReleaseCommandQueue
#undef clReleaseKernel
#undef clReleaseMemObject
#undef clReleaseProgram
