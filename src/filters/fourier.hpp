#pragma once

#include "clvox/filters/fourier.hpp"
#include "filters/cyclic_convolution.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

/// What both plans are made from, beside their options.
struct FourierInputs {
  ImageInfo image;
  ImageInfo kernel;
  std::optional<PixelType> type{};  ///< Of the result.
  double kernel_sum{1};             ///< Read if the kernel is to be normalized.
  std::optional<FftShape> shape{};  ///< For tests. Without it the device decides.
};

Plan fft_convolve_plan(const FftConvolveOptions& options, const FourierInputs& inputs);
Plan richardson_lucy_plan(const RichardsonLucyOptions& options, const FourierInputs& inputs);

/// The passes of the latter, which pads the image to `period`.
Recipe deconvolve_in_passes(const RichardsonLucyOptions& options, const FourierInputs& inputs, const Index& period,
                            const std::vector<AnyImage>& images, const Call& call);

}  // namespace clvox::detail
