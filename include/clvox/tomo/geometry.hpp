#pragma once

#include <array>
#include <cstddef>
#include <optional>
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

enum class Beam { cone, parallel };

/// One view by vectors in the volume's physical space.
///
/// The point (s, t) of a flat detector is at detector + s·u + t·v. On a cylindrical one of radius R it is at
/// detector + R·sin(s/R)·u + t·v + R·(1 − cos(s/R))·(u × v).
struct ViewVectors {
  std::array<double, 3> source{};  ///< For parallel rays, their direction.
  std::array<double, 3> detector{};
  std::array<double, 3> u{1, 0, 0};
  std::array<double, 3> v{0, 1, 0};
};

/// Takes the point (x, y, z, 1) to (u·w, v·w, w), where (u, v) are physical coordinates in the projection image.
using ProjectionMatrix = std::array<std::array<double, 4>, 3>;

/// Where the source and the detector were for each view of a scan. A fan beam is a cone beam with one row.
class CLVOX_API Geometry {
 public:
  /// `detector_radius` is that of a cylindrical detector; 0 means flat.
  /// @throws InvalidArgument if there is no view, a value is not finite, or parallel and cone views are mixed.
  explicit Geometry(std::vector<CircularView> views, double detector_radius = 0);

  /// `count` views like `first`, evenly spaced over `arc` degrees without its end. A negative arc turns backwards.
  static Geometry circle(int count, const CircularView& first, double arc = 360);

  /// Views like `like` at these gantry angles.
  static Geometry at_angles(const std::vector<double>& angles, const CircularView& like);

  /// Views as ASTRA gives them: `detector` is the detector's middle, and `u` and `v` lead from one pixel to the next.
  /// They set pixel_size(). @throws InvalidArgument if a view's rays lie in its detector's plane.
  static Geometry from_vectors(std::vector<ViewVectors> views, Beam beam = Beam::cone, double detector_radius = 0);

  /// Views by their matrices, which may have any scale and sign. The physical origin must lie in front of the source.
  /// A matrix does not say how far away the detector is: it is put where steps of 1 in u are 1 long.
  static Geometry from_matrices(const std::vector<ProjectionMatrix>& matrices);

  std::size_t size() const { return vectors_.size(); }
  double detector_radius() const { return detector_radius_; }
  bool parallel() const { return beam_ == Beam::parallel; }

  /// Whether the nine parameters can say every view. They cannot say skewed pixels, pixels that change size, or
  /// parallel rays that meet the detector at a slant.
  bool has_parameters() const { return !views_.empty(); }
  /// @throws InvalidArgument unless has_parameters().
  const std::vector<CircularView>& views() const;

  /// A view's vectors, with `u` and `v` per unit of the projections' physical coordinates.
  const ViewVectors& vectors(std::size_t view) const;
  /// RTK's matrix for a view, which holds for a flat detector.
  ProjectionMatrix matrix(std::size_t view) const;

  /// If set, the projections are taken to be centred with this spacing, whatever their grid says.
  const std::optional<std::array<double, 2>>& pixel_size() const { return pixel_size_; }
  Geometry with_pixel_size(const std::optional<std::array<double, 2>>& size) const;

  /// The same scan for projections whose u, or v, runs the other way.
  Geometry mirrored(bool u, bool v) const;

  /// The views of these numbers, in this order.
  Geometry subset(const std::vector<std::size_t>& views) const;

 private:
  Geometry(std::vector<ViewVectors> vectors, Beam beam, double detector_radius);

  std::vector<CircularView> views_;
  std::vector<ViewVectors> vectors_;
  Beam beam_;
  double detector_radius_;
  std::optional<std::array<double, 2>> pixel_size_;
};

}  // namespace clvox
