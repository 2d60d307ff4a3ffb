#pragma once

#include <optional>

#include "clvox/filters/transform.hpp"
#include "clvox/image/call.hpp"

namespace clvox {

enum class Interpolation {
  nearest,  ///< Halves round up.
  linear,   ///< Edge pixels repeat.
  cubic,    ///< The cubic B-spline through the pixels, mirrored about the edge pixels.
};

struct ResampleOptions {
  Transform transform{};       ///< From the points of the result to those of the image.
  std::optional<Grid> like{};  ///< The result's grid. Unset: the image's.
  /// These three change that grid. Either of `size` and `spacing` alone keeps its extent as nearly as whole pixels can.
  /// The outer corner of the first pixel stays in place, unless `origin` says where that pixel's centre is.
  std::optional<PerAxis<int>> size{};
  std::optional<PerAxis<double>> spacing{};
  std::optional<PerAxis<double>> origin{};
  Interpolation interpolation{Interpolation::linear};
  double default_value{};  ///< For points outside the image, which ends half a pixel beyond its outer pixels' centres.
};

/// Gives each pixel of a grid the image's value at its transformed position, as itk::ResampleImageFilter does.
/// The result has the image's type and components. Integers saturate, and truncate; with `cubic` they round.
/// @throws InvalidArgument if the image, the grid and the transform differ in axes, the default value is none of the
/// result's type, or the grid reaches more than 2^30 pixels from the image's first.
CLVOX_API AnyImage resample(const AnyImage& image, const ResampleOptions& options = {}, const Call& call = {});

}  // namespace clvox
