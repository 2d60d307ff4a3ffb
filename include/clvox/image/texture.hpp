#pragma once

#include <tuple>

#include "clvox/image/image.hpp"

namespace clvox {

enum class Sampling {
  point,   ///< The pixel that holds the position.
  linear,  ///< Between the nearest pixel centres. GPUs may round the weights to 1/256.
};

/// What lies outside the image.
enum class Clamp {
  edge,  ///< The nearest pixel.
  zero,
};

struct TextureOptions {
  Sampling sampling{Sampling::linear};
  Clamp clamp{Clamp::edge};
};

/// A view of a 2D or 3D image through the device's texture units. As an argument of Kernel::launch() it fills two
/// parameters, `read_only image2d_t` or `image3d_t` and then `sampler_t`, for read_imagef(). Positions are in pixels
/// from the image's corner: the centre of the first is at 0.5. Components that the image lacks are undefined.
///
/// The view keeps a copy of the pixels on the device, which counts against the budget. A launch renews the copy if
/// the image has been written, and is ordered as a read of the image.
///
/// Integers are sampled as fractions, since OpenCL interpolates no others: multiply by scale(). The lowest value of a
/// signed type reads as the one above it.
class CLVOX_API Texture {
 public:
  /// Takes 1, 2 or 4 components of float32, or of 8 or 16-bit integers.
  /// @throws InvalidArgument for other images, and those that the device's textures cannot hold; OutOfMemory.
  explicit Texture(const AnyImage& image, const TextureOptions& options = {});

  const AnyImage& image() const { return image_; }
  /// What turns a sample into a pixel value: the largest value of an integer type, and 1 for float32.
  float scale() const { return scale_; }

  std::tuple<const Arguments&> fields() const { return {parameters_}; }

 private:
  AnyImage image_;
  float scale_;
  Arguments parameters_;
};

}  // namespace clvox
