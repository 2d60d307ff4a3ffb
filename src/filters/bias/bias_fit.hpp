#pragma once

// N4's iterations on the device.

#include "clvox/filters/n4.hpp"
#include "plan/step.hpp"

namespace clvox::detail {

/// Fills the step's outputs with the corrected image and the field. Its inputs are the image, and then the mask and the
/// confidence if `options` has them. `spans` are those of the first level.
void fit_bias(Step& step, const N4Options& options, const std::array<int, 3>& spans);

std::uint64_t bias_fit_scratch(const Grid& grid, const N4Options& options, const std::array<int, 3>& spans);

}  // namespace clvox::detail
