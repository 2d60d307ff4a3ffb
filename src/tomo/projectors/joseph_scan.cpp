#include "tomo/projectors/joseph_scan.hpp"

#include <algorithm>
#include <cmath>

#include "image/checks.hpp"
#include "tomo/geometry/half_space.hpp"

namespace clvox::detail {
namespace {

// Covers float's rounding of positions and of pixels.
constexpr double rounding_room = 0.05;

// Of a box whose corners count x fastest.
constexpr std::array<std::array<int, 4>, 6> box_faces{
    {{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}}};

// The four sides of the beam through a box on the flat detector.
std::array<HalfSpace, 4> sides_of(const ProjectionMatrix& flat, const FlatBox& box) {
  return sides_of_beam(flat, {box.low[0] - rounding_room, box.low[1] - rounding_room},
                       {box.high[0] + rounding_room, box.high[1] + rounding_room});
}

// The indices from `low` to `high`, rounded outwards, along one axis of `all`.
Region between(const Region& all, int axis, double low, double high) {
  const auto last = static_cast<double>(all.size.at(axis) - 1);
  const auto first = static_cast<std::int64_t>(std::clamp(std::floor(low), 0.0, last));
  const auto end = static_cast<std::int64_t>(std::clamp(std::ceil(high), 0.0, last)) + 1;
  return all.with(axis, first, std::max<std::int64_t>(end - first, 1));
}

Vector first_voxel(std::string_view caller, const Grid& volume) {
  if (volume.axes() != 3 || std::max({volume.size(0), volume.size(1), volume.size(2)}) > most_joseph_voxels) {
    throw InvalidArgument(
        fmt::format("{}: the volume is {}; it must have 3 axes of at most 2^15 voxels", caller, describe_size(volume)));
  }
  Vector first{};
  for (int axis = 0; axis < 3; ++axis) first.at(axis) = -std::floor(static_cast<double>(volume.size(axis)) / 2) - 0.5;
  return first;
}

}  // namespace

JosephScan::JosephScan(std::string_view caller, const Geometry& geometry, const Grid& projections, const Grid& volume,
                       const AffineMap& pose)
    : name_(caller),
      projections_(projections),
      volume_(volume),
      first_(first_voxel(caller, volume)),
      to_world_(pose.inverse() * index_to_point(volume) * AffineMap{.offset = scaled(first_, -1)}),
      rays_(caller, geometry, projections, to_world_) {}

VolumeFrame JosephScan::frame() const {
  const auto step = [&m = to_world_.matrix](std::size_t axis) {
    return float4_of({m[0][axis], m[1][axis], m[2][axis]});
  };
  return {float4_of(first_), float4_of(corners(whole(volume_), 0).back()), step(0), step(1), step(2)};
}

std::array<Vector, 8> JosephScan::corners(const Region& voxels, double margin) const {
  std::array<Vector, 8> corners{};
  for (int i = 0; i < 8; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      corners.at(i).at(axis) =
          first_.at(axis) + ((i >> axis & 1) != 0 ? static_cast<double>(voxels.end(axis) - 1) + margin
                                                  : static_cast<double>(voxels.start.at(axis)) - margin);
    }
  }
  return corners;
}

Region JosephScan::voxels_behind(const Region& pixels) const {
  const Region all = whole(volume_);
  const auto box = corners(all, 0.5);
  Vector low{INFINITY, INFINITY, INFINITY};
  Vector high = scaled(low, -1);
  const auto include = [&](const Vector& point) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis] - first_[axis]);
      high[axis] = std::max(high[axis], point[axis] - first_[axis]);
    }
  };
  const auto needed = [&] {
    // The samples of a ray's end slices lie up to half a voxel beyond its ends.
    constexpr double beyond = 0.5 + rounding_room;
    Region voxels = all;
    for (int axis = 0; axis < 3; ++axis) voxels = between(voxels, axis, low.at(axis) - beyond, high.at(axis) + beyond);
    return voxels;
  };
  std::vector<Vector> polygon;
  std::vector<Vector> spare;
  // What the beam has of the box has its corners on the box's faces, or at the source.
  for (std::int64_t i = pixels.start[2]; i < pixels.end(2) && needed() != all; ++i) {
    const ViewInVolume& view = rays_.views().at(i);
    const auto sides = sides_of(view.flat, rays_.flat_box(view, pixels));
    for (const auto& face : box_faces) {
      polygon = {box.at(face[0]), box.at(face[1]), box.at(face[2]), box.at(face[3])};
      for (const HalfSpace& side : sides) cut_polygon(polygon, side, spare);
      for (const Vector& point : polygon) include(point);
    }
    const auto holds_source = [&](std::size_t axis) {
      return view.source[axis] >= box.front()[axis] && view.source[axis] <= box.back()[axis];
    };
    if (!rays_.parallel() && holds_source(0) && holds_source(1) && holds_source(2)) include(view.source);
  }
  return needed();
}

Region JosephScan::rows_under(const Region& voxels) const {
  double low = INFINITY;
  double high = -INFINITY;
  const auto box = corners(voxels, 1 + rounding_room);
  for (const ViewInVolume& view : rays_.views()) {
    for (const Vector& corner : box) {
      const double w = height_over(view.flat[2], corner);
      if (w <= 0) return rays_.pixels();
      const auto [least, most] = rays_.rows_of(view, height_over(view.flat[1], corner) / w);
      low = std::min(low, least);
      high = std::max(high, most);
    }
  }
  return between(rays_.pixels(), 1, low, high);
}

bool JosephScan::may_run_along_x(const Region& pixels) const {
  const auto first = rays_.views().begin() + pixels.start[2];
  return std::any_of(first, first + pixels.size[2], [&](const ViewInVolume& view) {
    const FlatBox box = rays_.flat_box(view, pixels);
    // The directions that run faster one way along y, or along z, than along x form a convex set.
    unsigned faster = 0b1111;
    for (const double column : {box.low[0], box.high[0]}) {
      for (const double row : {box.low[1], box.high[1]}) {
        const Vector d = rays_.direction(view, column, row);
        const std::array speeds{d[1], -d[1], d[2], -d[2]};
        for (unsigned i = 0; i < 4; ++i) faster &= speeds.at(i) > 1.001 * std::abs(d[0]) ? ~0U : ~(1U << i);
      }
    }
    return faster == 0;
  });
}

std::optional<double> JosephScan::rays_per_voxel_in_fans() const {
  const auto box = corners(whole(volume_), 10);  // A work-item's voxels may reach that far beyond the volume's.
  double most = 0;
  for (const ViewInVolume& view : rays_.views()) {
    if (std::hypot(view.down[0], view.down[2]) > 1e-10 * std::abs(view.down[1])) return std::nullopt;
    // No ray has less of a way across y than one that meets the detector squarely.
    const Vector middle = rays_.direction(view, 0, 0);
    const double level =
        std::abs(middle[0] * view.across[2] - middle[2] * view.across[0]) / std::hypot(view.across[0], view.across[2]);
    const FlatBox flat = rays_.flat_box(view, rays_.pixels());
    for (const double column : {flat.low[0], flat.high[0]}) {
      for (const double row : {flat.low[1], flat.high[1]}) {
        if (!(std::abs(rays_.direction(view, column, row)[1]) < 0.7 * level)) return std::nullopt;
      }
    }
    // The most rows of the detector for one of the flat detector.
    const double rows = rays_.rows_of(view, view.eye[1] + 1)[1] - rays_.rows_of(view, view.eye[1])[1];
    for (const Vector& corner : box) {
      const double w = height_over(view.flat[2], corner);
      if (w <= 0) return std::nullopt;
      most = std::max(most, rows * std::abs(view.flat[1][1]) / w);
    }
  }
  return most;
}

void JosephScan::require_crossed() const {
  const auto box = corners(whole(volume_), 0.5);
  std::vector<Vector> polygon;
  std::vector<Vector> spare;
  for (const ViewInVolume& view : rays_.views()) {
    const auto sides = sides_of(view.flat, rays_.flat_box(view, rays_.pixels()));
    for (const auto& face : box_faces) {
      polygon = {box.at(face[0]), box.at(face[1]), box.at(face[2]), box.at(face[3])};
      for (const HalfSpace& side : sides) cut_polygon(polygon, side, spare);
      if (!polygon.empty()) return;
    }
  }
  const auto [x, y, z] = to_world_(scaled(moved(box.front(), box.back()), 0.5));
  throw InvalidArgument(fmt::format(
      "{}: the rays miss the volume, whose middle is at ({:.4g}, {:.4g}, {:.4g}) from the isocentre; check its "
      "origin or pose, and the geometry",
      name_, x, y, z));
}

Workload JosephScan::workload() const {
  constexpr double steps_per_sample = 6;
  // Rays that miss the volume cost nothing.
  const auto rays = static_cast<double>(rows_under(whole(volume_)).count());
  const auto samples = static_cast<double>(volume_.size(0) + volume_.size(2)) / 2;
  return {steps_per_sample * rays * samples,
          fmt::format("it traces {} rays through {} voxels: bin or crop the detector, or use larger voxels",
                      describe_size(projections_), describe_size(volume_))};
}

std::vector<Notice> JosephScan::notices() const {
  if (rays_.parallel()) return {};
  const auto& views = rays_.views();
  const Vector middle = scaled(moved(first_, corners(whole(volume_), 0).back()), 0.5);
  const auto early = std::find_if(views.begin(), views.end(),
                                  [&](const auto& view) { return height_over(view.flat[2], middle) > 0.999; });
  if (early == views.end()) return {};
  return {{Notice::Level::warning,
           fmt::format("{}: rays end at the detector, which in view {} is no farther from the source than the "
                       "volume's middle",
                       name_, early - views.begin())}};
}

}  // namespace clvox::detail
