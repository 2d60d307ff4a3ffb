#pragma once

// Where voxels land on the detector, index to index.

#include <optional>
#include <vector>

#include "clvox/tomo/geometry.hpp"
#include "plan/region.hpp"
#include "tomo/geometry/half_space.hpp"

namespace clvox::detail {

/// What stays the same along a column of voxels in y, in every view. The less that does, the more each voxel costs.
enum class Tilt {
  none,         ///< The detector's column and the magnification.
  in_plane,     ///< The magnification.
  perspective,  ///< Nothing.
};

class VoxelProjection {
 public:
  /// The detector's columns are those of `projections` with `zeros_before` more in front, `width` in all. With
  /// `spare_rows` every view counts to its pixels' outer edges, and for that many rows beyond. Without, as in RTK.
  VoxelProjection(const Geometry& geometry, const Grid& projections, int zeros_before, int width, const Grid& volume,
                  std::optional<double> spare_rows = {});

  Tilt tilt() const { return tilt_; }
  /// Whether the rays are parallel, and lie in the volume's slices across y.
  bool in_slices() const { return in_slices_; }
  /// Whether each of those slices also lands on the same row all over a view.
  bool level() const { return level_; }
  /// From a voxel's index less half the volume's size, rounded down, to (column · w, row · w, w). 1 / w is the
  /// magnification relative to the isocentre's.
  const std::vector<ProjectionMatrix>& matrices() const { return matrices_; }
  int width() const { return width_; }
  const Index& volume_size() const { return volume_size_; }

  /// A view counts from this column and row, up to but without the next two.
  std::array<float, 4> bounds(std::size_t view) const;

  /// A View of kernels/tomo/projectors/projection.cl for each view.
  std::vector<float> table() const;

  /// The first row, and the number of rows, that the voxels of `region` are interpolated from. At least one.
  std::pair<std::int64_t, std::int64_t> rows_under(const Region& region) const;

  /// The voxels, by their indices from the first, that land from one column and row to another in a view.
  std::array<HalfSpace, 4> beam(std::size_t view, const std::array<double, 2>& low,
                                const std::array<double, 2>& high) const;

  /// A bound on how many columns and rows apart the voxels of any block land, with blocks of that size laid over the
  /// volume. Unset if one reaches the source.
  std::optional<std::array<double, 2>> largest_footprint(const Index& block) const;

 private:
  std::vector<ProjectionMatrix> matrices_;
  Index volume_size_;
  int width_;
  std::int64_t height_;
  std::optional<double> spare_rows_;
  Tilt tilt_{Tilt::none};
  bool in_slices_;
  bool level_;

  struct Landing;
  Landing landing(const ProjectionMatrix& matrix, const Region& region) const;
};

}  // namespace clvox::detail
