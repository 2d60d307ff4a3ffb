#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "clvox/export.hpp"
#include "clvox/runtime/opencl.hpp"

namespace clvox {

enum class DeviceType { gpu, cpu, accelerator };

/// "gpu", "cpu" or "accelerator".
CLVOX_API std::string_view name_of(DeviceType type);

/// What a device reports about itself. Sizes of memory are in bytes.
struct DeviceInfo {
  cl_device_id id{};
  std::string name{};
  std::string vendor{};
  std::string platform{};
  std::string driver{};  ///< The driver's version.
  DeviceType type{};
  int compute_units{};
  std::uint64_t memory{};
  std::uint64_t largest_buffer{};
  std::uint64_t local_memory{};
  std::size_t largest_group{};
  std::array<std::size_t, 3> largest_group_sides{};
  bool shares_host_memory{};  ///< A CPU or an integrated GPU.
  bool has_doubles{};
  bool has_images{};
};

/// Every device of every installed driver, in the order that indices refer to. Empty if there is none.
CLVOX_API std::vector<DeviceInfo> list_devices();

/// Finds a device. `wanted` is an index into list_devices(), a type ("gpu", "cpu", "accelerator"), or part of a
/// vendor's, device's or platform's name in any letter case. If it is empty, the environment variable CLVOX_DEVICE
/// takes its place. The best match wins: a discrete GPU, then an integrated one, then a CPU.
/// @throws DeviceError if there is no device, saying what to install; InvalidArgument if none matches.
CLVOX_API DeviceInfo find_device(std::string_view wanted = {});

/// The same for a comma-separated list, or for "all": every GPU and accelerator, or else every CPU, the best first.
/// A device that is named twice is listed twice.
CLVOX_API std::vector<DeviceInfo> find_devices(std::string_view wanted = {});

}  // namespace clvox
