#pragma once

// Arguments against a kernel's parameters.

#include <vector>

#include "clvox/runtime/argument.hpp"
#include "runtime/device_access.hpp"
#include "runtime/program.hpp"

namespace clvox::detail {

struct Binding {
  /// @throws InvalidArgument naming the kernel and the parameter.
  static void check(const KernelState& kernel, const Arguments& arguments, const DeviceInfo& device);

  /// The buffers among the arguments, in order.
  static std::vector<DeviceAccess::Claim> claims(const Arguments& arguments);

  /// Sets the arguments, whose buffers a DeviceAccess holds.
  static void set(const KernelState& kernel, const Arguments& arguments);

  /// An image object held by `storage`, and the sampler that goes with it.
  static Arguments texture(const Buffer& storage, int axes, std::shared_ptr<void> sampler);

 private:
  static bool fits(const Parameter& parameter, const Argument& argument);
  static std::string describe(const Argument& argument);
};

}  // namespace clvox::detail
