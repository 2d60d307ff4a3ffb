#pragma once

#include <optional>

#include "clvox/image/call.hpp"

// Smoothing that keeps edges, by iteration, for an image of one component. Edge pixels repeat. Results are on the
// input's grid, and are float32 unless the input is float64. All throw InvalidArgument for a negative or NaN option.
namespace clvox {

struct DiffusionOptions {
  int iterations{1};
  double conductance{1};  ///< Gradients above this many times the image's RMS gradient count as edges.
  /// Above the least spacing / 2^(axes + 1) it may be unstable, and a warning says so. Unset: that, or ITK's default of
  /// 1 / 2^(axes + 1) if that is less.
  std::optional<double> time_step{};
  bool use_spacing{true};
  std::optional<double> fixed_gradient{};  ///< Takes the place of the RMS gradient, which is otherwise found anew.
};

/// Perona and Malik's diffusion, as itk::GradientAnisotropicDiffusionImageFilter.
CLVOX_API AnyImage gradient_diffusion(const AnyImage& image, const DiffusionOptions& options = {},
                                      const Call& call = {});

/// Whitaker's modified curvature diffusion, as itk::CurvatureAnisotropicDiffusionImageFilter.
CLVOX_API AnyImage curvature_diffusion(const AnyImage& image, const DiffusionOptions& options = {},
                                       const Call& call = {});

struct CurvatureFlowOptions {
  int iterations{1};
  double time_step{0.05};
  bool use_spacing{true};
};

/// Moves each level set by its curvature, as itk::CurvatureFlowImageFilter.
CLVOX_API AnyImage curvature_flow(const AnyImage& image, const CurvatureFlowOptions& options = {},
                                  const Call& call = {});

struct TotalVariationOptions {
  double weight{0.1};  ///< In the pixels' units, times a length. More smooths more.
  int iterations{100};
  bool use_spacing{true};
};

/// Approaches the u that minimises the sum of (u - image)² / 2 + weight * |∇u|, with forward differences, by
/// Chambolle's projections.
CLVOX_API AnyImage total_variation_denoise(const AnyImage& image, const TotalVariationOptions& options = {},
                                           const Call& call = {});

}  // namespace clvox
