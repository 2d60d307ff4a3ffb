#pragma once

// The images of a Comparer, as its kernels read them.

#include "engines/similarity/similarity.hpp"
#include "engines/similarity/structs.h"

namespace clvox::detail::similarity {

/// @throws InvalidArgument with the reason.
void refuse_unless(bool condition, const char* reason);

/// Those that are not left out. With a spline they are sorted by cell, and those outside it come last.
struct DeviceSamples {
  Buffer buffer;
  int count;
  int splined;  ///< So many are inside the spline.
  std::vector<CellRun> runs;
};
DeviceSamples upload_samples(const Context& context, const Samples& samples, PixelType pixel);

/// For each pixel of the grid the fixed value, and NaN for the moving one.
Buffer upload_pairs(const Context& context, const Samples& samples, PixelType pixel);

/// With its gradients if it has any, and with the padding that places.cl asks for.
Buffer upload_moving(const Context& context, const MovingImage& image, PixelType pixel);

template <class T>
Buffer upload_vector(const Context& context, const std::vector<T>& values) {
  const Buffer buffer = context.buffers().allocate(values.size() * sizeof(T));
  std::copy(values.begin(), values.end(), buffer.overwrite<T>().begin());
  return buffer;
}

}  // namespace clvox::detail::similarity
