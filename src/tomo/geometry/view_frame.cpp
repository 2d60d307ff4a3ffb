#include "tomo/geometry/view_frame.hpp"

#include <algorithm>
#include <cmath>

#include "image/checks.hpp"

namespace clvox::detail {
namespace {

// Right-handed, about one axis.
Rotation turn(std::size_t axis, double angle) {
  if (angle == 0) return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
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

ViewVectors vectors_of(const CircularView& view) {
  const Rotation r = rotation_of(view);
  const bool cone = view.source_to_detector != 0;
  const double sid = view.source_to_isocenter;
  return {.source = to_world(r, cone ? Vector{view.source_offset_x, view.source_offset_y, sid} : Vector{0, 0, -1}),
          .detector = to_world(
              r, {view.projection_offset_x, view.projection_offset_y, cone ? sid - view.source_to_detector : -sid}),
          .u = r[0],
          .v = r[1]};
}

std::optional<CircularView> parameters_of(const ViewVectors& view, Beam beam) {
  // Vector files often hold six digits. Across 2000 pixels this much skew moves one by a hundredth.
  constexpr double slack = 1e-5;
  if (std::max({std::abs(length_of(view.u) - 1), std::abs(length_of(view.v) - 1), std::abs(dot(view.u, view.v))}) >
      slack) {
    return std::nullopt;
  }
  const Vector x = normalized(view.u);
  const Vector z = normalized(cross(x, view.v));
  const Vector y = cross(z, x);
  CircularView found{.projection_offset_x = dot(view.detector, x), .projection_offset_y = dot(view.detector, y)};
  // Looking along the axis, the gantry's angle and the in-plane angle are one turn.
  const bool along_axis = std::hypot(z[0], z[2]) < 1e-9;
  found.gantry_angle = degrees(along_axis ? std::atan2(-x[2], x[0]) : std::atan2(z[0], z[2]));
  found.out_of_plane_angle = degrees(std::atan2(-z[1], std::hypot(z[0], z[2])));
  found.in_plane_angle = along_axis ? 0 : degrees(std::atan2(x[1], y[1]));
  // A detector that is only upside down or mirrored keeps an in-plane angle near 180°; rounding must not tilt it.
  for (double* angle : {&found.out_of_plane_angle, &found.in_plane_angle}) {
    if (std::abs(std::remainder(*angle, 180)) < 1e-9) *angle = std::round(*angle / 180) * 180;
  }
  if (beam == Beam::parallel) {
    if (length_of(cross(normalized(view.source), z)) > slack) return std::nullopt;
    found.source_to_isocenter = -dot(view.detector, z);
    return found;
  }
  found.source_offset_x = dot(view.source, x);
  found.source_offset_y = dot(view.source, y);
  found.source_to_isocenter = dot(view.source, z);
  found.source_to_detector = dot(difference(view.source, view.detector), z);
  if (found.source_to_isocenter * found.source_to_detector <= 0) return std::nullopt;
  return found;
}

Grid stack_of_views(const Grid& detector, std::int64_t views) {
  return Grid({detector.size(0), detector.size(1), views},
              {.spacing = {detector.spacing(0), detector.spacing(1), 1},
               .origin = {detector.origin(0), detector.origin(1), 0},
               .direction = {detector.direction(0, 0), detector.direction(0, 1), 0, detector.direction(1, 0),
                             detector.direction(1, 1), 0, 0, 0, 1},
               .start = {detector.start(0), detector.start(1), 0}});
}

void require_views_of(std::string_view caller, const Grid& projections, const Geometry& geometry) {
  if (projections.size(2) == static_cast<std::int64_t>(geometry.size())) return;
  throw InvalidArgument(fmt::format("{}: the projections hold {} views but the geometry describes {}", caller,
                                    projections.size(2), geometry.size()));
}

DetectorAxes::DetectorAxes(const Grid& projections, const Geometry& geometry) {
  const auto& pitch = geometry.pixel_size();
  const Grid grid =
      pitch ? Grid::centered({projections.size(0), projections.size(1)}, {(*pitch)[0], (*pitch)[1]}) : projections;
  const Vector first = grid.point({static_cast<double>(grid.start(0)), static_cast<double>(grid.start(1)), 0});
  start = {first[0], first[1]};
  across = {grid.direction(0, 0) * grid.spacing(0), grid.direction(1, 0) * grid.spacing(0)};
  down = {grid.direction(0, 1) * grid.spacing(1), grid.direction(1, 1) * grid.spacing(1)};
}

Grid DetectorAxes::with_rows(double first, double step, const std::vector<std::int64_t>& size) const {
  const double width = std::hypot(across[0], across[1]);
  const double height = std::hypot(down[0], down[1]);
  return Grid(size,
              {.spacing = {width, height * step, 1},
               .origin = {start[0] + first * down[0], start[1] + first * down[1], 0},
               .direction = {across[0] / width, down[0] / height, 0, across[1] / width, down[1] / height, 0, 0, 0, 1}});
}

}  // namespace clvox::detail
