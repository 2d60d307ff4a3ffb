#pragma once

#include <optional>

#include "clvox/image/call.hpp"

namespace clvox {

struct BilateralOptions {
  PerAxis<double> domain_sigma{4.0};     ///< In physical units, x first. 0 leaves an axis out.
  double range_sigma{50};                ///< In the pixels' units.
  std::optional<PerAxis<int>> radius{};  ///< In pixels. Unset: 2.5 domain sigmas, rounded up.
  int range_samples{100};                ///< The steps in which the range weight falls to 0, at four range sigmas.
};

/// Averages the neighbours that are near in place and in value, as itk::BilateralImageFilter. Edge pixels repeat.
/// Each component is filtered alone. The result has the input's grid and type; integers truncate.
/// @throws InvalidArgument if a sigma or a radius is negative or not finite, or the range sigma is 0.
CLVOX_API AnyImage bilateral_filter(const AnyImage& image, const BilateralOptions& options = {}, const Call& call = {});

}  // namespace clvox
