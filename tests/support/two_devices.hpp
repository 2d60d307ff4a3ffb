#pragma once

#include <algorithm>
#include <string>

#include "support/support.hpp"

namespace clvox::test {

/// For ContextOptions::device: the tests' device twice, which then works as two.
inline std::string test_device_twice() {
  const auto all = list_devices();
  const auto index = std::ranges::find(all, test_context().device().id, &DeviceInfo::id) - all.begin();
  return std::to_string(index) + "," + std::to_string(index);
}

}  // namespace clvox::test
