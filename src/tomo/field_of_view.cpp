#include "tomo/field_of_view.hpp"

#include <algorithm>

#include "clvox/tomo/fdk.hpp"
#include "plan/launches.hpp"
#include "runtime/library_kernels.hpp"
#include "tomo/view_frame.hpp"

namespace clvox {

using namespace detail;

namespace {

/// The ray to a point of the detector, where it passes closest to the axis.
struct Passing {
  double distance;  ///< Its sign tells the side.
  double y;
  double slope;  ///< Of y, away from the source.
};

Passing passing(const Geometry& geometry, const ViewVectors& view, double s, double t) {
  Vector point = moved(moved(view.detector, view.v, t), view.u, s);
  if (const double r = geometry.detector_radius(); r != 0) {
    point = moved(moved(point, view.u, r * std::sin(s / r) - s), cross(view.u, view.v), r * (1 - std::cos(s / r)));
  }
  Vector ray = geometry.parallel() ? view.source : difference(point, view.source);
  ray = scaled(ray, 1 / std::max(std::hypot(ray[0], ray[2]), 1e-9 * length_of(ray)));
  return {point[0] * ray[2] - point[2] * ray[0], point[1] - (point[0] * ray[0] + point[2] * ray[2]) * ray[1], ray[1]};
}

/// What one view covers at the axis.
struct AxisCoverage {
  std::array<double, 2> across;
  std::array<Passing, 2> along;  ///< The lower first.
};

AxisCoverage coverage_at_axis(const Grid& projections, const Geometry& geometry, std::size_t number) {
  const DetectorAxes axes(projections, geometry);
  const ViewVectors& view = geometry.vectors(number);
  const auto at = [&](double across, double down) {
    const double column = across * static_cast<double>(projections.size(0)) - 0.5;
    const double row = down * static_cast<double>(projections.size(1)) - 0.5;
    return passing(geometry, view, axes.start[0] + column * axes.across[0] + row * axes.down[0],
                   axes.start[1] + column * axes.across[1] + row * axes.down[1]);
  };
  const std::array across{at(0, 0.5).distance, at(1, 0.5).distance};
  const double axis = std::clamp(across[0] / (across[0] - across[1]), 0.0, 1.0);
  const auto [low, high] =
      std::minmax({at(axis, 0), at(axis, 1)}, [](const auto& a, const auto& b) { return a.y < b.y; });
  return {across, {low, high}};
}

}  // namespace

FieldOfView detail::field_of_view_of(const Grid& projections, const Geometry& geometry, bool long_side) {
  FieldOfView field{INFINITY, -INFINITY, 0, INFINITY, 0};
  for (std::size_t view = 0; view < geometry.size(); ++view) {
    const auto [across, along] = coverage_at_axis(projections, geometry, view);
    const auto [shorter, longer] = std::minmax({std::abs(across[0]), std::abs(across[1])});
    field = {std::min(field.radius, static_cast<float>(long_side ? longer : shorter)),
             std::max(field.low, static_cast<float>(along[0].y)),
             std::max(field.low_slope, static_cast<float>(std::abs(along[0].slope))),
             std::min(field.high, static_cast<float>(along[1].y)),
             std::min(field.high_slope, static_cast<float>(-std::abs(along[1].slope)))};
  }
  if (projections.size(1) == 1) field.low_slope = field.high_slope = 0;
  return field;
}

void detail::mask_outside(Step& step, const FieldOfView& field) {
  const Piece& out = step.outputs()[0];
  const Grid& grid = out.info().grid;
  const Vector first = grid.point(
      {static_cast<double>(grid.start(0)), static_cast<double>(grid.start(1)), static_cast<double>(grid.start(2))});
  std::vector<float> frame;
  for (int row = 0; row < 3; ++row) {
    for (int axis = 0; axis < 3; ++axis)
      frame.push_back(static_cast<float>(grid.direction(row, axis) * grid.spacing(axis)));
    frame.push_back(static_cast<float>(first.at(row)));
  }
  launch_over(step, library_kernel(step.context(), "tomo/field_of_view.cl", "mask_outside"), out, Access::update,
              1 << 25, reads(step.table(frame)), field);
}

Grid field_of_view(const Grid& projections, const Geometry& geometry) {
  const DetectorAxes axes(projections, geometry);
  double radius = INFINITY;
  double low = INFINITY;
  double high = -INFINITY;
  double scale = 0;
  for (std::size_t view = 0; view < geometry.size(); ++view) {
    const auto [across, along] = coverage_at_axis(projections, geometry, view);
    // The longer side counts: over a turn it sweeps the shorter side's part too.
    radius = std::min(radius, std::max(std::abs(across[0]), std::abs(across[1])));
    low = std::min(low, along[0].y);
    high = std::max(high, along[1].y);
    const ViewVectors& v = geometry.vectors(view);
    const Vector normal = cross(v.u, v.v);
    const double shrink =
        geometry.parallel() ? 1 : dot(v.source, normal) / dot(difference(v.source, v.detector), normal);
    scale += std::abs(shrink) / static_cast<double>(geometry.size());
  }
  const double across = std::hypot(axes.across[0], axes.across[1]) * scale;
  const double down = std::hypot(axes.down[0], axes.down[1]) * scale;
  // Not one more for rounding, or for a slight tilt.
  const auto count = [](double voxels) {
    return static_cast<std::int64_t>(std::clamp(std::ceil(voxels - 0.05), 1.0, 1e15));
  };
  const std::int64_t width = count(2 * radius / across);
  return Grid::centered({width, count(2 * std::max(-low, high) / down), width}, {across, down, across});
}

}  // namespace clvox
