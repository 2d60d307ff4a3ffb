#pragma once

// A scan of a volume as Joseph's projector sees it: which voxels and which pixels have to do with each other.

#include <optional>
#include <string>

#include "clvox/image/call.hpp"
#include "plan/workload.hpp"
#include "tomo/geometry/rays.hpp"

namespace clvox::detail {

/// The most voxels along an axis, with which a float still holds a position to a thousandth of a voxel.
constexpr std::int64_t most_joseph_voxels = 1 << 15;

class JosephScan {
 public:
  /// `pose` takes the geometry's points to the volume's. @throws InvalidArgument
  CLVOX_PRIVATE_API JosephScan(std::string_view caller, const Geometry& geometry, const Grid& projections,
                               const Grid& volume, const AffineMap& pose = {});

  const std::string& name() const { return name_; }
  const Grid& projections() const { return projections_; }
  const Grid& volume() const { return volume_; }
  const Rays& rays() const { return rays_; }
  VolumeFrame frame() const;

  /// The box of the voxels that the rays of these pixels and views read. It is never empty.
  Region voxels_behind(const Region& pixels) const;
  /// In all views, the rows whose rays read any of these voxels. At least one.
  Region rows_under(const Region& voxels) const;
  /// False only if none of these rays has x as its main axis.
  bool may_run_along_x(const Region& pixels) const;
  /// If the rays of each column of the detector make a fan along y, and y is no ray's main axis: a bound on how many of
  /// a fan's rays pass between two voxels. Unset if not, or if a source is near the volume.
  std::optional<double> rays_per_voxel_in_fans() const;
  /// @throws InvalidArgument, with where the volume is, if no ray comes near it.
  void require_crossed() const;
  /// The workload of projecting the volume once. The adjoint's is about twice as much.
  Workload workload() const;
  /// A warning if the detector of some view ends its rays no later than at the volume's middle.
  std::vector<Notice> notices() const;

 private:
  /// The corners of a region's box of voxel centres grown by `margin`, in the kernels' coordinates; x is fastest.
  std::array<Vector, 8> corners(const Region& voxels, double margin) const;

  std::string name_;
  Grid projections_;
  Grid volume_;
  Vector first_;  ///< The first voxel in the kernels' coordinates.
  AffineMap to_world_;
  Rays rays_;
};

}  // namespace clvox::detail
