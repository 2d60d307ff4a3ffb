#include "runtime/programs/first_use.hpp"

#include <fmt/core.h>

#include <mutex>
#include <set>
#include <utility>

#include "base/platform.hpp"
#include "runtime/internal.hpp"

namespace clvox::detail {
namespace {

struct FirstUses {
  std::mutex mutex;
  std::optional<bool> wanted;
  std::function<void(const KernelUse&)> observe;
  std::set<std::string> passed;
};

bool wants_checks(const DeviceInfo& device) {
  const std::optional<std::string> setting = environment("CLVOX_VERIFY");
  if (!setting) return !is_tested_driver(device);
  if (*setting != "on" && *setting != "off") {
    throw InvalidArgument(fmt::format("CLVOX_VERIFY is \"{}\"; it must be on or off", *setting));
  }
  return *setting == "on";
}

}  // namespace

bool is_tested_driver(const DeviceInfo& device) {
  if (device.driver_kind == DriverKind::nvidia) return device.driver.starts_with("580.");
  return device.driver_kind == DriverKind::pocl && device.driver == "3.1+debian";
}

void check_first_use(const Context& context, const KernelUse& use) {
  const DeviceInfo& device = context.device();
  auto& uses = Internal::state(context)->attachment<FirstUses>();
  std::unique_lock lock(uses.mutex);
  if (uses.observe) return uses.observe(use);
  if (!uses.wanted) uses.wanted = wants_checks(device);
  if (!*uses.wanted) return;
  std::string key = fmt::format("{}\n{}\n{}", use.source, use.name, use.defines);
  if (uses.passed.contains(key)) return;

  lock.unlock();
  if (const std::optional<std::string> check = failed_check_of(context, use)) {
    throw MiscompiledKernel(
        fmt::format("the driver {} {} gets wrong results from the kernel {} on {}; update the driver or choose another "
                    "device, and please report what `clvox selftest --only {}` prints",
                    device.driver_name, device.driver, use.name, device.product, *check));
  }
  lock.lock();
  uses.passed.insert(std::move(key));
}

void observe_kernels(const Context& context, std::function<void(const KernelUse&)> observe) {
  auto& uses = Internal::state(context)->attachment<FirstUses>();
  const std::scoped_lock lock(uses.mutex);
  uses.observe = std::move(observe);
}

}  // namespace clvox::detail
