#pragma once

#include "clvox/image/call.hpp"
#include "clvox/image/pixel_value.hpp"

namespace clvox {

struct DistanceMapOptions {
  PixelValue background_value{0};  ///< Every other value is inside.
  bool inside_is_positive{false};
  bool use_spacing{true};  ///< False: distances are in pixels.
  bool squared{false};     ///< The squares of the distances, with their signs.
  bool finite{false};      ///< Without a contour, ITK's 1.8e19 or its square stands for infinity.
  bool labeled{false};     ///< Each label has its own contour, also where it meets another. The background must be 0.
};

/// The exact Euclidean distance from each pixel to the nearest pixel of the contour, negative inside, as
/// itk::SignedMaurerDistanceMapImageFilter. The contour is the inside pixels that meet the background at a face, an
/// edge or a corner; the image's border is no background. Without a contour the distance is infinite.
/// It is computed in float32, which is the result's type by default.
/// @throws InvalidArgument for an image of several components or with rows above 2^30 pixels, a background value that
/// its type cannot hold, or spacings that differ by a factor above 10^9.
CLVOX_API AnyImage distance_map(const AnyImage& image, const DistanceMapOptions& options = {}, const Call& call = {});

}  // namespace clvox
