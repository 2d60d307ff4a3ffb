#pragma once

// How well the rays of a circular scan agree with their opposites, for a guess of the axis.
//
// A ray at distance a from the axis on the detector, in the view at angle β, runs along the same line as the ray at -a
// in the view at β + π - 2 atan(a / sdd). That is exact in the plane of the orbit, and elsewhere right on average.
// In laminography no ray has an opposite. There only the mean of all views, or the sum of all rows, is symmetric.

#include <array>
#include <vector>

#include "tomo/preprocess/preprocess.hpp"

namespace clvox::detail {

/// These views, whose numbers rise, with boxes of pixels averaged.
AnyImage reduced_views(const Graph& lines, const std::vector<int>& views, const std::array<int, 2>& box,
                       const Context& context, const Call& call);

/// Whether source and detector lean towards the axis, as in laminography.
bool nods(const Geometry& geometry);

class OppositeRays {
 public:
  /// A line on the detector, in its physical coordinates.
  struct Line {
    double u;     ///< Where it crosses the middle row.
    double tilt;  ///< In radians. It leans towards u as v grows.
  };
  struct Mismatch {
    double cost{1};   ///< 0 if they are equal, about 1 if they have nothing in common.
    double pixels{};  ///< About how many independent pairs that rests on.
    double roots{};   ///< The mean root of their differences, which a few large ones hardly move.
  };

  /// Brings a reduced copy of the scan to the host. @throws InvalidArgument if no ray has an opposite.
  OppositeRays(const PreparedScan& scan, const Context& context, const Call& call);
  /// Takes the rays of one row of line integrals. The geometry must have opposite rays.
  OppositeRays(const Sinogram& row, const Geometry& geometry);

  bool closed() const { return closed_; }

  /// The extent of the reduced copy, in physical coordinates.
  double first_u() const { return std::min(u_start_, u_start_ + (columns_ - 1) * u_step_); }
  double last_u() const { return std::max(u_start_, u_start_ + (columns_ - 1) * u_step_); }
  double pixel() const { return std::abs(u_step_); }
  double middle_v() const { return v_start_ + (bands_ - 1) * v_step_ / 2; }
  double height() const { return (bands_ - 1) * std::abs(v_step_); }

  /// The mismatch of `count` pairs of rays up to `reach` from the line. The pairs are the same for every line.
  Mismatch mismatch(const Line& axis, double reach, int count) const;

 private:
  void choose_views(const Geometry& geometry);
  void lay_out(const Grid& grid, const Geometry& geometry, int box_width, int box_height);
  void average_views();
  void reduce(const PreparedScan& scan, const Context& context, const Call& call);
  double value_at(double angle, double u, double v) const;

  std::vector<int> views_;                     ///< In the order of their angles.
  std::vector<double> angles_;                 ///< From the first, in radians.
  std::vector<std::array<double, 2>> shifts_;  ///< How far each one's detector is from where it is on average.
  bool closed_{};                              ///< The views go all the way round.
  bool averaged_{};                            ///< Each view is the mean of all.
  double slack_{};                             ///< How far the views are extrapolated beyond their ends.
  double per_distance_{};                      ///< 1 / sdd, signed for the direction of u; 0 for parallel rays.
  int columns_{};
  int bands_{};
  double u_start_{}, u_step_{}, v_start_{}, v_step_{};
  std::vector<float> values_;
};

}  // namespace clvox::detail
