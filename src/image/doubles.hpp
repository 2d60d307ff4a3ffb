#pragma once

// Images of float64 on devices that have no doubles.

#include <optional>
#include <string_view>
#include <vector>

#include "clvox/image/call.hpp"
#include "clvox/image/image.hpp"

namespace clvox::detail {

/// Whether the image is float64 and its device cannot compute with that.
bool lacks_doubles_for(const AnyImage& image);

/// For an input of an operation whose result is float32: the image itself or, if it lacks_doubles_for(), the nearest
/// float32 values, which the host works out. An image that is in a file stays there.
AnyImage computable(const AnyImage& image, const Call& call);
std::optional<AnyImage> computable(const std::optional<AnyImage>& image, const Call& call);

/// The same for an image that is to be measured.
/// @throws InvalidArgument if rounding moves a value by more than `tolerance` of the range of the finite values.
AnyImage computable_within(std::string_view caller, double tolerance, const AnyImage& image, const Call& call);

/// The `tolerance` for intensities. That for labels is 0.
inline constexpr double measuring_tolerance = 1e-5;

/// Makes a filter's inputs computable() if its `result` is float32, or if that is an integer and only further inputs,
/// such as a kernel, are float64. Returns whether any was replaced.
bool narrow_doubles(std::vector<AnyImage>& inputs, PixelType result, const Call& call);

}  // namespace clvox::detail
