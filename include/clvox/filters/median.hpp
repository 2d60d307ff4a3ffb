#pragma once

#include "clvox/image/call.hpp"

namespace clvox {

struct MedianOptions {
  PerAxis<int> radius{1};  ///< In pixels, x first. The box is 2 * radius + 1 wide.
};

/// The exact median of the box around each pixel, for each component, as itk::MedianImageFilter. Edge pixels repeat.
/// The result has the input's grid and type. NaN ranks beyond the infinity of its own sign.
/// @throws InvalidArgument if a radius is negative.
CLVOX_API AnyImage median_filter(const AnyImage& image, const MedianOptions& options = {}, const Call& call = {});

}  // namespace clvox
