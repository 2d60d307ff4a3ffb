#pragma once

// The frame of one view, in which the source is at (source offsets, source_to_isocenter).

#include <array>
#include <numbers>

#include "clvox/image/grid.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox::detail {

using Vector = std::array<double, 3>;
using Rotation = std::array<Vector, 3>;

constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180; }
constexpr double degrees(double radians) { return radians * 180 / std::numbers::pi; }

/// From the world into the view's frame.
Rotation rotation_of(const CircularView& view);
/// A vector of the view's frame in the world.
Vector to_world(const Rotation& rotation, const Vector& vector);

/// Physical (u, v) from a projection's pixel, counted from its first: start + column · across + row · down.
struct DetectorAxes {
  explicit DetectorAxes(const Grid& projections);

  std::array<double, 2> start;
  std::array<double, 2> across;
  std::array<double, 2> down;
};

}  // namespace clvox::detail
