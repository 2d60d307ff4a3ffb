#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <span>

#include "layer/layer.hpp"

namespace clvox::test::layer {
namespace {

constexpr auto unlimited = std::numeric_limits<std::size_t>::max();

struct Limits {
  std::optional<cl_device_type> type;
  std::optional<cl_bool> unified;
  std::optional<cl_uint> units;
  std::optional<cl_uint> vendor_id;  ///< VkFFT plans by it.
  std::string vendor;
  std::size_t group{unlimited};
  std::size_t kernel_group{unlimited};
  cl_ulong local{unlimited};
  cl_ulong buffer{unlimited};
  bool doubles{true};
  bool images{true};
} limits;

cl_icd_dispatch wide;

template <class T>
void cap(void* answer, T most, std::size_t count = 1) {
  for (T& value : std::span(static_cast<T*>(answer), count)) value = std::min(value, most);
}

template <class T>
void replace(void* answer, const std::optional<T>& value) {
  if (value) std::memcpy(answer, &*value, sizeof(T));
}

cl_int device_info(cl_device_id device, cl_device_info key, size_t size, void* answer, size_t* written) {
  if (key == CL_DEVICE_VENDOR && limits.vendor_id) {
    const std::size_t bytes = limits.vendor.size() + 1;
    if (answer != nullptr && size < bytes) return CL_INVALID_VALUE;
    if (answer != nullptr) std::memcpy(answer, limits.vendor.c_str(), bytes);
    if (written != nullptr) *written = bytes;
    return CL_SUCCESS;
  }
  const cl_int status = wide.clGetDeviceInfo(device, key, size, answer, written);
  if (status != CL_SUCCESS || answer == nullptr) return status;
  if (key == CL_DEVICE_TYPE) replace(answer, limits.type);
  if (key == CL_DEVICE_HOST_UNIFIED_MEMORY) replace(answer, limits.unified);
  if (key == CL_DEVICE_MAX_COMPUTE_UNITS) replace(answer, limits.units);
  if (key == CL_DEVICE_VENDOR_ID) replace(answer, limits.vendor_id);
  if (key == CL_DEVICE_MAX_WORK_GROUP_SIZE) cap(answer, limits.group);
  if (key == CL_DEVICE_MAX_WORK_ITEM_SIZES) cap(answer, limits.group, 3);
  if (key == CL_DEVICE_LOCAL_MEM_SIZE) cap(answer, limits.local);
  if (key == CL_DEVICE_MAX_MEM_ALLOC_SIZE) cap(answer, limits.buffer);
  if (key == CL_DEVICE_IMAGE_SUPPORT && !limits.images) cap<cl_bool>(answer, CL_FALSE);
  if (key == CL_DEVICE_DOUBLE_FP_CONFIG && !limits.doubles) cap<cl_device_fp_config>(answer, 0);
  if (key == CL_DEVICE_EXTENSIONS && !limits.doubles) {
    constexpr std::string_view name = "cl_khr_fp64";
    if (char* found = std::strstr(static_cast<char*>(answer), name.data())) std::fill_n(found, name.size(), ' ');
  }
  return status;
}

std::size_t largest_group(cl_kernel kernel, cl_device_id device) {
  std::array<std::size_t, 3> required{};
  wide.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, &required, nullptr);
  return required[0] != 0 ? limits.group : std::min(limits.group, limits.kernel_group);
}

cl_int group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info key, size_t size, void* answer,
                  size_t* written) {
  const cl_int status = wide.clGetKernelWorkGroupInfo(kernel, device, key, size, answer, written);
  if (status == CL_SUCCESS && answer != nullptr && key == CL_KERNEL_WORK_GROUP_SIZE) {
    cap(answer, largest_group(kernel, device));
  }
  return status;
}

cl_int narrow_launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset, const size_t* size,
                     const size_t* group, cl_uint count, const cl_event* waits, cl_event* event) {
  cl_device_id device = nullptr;
  wide.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), static_cast<void*>(&device), nullptr);
  if (group != nullptr &&
      std::accumulate(group, group + axes, std::size_t{1}, std::multiplies()) > largest_group(kernel, device)) {
    return CL_INVALID_WORK_GROUP_SIZE;
  }
  cl_ulong local = 0;
  wide.clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, nullptr);
  if (local > limits.local) return CL_OUT_OF_RESOURCES;
  // AMD's limit.
  if (*std::max_element(size, size + axes) > std::numeric_limits<cl_uint>::max()) return CL_INVALID_GLOBAL_WORK_SIZE;
  return wide.clEnqueueNDRangeKernel(queue, kernel, axes, offset, size, group, count, waits, event);
}

cl_mem refused(cl_int reason, cl_int* status) {
  if (status != nullptr) *status = reason;
  return nullptr;
}

cl_mem narrow_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  if (bytes > limits.buffer) return refused(CL_INVALID_BUFFER_SIZE, status);
  return wide.clCreateBuffer(context, flags, bytes, host, status);
}

cl_mem no_image(cl_context /*context*/, cl_mem_flags /*flags*/, const cl_image_format* /*format*/,
                const cl_image_desc* /*shape*/, void* /*host*/, cl_int* status) {
  return refused(CL_INVALID_OPERATION, status);
}

// The compiler underneath still has doubles, so their names are taken away.
cl_program program_without_doubles(cl_context context, cl_uint count, const char** texts, const size_t* sizes,
                                   cl_int* status) {
  std::string source = "#undef cl_khr_fp64\n";
  for (const char* width : {"", "2", "3", "4", "8", "16"}) {
    source.append("#define double").append(width).append(" this_device_has_no_double\n");
  }
  source += "#line 1\n";
  for (cl_uint i = 0; i < count; ++i) {
    source.append(texts[i], sizes != nullptr && sizes[i] != 0 ? sizes[i] : std::strlen(texts[i]));
  }
  const char* start = source.c_str();
  return wide.clCreateProgramWithSource(context, 1, &start, nullptr, status);
}

}  // namespace

void narrow(cl_icd_dispatch& table, Settings& unused) {
  const std::size_t before = unused.size();
  const auto take = [&](const char* name, auto& value) {
    if (const auto setting = unused.extract(name)) value = std::stoull(setting.mapped());
  };
  if (const auto type = unused.extract("type")) {
    limits.type = type.mapped() == "cpu" ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
  }
  if (unused.contains("vendor") && (unused["vendor"] == "amd" || unused["vendor"] == "intel")) {
    const bool amd = unused.extract("vendor").mapped() == "amd";
    limits.vendor = amd ? "Advanced Micro Devices, Inc." : "Intel(R) Corporation";
    limits.vendor_id = amd ? 0x1002 : 0x8086;
  }
  take("unified", limits.unified);
  take("units", limits.units);
  take("group", limits.group);
  take("kernel_group", limits.kernel_group);
  take("local", limits.local);
  take("buffer", limits.buffer);
  take("doubles", limits.doubles);
  take("images", limits.images);
  if (unused.size() == before) return;

  wide = table;
  table.clGetDeviceInfo = device_info;
  table.clGetKernelWorkGroupInfo = group_info;
  table.clEnqueueNDRangeKernel = narrow_launch;
  table.clCreateBuffer = narrow_buffer;
  if (!limits.images) table.clCreateImage = no_image;
  if (!limits.doubles) table.clCreateProgramWithSource = program_without_doubles;
}

}  // namespace clvox::test::layer
