#include "tomo/fbp/redundancy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "clvox/error.hpp"
#include "tomo/geometry/angle_circle.hpp"
#include "tomo/geometry/view_frame.hpp"

namespace clvox::detail {
namespace {

using std::numbers::pi;

// The views on either side of a gap stand in for rays that nothing measured. A wider gap than this is open: voxels that
// need its rays are outside the field of view.
constexpr double widest_closed_gap = radians(20);
// The streaks from rays that are missing along with their opposites reach some 3% of an edge's contrast per degree.
constexpr double widest_wedge = radians(10);
// Coverage ranks the sources of a ray's value: a measured pixel has 1, then come a bridge across a gap, a row's
// continuation beyond the detector, and last the nearest view of an open gap.
constexpr double least_bridged_coverage = 0.02;
constexpr double padded_coverage = 0.01;
constexpr double open_coverage = 1e-20;

/// The step that most of the turn is taken in. The largest does not count, since it may be all that a scan leaves out.
double default_step(const AngleCircle& circle) {
  std::vector<double> steps(circle.gap_after.begin(), circle.gap_after.end() - 1);
  std::ranges::sort(steps);
  double rest = (2 * pi - circle.largest_gap()) / 2;
  for (const double step : steps) {
    if ((rest -= step) <= 0) return std::clamp(step, 1e-5, pi / 2);
  }
  return pi / 2;
}

/// How well each angle of the turn was measured, in even bins.
class AngleCoverage {
 public:
  /// Without `gaps` the views count as going all the way round.
  AngleCoverage(const AngleCircle& circle, bool gaps)
      : step_(default_step(circle)), values_(bins_for(step_), 1), missing_(values_.size()), open_(values_.size()) {
    for (std::size_t i = 0; gaps && i < circle.order.size(); ++i) {
      if (circle.gap_after[i] > 2 * step_) add_gap(circle.position[circle.order[i]], circle.gap_after[i]);
    }
  }

  double step() const { return step_; }
  const std::vector<float>& values() const { return values_; }
  bool has_gaps() const { return std::ranges::min(values_) < 1; }
  bool lacks_views() const { return std::find(missing_.begin(), missing_.end(), true) != missing_.end(); }
  bool has_open_gaps() const { return std::find(open_.begin(), open_.end(), true) != open_.end(); }

  /// An angle since the first view, in bins. Even views begin and end where bins do.
  double in_bins(double angle) const { return (angle + step_ / 2) / bin_width(); }
  bool is_open_at(double angle) const { return open_[wrapped(in_bins(angle))]; }

  /// The widest range of angles over which neither the ray at this fan angle nor its opposite was measured.
  double widest_wedge(double fan) const {
    if (!lacks_views()) return 0;
    const double to_opposite = (pi - 2 * fan) / bin_width();
    std::size_t widest = 0;
    for (std::size_t bin = 0, run = 0; bin < 2 * missing_.size(); ++bin) {
      const double middle = static_cast<double>(bin) + 0.5;
      run = missing_[wrapped(middle)] && missing_[wrapped(middle + to_opposite)] ? run + 1 : 0;
      widest = std::max(widest, run);
    }
    return static_cast<double>(widest) * bin_width();
  }

 private:
  // An even number, so that the opposite of a bin is a bin.
  static std::size_t bins_for(double step) {
    const double steps = std::min(2 * std::round(pi / step), 32768.0);
    return static_cast<std::size_t>(steps * std::max(std::ceil(720 / steps), 2.0));
  }

  double bin_width() const { return 2 * pi / static_cast<double>(values_.size()); }

  std::size_t wrapped(double bin) const {
    const auto count = static_cast<std::int64_t>(values_.size());
    return static_cast<std::size_t>((static_cast<std::int64_t>(std::floor(bin)) % count + count) % count);
  }

  void add_gap(double after, double gap) {
    const bool open = gap > std::max(widest_closed_gap, 2.5 * step_);
    const double inside = open ? open_coverage : std::max(std::pow(2 * step_ / gap, 2), least_bridged_coverage);
    // Each view stands for half a step on either side of it.
    const double from = in_bins(after + step_ / 2);
    const double to = in_bins(after + gap - step_ / 2);
    const double feather = std::clamp(3 * step_, radians(30), radians(90)) / bin_width();
    for (auto bin = static_cast<std::int64_t>(std::floor(from - feather)); static_cast<double>(bin) < to + feather;
         ++bin) {
      const double middle = static_cast<double>(bin) + 0.5;
      const double away = std::clamp(std::max(from - middle, middle - to) / feather, 0.0, 1.0);
      const std::size_t at = wrapped(middle);
      values_[at] =
          std::min(values_[at], static_cast<float>(std::lerp(inside, 1, std::pow(std::sin(pi / 2 * away), 2))));
      if (away > 0) continue;
      missing_[at] = open || gap > 4 * step_;
      open_[at] = open;
    }
  }

  double step_;
  std::vector<float> values_;
  std::vector<bool> missing_;
  std::vector<bool> open_;
};

/// Gives each view the angles that are nearer to it than to others. Views that nearly coincide share theirs evenly.
void share_turn(const AngleCircle& circle, const AngleCoverage& angles, Redundancy& redundancy) {
  const std::size_t count = circle.order.size();
  const auto position = [&](std::size_t i) { return circle.position[circle.order[i]]; };
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && position(end) - position(first) < angles.step() / 10) ++end;
    const double from = position(first) - circle.gap_after[(first + count - 1) % count] / 2;
    const double to = position(end - 1) + circle.gap_after[end - 1] / 2;
    for (std::size_t i = first; i < end; ++i) {
      redundancy.shares[circle.order[i]] = (to - from) / static_cast<double>(end - first);
      redundancy.views[circle.order[i]].from = static_cast<float>(angles.in_bins(from));
      redundancy.views[circle.order[i]].to = static_cast<float>(angles.in_bins(to));
    }
  }
}

/// How far from the axis a view's rays pass, towards growing angles, in the plane through the axis that faces the
/// source.
struct Crossing {
  Crossing(const Geometry& geometry, const DetectorAxes& axes, std::size_t number) {
    const ViewVectors& view = geometry.vectors(number);
    const double angle = source_angle(geometry, number);
    const Vector sideways{std::cos(angle), 0, -std::sin(angle)};
    const auto in_space = [&](const std::array<double, 2>& step) {
      return moved(scaled(view.u, step[0]), view.v, step[1]);
    };
    const Vector first = moved(view.detector, in_space(axes.start));
    const std::array ray{geometry.parallel() ? first : difference(first, view.source), in_space(axes.across),
                         in_space(axes.down)};
    for (std::size_t i = 0; i < 3; ++i) offset[i] = dot(ray[i], sideways);
    if (geometry.parallel()) return;
    const Vector normal = cross(sideways, view.v);
    for (std::size_t i = 0; i < 3; ++i) depth[i] = -dot(ray[i], normal) / dot(view.source, normal);
    per_distance = 1 / std::hypot(view.source[0], view.source[2]);
  }

  double at(double column, double row) const { return dot(offset, {1, column, row}) / dot(depth, {1, column, row}); }
  double column_of(double place, double row) const {
    const Vector line = moved(offset, depth, -place);
    return -(line[0] + line[2] * row) / line[1];
  }
  double fan_angle(double place) const { return std::atan(place * per_distance); }

  Vector offset{};
  Vector depth{1, 0, 0};
  double per_distance{};  ///< Of the source from the axis.
};

/// The crossings that every row of every view has.
struct Sides {
  Sides(const std::vector<Crossing>& views, double last_column, double last_row) {
    for (const Crossing& view : views) {
      const auto ends = [&](double row) -> std::pair<double, double> {
        return std::minmax({view.at(0, row), view.at(last_column, row)});
      };
      const auto [middle_low, middle_high] = ends(last_row / 2);
      // On a tilted detector the axis may leave the outer rows, which must not cost the others all their overlap.
      low = std::max(low, std::min(std::max(ends(0).first, ends(last_row).first), middle_low / 2));
      high = std::min(high, std::max(std::min(ends(0).second, ends(last_row).second), middle_high / 2));
      pixel += (middle_high - middle_low) / last_column / static_cast<double>(views.size());
    }
  }

  double shorter() const { return std::min(-low, high); }
  double longer() const { return std::max(-low, high); }
  double long_side() const { return low + high > 0 ? 1 : -1; }

  double low = -INFINITY;
  double high = INFINITY;
  double pixel{};
};

/// Lets the rows fade out on their short side, and makes room there for what the long side sees from opposite.
void add_short_side(const std::vector<Crossing>& views, const Sides& sides, const AngleCircle& circle,
                    const AngleCoverage& angles, const Grid& projections, Redundancy& redundancy) {
  // It is the whole overlap for a half fan, and leaves the middle of a nearly centred detector alone.
  const double feather = std::min(2 * sides.shorter(), 8 * sides.pixel + 4 * (sides.longer() - sides.shorter()));
  const double edge = -sides.long_side() * sides.shorter();
  redundancy.coverage.short_edge = static_cast<float>(edge / sides.pixel);
  redundancy.coverage.per_feather = static_cast<float>(sides.long_side() * sides.pixel / feather);
  redundancy.coverage.beyond_edge = static_cast<float>(angles.has_open_gaps() ? padded_coverage : 0);

  const auto last = static_cast<double>(projections.size(0) - 1);
  const auto columns = [&](double beyond) {
    return static_cast<int>(std::clamp(std::ceil(beyond - 0.01), 0.0, 2 * last));
  };
  for (std::size_t i = 0; i < views.size(); ++i) {
    redundancy.mirrored[i] = !angles.is_open_at(circle.position[i] + pi - 2 * views[i].fan_angle(edge));
    if (!redundancy.mirrored[i]) continue;
    for (const std::int64_t row : {std::int64_t{0}, projections.size(1) - 1}) {
      const double column = views[i].column_of(-sides.long_side() * sides.longer(), static_cast<double>(row));
      redundancy.columns_before = std::max(redundancy.columns_before, columns(-column));
      redundancy.columns_after = std::max(redundancy.columns_after, columns(column - last));
    }
  }
}

/// Refuses a scan that lacks many of the rays through the middle of its field, and says what others lack.
std::vector<Notice> check_coverage(const AngleCircle& circle, const AngleCoverage& angles, const Sides& sides,
                                   double half_fan, bool displaced) {
  const double arc = 2 * pi - circle.largest_gap();
  const auto wedge_within = [&](double fan) {
    return std::max({angles.widest_wedge(0), angles.widest_wedge(fan), angles.widest_wedge(-fan)});
  };
  // Where the views are few, the streaks from a wedge of a few steps are lost among theirs.
  if (wedge_within(half_fan / 2) > std::clamp(3 * angles.step(), widest_wedge, radians(45)) + 1e-6) {
    throw InvalidArgument(fmt::format(
        "fdk: the views span {:.4g} degrees, and leave out {:.3g} of the {} that it needs; {}, or use the solvers; "
        "plain (--plain) backprojects them as they are",
        degrees(arc), degrees(wedge_within(half_fan)),
        half_fan > 0 ? fmt::format("180 plus the fan of {:.3g}", degrees(2 * half_fan)) : "180",
        arc < radians(7) ? "give the angles in degrees, not radians" : "check the angles"));
  }
  std::vector<Notice> notices;
  if (const double wedge = wedge_within(half_fan); wedge > 1.5 * angles.step() + radians(0.5)) {
    notices.push_back(
        {Notice::Level::warning,
         fmt::format("fdk: the views span {:.4g} degrees, and leave out up to {:.3g} of 180{}; the nearest "
                     "views stand in for those rays",
                     degrees(arc), degrees(wedge), half_fan > 0 ? " plus the fan" : "")});
  } else if (half_fan > 0 && angles.has_open_gaps()) {
    notices.push_back(
        {Notice::Level::info, fmt::format("fdk: weighting a short scan of {:.4g} degrees", degrees(arc))});
  }
  if (displaced && sides.longer() > 1.25 * sides.shorter()) {
    const bool lacking = angles.lacks_views();
    notices.push_back(
        {lacking && sides.longer() > 2 * sides.shorter() ? Notice::Level::warning : Notice::Level::info,
         fmt::format("fdk: weighting a displaced detector that covers {:.4g} to {:.4g} across the axis{}", sides.low,
                     sides.high, lacking ? "; only a full turn sees all that its long side reaches" : "")});
  }
  return notices;
}

}  // namespace

double source_angle(const Geometry& geometry, std::size_t view) {
  const Vector source = scaled(geometry.vectors(view).source, geometry.parallel() ? -1 : 1);
  return std::atan2(source[0], source[2]);
}

Redundancy redundancy_of(const Geometry& geometry, const Grid& projections, const FdkOptions& options) {
  const DetectorAxes axes(projections, geometry);
  std::vector<Crossing> views;
  std::vector<double> source_angles;
  for (std::size_t i = 0; i < geometry.size(); ++i) {
    views.emplace_back(geometry, axes, i);
    source_angles.push_back(source_angle(geometry, i));
  }
  const AngleCircle circle(source_angles, 2 * pi);
  const AngleCoverage angles(circle, options.short_scan_weights || geometry.parallel());
  const Sides sides(views, static_cast<double>(projections.size(0) - 1), static_cast<double>(projections.size(1) - 1));
  // Up to a pixel, the opposite of every ray meets the detector.
  const bool displaced = options.displaced_detector_weights && sides.longer() - sides.shorter() > 1.001 * sides.pixel;

  Redundancy redundancy;
  redundancy.notices = check_coverage(circle, angles, sides, views[0].fan_angle(sides.shorter()), displaced);
  redundancy.even = !displaced && !angles.has_gaps();
  redundancy.by_angle = angles.values();
  redundancy.coverage = {static_cast<int>(angles.values().size()), static_cast<int>(sides.longer() / sides.pixel) + 2,
                         0, 0, 1};
  for (const Crossing& view : views) {
    const auto [start, across, down] = scaled(view.offset, 1 / sides.pixel);
    redundancy.views.push_back({static_cast<float>(start), static_cast<float>(across), static_cast<float>(down),
                                static_cast<float>(view.depth[0]), static_cast<float>(view.depth[1]),
                                static_cast<float>(view.depth[2]), static_cast<float>(view.per_distance * sides.pixel),
                                0, 0});
  }
  redundancy.shares.resize(views.size());
  redundancy.mirrored.resize(views.size());
  share_turn(circle, angles, redundancy);
  if (displaced) add_short_side(views, sides, circle, angles, projections, redundancy);
  return redundancy;
}

}  // namespace clvox::detail
