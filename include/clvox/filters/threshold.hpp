#pragma once

#include <limits>
#include <optional>

#include "clvox/image/call.hpp"

// Each value is kept or replaced, exactly. For float32 pixels the bounds are first rounded to float32, as in ITK.
// All throw InvalidArgument if a lower bound is above its upper, or a replacement is no value of the result's type.
namespace clvox {

struct ClampOptions {
  double lower{-std::numeric_limits<double>::infinity()};
  double upper{std::numeric_limits<double>::infinity()};
};

/// Casts to the result's type and limits to the bounds, as itk::ClampImageFilter. NaN stays, or is 0 as an integer.
CLVOX_API AnyImage clamp_filter(const AnyImage& image, const ClampOptions& options = {}, const Call& call = {});

struct ThresholdOptions {
  double lower{-std::numeric_limits<double>::infinity()};
  double upper{std::numeric_limits<double>::infinity()};
  double outside_value{0};
};

/// Keeps the values from `lower` to `upper` and replaces the rest, as itk::ThresholdImageFilter.
CLVOX_API AnyImage threshold(const AnyImage& image, const ThresholdOptions& options = {}, const Call& call = {});

struct BinaryThresholdOptions {
  double lower{-std::numeric_limits<double>::infinity()};
  double upper{std::numeric_limits<double>::infinity()};
  std::optional<double> inside_value{};  ///< Unset: the greatest of the result's type.
  double outside_value{0};
};

/// Marks the values from `lower` to `upper`, as itk::BinaryThresholdImageFilter. The result is uint8 by default.
CLVOX_API AnyImage binary_threshold(const AnyImage& image, const BinaryThresholdOptions& options = {},
                                    const Call& call = {});

struct OtsuOptions {
  int bins{256};
  std::optional<double> inside_value{};  ///< Unset: the greatest of the result's type.
  double outside_value{0};
};

struct OtsuResult {
  AnyImage image;
  double threshold;
};

/// binary_threshold() at the value that best parts the histogram in two, as itk::OtsuThresholdImageFilter. It waits for
/// the histogram. As in ITK, the *dark* pixels, at or below the threshold, get the inside value.
CLVOX_API OtsuResult otsu_threshold(const AnyImage& image, const OtsuOptions& options = {}, const Call& call = {});

struct MaskOptions {
  double masking_value{0};
  double outside_value{0};
};

/// Replaces the values where `mask` has the masking value, as itk::MaskImageFilter.
/// @throws InvalidArgument also if the two differ in grid or components.
CLVOX_API AnyImage mask_filter(const AnyImage& image, const AnyImage& mask, const MaskOptions& options = {},
                               const Call& call = {});

}  // namespace clvox
