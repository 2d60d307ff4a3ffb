#pragma once

// N4's iterations on the device.

#include "clvox/filters/n4.hpp"
#include "plan/step.hpp"

namespace clvox::detail {

/// As N4Result describes it.
struct FittedBias {
  std::vector<std::int64_t> lattice_size{};
  std::vector<float> lattice{};
  std::vector<int> iterations{};
  double change{};
};

/// Fills the step's outputs with the corrected image and the field. Its inputs are the image, and then the mask and the
/// confidence if `options` has them. `spans` are those of the first level.
FittedBias fit_bias(Step& step, const N4Options& options, const std::array<int, 3>& spans);

std::uint64_t bias_fit_scratch(const Grid& grid, const N4Options& options, const std::array<int, 3>& spans);

}  // namespace clvox::detail
