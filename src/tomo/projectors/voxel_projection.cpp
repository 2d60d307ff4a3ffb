#include "tomo/projectors/voxel_projection.hpp"

#include <algorithm>
#include <cmath>

#include "tomo/geometry/view_frame.hpp"

namespace clvox::detail {
namespace {

constexpr double negligible = 1e-10;

Tilt tilt_along(const ProjectionMatrix& matrix, std::size_t axis) {
  if (std::abs(matrix[2][axis]) > negligible) return Tilt::perspective;
  return std::abs(matrix[0][axis]) > negligible ? Tilt::in_plane : Tilt::none;
}

// Kernels count voxels from here, so that float holds their positions well.
std::int64_t middle_of(std::int64_t size) { return size / 2; }

}  // namespace

/// The box on the detector around a region's voxels.
struct VoxelProjection::Landing {
  std::array<double, 2> low{INFINITY, INFINITY};
  std::array<double, 2> high{-INFINITY, -INFINITY};
  double least_w = INFINITY;  ///< The box means nothing unless this is positive.
};

VoxelProjection::VoxelProjection(const Geometry& geometry, const Grid& projections, int zeros_before, int width,
                                 const Grid& volume, std::optional<double> spare_rows)
    : volume_size_(whole(volume).size),
      width_(width),
      height_(projections.size(1)),
      spare_rows_(spare_rows),
      in_slices_(geometry.parallel()),
      level_(geometry.parallel()) {
  Vector middle{};
  for (int axis = 0; axis < 3; ++axis)
    middle.at(axis) = static_cast<double>(volume.start(axis) + middle_of(volume.size(axis)));
  std::array<Vector, 4> parts{Vector{}, {}, {}, volume.point(middle)};  // A step along each axis, and the middle.
  for (int axis = 0; axis < 3; ++axis) {
    for (int i = 0; i < 3; ++i) parts.at(axis).at(i) = volume.direction(i, axis) * volume.spacing(axis);
  }
  const DetectorAxes axes(projections, geometry);
  const double area = axes.across[0] * axes.down[1] - axes.across[1] * axes.down[0];

  matrices_.reserve(geometry.size());
  for (std::size_t view = 0; view < geometry.size(); ++view) {
    const ProjectionMatrix physical = geometry.matrix(view);
    ProjectionMatrix& matrix = matrices_.emplace_back();
    for (int column = 0; column < 4; ++column) {
      Vector image{};
      for (std::size_t row = 0; row < 3; ++row) {
        for (std::size_t i = 0; i < 3; ++i) image[row] += physical[row][i] * parts.at(column)[i];
        image[row] = (image[row] + (column == 3 ? physical[row][3] : 0)) / physical[2][3];
      }
      const double u = image[0] - axes.start[0] * image[2];
      const double v = image[1] - axes.start[1] * image[2];
      matrix[0].at(column) = (u * axes.down[1] - v * axes.down[0]) / area + zeros_before * image[2];
      matrix[1].at(column) = (v * axes.across[0] - u * axes.across[1]) / area;
      matrix[2].at(column) = image[2];
    }
    tilt_ = std::max(tilt_, tilt_along(matrix, 1));
    const auto& [u, v, w] = matrix;
    in_slices_ = in_slices_ && std::abs(v[0] * u[2] - v[2] * u[0]) <= negligible * std::hypot(u[0], u[2]) &&
                 std::hypot(v[0], v[2]) < std::hypot(u[0], u[2]);
    level_ = level_ && std::hypot(v[0], v[2]) <= negligible;
  }
}

// In RTK an upright view counts from the first pixel's centre to the last's, and any other to their outer edges. With
// one row or parallel rays a slice lands on the last row's very centre, and would be lost.
std::array<float, 4> VoxelProjection::bounds(std::size_t view) const {
  const ProjectionMatrix& matrix = matrices_[view];
  const bool parallel = matrix[2][0] == 0 && matrix[2][1] == 0 && matrix[2][2] == 0;
  const bool upright = tilt_along(matrix, 1) == Tilt::none && height_ > 1 && !parallel;
  const float margin = upright && !spare_rows_ ? 0 : 0.5F;
  const float rows = margin + static_cast<float>(spare_rows_.value_or(0));
  return {-margin, -rows, static_cast<float>(width_ - 1) + margin, static_cast<float>(height_ - 1) + rows};
}

std::vector<float> VoxelProjection::table() const {
  std::vector<float> table;
  for (std::size_t view = 0; view < matrices_.size(); ++view) {
    for (const auto& row : matrices_[view]) table.insert(table.end(), row.begin(), row.end());
    const std::array<float, 4> limits = bounds(view);
    table.insert(table.end(), limits.begin(), limits.end());
  }
  return table;
}

std::array<HalfSpace, 4> VoxelProjection::beam(std::size_t view, const std::array<double, 2>& low,
                                               const std::array<double, 2>& high) const {
  auto sides = sides_of_beam(matrices_[view], low, high);
  for (HalfSpace& side : sides) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      side[3] -= side[axis] * static_cast<double>(middle_of(volume_size_[axis]));
  }
  return sides;
}

VoxelProjection::Landing VoxelProjection::landing(const ProjectionMatrix& matrix, const Region& region) const {
  // Each axis doubles the corners.
  std::array<Vector, 8> images{Vector{matrix[0][3], matrix[1][3], matrix[2][3]}};
  for (std::size_t axis = 0, count = 1; axis < 3; ++axis, count *= 2) {
    const Vector step{matrix[0][axis], matrix[1][axis], matrix[2][axis]};
    const std::int64_t first = region.start[axis] - middle_of(volume_size_[axis]);
    for (std::size_t i = 0; i < count; ++i) {
      images[count + i] = moved(images[i], step, static_cast<double>(first + region.size[axis] - 1));
      images[i] = moved(images[i], step, static_cast<double>(first));
    }
  }
  Landing landing;
  for (const Vector& image : images) {
    landing.least_w = std::min(landing.least_w, image[2]);
    for (std::size_t i = 0; i < 2; ++i) {
      landing.low[i] = std::min(landing.low[i], image[i] / image[2]);
      landing.high[i] = std::max(landing.high[i], image[i] / image[2]);
    }
  }
  return landing;
}

std::pair<std::int64_t, std::int64_t> VoxelProjection::rows_under(const Region& region) const {
  const auto last = static_cast<double>(height_ - 1);
  double low = last;
  double high = 0;
  Vector centre{};
  Vector half{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    half[axis] = static_cast<double>(region.size[axis] - 1) / 2;
    centre[axis] = static_cast<double>(region.start[axis] - middle_of(volume_size_[axis])) + half[axis];
  }
  // The least over the region of a * row * w + b * w.
  const auto least = [&](const ProjectionMatrix& matrix, double a, double b) {
    double sum = a * matrix[1][3] + b * matrix[2][3];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double slope = a * matrix[1][axis] + b * matrix[2][axis];
      sum += slope * centre[axis] - std::abs(slope) * half[axis];
    }
    return sum;
  };
  for (const ProjectionMatrix& matrix : matrices_) {
    // The planner asks about thousands of regions, and most views add no row to those before them.
    if (least(matrix, 0, 1) <= 0) return {0, height_};
    if ((low == 0 || least(matrix, 1, -(low + 1)) > 0) && (high == last || least(matrix, -1, high - 1) > 0)) continue;
    const Landing box = landing(matrix, region);
    low = std::min(low, std::clamp(std::floor(box.low[1]) - 1, 0.0, last));
    high = std::max(high, std::clamp(std::ceil(box.high[1]) + 1, 0.0, last));
  }
  return {static_cast<std::int64_t>(low), static_cast<std::int64_t>(high - low) + 1};
}

std::optional<std::array<double, 2>> VoxelProjection::largest_footprint(const Index& block) const {
  Region covered;
  for (std::size_t axis = 0; axis < 3; ++axis) covered.size[axis] = round_up(volume_size_[axis], block[axis]);
  std::array<double, 2> largest{};
  for (const ProjectionMatrix& matrix : matrices_) {
    const Landing box = landing(matrix, covered);
    if (box.least_w <= 0) return std::nullopt;
    // From a voxel that lands at p, a step d moves the landing by (M_i - p M_w) · d / w. That is convex in p.
    for (std::size_t i = 0; i < 2; ++i) {
      for (const double p : {box.low[i], box.high[i]}) {
        double reach = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
          reach += std::abs(matrix[i][axis] - p * matrix[2][axis]) * static_cast<double>(block[axis] - 1);
        }
        largest[i] = std::max(largest[i], reach / box.least_w);
      }
    }
  }
  return largest;
}

}  // namespace clvox::detail
