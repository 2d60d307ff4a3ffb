#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "clvox/filters/morphology.hpp"
#include "clvox/image/call.hpp"

// The first two give uint32 labels by default, with 0 for the background. They throw InvalidArgument for an image of
// several components or with rows above 2^30 pixels, and if the result's type cannot hold the greatest label.
namespace clvox {

struct ConnectedComponentsOptions {
  bool fully_connected{false};  ///< Pixels that meet at an edge or a corner are neighbours too.
  bool labeled{false};  ///< Only pixels of one value are connected, so labels that touch stay apart. NaN is then 0.
};

/// Numbers the connected objects of pixels that are not 0, as itk::ConnectedComponentImageFilter: from 1, in the order
/// of their first pixels in memory. It waits for the device only if the result's type might be too small.
CLVOX_API AnyImage connected_components(const AnyImage& image, const ConnectedComponentsOptions& options = {},
                                        const Call& call = {});

struct RelabelOptions {
  int minimum_size{0};      ///< In pixels, up to 2^30. Labels with fewer become background.
  bool sort_by_size{true};  ///< False: the labels keep their order, and only the gaps are closed.
};

/// Numbers the labels from 1, the largest first, as itk::RelabelComponentImageFilter. Of two the same size the lower
/// comes first. Every value but 0 and NaN is a label. It waits for the sizes.
CLVOX_API AnyImage relabel(const AnyImage& labels, const RelabelOptions& options = {}, const Call& call = {});

// The filters below keep the labels' type. They throw InvalidArgument if another is asked for that cannot hold them.

struct LabelOutlinesOptions {
  bool fully_connected{false};  ///< Pixels that meet at an edge or a corner are neighbours too.
};

/// Keeps the pixels that have a neighbour of another value and sets the rest to 0, as itk::LabelContourImageFilter. The
/// image's border makes no outline.
CLVOX_API AnyImage label_outlines(const AnyImage& labels, const LabelOutlinesOptions& options = {},
                                  const Call& call = {});

struct ErodeLabelsOptions {
  PerAxis<int> radius{1};  ///< In pixels, x first.
  StructuringElement element{StructuringElement::box};
};

/// binary_erode() of each label by itself, so that labels which touch draw apart.
CLVOX_API AnyImage erode_labels(const AnyImage& labels, const ErodeLabelsOptions& options = {}, const Call& call = {});

struct ExpandLabelsOptions {
  std::optional<PerAxis<double>> distance{};  ///< One physical length. Unset: a pixel of the finest spacing.
};

/// Gives each pixel of the background the nearest label, if that is within the distance. Of several that are equally
/// near it takes the lowest. The time grows with the distance.
CLVOX_API AnyImage expand_labels(const AnyImage& labels, const ExpandLabelsOptions& options = {},
                                 const Call& call = {});

struct MajorityOptions {
  PerAxis<int> radius{1};  ///< In pixels, x first, up to 15. The box is 2 * radius + 1 wide.
};

/// The commonest value in the box around each pixel, where 0 counts too and edge pixels repeat. In a tie the pixel
/// keeps its value if that is among the commonest, and else takes the lowest of them.
CLVOX_API AnyImage majority_filter(const AnyImage& labels, const MajorityOptions& options = {}, const Call& call = {});

struct LabelVotingOptions {
  std::optional<PixelValue> undecided_value{};  ///< For ties. Unset: the first image among those that tie decides.
};

/// The value that most of the images have at each pixel, as itk::LabelVotingImageFilter.
/// @throws InvalidArgument unless there are 1 to 32 images of one grid and type.
CLVOX_API AnyImage label_voting(const std::vector<AnyImage>& images, const LabelVotingOptions& options = {},
                                const Call& call = {});

/// Columns with a row for each label of either image, in rising order. Distances are physical, and infinite for a label
/// that only one image has.
struct LabelComparison {
  std::vector<std::int64_t> label{};
  std::vector<double> dice{};
  std::vector<double> hausdorff{};              ///< The greatest distance from one surface to the other.
  std::vector<double> hausdorff_95{};           ///< The greater of the two directions' 95th percentiles.
  std::vector<double> mean_surface_distance{};  ///< Over the pixels of both surfaces.
};

/// Compares two segmentations label by label. A label's surface is its pixels that have a face on another value or on
/// the image's border. It waits for the device, and uses neither `call.out` nor `call.type`.
/// @throws InvalidArgument if the grids differ, or a label is no whole number that an int64 holds.
CLVOX_API LabelComparison compare_labels(const AnyImage& labels, const AnyImage& reference, const Call& call = {});

}  // namespace clvox
