#pragma once

#include <string_view>
#include <vector>

#include "clvox/runtime/device.hpp"

namespace clvox::detail {

DeviceInfo describe_device(cl_device_id id);

/// The rule of find_device(), on a list that is not empty.
DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, std::string_view wanted);

/// The same for find_devices().
std::vector<DeviceInfo> choose_devices(std::vector<DeviceInfo> devices, std::string_view wanted);

}  // namespace clvox::detail
