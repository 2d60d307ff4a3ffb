#pragma once

// Runs checks, and writes what a bug report needs.

#include <string_view>

#include "selftest/check.hpp"

namespace clvox::selftest {

struct Tally {
  int passed{}, failed{}, skipped{};
};

/// The operating system, the device, its driver and its limits, in lines.
std::string describe_system(const DeviceInfo& device);

/// Writes a line per check, whose name goes out before it runs, and then the verdict. What a check throws fails it,
/// and is written below its line.
Tally run_checks(const Checks& checks, const Trial& trial, const std::function<void(std::string_view)>& write);

}  // namespace clvox::selftest
