#pragma once

// An OpenCL layer for the tests. OPENCL_LAYERS names its library, and CLVOX_LAYER holds settings such as
// "type=gpu,group=256,doubles=0". Each part below replaces entries of the table and calls those that it replaced.

#include <CL/cl_layer.h>

#include <map>
#include <string>

namespace clvox::test::layer {

using Settings = std::map<std::string, std::string>;

inline std::string name_of(const cl_icd_dispatch& driver, cl_kernel kernel) {
  std::string name(256, '\0');
  driver.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size() - 1, name.data(), nullptr);
  return name.substr(0, name.find('\0'));
}

/// Makes devices report smaller limits, and enforces them.
///   type=gpu|cpu, unified=0|1      what the device says it is, and whether it shares the host's memory
///   units=N                        its compute units
///   group=N, kernel_group=N        the largest work-group, and that of kernels which require none
///   local=BYTES, buffer=BYTES      local memory, and the largest buffer
///   doubles=0, images=0
void narrow(cl_icd_dispatch& table, Settings& unused);

/// record=FOLDER writes each program built from source as HASH.cl and HASH.options, and lists the launches in the file
/// "launched": the hash, the kernel, a group's work-items (0 if the driver chooses), the bytes of its arguments in
/// local memory, and the bytes of scratch memory that the driver reports. Those are 0 without the setting scratch=1.
void record(cl_icd_dispatch& table, Settings& unused);

/// longest=FILE waits for each launch, and keeps there the microseconds of every kernel's longest.
void time_launches(cl_icd_dispatch& table, Settings& unused);

/// Counts calls and live objects, and fails calls: see control.hpp.
void watch(cl_icd_dispatch& table);

}  // namespace clvox::test::layer
