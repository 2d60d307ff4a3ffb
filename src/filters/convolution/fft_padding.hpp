#pragma once

// What the filters that pad an image and convolve it cyclically share.

#include "engines/fft/strips.hpp"
#include "filters/convolution/fourier.hpp"

namespace clvox::detail {

/// What an image's values become in the buffer: each is multiplied, lifted, and then kept from going lower than
/// `lowest`.
struct PadLevels {
  double factor{1};
  double lift{};
  double lowest{-INFINITY};
};

/// One run of such a filter. The step's inputs are the image and the kernel.
class PaddedRun {
 public:
  /// Makes the transfer function, of the kernel over `divisor`.
  PaddedRun(Step& step, const CyclicConvolution& cyclic, std::optional<Strips> strips,
            const FftConvolveOptions& options, double divisor, const PadLevels& levels);

  const CyclicConvolution& cyclic() const { return cyclic_; }
  /// The image with `margin` pixels of its boundary before it and the rest after, moved cyclically by `turn`.
  Buffer pad(const Index& margin, const Index& turn = {}) const;
  /// Fills the step's output from `first` on, and takes the lift off again.
  void crop(const Buffer& values, const Index& first) const;

  /// pad(), convolve() and crop(), for a `first` from which the convolution does not go round the period.
  void convolve_image(const Index& margin, const Index& first) const;

  /// pad() for the functions below. Only they can read the result.
  Buffer load(const Index& margin) const { return load(margin, cyclic_.period[2]); }
  /// The kernel's first weight is at the origin, so convolving moves an image by the kernel's centre.
  void convolve(const Buffer& work, bool flipped = false) const;
  /// Replaces the work by the observed image over it.
  void divide(const Buffer& work, const Buffer& observed, const LucyLimits& limits) const;
  /// Replaces both by their product.
  void correct(const Buffer& work, const Buffer& estimate, const LucyLimits& limits) const;

 private:
  Buffer load(const Index& margin, std::int64_t slices) const;
  void rework_rows(const Buffer& work, const Arguments& reals, bool corrects, const std::vector<double>& limits) const;

  Step& step_;
  CyclicConvolution cyclic_;
  std::optional<Strips> strips_;  ///< Set for the variant of that name.
  FftConvolveOptions options_;
  PadLevels levels_;
  int items_;
  Buffer gaps_;  ///< Which of the image's rows have pixels that are not finite.
  Buffer transfer_;
};

struct PaddedFilter {
  std::string name;
  FftConvolveOptions options;
  /// The padded length of an axis, from those of the image and the kernel.
  std::function<std::int64_t(std::int64_t image, std::int64_t kernel)> length;
  int volumes;  ///< How many buffers of values `enqueue` holds at once.
  std::function<void(Step&, const PaddedRun&)> enqueue;
  PadLevels levels{};
};

/// The size of the padded image.
Index period_of(const PaddedFilter& filter, const FourierInputs& inputs);

/// Checks the inputs, and when it runs that everything fits the device.
Plan padded_plan(const PaddedFilter& filter, const FourierInputs& inputs);

/// The image as reals, with the stand-ins that padding puts for pixels that are not finite. It takes the whole image.
Plan stand_ins_plan(const std::string& name, const ImageInfo& image, const Index& kernel_size, PixelType real);

}  // namespace clvox::detail
