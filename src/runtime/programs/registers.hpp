#pragma once

#include <algorithm>

#include "clvox/runtime/device.hpp"

namespace clvox::detail {

/// Whether a kernel's define CLVOX_REGISTERS, unless it is 0, limits the registers of a work-item on this device.
/// NVIDIA's compiler spends them freely, so that few groups run at once.
inline bool limits_registers(const DeviceInfo& device) { return device.driver_kind == DriverKind::nvidia; }

/// Whether the compiler is known to fit a work-item's 200 values or so into registers. No query tells.
inline bool has_many_registers(const DeviceInfo& device) {
  return device.type == DeviceType::gpu && limits_registers(device);
}

/// Intel's GPUs have 128 for a work-item, unless they are asked for more. AMD's have 256.
inline bool has_few_registers(const DeviceInfo& device) {
  return device.type != DeviceType::cpu && device.maker == DeviceMaker::intel;
}

/// Whether a kernel gets 256 if it defines CLVOX_REGISTERS as that: on Arc's cards.
inline bool can_double_registers(const DeviceInfo& device) {
  return has_few_registers(device) && device.driver_kind == DriverKind::intel && !device.shares_host_memory;
}

/// AMD's GCN and CDNA run waves of 64, so their cores have the least registers and local memory for each work-item.
inline bool has_wide_waves(const DeviceInfo& device) {
  return device.maker == DeviceMaker::amd && device.core_lanes == 64;
}

/// The most local memory that a group of `items` may take if a core is to have other work while the group waits: a
/// second group, and on AMD's GPUs three waves for each of its four SIMDs.
inline std::uint64_t local_memory_for(const DeviceInfo& device, std::int64_t items) {
  if (device.core_local_memory == 0) return device.local_memory;
  const std::int64_t width = has_wide_waves(device) ? 64 : 32;
  const std::int64_t waves = (items + width - 1) / width;
  const std::int64_t groups = device.maker == DeviceMaker::amd ? std::max<std::int64_t>((11 + waves) / waves, 2) : 2;
  return std::min(device.local_memory, device.core_local_memory / static_cast<std::uint64_t>(groups));
}

}  // namespace clvox::detail
