#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "clvox/image/call.hpp"
#include "clvox/image/pixel_value.hpp"

// Each value is kept or replaced, exactly. For float32 pixels the bounds are first rounded to float32, as in ITK.
// All throw InvalidArgument if a lower bound is above its upper, or a replacement is no value of the result's type.
namespace clvox {

struct ClampOptions {
  PixelValue lower{-std::numeric_limits<double>::infinity()};
  PixelValue upper{std::numeric_limits<double>::infinity()};
};

/// Casts to the result's type and limits to the bounds, as itk::ClampImageFilter. NaN stays, or is 0 as an integer.
CLVOX_API AnyImage clamp_filter(const AnyImage& image, const ClampOptions& options = {}, const Call& call = {});

struct ThresholdOptions {
  PixelValue lower{-std::numeric_limits<double>::infinity()};
  PixelValue upper{std::numeric_limits<double>::infinity()};
  PixelValue outside_value{0};
};

/// Keeps the values from `lower` to `upper` and replaces the rest, as itk::ThresholdImageFilter.
CLVOX_API AnyImage threshold(const AnyImage& image, const ThresholdOptions& options = {}, const Call& call = {});

struct BinaryThresholdOptions {
  PixelValue lower{-std::numeric_limits<double>::infinity()};
  PixelValue upper{std::numeric_limits<double>::infinity()};
  std::optional<PixelValue> inside_value{};  ///< Unset: the greatest of the result's type, or 1 for reals.
  PixelValue outside_value{0};
};

/// Marks the values from `lower` to `upper`, as itk::BinaryThresholdImageFilter. The result is uint8 by default.
CLVOX_API AnyImage binary_threshold(const AnyImage& image, const BinaryThresholdOptions& options = {},
                                    const Call& call = {});

struct OtsuOptions {
  /// Of a histogram from the least value to the greatest, as in ITK. Unset: integers are counted level by level, and a
  /// few extreme values, up to a thousandth of all, are left out if the others have two classes without them.
  std::optional<int> bins{};
  /// As in ITK, inside is at or below the threshold, and outside above it. If neither value is given, the inside gets
  /// 0. One that is unset is 0, or if the other is 0 the greatest of the result's type, or 1 for reals.
  std::optional<PixelValue> inside_value{};
  std::optional<PixelValue> outside_value{};
};

struct OtsuResult {
  AnyImage image;
  double threshold;
};

/// Marks the pixels above the value that best parts the histogram in two, as itk::OtsuThresholdImageFilter finds it.
/// Infinite values are not counted, and NaN is not marked. It waits for the histogram.
CLVOX_API OtsuResult otsu_threshold(const AnyImage& image, const OtsuOptions& options = {}, const Call& call = {});

struct HistogramThresholdOptions {
  std::optional<AnyImage> mask{};  ///< Only the pixels where this is not 0 are counted and marked.
  /// Of a histogram from the least finite value to the greatest. Unset: integers that span up to 65,536 levels are
  /// counted level by level, and other values in 256 bins, or 65,536 for Li's method.
  std::optional<int> bins{};
};

struct ThresholdResult {
  AnyImage image;  ///< uint8 by default, with the type's greatest value above the threshold, or 1 for reals.
  double threshold;
};

/// These three mark the pixels above a threshold that they find as scikit-image does, and wait for the histogram. This
/// one has the least cross entropy. @throws InvalidArgument if there is no finite value within the mask.
CLVOX_API ThresholdResult li_threshold(const AnyImage& image, const HistogramThresholdOptions& options = {},
                                       const Call& call = {});
/// The foot of the histogram's peak, on the side of its longer tail.
CLVOX_API ThresholdResult triangle_threshold(const AnyImage& image, const HistogramThresholdOptions& options = {},
                                             const Call& call = {});
/// Yen's greatest correlation.
CLVOX_API ThresholdResult yen_threshold(const AnyImage& image, const HistogramThresholdOptions& options = {},
                                        const Call& call = {});

struct MultiOtsuOptions {
  int classes{3};                  ///< From 2 to 64.
  std::optional<AnyImage> mask{};  ///< These two are as in HistogramThresholdOptions.
  std::optional<int> bins{};
};

struct MultiThresholdResult {
  AnyImage image;                  ///< How many thresholds lie below each pixel. It is uint8 by default.
  std::vector<double> thresholds;  ///< In rising order.
};

/// Parts the histogram into the classes with the least variance within them, as itk::OtsuMultipleThresholdsImageFilter.
/// If there are fewer values than classes, the last classes stay empty. It waits and throws as li_threshold() does.
CLVOX_API MultiThresholdResult multi_otsu_threshold(const AnyImage& image, const MultiOtsuOptions& options = {},
                                                    const Call& call = {});

struct LocalMeanThresholdOptions {
  PerAxis<int> radius{15};  ///< In pixels, x first. Only the part of the box inside the image counts.
  double offset{0};
};

/// Marks the pixels that are more than `offset` above the mean of the box around them. The result is uint8 by default.
CLVOX_API AnyImage local_mean_threshold(const AnyImage& image, const LocalMeanThresholdOptions& options = {},
                                        const Call& call = {});

struct SauvolaOptions {
  PerAxis<int> radius{7};
  double k{0.2};
  std::optional<double> range{};  ///< Unset: half the range of the image's finite values, which it waits for.
};

/// Marks the pixels above mean * (1 + k * (deviation / range - 1)) of the box around them, so dark detail is left 0.
CLVOX_API AnyImage sauvola_threshold(const AnyImage& image, const SauvolaOptions& options = {}, const Call& call = {});

struct HysteresisOptions {
  double lower{0};
  double upper{0};
  bool fully_connected{false};  ///< Pixels that meet at an edge or a corner are neighbours too.
};

/// Marks the connected objects of values from `lower` up that have a pixel of at least `upper`, as
/// itk::DoubleThresholdImageFilter. The result is uint8 by default.
CLVOX_API AnyImage hysteresis_threshold(const AnyImage& image, const HysteresisOptions& options = {},
                                        const Call& call = {});

struct CannyOptions {
  PerAxis<double> sigma{};        ///< As in GaussianOptions.
  std::optional<double> lower{};  ///< A slope, in values per physical unit. Unset: half of `upper`.
  /// Unset: Otsu's threshold of the slopes of all edges, but at most half of the steepest. It waits for that.
  std::optional<double> upper{};
};

/// Marks where the smoothed image is steepest across an edge, as itk::CannyEdgeDetectionImageFilter, and keeps the
/// edges that hysteresis_threshold() of their slopes does. The result is uint8 by default.
CLVOX_API AnyImage canny(const AnyImage& image, const CannyOptions& options = {}, const Call& call = {});

struct MaskOptions {
  PixelValue masking_value{0};
  PixelValue outside_value{0};
};

/// Replaces the values where `mask` has the masking value, as itk::MaskImageFilter.
/// A mask of one component serves all the image's.
/// @throws InvalidArgument also if the two differ in grid, or otherwise in components.
CLVOX_API AnyImage mask_filter(const AnyImage& image, const AnyImage& mask, const MaskOptions& options = {},
                               const Call& call = {});

}  // namespace clvox
