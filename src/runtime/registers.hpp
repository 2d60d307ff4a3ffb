#pragma once

#include "clvox/runtime/device.hpp"

namespace clvox::detail {

/// Whether a kernel's define CLVOX_REGISTERS, unless it is 0, limits the registers of a work-item on this device.
/// NVIDIA's compiler spends them freely, so that few groups run at once.
inline bool limits_registers(const DeviceInfo& device) { return device.platform == "NVIDIA CUDA"; }

}  // namespace clvox::detail
