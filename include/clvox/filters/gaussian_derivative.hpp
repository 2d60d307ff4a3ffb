#pragma once

#include <optional>

#include "clvox/image/call.hpp"

namespace clvox {

struct GaussianDerivativeOptions {
  PerAxis<double> sigma{1.0};          ///< This and the last three are as in GaussianOptions.
  PerAxis<int> order{1};               ///< Along each axis, up to 16: {1, 0, 0} is the first derivative along x.
  bool normalize_across_scale{false};  ///< Multiplies by each sigma in pixels, to its order.
  double max_error{0.01};
  bool use_spacing{true};
  std::optional<int> max_radius{};
};

/// Convolves each component with differences of the discrete Gaussian's taps, as
/// itk::DiscreteGaussianDerivativeImageFilter. As there, derivatives are per pixel, and those of odd order have the
/// *opposite sign*. Edge pixels repeat. The result is float32 unless the input is float64.
/// @throws InvalidArgument as gaussian() does, or if an order is out of range.
CLVOX_API AnyImage gaussian_derivative(const AnyImage& image, const GaussianDerivativeOptions& options = {},
                                       const Call& call = {});

}  // namespace clvox
