#include "tomo/view_frame.hpp"

#include <cmath>

namespace clvox::detail {
namespace {

// Right-handed, about one axis.
Rotation turn(std::size_t axis, double angle) {
  const std::size_t a = (axis + 1) % 3;
  const std::size_t b = (axis + 2) % 3;
  const double reduced = radians(std::remainder(angle, 360));  // So that 360 is as exact as 0.
  Rotation rotation{};
  rotation[axis][axis] = 1;
  rotation[a][a] = rotation[b][b] = std::cos(reduced);
  rotation[b][a] = std::sin(reduced);
  rotation[a][b] = -rotation[b][a];
  return rotation;
}

Rotation product(const Rotation& left, const Rotation& right) {
  return {to_world(right, left[0]), to_world(right, left[1]), to_world(right, left[2])};
}

}  // namespace

Rotation rotation_of(const CircularView& view) {
  return product(product(turn(2, -view.in_plane_angle), turn(0, -view.out_of_plane_angle)),
                 turn(1, -view.gantry_angle));
}

Vector to_world(const Rotation& rotation, const Vector& vector) {
  Vector world{};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 3; ++column) world[column] += vector[row] * rotation[row][column];
  }
  return world;
}

DetectorAxes::DetectorAxes(const Grid& projections)
    : across{projections.direction(0, 0) * projections.spacing(0),
             projections.direction(1, 0) * projections.spacing(0)},
      down{projections.direction(0, 1) * projections.spacing(1), projections.direction(1, 1) * projections.spacing(1)} {
  const Vector first =
      projections.point({static_cast<double>(projections.start(0)), static_cast<double>(projections.start(1)), 0});
  start = {first[0], first[1]};
}

}  // namespace clvox::detail
