#pragma once

#include <optional>

#include "clvox/image/call.hpp"

// Each value goes through a straight line. Results have the input's type unless the call says otherwise; integers
// truncate toward zero and saturate. Casts and arithmetic are expressions: see <clvox/expr/functions.hpp>.
namespace clvox {

struct ShiftScaleOptions {
  double shift{0};
  double scale{1};
};

/// (value + shift) * scale, as itk::ShiftScaleImageFilter. @throws InvalidArgument if either is not finite.
CLVOX_API AnyImage shift_scale(const AnyImage& image, const ShiftScaleOptions& options = {}, const Call& call = {});

struct IntensityWindowOptions {
  double window_minimum{0};
  double window_maximum{1};
  /// Unset: the ends of an integer result's type, or 0 and 1 for reals.
  std::optional<double> output_minimum{};
  std::optional<double> output_maximum{};
};

/// Stretches the window over the output's range, and clamps what lies beyond, as itk::IntensityWindowingImageFilter.
/// @throws InvalidArgument if a minimum is above its maximum, or an end is no value of the result's type.
CLVOX_API AnyImage intensity_window(const AnyImage& image, const IntensityWindowOptions& options = {},
                                    const Call& call = {});

struct RescaleOptions {
  std::optional<double> output_minimum{};  ///< As in IntensityWindowOptions.
  std::optional<double> output_maximum{};
};

/// intensity_window() from the image's least value to its greatest, as itk::RescaleIntensityImageFilter. It waits for
/// those. A constant image becomes the output's minimum. @throws InvalidArgument also if a value is infinite.
CLVOX_API AnyImage rescale_intensity(const AnyImage& image, const RescaleOptions& options = {}, const Call& call = {});

}  // namespace clvox
