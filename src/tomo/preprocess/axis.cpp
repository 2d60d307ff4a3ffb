#include "tomo/preprocess/axis.hpp"

#include <algorithm>

#include "image/checks.hpp"
#include "runtime/memory/transfers.hpp"
#include "tomo/geometry/view_frame.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr int coarse_pairs = 3000;
constexpr int fine_pairs = 40'000;
constexpr double most_tilt = radians(5);
constexpr double least_overlap = 0.03;  // Of the width, on each side of the axis.

/// The detector's middle row, and from its columns to u and back.
struct MiddleRow {
  MiddleRow(const Grid& projections, const Geometry& geometry) : axes(projections, geometry) {
    v = axes.start[1] + axes.down[1] * static_cast<double>(projections.size(1) - 1) / 2;
  }
  double u_of(double column) const { return axes.start[0] + column * axes.across[0]; }
  double column_of(double u) const { return (u - axes.start[0]) / axes.across[0]; }

  DetectorAxes axes;
  double v;
};

/// Where the view's axis crosses the line of that v.
double axis_u(const CircularView& view, double v) {
  const double magnification = view.source_to_detector == 0 ? 1 : view.source_to_detector / view.source_to_isocenter;
  const double u_of_isocentre = view.source_offset_x * (1 - magnification) - view.projection_offset_x;
  const double v_of_isocentre = view.source_offset_y * (1 - magnification) - view.projection_offset_y;
  return u_of_isocentre + (v - v_of_isocentre) * std::tan(radians(view.in_plane_angle));
}

struct Minimum {
  double at;
  double error;  ///< Its standard error, from the curvature and from what mismatch is left.
  double cost;
};

/// Fits parabolas through ever closer points, moving at most two steps each time.
Minimum minimum_near(double at, double step, const std::function<OppositeRays::Mismatch(double)>& mismatch) {
  Minimum found{at, INFINITY, 1};
  for (int round = 0; round < 8; ++round) {
    const OppositeRays::Mismatch middle = mismatch(found.at);
    const double below = mismatch(found.at - step).cost;
    const double above = mismatch(found.at + step).cost;
    const double bend = below + above - 2 * middle.cost;
    const double move = bend > 0 ? std::clamp((below - above) / (2 * bend), -2.0, 2.0) : below < above ? -2 : 2;
    found = {found.at + move * step, bend > 0 ? step * std::sqrt(2 * middle.cost / (bend * middle.pixels)) : INFINITY,
             middle.cost};
    if (std::abs(move) < 0.2) break;
  }
  return found;
}

double coarse_centre(const OppositeRays& rays, double tilt, int pairs) {
  const double width = rays.last_u() - rays.first_u();
  const double margin = std::max(least_overlap * width, 3 * rays.pixel());
  const auto u_of = [&](std::size_t i) { return rays.first_u() + margin + static_cast<double>(i) * rays.pixel(); };
  std::vector<double> costs(static_cast<std::size_t>(std::max((width - 2 * margin) / rays.pixel() + 1, 0.0)));
  const auto try_axes = [&](std::uint64_t first, std::uint64_t count) {
    for (std::uint64_t i = first; i < first + count; ++i) {
      const double reach = std::min(u_of(i) - rays.first_u(), rays.last_u() - u_of(i));
      // A narrow overlap agrees by chance more easily.
      costs[i] = rays.mismatch({u_of(i), tilt}, reach, pairs).cost * std::sqrt(width / 2 / reach);
    }
  };
  if (!costs.empty()) in_parallel_chunks(costs.size(), try_axes, 32);
  const auto best = std::ranges::min_element(costs);
  return best != costs.end() && *best < 1 ? u_of(best - costs.begin()) : rays.first_u() + width / 2;
}

/// How far to either side of an axis the rays have opposites, with room for the axis to move.
double reach_around(const OppositeRays& rays, double u) {
  return std::max(std::min(u - rays.first_u(), rays.last_u() - u) - 2 * rays.pixel(), rays.pixel());
}

}  // namespace

AxisFit detail::fit_axis_near(const OppositeRays& rays, double u) {
  const auto about = [&](double at, int pairs) { return rays.mismatch({at, 0}, reach_around(rays, u), pairs); };
  const double best = minimum_near(u, rays.pixel() / 2, [&](double at) { return about(at, coarse_pairs); }).at;
  return {best, about(best, fine_pairs / 2)};
}

AxisFit detail::fit_axis(const OppositeRays& rays) {
  return fit_axis_near(rays, coarse_centre(rays, 0, coarse_pairs / 10));
}

RotationAxis axis_of(const Geometry& geometry, const Grid& projections) {
  const MiddleRow row(projections, geometry);
  RotationAxis mean;
  for (const CircularView& view : geometry.views()) {
    mean.center += row.column_of(axis_u(view, row.v)) / static_cast<double>(geometry.size());
    mean.tilt += std::remainder(view.in_plane_angle, 180) / static_cast<double>(geometry.size());
  }
  return mean;
}

Geometry with_axis(const Geometry& geometry, const Grid& projections, const RotationAxis& axis) {
  require(std::isfinite(axis.center), "with_axis: the centre", axis.center, "finite");
  require(std::abs(axis.tilt) <= 45, "with_axis: the tilt", axis.tilt, "within 45 degrees of 0");
  const MiddleRow row(projections, geometry);
  std::vector<CircularView> views = geometry.views();
  const double turn = axis.tilt - axis_of(geometry, projections).tilt;
  double shift = -row.u_of(axis.center);
  for (CircularView& view : views) {
    view.in_plane_angle += std::abs(turn) > 1e-12 ? turn : 0;
    shift += axis_u(view, row.v) / static_cast<double>(views.size());
  }
  for (CircularView& view : views) view.projection_offset_x += shift;
  return Geometry(std::move(views), geometry.detector_radius()).with_pixel_size(geometry.pixel_size());
}

AxisEstimate detail::find_axis(const PreparedScan& scan, const Context& context, const Grid& frames,
                               const FindAxisOptions& options, const Call& call) {
  Call reducing = without_result(call);
  reducing.progress = call.progress;
  const OppositeRays rays(scan, context, reducing);
  const MiddleRow row(frames, scan.geometry);
  const RotationAxis given = axis_of(scan.geometry, frames);
  const double rise = rays.middle_v() - row.v;
  double tilt = radians(given.tilt);
  const auto given_u = [&](double angle) { return row.u_of(given.center) + rise * std::tan(angle); };
  Minimum centre{options.center ? coarse_centre(rays, tilt, coarse_pairs) : given_u(tilt), 0, 0};

  const double reach = reach_around(rays, centre.at);
  const auto refine_centre = [&] {
    if (options.center)
      centre = minimum_near(centre.at, rays.pixel(), [&](double u) {
        return rays.mismatch({u, tilt}, reach, fine_pairs);
      });
  };
  refine_centre();
  if (options.tilt && rays.height() >= 16 * rays.pixel()) {
    const auto at_tilt = [&](double angle) {
      return rays.mismatch({options.center ? centre.at : given_u(angle), angle}, reach, fine_pairs);
    };
    const double one_pixel = 2 * rays.pixel() / rays.height();  // At the top and the bottom.
    Minimum found{tilt, INFINITY, 1};
    for (const double step : {std::max(one_pixel, most_tilt / 10), one_pixel / 2, one_pixel / 2}) {
      found = minimum_near(tilt, step, at_tilt);
      tilt = found.at;
      refine_centre();
    }
    // A turn that moves no pixel by a twentieth would only make the backprojection slower.
    const double turn = std::abs(tilt - radians(given.tilt));
    if (!(turn <= most_tilt && turn > 2 * found.error && found.error < one_pixel / 2 && turn > one_pixel / 20)) {
      tilt = radians(given.tilt);
      refine_centre();
    }
  }

  AxisEstimate estimate{
      {options.center ? row.column_of(centre.at - rise * std::tan(tilt)) : given.center, degrees(tilt)}};
  estimate.doubtful = !(centre.error < 0.2 * rays.pixel() && centre.cost < 0.3);
  if (estimate.doubtful) {
    announce({Notice::Level::warning,
              fmt::format("find_axis: the centre, column {:.2f}, is doubtful: opposite rays say little about it; "
                          "check it with a sweep",
                          estimate.axis.center)},
             call);
  }
  return estimate;
}

AxisEstimate find_axis(const AnyImage& projections, const Geometry& geometry, const FindAxisOptions& options,
                       const Call& call) {
  const PreparedScan scan = prepare_scan(projections, geometry, {.line_integrals = true, .as_is = true}, call);
  return detail::find_axis(scan, projections.context(), scan.lines.info().grid, options, call);
}

}  // namespace clvox
