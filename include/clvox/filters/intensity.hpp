#pragma once

#include <optional>
#include <vector>

#include "clvox/filters/rounding.hpp"
#include "clvox/image/call.hpp"

// Filters that give the values a new scale. Casts and arithmetic are expressions: see <clvox/expr/functions.hpp>.
namespace clvox {

struct ShiftScaleOptions {
  double shift{0};
  double scale{1};
  Rounding rounding{Rounding::nearest};  ///< Of an integer result.
};

/// (value + shift) * scale, as itk::ShiftScaleImageFilter. Integers under a whole shift and scale get an integer type
/// that holds every possible result, and otherwise the result is real. @throws InvalidArgument if either is not finite.
CLVOX_API AnyImage shift_scale(const AnyImage& image, const ShiftScaleOptions& options = {}, const Call& call = {});

struct IntensityWindowOptions {
  double window_minimum{0};
  double window_maximum{1};
  /// Unset: the ends of an integer result's type, or 0 and 1 for reals.
  std::optional<double> output_minimum{};
  std::optional<double> output_maximum{};
  Rounding rounding{Rounding::nearest};  ///< Of an integer result.
};

/// Stretches the window over the output's range, and clamps what lies beyond, as itk::IntensityWindowingImageFilter.
/// The result has the input's type, but float32 if that is an integer type with under 100 levels in the output's range,
/// or one that does not hold its ends.
/// @throws InvalidArgument if a minimum is above its maximum, or an end is no value of the result's type.
CLVOX_API AnyImage intensity_window(const AnyImage& image, const IntensityWindowOptions& options = {},
                                    const Call& call = {});

struct RescaleOptions {
  std::optional<double> output_minimum{};  ///< As in IntensityWindowOptions.
  std::optional<double> output_maximum{};
  Rounding rounding{Rounding::nearest};
  std::optional<double> input_minimum{};  ///< Each takes the place of that end of the image's own range.
  std::optional<double> input_maximum{};
};

/// intensity_window() from the image's least finite value to its greatest, as itk::RescaleIntensityImageFilter. It
/// waits for those. A constant image becomes the output's minimum.
CLVOX_API AnyImage rescale_intensity(const AnyImage& image, const RescaleOptions& options = {}, const Call& call = {});

struct PercentilesOptions {
  std::vector<double> percents{};  ///< Each from 0 to 100. There may be up to 1001.
  std::optional<AnyImage> mask{};  ///< Only the pixels where this is not 0 are counted.
};

/// Exact percentiles of all components, which lie between the two nearest values as those of `numpy.nanpercentile`. NaN
/// is left out, and if nothing is left they are NaN. It waits for the device.
CLVOX_API std::vector<double> percentiles(const AnyImage& image, const PercentilesOptions& options,
                                          const Call& call = {});

struct NormalizePercentilesOptions {
  double lower{1};
  double upper{99};
  bool clip{false};                ///< Whether values beyond the two become 0 and 1.
  std::optional<AnyImage> mask{};  ///< Only the pixels where this is not 0 are counted.
};

/// The straight line that takes two percentiles to 0 and 1. If those are equal or infinite, it warns and takes the
/// least and the greatest finite value. The result is real. @throws InvalidArgument if there is no finite value.
CLVOX_API AnyImage normalize_percentiles(const AnyImage& image, const NormalizePercentilesOptions& options = {},
                                         const Call& call = {});

struct MatchHistogramOptions {
  /// Unset: integers that span up to 65,536 levels are counted level by level, and other values in 16,384 bins.
  std::optional<int> bins{};
};

/// Gives each pixel the value that has the same percentile in `reference`, which may lie on any grid. The result is
/// real.
/// @throws InvalidArgument if an image has several components, or no finite value.
CLVOX_API AnyImage match_histogram(const AnyImage& image, const AnyImage& reference,
                                   const MatchHistogramOptions& options = {}, const Call& call = {});

struct ClaheOptions {
  double clip_limit{3};   ///< The most that one of the 256 bins may hold, in multiples of their mean.
  PerAxis<int> tiles{8};  ///< Up to 64. An axis has fewer if they would be under 16 pixels long.
};

/// Contrast-limited adaptive histogram equalization, as OpenCV's, in up to 3 axes. The bins span the finite values, or
/// the range of an 8-bit type. The result has the input's type, and runs from 0 to its greatest value, or 1 for reals.
CLVOX_API AnyImage clahe(const AnyImage& image, const ClaheOptions& options = {}, const Call& call = {});

struct RollingBallOptions {
  PerAxis<int> radius{25};         ///< In pixels, x first, up to 1000. The time grows with the ball's area or volume.
  std::optional<double> height{};  ///< The ball's radius in the image's values. Unset: the largest of `radius`.
  bool subtract{false};            ///< Whether the result is the image less its background.
};

/// The background that the top of a ball traces as it rolls beneath the image, as scikit-image's. NaN stays, and does
/// not touch the ball. The result has the input's type.
CLVOX_API AnyImage rolling_ball(const AnyImage& image, const RollingBallOptions& options = {}, const Call& call = {});

}  // namespace clvox
