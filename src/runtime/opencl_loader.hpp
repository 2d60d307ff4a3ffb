#pragma once

// The OpenCL loader is not linked but opened at first use, so that programs start on a machine that lacks it.

#include "clvox/runtime/opencl.hpp"

// Every function that clvox and VkFFT call.
// clang-format off
#define CLVOX_OPENCL_FUNCTIONS(X)                                                                                    \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo)                                      \
  X(clCreateContext) X(clRetainContext) X(clReleaseContext) X(clGetContextInfo)                                      \
  X(clCreateCommandQueue) X(clRetainCommandQueue) X(clReleaseCommandQueue) X(clGetCommandQueueInfo)                  \
  X(clFlush) X(clFinish)                                                                                             \
  X(clCreateBuffer) X(clCreateImage) X(clRetainMemObject) X(clReleaseMemObject) X(clGetMemObjectInfo)                \
  X(clGetSupportedImageFormats) X(clCreateSampler) X(clReleaseSampler)                                               \
  X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clBuildProgram) X(clReleaseProgram)                    \
  X(clGetProgramInfo) X(clGetProgramBuildInfo)                                                                       \
  X(clCreateKernel) X(clCreateKernelsInProgram) X(clReleaseKernel) X(clSetKernelArg)                                 \
  X(clGetKernelInfo) X(clGetKernelArgInfo) X(clGetKernelWorkGroupInfo)                                               \
  X(clRetainEvent) X(clReleaseEvent) X(clWaitForEvents) X(clGetEventInfo) X(clGetEventProfilingInfo)                 \
  X(clEnqueueNDRangeKernel) X(clEnqueueBarrierWithWaitList) X(clEnqueueFillBuffer)                                   \
  X(clEnqueueReadBuffer) X(clEnqueueReadBufferRect) X(clEnqueueWriteBuffer) X(clEnqueueWriteBufferRect)              \
  X(clEnqueueCopyBuffer) X(clEnqueueCopyBufferRect) X(clEnqueueCopyBufferToImage)                                    \
  X(clEnqueueMapBuffer) X(clEnqueueUnmapMemObject)
// clang-format on

namespace clvox::detail {

struct OpenclFunctions {
#define CLVOX_POINTER(name) decltype(&::name) name{};  // NOLINT(bugprone-macro-parentheses)
  CLVOX_OPENCL_FUNCTIONS(CLVOX_POINTER)
#undef CLVOX_POINTER
  bool complete{};  ///< If not, none may be called. It is true wherever there is a device or a context.
};

const OpenclFunctions& opencl();

/// Throws a DeviceError that says what to install, unless opencl() is complete.
void require_opencl();

}  // namespace clvox::detail
