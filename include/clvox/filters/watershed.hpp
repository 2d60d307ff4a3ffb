#pragma once

#include <optional>

#include "clvox/image/call.hpp"
#include "clvox/image/pixel_value.hpp"

// Filters that flood an image as a relief. Their time does not grow with the longest path. They wait for the device.
// With `fully_connected`, pixels that meet at an edge or a corner are neighbours too. No path leads through NaN.
// All throw InvalidArgument for images of several components or on different grids.
namespace clvox {

struct ReconstructionOptions {
  bool fully_connected{false};
};

/// Dilates the marker again and again, but never above the mask, as itk::ReconstructionByDilationImageFilter. Where the
/// marker begins above the mask it is lowered to it. The result has a type that holds both images.
CLVOX_API AnyImage reconstruct_by_dilation(const AnyImage& marker, const AnyImage& mask,
                                           const ReconstructionOptions& options = {}, const Call& call = {});

/// Erodes the marker again and again, but never below the mask, as itk::ReconstructionByErosionImageFilter.
CLVOX_API AnyImage reconstruct_by_erosion(const AnyImage& marker, const AnyImage& mask,
                                          const ReconstructionOptions& options = {}, const Call& call = {});

struct HExtremaOptions {
  PixelValue height{2};  ///< A value of the image's type, and at least 0.
  bool fully_connected{false};
};

/// Cuts `height` off each peak, so that those which rise no more above their surroundings vanish, as
/// itk::HMaximaImageFilter. regional_maxima() of the result marks the others. It has the input's type.
CLVOX_API AnyImage h_maxima(const AnyImage& image, const HExtremaOptions& options = {}, const Call& call = {});

/// The same for hollows, as itk::HMinimaImageFilter.
CLVOX_API AnyImage h_minima(const AnyImage& image, const HExtremaOptions& options = {}, const Call& call = {});

struct WatershedOptions {
  std::optional<AnyImage> mask{};  ///< The water stays where this is not 0.
  bool fully_connected{false};
};

/// Floods the image from the markers' labels, and gives each pixel the label whose water comes first, as
/// itk::MorphologicalWatershedFromMarkersImageFilter without watershed lines. Equal values are flooded in the order of
/// their physical distance to the nearest marker, and then in memory order. What no water reaches is 0.
/// The result has the markers' type. @throws InvalidArgument also if another is asked for that cannot hold them.
CLVOX_API AnyImage watershed(const AnyImage& image, const AnyImage& markers, const WatershedOptions& options = {},
                             const Call& call = {});

struct SplitObjectsOptions {
  /// One length. A part is an object of its own if the largest ball in it has a radius that exceeds by more than this
  /// that of the largest ball that fits through its neck. Unset: a twentieth of the radius, or more for large and
  /// for elongated parts, and at least the ripple that pixels cause.
  std::optional<PerAxis<double>> prominence{};
  bool fully_connected{false};
};

/// Labels the objects of a mask, and cuts those that touch apart at their necks. This is the watershed of the distance
/// to the background, from its peaks that stand out enough. The result is uint32 by default.
/// @throws InvalidArgument also if the result's type cannot hold the greatest label.
CLVOX_API AnyImage split_objects(const AnyImage& mask, const SplitObjectsOptions& options = {}, const Call& call = {});

}  // namespace clvox
