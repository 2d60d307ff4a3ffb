#include "tomo/fdk_support.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <tuple>
#include <utility>

#include "support/support.hpp"

namespace clvox::test {
namespace {

using std::numbers::pi;
using Point = std::array<double, 3>;

void turn(double& a, double& b, double degrees) {
  const double angle = degrees * pi / 180;
  std::tie(a, b) = std::pair(a * std::cos(angle) - b * std::sin(angle), a * std::sin(angle) + b * std::cos(angle));
}

Point to_frame(const CircularView& view, Point p) {
  turn(p[2], p[0], -view.gantry_angle);
  turn(p[1], p[2], -view.out_of_plane_angle);
  turn(p[0], p[1], -view.in_plane_angle);
  return p;
}

double source_angle(const CircularView& view) {
  Point p{view.source_offset_x, view.source_offset_y, view.source_to_isocenter};
  turn(p[0], p[1], view.in_plane_angle);
  turn(p[1], p[2], view.out_of_plane_angle);
  turn(p[2], p[0], view.gantry_angle);
  return std::atan2(p[0], p[2]);
}

double half_angle_between_neighbours(const Geometry& geometry, const CircularView& view) {
  double ahead = 2 * pi;
  double behind = 2 * pi;
  for (const CircularView& other : geometry.views()) {
    if (&other == &view) continue;
    const double apart = std::fmod(source_angle(other) - source_angle(view) + 4 * pi, 2 * pi);
    ahead = std::min(ahead, apart);
    behind = std::min(behind, 2 * pi - apart);
  }
  return (ahead + behind) / 2;
}

std::vector<double> filtered_view(const double* pixels, const Grid& grid, const Geometry& geometry,
                                  const CircularView& view) {
  const double sid = view.source_to_isocenter;
  const double sdd = view.source_to_detector;
  const double a = source_angle(view) - view.gantry_angle * pi / 180;
  const double scale = half_angle_between_neighbours(geometry, view) * sdd *
                       std::hypot(view.source_offset_x, view.source_offset_y, sid) / (2 * sid * sid);
  const std::int64_t width = grid.size(0);
  std::vector<double> filtered(width * grid.size(1));
  for (std::int64_t i = 0; i < std::ssize(filtered); ++i) {
    const std::int64_t row = i / width;
    const Point at = grid.point({static_cast<double>(i % width), static_cast<double>(row), 0});
    const double u = at[0] + view.projection_offset_x - sid * std::tan(a);
    const double v = at[1] + view.projection_offset_y - view.source_offset_y;
    const double weighted = pixels[i] * scale * (sdd * std::cos(a) - u * std::sin(a)) / std::hypot(sdd, u, v);
    for (std::int64_t column = 0; column < width; ++column) {
      const std::int64_t n = column - i % width;
      const double tap = n == 0 ? 0.25 : n % 2 != 0 ? -1 / std::pow(pi * static_cast<double>(n), 2) : 0;
      filtered[row * width + column] += weighted * tap / grid.spacing(0);
    }
  }
  return filtered;
}

double contribution(const std::vector<double>& filtered, const Grid& grid, const CircularView& view, const Point& point,
                    double margin) {
  const Point q = to_frame(view, point);
  const double depth = view.source_to_isocenter - q[2];
  const std::array source{view.source_offset_x, view.source_offset_y};
  const std::array offset{view.projection_offset_x, view.projection_offset_y};
  std::array<double, 2> index{};
  bool seen = true;
  for (int i = 0; i < 2; ++i) {
    const double physical = (q.at(i) - source.at(i)) * view.source_to_detector / depth + source.at(i) - offset.at(i);
    const double at = (physical - grid.origin(i)) / (grid.spacing(i) * grid.direction(i, i));
    const auto last = static_cast<double>(grid.size(i) - 1);
    if (std::abs(at + margin) < 2e-4 || std::abs(at - last - margin) < 2e-4) return NAN;
    seen = seen && at >= -margin && at < last + margin;
    index.at(i) = std::clamp(at, 0.0, last);
  }
  double sum = 0;
  for (int corner = 0; corner < 4 && seen; ++corner) {
    const double column = std::floor(index[0]) + (corner & 1);
    const double row = std::floor(index[1]) + (corner >> 1);
    const double weight = (1 - std::abs(column - index[0])) * (1 - std::abs(row - index[1]));
    if (weight > 0)
      sum += weight * filtered.at(static_cast<std::size_t>(row * static_cast<double>(grid.size(0)) + column));
  }
  return sum * std::pow(view.source_to_isocenter / depth, 2);
}

}  // namespace

Scan scan_of(const Phantom& phantom, const Geometry& geometry, const Grid& detector) {
  return {project_phantom(test_context(), phantom, geometry, detector), geometry};
}

std::vector<double> fdk_by_loops(const Scan& scan, const Grid& volume) {
  const Grid& grid = scan.projections.grid();
  const std::vector<double> pixels = values_of(scan.projections);
  std::vector<double> voxels(volume.count());
  const double* next_view = pixels.data();
  for (const CircularView& view : scan.geometry.views()) {
    const auto filtered =
        filtered_view(std::exchange(next_view, next_view + grid.size(0) * grid.size(1)), grid, scan.geometry, view);
    const bool upright = view.in_plane_angle == 0 && view.out_of_plane_angle == 0 && volume.direction(1, 1) == 1;
    auto voxel = voxels.begin();
    for (std::int64_t z = 0; z < volume.size(2); ++z) {
      for (std::int64_t y = 0; y < volume.size(1); ++y) {
        for (std::int64_t x = 0; x < volume.size(0); ++x) {
          const Point point =
              volume.point({static_cast<double>(x + volume.start(0)), static_cast<double>(y + volume.start(1)),
                            static_cast<double>(z + volume.start(2))});
          *voxel++ += contribution(filtered, grid, view, point, upright ? 0 : 0.5);
        }
      }
    }
  }
  return voxels;
}

double difference_where_defined(std::vector<double> actual, const std::vector<double>& expected) {
  std::size_t undefined = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!std::isnan(expected[i])) continue;
    actual.at(i) = NAN;
    ++undefined;
  }
  return 2 * undefined > expected.size() ? INFINITY : relative_difference(actual, expected);
}

std::vector<std::pair<std::string, detail::BackprojectorPicker>> fdk_variants(const DeviceInfo& device) {
  using Kind = detail::BackprojectorVariant::Kind;
  const auto forced = [](Kind kind, const DeviceInfo& limits) {
    return detail::BackprojectorPicker([=](const detail::VoxelProjection& projection) {
      const bool upright = kind == Kind::tiled && projection.tilt() == detail::Tilt::none;
      return detail::backprojector_variant(upright ? Kind::upright : kind, projection, limits).value();
    });
  };
  std::vector<std::pair<std::string, detail::BackprojectorPicker>> variants{{"tiled", forced(Kind::tiled, device)},
                                                                            {"vectors", forced(Kind::vectors, device)},
                                                                            {"direct", forced(Kind::direct, device)}};
  if (full_run()) {
    DeviceInfo small = device;
    small.largest_group = 64;
    small.local_memory = 32 << 10;
    variants.emplace_back("tiled on a small device", forced(Kind::tiled, small));
  }
  return variants;
}

}  // namespace clvox::test
