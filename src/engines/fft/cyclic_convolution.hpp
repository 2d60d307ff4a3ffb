#pragma once

// Cyclic convolution of reals, in place, by Fourier transforms.

#include "engines/fft/fft.hpp"

namespace clvox::detail {

enum class FftVariant {
  vkfft,   ///< For GPUs, where strips do not serve. Each size takes a compilation.
  lanes,   ///< For CPUs: kernels/engines/fft/fft_lanes.cl, which serves every size.
  strips,  ///< For GPUs: see strips.hpp. Its buffers are no larger than VkFFT's.
};

struct CyclicConvolution {
  Index period;       ///< No length has a prime factor above 13.
  Index kernel_size;  ///< The kernel's first weight is at the origin.
  PixelType real;
  FftVariant variant;

  FftLayout layout() const;
  FftLayout kernel_layout() const;
  std::uint64_t bytes(const FftLayout& of) const { return of.count() * size_of(real); }

  /// The memory for `volumes` buffers of values and the transfer function.
  std::uint64_t held_bytes(int volumes) const { return volumes * bytes(layout()) + bytes(kernel_layout()); }
  /// The most memory that the transforms take beside held_bytes().
  std::uint64_t working_bytes() const;

  /// Turns the kernel, with zeros around it, into the transfer function.
  void transform_kernel(Step& step, const Buffer& kernel) const;
  /// Convolves, or with `flipped` correlates. The result is too large by the number of values in the period.
  void apply(Step& step, const Buffer& values, const Buffer& transfer, bool flipped) const;
  /// Runs a kernel of fft_products.cl on buffers of values.
  void pointwise(Step& step, std::string_view name, const Arguments& items) const;
};

/// Whether a step is to transform by Strips, if they serve the period.
bool prefers_strips(const Step& step);

/// The variant that it takes otherwise.
FftVariant fft_variant(const Index& period, PixelType real, const Step& step);

/// Whether fft_variant() gives the lanes on any device.
bool may_use_lanes(const Index& period, PixelType real);

}  // namespace clvox::detail
