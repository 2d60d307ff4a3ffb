#pragma once

// VkFFT, for fft.cpp alone, with its calls of the C library and of OpenCL under our eye.

#include <clocale>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "clvox/runtime/opencl.hpp"

namespace clvox::detail {

struct FailedCall {
  std::string_view function{};
  cl_int status{CL_SUCCESS};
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
  if (vkfft_failure.status == CL_SUCCESS) vkfft_failure = {name, status};
  return result;
}

/// VkFFT would change the locale of the whole process. Plans are made under in_c_locale() instead.
inline char* keep_locale(int /*category*/, const char* /*locale*/) { return const_cast<char*>("C"); }

}  // namespace clvox::detail

#define CLVOX_NOTED(function, ...) clvox::detail::noting_failure(#function, function, __VA_ARGS__)
#define clBuildProgram(...) CLVOX_NOTED(clBuildProgram, __VA_ARGS__)
#define clCreateBuffer(...) CLVOX_NOTED(clCreateBuffer, __VA_ARGS__)
#define clCreateCommandQueue(...) CLVOX_NOTED(clCreateCommandQueue, __VA_ARGS__)
#define clCreateKernel(...) CLVOX_NOTED(clCreateKernel, __VA_ARGS__)
#define clCreateProgramWithSource(...) CLVOX_NOTED(clCreateProgramWithSource, __VA_ARGS__)
#define clEnqueueNDRangeKernel(...) CLVOX_NOTED(clEnqueueNDRangeKernel, __VA_ARGS__)
#define clEnqueueWriteBuffer(...) CLVOX_NOTED(clEnqueueWriteBuffer, __VA_ARGS__)
#define clFinish(...) CLVOX_NOTED(clFinish, __VA_ARGS__)
#define clGetDeviceInfo(...) CLVOX_NOTED(clGetDeviceInfo, __VA_ARGS__)
#define clSetKernelArg(...) CLVOX_NOTED(clSetKernelArg, __VA_ARGS__)
#define setlocale clvox::detail::keep_locale
#define VKFFT_BACKEND 3
#include <vkFFT.h>
#undef setlocale
