#pragma once

#include "clvox/filters/gaussian.hpp"
#include "filters/separable.hpp"

namespace clvox::detail {

/// `shape` is for tests and tuning. Without it the device decides.
Plan gaussian_plan(const GaussianOptions& options, const ImageInfo& input, PixelType type,
                   const std::optional<SeparableShape>& shape = {});

}  // namespace clvox::detail
