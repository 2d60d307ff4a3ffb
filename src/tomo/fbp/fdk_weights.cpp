#include "tomo/fbp/fdk_weights.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "clvox/error.hpp"
#include "tomo/geometry/angle_circle.hpp"
#include "tomo/geometry/view_frame.hpp"

namespace clvox::detail {
namespace {

using std::numbers::pi;

// From these on RTK's weightings apply.
constexpr double short_scan_gap = radians(20) - 1e-9;
constexpr double displaced_asymmetry = 0.1;

/// A view with positive distances and its detector the right way up. One written with negative distances is its
/// opposite with u reversed, and one that is upside down has both u and v reversed.
struct Facing {
  explicit Facing(const CircularView& given) : view(given) {
    const auto negate = [](std::initializer_list<double*> values) {
      for (double* value : values) *value = -*value;
    };
    if (view.source_to_detector < 0) {
      view.gantry_angle += 180;
      negate({&u_sign, &view.source_to_isocenter, &view.source_to_detector, &view.projection_offset_x,
              &view.source_offset_x, &view.in_plane_angle, &view.out_of_plane_angle});
    }
    if (std::cos(radians(view.in_plane_angle)) < 0) {
      view.in_plane_angle += 180;
      negate({&u_sign, &v_sign, &view.projection_offset_x, &view.projection_offset_y, &view.source_offset_x,
              &view.source_offset_y});
    }
    if (!parallel())
      source = to_world(rotation_of(view), {view.source_offset_x, view.source_offset_y, view.source_to_isocenter});
  }

  bool parallel() const { return view.source_to_detector == 0; }

  double source_to_axis() const { return std::hypot(view.source_to_isocenter, view.source_offset_x); }

  /// Where the ray through u crosses the plane of the isocentre that is parallel to the detector.
  double at_isocentre(double u) const {
    const double scale = parallel() ? 1 : view.source_to_isocenter / view.source_to_detector;
    return (u_sign * u + view.projection_offset_x - view.source_offset_x) * scale + view.source_offset_x;
  }

  /// The same for the plane that faces the source squarely.
  double across_axis(double u) const {
    const double l = at_isocentre(u);
    if (parallel()) return l;
    return l * view.source_to_isocenter / (source_to_axis() - l * view.source_offset_x / source_to_axis());
  }

  double source_angle() const { return std::atan2(source[0], source[2]); }

  CircularView view;
  double u_sign{1};
  double v_sign{1};
  Vector source{};  ///< Of a cone.
};

AngleCircle gantry_circle(const std::vector<Facing>& views, double period) {
  std::vector<double> angles;
  angles.reserve(views.size());
  for (const Facing& facing : views) angles.push_back(radians(facing.view.gantry_angle));
  return {angles, period};
}

std::string_view hint_for_arc(double arc) { return arc < radians(7) ? "; are the angles in radians?" : ""; }

/// Returns whether the views go all the way round.
bool add_parallel_weights(const std::vector<Facing>& views, FdkWeights& weights) {
  // Opposite views see the same rays, so a scan with a gap is weighted over half a turn.
  const AngleCircle full = gantry_circle(views, 2 * pi);
  const bool folded = full.largest_gap() >= short_scan_gap;
  const AngleCircle circle = folded ? gantry_circle(views, pi) : full;
  const bool lacking = full.largest_gap() > pi + short_scan_gap;
  if (lacking) {
    weights.notices.push_back(
        {Notice::Level::warning,
         fmt::format("fdk: the views span {:.4g} degrees, but parallel rays need 180{}",
                     degrees(2 * pi - full.largest_gap()), hint_for_arc(2 * pi - full.largest_gap()))});
  }
  const std::vector<double> shares = circle.shares(lacking);
  for (std::size_t i = 0; i < shares.size(); ++i)
    weights.views[i].constant_part = static_cast<float>(shares[i] / (folded ? 1 : 2));
  return !folded;
}

/// `paths` holds how far the source moves for each view.
void add_cone_weights(const std::vector<Facing>& views, const std::vector<double>& paths, const DetectorAxes& axes,
                      FdkWeights& weights) {
  for (std::size_t i = 0; i < views.size(); ++i) {
    const auto& [view, u_sign, v_sign, source] = views[i];
    const double sid = view.source_to_isocenter;
    const double sdd = view.source_to_detector;
    const double tilt = views[i].source_angle() - radians(view.gantry_angle);
    const double scale = paths[i] * sdd / (2 * sid * sid);
    ViewWeights& w = weights.views[i];
    w.u_start = static_cast<float>((u_sign * axes.start[0] + view.projection_offset_x - sid * std::tan(tilt)) / sdd);
    w.u_across = static_cast<float>(u_sign * axes.across[0] / sdd);
    w.u_down = static_cast<float>(u_sign * axes.down[0] / sdd);
    w.v_start = static_cast<float>((v_sign * axes.start[1] + view.projection_offset_y - view.source_offset_y) / sdd);
    w.v_across = static_cast<float>(v_sign * axes.across[1] / sdd);
    w.v_down = static_cast<float>(v_sign * axes.down[1] / sdd);
    w.constant_part = static_cast<float>(scale * std::cos(tilt));
    w.slope = static_cast<float>(-scale * std::sin(tilt));
  }
}

/// From each column to its fan angle. Parallel rays get that of a source so far away that the angle is linear.
void add_fan_angles(const std::vector<Facing>& views, const DetectorAxes& axes, double far_away, FdkWeights& weights) {
  for (std::size_t i = 0; i < views.size(); ++i) {
    const Facing& facing = views[i];
    const double to_axis = facing.parallel() ? far_away : facing.source_to_axis();
    ViewWeights& w = weights.views[i];
    w.l_start = static_cast<float>(facing.at_isocentre(axes.start[0]) / to_axis);
    w.l_across = static_cast<float>((facing.at_isocentre(axes.across[0]) - facing.at_isocentre(0)) / to_axis);
    w.l_bend = static_cast<float>(facing.parallel() ? 0 : facing.view.source_offset_x / to_axis);
    w.l_scale = static_cast<float>(facing.parallel() ? 1 : facing.view.source_to_isocenter / to_axis);
  }
}

/// The part of the plane through the axis that every view sees.
struct Coverage {
  double low = -INFINITY;
  double high = INFINITY;

  double far_away() const { return 1000 * (high - low); }
};

Coverage coverage_of(const std::vector<Facing>& views, double first_u, double last_u) {
  Coverage coverage;
  for (const Facing& view : views) {
    const auto [low, high] = std::minmax({view.across_axis(first_u), view.across_axis(last_u)});
    coverage = {std::max(coverage.low, low), std::min(coverage.high, high)};
  }
  return coverage;
}

void add_short_scan_weights(const AngleCircle& circle, double half_fan, FdkWeights& weights) {
  const double arc = 2 * pi - circle.largest_gap();
  for (std::size_t i = 0; i < weights.views.size(); ++i) {
    weights.views[i].since_first = static_cast<float>(circle.position[i]);
    weights.views[i].until_last = static_cast<float>(std::max(arc - circle.position[i], 0.0));
    weights.views[i].overscan = static_cast<float>((arc - pi) / 2);
  }
  if (arc < pi + 2 * half_fan) {
    weights.notices.push_back(
        {Notice::Level::warning, fmt::format("fdk: the views span {:.4g} degrees, but 180 plus the fan is {:.4g}{}",
                                             degrees(arc), degrees(pi + 2 * half_fan), hint_for_arc(arc))});
  } else {
    weights.notices.push_back(
        {Notice::Level::info,
         fmt::format("fdk: a short scan of {:.4g} degrees; using Parker's weights", degrees(arc))});
  }
}

void add_displaced_weights(const std::vector<Facing>& views, const Coverage& coverage, FdkWeights& weights) {
  const double overlap = std::min(-coverage.low, coverage.high);
  const double long_side = coverage.low + coverage.high > 0 ? 1 : -1;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const double to_axis = views[i].parallel() ? coverage.far_away() : views[i].source_to_axis();
    weights.views[i].displacement = static_cast<float>(long_side / std::atan(overlap / to_axis));
  }
  if (long_side * weights.views[0].l_across > 0) weights.zeros_before = weights.filtered_width;
  weights.filtered_width *= 2;
  weights.notices.push_back(
      {weights.short_scan ? Notice::Level::warning : Notice::Level::info,
       fmt::format("fdk: the detector covers {:.4g} to {:.4g} across the axis; using displaced-detector weights{}",
                   coverage.low, coverage.high, weights.short_scan ? ", which need a full turn" : "")});
}

void add_plain_weights(const Geometry& geometry, const std::vector<Facing>& views, const DetectorAxes& axes,
                       const Coverage& coverage, const FdkOptions& options, FdkWeights& weights) {
  weights.displaced = options.displaced_detector_weights &&
                      std::abs(coverage.low + coverage.high) >= displaced_asymmetry * (coverage.high - coverage.low);
  add_fan_angles(views, axes, coverage.far_away(), weights);

  if (geometry.parallel()) {
    weights.displaced &= add_parallel_weights(views, weights);
  } else {
    const AngleCircle circle = gantry_circle(views, 2 * pi);
    weights.short_scan = options.short_scan_weights && circle.largest_gap() >= short_scan_gap;
    std::vector<double> source_angles(views.size());
    std::ranges::transform(views, source_angles.begin(), &Facing::source_angle);
    // RTK gives a short scan's end views the gap too. Parker's weight is 0 there, unless the arc is too short.
    std::vector<double> paths = AngleCircle(source_angles, 2 * pi).shares(weights.short_scan);
    for (std::size_t i = 0; i < views.size(); ++i) paths[i] *= length_of(views[i].source);
    add_cone_weights(views, paths, axes, weights);
    const double half_fan = std::atan(std::max(-coverage.low, coverage.high) / views[0].source_to_axis());
    if (weights.short_scan) add_short_scan_weights(circle, half_fan, weights);
  }
  if (weights.displaced) add_displaced_weights(views, coverage, weights);
}

void add_measured_weights(const Geometry& geometry, const std::vector<Facing>& views, const Grid& projections,
                          const FdkOptions& options, FdkWeights& weights) {
  const Redundancy& redundancy = weights.redundancy.emplace(redundancy_of(geometry, projections, options));
  weights.zeros_before = redundancy.columns_before;
  weights.filtered_width += redundancy.columns_before + redundancy.columns_after;
  weights.notices = redundancy.notices;
  // A source above or below the isocentre, as in laminography, goes round a smaller circle. So does the tip of a
  // parallel ray's direction.
  std::vector<double> paths = redundancy.shares;
  for (std::size_t i = 0; i < views.size(); ++i) {
    const Vector& source = geometry.vectors(i).source;
    paths[i] *= std::hypot(source[0], source[2]);
    weights.views[i].constant_part = static_cast<float>(paths[i] / 2);
  }
  if (!geometry.parallel()) add_cone_weights(views, paths, DetectorAxes(projections, geometry), weights);
}

}  // namespace

FdkWeights fdk_weights(const Geometry& geometry, const Grid& projections, const FdkOptions& options) {
  const DetectorAxes axes(projections, geometry);
  const std::vector<Facing> views(geometry.views().begin(), geometry.views().end());
  const Coverage coverage =
      coverage_of(views, axes.start[0], axes.start[0] + axes.across[0] * static_cast<double>(projections.size(0) - 1));
  if (coverage.low >= 0 || coverage.high <= 0) {
    throw InvalidArgument(
        fmt::format("fdk: the axis of rotation misses the detector, which covers {:.4g} to {:.4g} across it; check the "
                    "centre, the projections' origin and ProjectionOffsetX, or use the solvers",
                    coverage.low, coverage.high));
  }
  FdkWeights weights;
  weights.views.resize(geometry.size());
  weights.filtered_width = static_cast<int>(projections.size(0));
  weights.pixel = std::hypot(axes.across[0], axes.across[1]);
  if (options.plain) {
    add_plain_weights(geometry, views, axes, coverage, options, weights);
  } else {
    add_measured_weights(geometry, views, projections, options, weights);
  }
  return weights;
}

}  // namespace clvox::detail
