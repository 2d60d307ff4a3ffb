#pragma once

#include "clvox/image/call.hpp"

// Central differences of an image of one component. Edge pixels repeat. Results are on the input's grid, and are
// float32 unless the input is float64.
namespace clvox {

struct GradientOptions {
  bool use_spacing{true};    ///< False: per pixel, not per physical unit.
  bool use_direction{true};  ///< False: along the image's axes, not the physical ones.
};

/// One component per axis, as itk::GradientImageFilter.
CLVOX_API AnyImage gradient(const AnyImage& image, const GradientOptions& options = {}, const Call& call = {});

struct DerivativeOptions {
  bool use_spacing{true};  ///< False: per pixel, not per physical unit.
};

/// As itk::GradientMagnitudeImageFilter.
CLVOX_API AnyImage gradient_magnitude(const AnyImage& image, const DerivativeOptions& options = {},
                                      const Call& call = {});

/// The sum of the second differences along the axes, as itk::LaplacianImageFilter.
CLVOX_API AnyImage laplacian(const AnyImage& image, const DerivativeOptions& options = {}, const Call& call = {});

}  // namespace clvox
