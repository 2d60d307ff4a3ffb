#pragma once

#include <vector>

#include "clvox/filters/boundary.hpp"
#include "clvox/image/call.hpp"

// True convolutions, of each component: an impulse gives the kernel itself, with its tap size / 2 on the impulse.
// Results are on the input's grid, and are float32 unless the input is float64. Integers round to the nearest.
namespace clvox {

struct ConvolveOptions {
  Boundary boundary{Boundary::zero_flux};
  double constant{0};     ///< For Boundary::constant.
  bool normalize{false};  ///< Divides the kernel by its sum, which the call waits for.
};

/// As itk::ConvolutionImageFilter. Only the kernel's size and values count. It may have fewer axes than the image.
/// @throws InvalidArgument if it has more, or several components, or is to be normalised and sums to 0.
CLVOX_API AnyImage convolve(const AnyImage& image, const AnyImage& kernel, const ConvolveOptions& options = {},
                            const Call& call = {});

struct SeparableOptions {
  std::vector<double> x{};  ///< The taps along each axis, any number. None leave the axis as it is.
  std::vector<double> y{};
  std::vector<double> z{};
  /// The axes in the order of their passes: {2, 0, 1} is z, x, y. Empty: whichever is fastest, and z, y, x if the
  /// boundary is the constant, which every pass meets anew.
  std::vector<int> order{};
  Boundary boundary{Boundary::zero_flux};
  double constant{0};
};

/// Convolves along each axis in turn, with reals between the passes.
/// @throws InvalidArgument if a tap is not finite, or the order does not name each axis with taps once.
CLVOX_API AnyImage separable_convolve(const AnyImage& image, const SeparableOptions& options, const Call& call = {});

}  // namespace clvox
