#pragma once

// Compilers have faults. On a driver that we have not tested, a kernel of the library must pass a check of the
// self-test before it sees a user's data.

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "clvox/error.hpp"
#include "clvox/runtime/context.hpp"

namespace clvox::detail {

struct KernelUse {
  std::string_view source;  ///< The line that includes its file, the text that the library wrote, or "VkFFT".
  std::string_view name;
  std::string_view defines{};
};

/// The driver compiles a kernel wrongly. An operation that has another variant catches it.
class MiscompiledKernel : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Whether the test suite passes on this version of the driver.
bool is_tested_driver(const DeviceInfo& device);

/// Returns at once on a tested driver, unless CLVOX_VERIFY is "on", and on any if it is "off".
/// @throws MiscompiledKernel
void check_first_use(const Context& context, const KernelUse& use);

/// For a new context that runs checks: `observe` is told of each kernel, and none is checked.
void observe_kernels(const Context& context, std::function<void(const KernelUse&)> observe);

/// The name of the kernel's check, if that fails on the context's device. The self-test defines this function.
std::optional<std::string> failed_check_of(const Context& context, const KernelUse& use);

}  // namespace clvox::detail
