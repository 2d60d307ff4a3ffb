#pragma once

// The images of a Comparer, as its kernels read them.

#include "engines/exact/parts.hpp"
#include "engines/exact/similarity.hpp"

namespace clvox::detail::exact {

/// The samples in a bundle on a CPU, as in moving.cl.
inline constexpr int cpu_lanes = 8;

/// Those that are not left out, and then NaN to fill the last bundle. With a spline they are sorted by cell, and those
/// outside it come last.
struct DeviceSamples {
  Buffer buffer;
  int count;
  int splined;  ///< So many are inside the spline.
  std::vector<CellRun> runs;
};
DeviceSamples upload_samples(const Context& context, const Samples& samples, PixelType pixel);

/// For each pixel of the grid the fixed value, and NaN for the moving one.
Buffer upload_pairs(const Context& context, const Samples& samples, PixelType pixel);

/// With the padding that moving.cl asks for.
inline std::int64_t padded_count(const Region& image) {
  return image.count() + (image.size[2] > 1 ? image.stride(2) : 0) + image.size[0] + 1;
}

/// With its gradients if it has any, and padded unless they are still to be found.
Buffer upload_moving(const Context& context, const MovingImage& image, PixelType pixel);

}  // namespace clvox::detail::exact
