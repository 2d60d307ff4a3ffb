#pragma once

#include "clvox/filters/boundary.hpp"
#include "clvox/image/call.hpp"

// These take images of one component. A kernel is a box of weights, one per pixel whatever its spacing, whose centre is
// at size / 2, rounded down. It may be larger than the image, and have fewer axes.
//
// The result has the image's grid, and is float32, or float64 if the image is. Integers round to the nearest and
// saturate. One NaN or infinity may spoil all of it.
namespace clvox {

struct FftConvolveOptions {
  Boundary boundary{Boundary::zero_flux};
  double constant{};  ///< What lies beyond the edges with Boundary::constant.
  bool normalize{};   ///< Divide the kernel by its sum. Finding that waits for the device.
};

/// Convolves through Fourier transforms, as itk::FFTConvolutionImageFilter does.
/// @throws InvalidArgument if the kernel extends along an axis that the image lacks, or is to be normalized and its sum
/// is 0.
CLVOX_API AnyImage fft_convolve(const AnyImage& image, const AnyImage& kernel, const FftConvolveOptions& options = {},
                                const Call& call = {});

struct RichardsonLucyOptions {
  int iterations{1};
  Boundary boundary{Boundary::zero_flux};
  double constant{};
  bool normalize{};
  /// Each axis is padded by the kernel's size, then to a length with no prime factor above this, from 2 to 13. The
  /// length changes the result near the edges. ITK takes 13 if it is built with FFTW, and 5 if not.
  int greatest_prime_factor{13};
};

/// Undoes the blur of a point-spread function, as itk::RichardsonLucyDeconvolutionImageFilter does. The method is
/// meant for values that are not negative.
/// @throws InvalidArgument as fft_convolve() does, or if an option is out of range.
CLVOX_API AnyImage richardson_lucy(const AnyImage& image, const AnyImage& psf,
                                   const RichardsonLucyOptions& options = {}, const Call& call = {});

}  // namespace clvox
