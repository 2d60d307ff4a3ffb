#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "clvox/export.hpp"

namespace clvox {

/// One view by RTK's nine parameters. Lengths are physical and angles are in degrees. y is the axis of rotation.
struct CircularView {
  double source_to_isocenter{};
  double source_to_detector{};  ///< 0 means parallel rays.
  double gantry_angle{};
  double projection_offset_x{};
  double projection_offset_y{};
  double out_of_plane_angle{};
  double in_plane_angle{};
  double source_offset_x{};
  double source_offset_y{};
};

/// Takes the point (x, y, z, 1) to (u·w, v·w, w), where (u, v) are physical coordinates in the projection image.
using ProjectionMatrix = std::array<std::array<double, 4>, 3>;

/// Where the source and the detector were for each view of a scan.
class CLVOX_API Geometry {
 public:
  /// `detector_radius` is that of a cylindrical detector; 0 means flat.
  /// @throws InvalidArgument if there is no view, a value is not finite, or parallel and cone views are mixed.
  explicit Geometry(std::vector<CircularView> views, double detector_radius = 0);

  /// `count` views like `first`, evenly spaced over `arc` degrees without its end. A negative arc turns backwards.
  static Geometry circle(int count, const CircularView& first, double arc = 360);

  std::size_t size() const { return views_.size(); }
  const std::vector<CircularView>& views() const { return views_; }
  double detector_radius() const { return detector_radius_; }
  bool parallel() const { return views_.front().source_to_detector == 0; }

  /// RTK's matrix for a view, which holds for a flat detector.
  ProjectionMatrix matrix(std::size_t view) const;

 private:
  std::vector<CircularView> views_;
  double detector_radius_;
};

}  // namespace clvox
