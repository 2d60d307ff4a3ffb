#pragma once

// How a filter takes its kernel shape from the context's tuning.

#include <algorithm>

#include "plan/step.hpp"
#include "plan/tuning.hpp"

namespace clvox::detail {

/// Whether the compiler is known to fit a work-item's 200 values or so into registers. No query tells.
inline bool has_many_registers(const DeviceInfo& device) {
  return device.type == DeviceType::gpu && device.vendor.starts_with("NVIDIA");
}

/// The shapes that can do the work at hand on a device, the default first.
struct Candidates {
  std::string name;
  std::vector<KernelChoice> choices{};

  void add(KernelChoice choice) {
    if (std::ranges::find(choices, choice) == choices.end()) choices.push_back(std::move(choice));
  }

  /// The tuned one if it is among them, else the default.
  KernelChoice chosen(const Step& step) const {
    const std::optional<KernelChoice> tuned = Tuning::of(step.context()).find(name);
    return tuned && std::ranges::find(choices, *tuned) != choices.end() ? *tuned : choices.front();
  }
};

}  // namespace clvox::detail
