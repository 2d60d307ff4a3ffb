#pragma once

#include "clvox/filters/morphology.hpp"
#include "clvox/image/call.hpp"

namespace clvox {

/// The window of median_filter().
struct MedianOptions {
  PerAxis<int> radius{1};                               ///< In pixels, x first. The window is 2 * radius + 1 wide.
  StructuringElement element{StructuringElement::box};  ///< The window's shape. A ball in a plane is a disc.
};

/// The exact median of the window around each pixel, for each component, as itk::MedianImageFilter gives for a box.
/// Edge pixels repeat, and the window has no extent along an axis of one pixel. The result has the input's grid and
/// type. NaN ranks beyond the infinity of its own sign.
/// @throws InvalidArgument if a radius is negative, or the window's box has more than 2^24 pixels.
CLVOX_API AnyImage median_filter(const AnyImage& image, const MedianOptions& options = {}, const Call& call = {});

/// The rank and the window of percentile_filter().
struct PercentileOptions {
  double percentile{50};                                ///< From 0, the least value, to 100, the greatest.
  PerAxis<int> radius{1};                               ///< In pixels, x first. The window is 2 * radius + 1 wide.
  StructuringElement element{StructuringElement::box};  ///< The window's shape. A ball in a plane is a disc.
};

/// As median_filter(), for any rank. Of a window's n values it takes the one that has floor(n * percentile / 100)
/// before it in ascending order, or else the last, as SciPy's `percentile_filter` does.
/// @throws InvalidArgument also if the percentile is not from 0 to 100.
CLVOX_API AnyImage percentile_filter(const AnyImage& image, const PercentileOptions& options = {},
                                     const Call& call = {});

}  // namespace clvox
