#pragma once

#include <optional>

#include "clvox/filters/rounding.hpp"
#include "clvox/filters/transform.hpp"
#include "clvox/image/call.hpp"
#include "clvox/image/pixel_value.hpp"

namespace clvox {

enum class Interpolation {
  nearest,  ///< Halves round up.
  linear,   ///< Edge pixels repeat.
  cubic,    ///< The cubic B-spline through the pixels, mirrored about the edge pixels.
  /// Linear, but the nearest for a mask whose result is an integer too. A mask is an image of integers that holds only
  /// 0 and 1, or only 0 and the type's greatest in objects that are no smaller than the result's pixels.
  automatic,
  sinc,  ///< Lanczos' windowed sinc over six pixels, with weights that add up to 1. Edge pixels repeat.
  /// The value that has the most weight in linear interpolation, and the least of those that tie. It gives labels
  /// smooth borders and no new values.
  label,
};

struct ResampleOptions {
  Transform transform{};       ///< From the points of the result to those of the image.
  std::optional<Grid> like{};  ///< The result's grid. Unset: the image's.
  /// These three change that grid. Either of `size` and `spacing` alone keeps its extent as nearly as whole pixels can.
  /// The outer corner of the first pixel stays in place, unless `origin` says where that pixel's centre is.
  std::optional<PerAxis<int>> size{};
  std::optional<PerAxis<double>> spacing{};
  std::optional<PerAxis<double>> origin{};
  Interpolation interpolation{Interpolation::automatic};
  /// For points outside the image, which ends half a pixel beyond its outer pixels' centres. Unset: 0, unless the image
  /// lies in a flat background below 0, such as the air of a CT, which then goes on.
  std::optional<PixelValue> default_value{};
  Rounding rounding{Rounding::nearest};  ///< Of integer results.
  /// Whether to smooth first along the axes on which the result's pixels are larger. The nearest never smooths.
  bool antialias{true};
  bool require_overlap{true};  ///< Whether to refuse a grid that lies wholly outside the image.
};

/// Gives each pixel of a grid the image's value at its transformed position, as itk::ResampleImageFilter does.
/// The result has the image's type and components. It waits for the device if it must look at the pixels to choose the
/// interpolation or the default value.
/// @throws InvalidArgument if the image, the grid and the transform differ in axes, the default value is none of the
/// result's type, or the grid misses the image or reaches more than 2^30 pixels from the image's first.
CLVOX_API AnyImage resample(const AnyImage& image, const ResampleOptions& options = {}, const Call& call = {});

}  // namespace clvox
