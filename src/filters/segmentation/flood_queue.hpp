#pragma once

// The floods of flood.hpp on the host, pixel by pixel from a priority queue. They give the same results.

#include <functional>

#include "clvox/runtime/buffer.hpp"
#include "clvox/runtime/pixel_type.hpp"
#include "plan/region.hpp"

namespace clvox::detail {

/// The two arrays of kernels/filters/segmentation/flood_common.cl, which hold a box of pixels from `first` on.
struct FloodKeys {
  Buffer keys, seconds;
  PixelType type;
  Index size;
  std::int64_t first;
  bool fully_connected;
};

/// Is told the fraction done, and may throw.
using FloodProgress = std::function<void(double)>;

/// Replaces the keys with the levels.
void reconstruct_on_host(const FloodKeys& arrays, const FloodProgress& progress);

/// Calls `reach` once for each pixel that the water gets to, with the neighbour that it comes from, or for a seed with
/// the seed itself. Pixels are counted from `first`.
void flood_on_host(const FloodKeys& arrays, const std::function<void(std::int64_t to, std::int64_t from)>& reach,
                   const FloodProgress& progress);

}  // namespace clvox::detail
