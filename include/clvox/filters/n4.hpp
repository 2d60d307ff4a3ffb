#pragma once

#include <optional>
#include <vector>

#include "clvox/image/call.hpp"

namespace clvox {

struct N4Options {
  std::optional<AnyImage> mask{};        ///< The field is fitted where this is not 0. Unset: everywhere.
  std::optional<AnyImage> confidence{};  ///< A weight for each pixel in the fit.
  /// The most iterations of each level. Each level has twice as many spans of the spline as the one before.
  std::vector<int> iterations{50, 50, 50, 50};
  /// A level ends when the field's change, as a coefficient of variation, is no more than this.
  double convergence_threshold{0.001};
  PerAxis<int> control_points{4};  ///< Of the first level, x first. They must outnumber `spline_order`.
  int spline_order{3};             ///< From 1 to 3.
  int bins{200};                   ///< Of the histogram of the pixels' logarithms.
  double fwhm{0.15};          ///< The full width at half maximum by which the field is taken to blur that histogram.
  double wiener_noise{0.01};  ///< Of the filter that sharpens it.
};

/// The corrected image, and what was fitted.
struct N4Result {
  AnyImage image;  ///< The input divided by the field.
  AnyImage field;  ///< The bias, as a factor.
  /// The control points of the field's logarithm, on a plain grid. Along each axis there are the last level's spans
  /// plus `spline_order`, or one if the image has one pixel.
  AnyImage lattice;
  std::vector<int> iterations{};  ///< How many each level took.
  double convergence{};           ///< The field's change in the last of them, as a coefficient of variation.
};

/// Removes a smooth gain, such as an MR coil's, as itk::N4BiasFieldCorrectionImageFilter. The results are float32.
/// Pixels that are not finite or not above 0 have no logarithm, and take no part in the fit. It waits for the device.
/// @throws InvalidArgument if the grids differ, an image has several components, or no pixel takes part.
CLVOX_API N4Result n4(const AnyImage& image, const N4Options& options = {}, const Call& call = {});

}  // namespace clvox
