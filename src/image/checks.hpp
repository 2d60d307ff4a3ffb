#pragma once

// Checks of users' values, and the words for them, that every operation shares.

#include <fmt/core.h>

#include <array>
#include <string>
#include <string_view>

#include "clvox/error.hpp"
#include "clvox/image/image.hpp"

namespace clvox::detail {

inline char axis_name(int axis) { return "xyz"[axis]; }

/// Throws InvalidArgument, in the words of per_axis(), unless `valid`.
template <class T>
void require(bool valid, std::string_view what, T value, std::string_view rule) {
  if (!valid) throw InvalidArgument(fmt::format("{} is {}; it must be {}", what, value, rule));
}

/// One value per axis, with `absent` for the axes beyond `axes`. `what` is such as "gaussian: sigma", and `rule` the
/// words for what `valid` accepts.
template <class T, class Valid>
std::array<T, 3> per_axis(std::string_view what, const PerAxis<T>& given, int axes, T absent, Valid valid,
                          std::string_view rule) {
  const std::vector<T>& values = given.values();
  if (values.size() != 1 && std::ssize(values) != axes) {
    throw InvalidArgument(fmt::format("{} has {} values for {} {}; give one, or one per axis", what, values.size(),
                                      axes, axes == 1 ? "axis" : "axes"));
  }
  std::array<T, 3> result{absent, absent, absent};
  for (int axis = 0; axis < axes; ++axis) {
    const T value = values[values.size() == 1 ? 0 : axis];
    if (!valid(value)) {
      const std::string along = values.size() == 1 ? "" : fmt::format(" along {}", axis_name(axis));
      throw InvalidArgument(fmt::format("{}{} is {}; it must be {}", what, along, value, rule));
    }
    result.at(axis) = value;
  }
  return result;
}

/// Such as "512 x 512 x 30".
CLVOX_PRIVATE_API std::string describe_size(const Grid& grid);

/// Throws InvalidArgument with both values of the first thing that differs, unless `a` matches `b`.
void require_same_grid(std::string_view caller, std::string_view a_name, const Grid& a, std::string_view b_name,
                       const Grid& b);

/// Throws InvalidArgument with both values unless lower <= upper.
void require_ordered(std::string_view caller, std::string_view lower_name, double lower, std::string_view upper_name,
                     double upper);

/// Throws InvalidArgument unless the image has one component.
void require_scalar(std::string_view caller, const ImageInfo& image);

/// Throws InvalidArgument if the type is float64 and the device has no doubles.
CLVOX_PRIVATE_API void require_support(std::string_view caller, const Context& context, PixelType type);

}  // namespace clvox::detail
