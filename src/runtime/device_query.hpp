#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "clvox/runtime/device.hpp"

namespace clvox::detail {

/// What a driver tells about a device beyond the members of DeviceInfo that it fills directly.
struct DriverAnswers {
  std::string language{};    ///< Such as "OpenCL C 1.2 PoCL".
  std::string board_name{};  ///< From AMD's driver.
  int units_per_core{};      ///< From Intel's driver. 0 if it does not tell.
  int unit_lanes{};          ///< Likewise.
};

/// Completes a description from the driver's raw answers. All knowledge of how vendors name and count is here.
DeviceInfo interpret_device(DeviceInfo device, const DriverAnswers& answers, std::uint64_t host_memory);

/// Passes over the entries whose card is also listed with a better driver.
void pass_over_twins(std::vector<DeviceInfo>& devices);

DeviceInfo describe_device(cl_device_id id);

/// Whether the driver is AMD's for Linux.
bool is_rocm(const DeviceInfo& device);

/// What all programs together have left of a card under ROCm, which gives host memory beyond that without a word. Unset
/// for other drivers, which refuse.
std::optional<std::uint64_t> free_card_memory(const DeviceInfo& device);

/// The rule of find_device(), on a list that is not empty.
DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, std::string_view wanted);

/// The same for find_devices().
std::vector<DeviceInfo> choose_devices(std::vector<DeviceInfo> devices, std::string_view wanted);

/// The least DeviceInfo::opencl_c that compiles our kernels.
constexpr int least_opencl_c = 120;

}  // namespace clvox::detail
