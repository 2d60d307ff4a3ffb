#pragma once

#include <optional>

#include "clvox/image/call.hpp"

// Smoothing that keeps edges, by iteration, for an image of one component. Edge pixels repeat. Results are on the
// input's grid, and are float32 unless the input is float64. A pixel that is NaN or infinite stays so, and reaches no
// other.
//
// A time step that would be unstable on the grid is taken in up to 16 stable parts. All throw InvalidArgument for a
// longer one, for a negative or NaN option, and if the iterations would pass the context's time limit.
namespace clvox {

struct DiffusionOptions {
  int iterations{5};
  /// Gradients above this many times the image's RMS gradient count as edges. That leaves out a few outliers, if they
  /// would make up most of it.
  double conductance{1};
  std::optional<double> time_step{};  ///< A length. Unset: about the least spacing / 2^(axes + 1).
  bool use_spacing{true};
  std::optional<double> fixed_gradient{};  ///< Takes the place of the RMS gradient, which is otherwise found anew.
  /// Gives ITK's numbers: a time step is taken whole even if it is unstable, outliers count in the RMS gradient, and
  /// gradients below 1e-5 are taken for rounding errors whatever the pixels' units.
  bool plain{false};
};

/// Perona and Malik's diffusion, as itk::GradientAnisotropicDiffusionImageFilter.
CLVOX_API AnyImage gradient_diffusion(const AnyImage& image, const DiffusionOptions& options = {},
                                      const Call& call = {});

/// Whitaker's modified curvature diffusion, as itk::CurvatureAnisotropicDiffusionImageFilter.
CLVOX_API AnyImage curvature_diffusion(const AnyImage& image, const DiffusionOptions& options = {},
                                       const Call& call = {});

struct CurvatureFlowOptions {
  int iterations{5};
  std::optional<double> time_step{};  ///< A length squared. Unset: about 0.05 times the square of the least spacing.
  bool use_spacing{true};
  /// Gives ITK's numbers: a time step is taken whole even if it is unstable, and a pixel stays as it is if its gradient
  /// is below 3.2e-5, whatever the pixels' units.
  bool plain{false};
};

/// Moves each level set by its curvature, as itk::CurvatureFlowImageFilter.
CLVOX_API AnyImage curvature_flow(const AnyImage& image, const CurvatureFlowOptions& options = {},
                                  const Call& call = {});

struct TotalVariationOptions {
  /// In the pixels' units, times a length. More smooths more. Unset: the image's noise times the least spacing. Finding
  /// that waits for the device.
  std::optional<double> weight{};
  int iterations{100};
  bool use_spacing{true};
};

/// Approaches the u that minimises the sum of (u - image)² / 2 + weight * |∇u|, with forward differences, by
/// Chambolle's projections.
CLVOX_API AnyImage total_variation_denoise(const AnyImage& image, const TotalVariationOptions& options = {},
                                           const Call& call = {});

struct NonLocalMeansOptions {
  std::optional<double> noise{};  ///< Its standard deviation. Unset: it is measured, which waits for the device.
  std::optional<double> h{};      ///< More smooths more. Unset: 0.8 times the noise.
  /// In pixels, x first, up to 7. Unset: 2 pixels of the finest spacing along every axis, or 1 in a volume.
  PerAxis<int> patch_radius{};
  PerAxis<int> search_radius{};  ///< Unset: 6 such pixels, or 3 in a volume.
};

/// Averages the box around each pixel with the weights exp(-max(d² - 2 noise², 0) / h²), where d² is the mean squared
/// difference between the patches around the two pixels. Edge pixels repeat. The result has the input's type.
CLVOX_API AnyImage non_local_means(const AnyImage& image, const NonLocalMeansOptions& options = {},
                                   const Call& call = {});

}  // namespace clvox
