#include "tomo/fbp/field_of_view.hpp"

#include <algorithm>

#include "clvox/tomo/fdk.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "tomo/fbp/redundancy.hpp"
#include "tomo/geometry/angle_circle.hpp"
#include "tomo/geometry/view_frame.hpp"
#include "tomo/projectors/voxel_projection.hpp"

namespace clvox {

using namespace detail;

namespace {

/// The ray to a point of the detector, where it passes closest to the axis.
struct Passing {
  double distance;  ///< Its sign tells the side.
  double y;
};

Passing passing(const Geometry& geometry, const ViewVectors& view, double s, double t) {
  Vector point = moved(moved(view.detector, view.v, t), view.u, s);
  if (const double r = geometry.detector_radius(); r != 0) {
    point = moved(moved(point, view.u, r * std::sin(s / r) - s), cross(view.u, view.v), r * (1 - std::cos(s / r)));
  }
  Vector ray = geometry.parallel() ? view.source : difference(point, view.source);
  ray = scaled(ray, 1 / std::max(std::hypot(ray[0], ray[2]), 1e-9 * length_of(ray)));
  return {point[0] * ray[2] - point[2] * ray[0], point[1] - (point[0] * ray[0] + point[2] * ray[2]) * ray[1]};
}

/// What one view covers at the axis.
struct AxisCoverage {
  std::array<double, 2> across;
  std::array<double, 2> along;  ///< The lower first.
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
  const auto [low, high] = std::minmax({at(axis, 0).y, at(axis, 1).y});
  return {across, {low, high}};
}

/// A half space as the index along an axis at which it begins or ends, from the two other indices in their order.
struct Limit {
  Limit(const HalfSpace& plane, std::size_t axis) : lower(plane[axis] >= 0) {
    // A plane that runs along the axis puts the limit far before or far beyond the volume.
    const double slope = std::max(std::abs(plane[axis]), 1e-9 * std::hypot(plane[0], plane[1], plane[2]));
    factors = scaled({plane[axis == 0 ? 1 : 0], plane[axis == 2 ? 1 : 2], plane[3]}, (lower ? -1 : 1) / slope);
  }

  bool lower;
  Vector factors{};
};

std::vector<Limit> limits_along(const FieldOfView& field, std::size_t axis) {
  std::vector<Limit> limits;
  limits.reserve(field.size());
  for (const HalfSpace& plane : field) limits.emplace_back(plane, axis);
  return limits;
}

}  // namespace

std::vector<std::size_t> detail::bounding_views(const Geometry& geometry) {
  constexpr double apart = radians(3);  // Their polygon exceeds the circle by 0.03%.
  std::vector<double> angles(geometry.size());
  for (std::size_t view = 0; view < angles.size(); ++view) angles[view] = source_angle(geometry, view);
  const AngleCircle circle(angles, 2 * std::numbers::pi);
  std::vector<std::size_t> views;
  double last = -INFINITY;
  for (std::size_t i = 0; i < angles.size(); ++i) {
    const double position = circle.position[circle.order[i]];
    if (position + circle.gap_after[i] - last <= apart + 1e-9) continue;
    views.push_back(circle.order[i]);
    last = position;
  }
  return views;
}

bool detail::rows_cover_isocentre(const Grid& projections, const Geometry& geometry) {
  const VoxelProjection isocentre(geometry, projections, 0, static_cast<int>(projections.size(0)), Grid({1, 1, 1}));
  for (std::size_t view = 0; view < geometry.size(); ++view) {
    const auto sides = isocentre.beam(view, {0, -0.5}, {0, static_cast<double>(projections.size(1)) - 0.5});
    if (!(height_over(sides[2], {}) < 0 || height_over(sides[3], {}) < 0)) return true;
  }
  return false;
}

bool detail::holds_a_voxel(const FieldOfView& field, const Index& size) {
  const std::vector<Limit> limits = limits_along(field, 0);
  const auto line_holds_one = [&](std::int64_t y, std::int64_t z) {
    double first = 0;
    auto last = static_cast<double>(size[0] - 1);
    for (auto limit = limits.begin(); limit != limits.end() && first <= last; ++limit) {
      const double at = dot(limit->factors, {static_cast<double>(y), static_cast<double>(z), 1});
      (limit->lower ? first : last) = limit->lower ? std::max(first, at) : std::min(last, at);
    }
    return std::ceil(first) <= last;
  };
  // It begins in the middle, where it mostly ends. Of a huge volume a sample of the lines must do.
  constexpr std::int64_t most_lines = 4096;
  for (std::int64_t y = 0; y < size[1]; y += divide_up(size[1], most_lines)) {
    for (std::int64_t z = 0; z < size[2]; z += divide_up(size[2], most_lines)) {
      if (line_holds_one((y + size[1] / 2) % size[1], (z + size[2] / 2) % size[2])) return true;
    }
  }
  return false;
}

void detail::mask_outside(Step& step, const FieldOfView& field) {
  // A core writes a row best, and a GPU's neighbouring work-items neighbouring voxels.
  const bool along_x = step.device().type == DeviceType::cpu;
  std::vector<Limit> limits = limits_along(field, along_x ? 0 : 2);
  const auto upper = std::partition(limits.begin(), limits.end(), [](const Limit& limit) { return limit.lower; });
  std::vector<cl_float4> table;
  for (const Limit& limit : limits) {
    const auto [p, q, constant] = limit.factors;
    table.push_back({{static_cast<float>(p), static_cast<float>(q), static_cast<float>(constant), 0}});
  }
  const Piece& out = step.outputs()[0];
  const Index& size = out.region().size;
  const std::int64_t across = size[along_x ? 1 : 0];
  const Kernel kernel = library_kernel(step.context(), "tomo/fbp/field_of_view.cl", "mask_outside");
  const auto launch = [&](std::int64_t first, std::int64_t end) {
    step.launch(kernel, {.size = {across, end - first}, .offset = {0, first}}, updates(out), out.window(),
                reads(step.table(table)), static_cast<int>(upper - limits.begin()), static_cast<int>(limits.size()),
                along_x ? 1 : 0);
  };
  step.for_each_range(size[along_x ? 2 : 1], divide_up(work_per_launch(step.device(), 1 << 15), across), launch,
                      no_share);
}

Grid field_of_view(const Grid& projections, const Geometry& geometry) {
  return field_of_view(projections, geometry, {});
}

Grid field_of_view(const Grid& projections, const Geometry& geometry, const FdkOptions& options) {
  const DetectorAxes axes(projections, geometry);
  double radius = INFINITY;
  double low = INFINITY;
  double high = -INFINITY;
  double scale = 0;
  for (std::size_t view = 0; view < geometry.size(); ++view) {
    const auto [across, along] = coverage_at_axis(projections, geometry, view);
    // The longer side counts: over a turn it sweeps the shorter side's part too.
    radius = std::min(radius, std::max(std::abs(across[0]), std::abs(across[1])));
    low = std::min(low, along[0]);
    high = std::max(high, along[1]);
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
  // A slight tilt does not move it off the isocentre either.
  const double middle = options.plain || std::abs(low + high) < 0.1 * down ? 0 : (low + high) / 2;
  const Grid centred =
      Grid::centered({width, count(2 * std::max(middle - low, high - middle) / down), width}, {across, down, across});
  GridOptions placed = centred.options();
  placed.origin = {centred.origin(0), centred.origin(1) + middle, centred.origin(2)};
  return Grid(centred.sizes(), placed);
}

}  // namespace clvox
