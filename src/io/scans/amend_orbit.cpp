#include <algorithm>
#include <cmath>

#include "geometry/vectors.hpp"
#include "io/formats.hpp"
#include "io/scans/amend.hpp"
#include "tomo/preprocess/orbit_check.hpp"

namespace clvox::detail {
namespace {

bool changes_circle(const ScanSettings& given) {
  return given.sid || given.sdd || given.parallel || !given.angles.empty() || given.radians || given.arc ||
         given.inclusive || given.offset_x || given.offset_y || given.in_plane || given.out_of_plane ||
         given.first_angle || given.reverse;
}

void require_all_views(std::string_view what, std::size_t count, std::int64_t views) {
  if (static_cast<std::int64_t>(count) == views) return;
  throw InvalidArgument(
      fmt::format("the scan holds {} view{} but {} describes {}", views, views == 1 ? "" : "s", what, count));
}

/// The picked views' angles from the settings' list or arc, which is 360 unless they say otherwise.
std::vector<double> angles_by_settings(const ScanInfo& scan, const ScanSettings& given) {
  if (!given.angles.empty()) require_all_views("the list of angles", given.angles.size(), scan.all_views);
  const auto steps = static_cast<double>(given.inclusive && scan.all_views > 1 ? scan.all_views - 1 : scan.all_views);
  std::vector<double> angles;
  angles.reserve(scan.picked.size());
  for (const std::size_t view : scan.picked)
    angles.push_back(given.angles.empty() ? given.arc.value_or(360) * static_cast<double>(view) / steps
                                          : given.angles[view]);
  return angles;
}

bool gives_angles(const ScanSettings& given) { return !given.angles.empty() || given.arc || given.inclusive; }

/// For files that have no geometry, but perhaps angles.
Geometry orbit_by_settings(const ScanInfo& scan, const ScanSettings& given) {
  // Files that bring their angles and no distances come from synchrotrons.
  const bool parallel = given.parallel || given.sdd == 0 || (!given.sdd && !given.sid && !scan.angles.empty());
  if (!parallel && !(given.sid && given.sdd))
    throw SettingsFault("the orbit is missing: give --geometry, or --sid and --sdd, or --parallel");
  const bool own = !gives_angles(given) && !scan.angles.empty();
  std::vector<double> angles = own ? scan.angles : angles_by_settings(scan, given);
  if (angles.size() != scan.picked.size()) require_all_views("its own list of angles", angles.size(), scan.all_views);
  // The scan's own angles have been converted already if they said, or showed, that they were radians.
  if (given.radians && own && std::ranges::max(angles) - std::ranges::min(angles) < 90)
    std::ranges::transform(angles, angles.begin(), degrees);
  for (double& angle : angles) angle = given.first_angle.value_or(0) + (given.reverse ? -angle : angle);
  return Geometry::at_angles(angles, {.source_to_isocenter = given.sid.value_or(0),
                                      .source_to_detector = given.sdd.value_or(0),
                                      .projection_offset_x = given.offset_x.value_or(0),
                                      .projection_offset_y = given.offset_y.value_or(0),
                                      .out_of_plane_angle = given.out_of_plane.value_or(0),
                                      .in_plane_angle = given.in_plane.value_or(0)})
      .mirrored(scan.flip_u, scan.flip_v);
}

/// Gives a parameter that mean, and keeps how it varies from view to view. A detector that is upside down stays so.
void set_mean(std::vector<CircularView>& views, double CircularView::*parameter, std::optional<double> wanted) {
  if (!wanted) return;
  double mean = 0;
  for (const CircularView& view : views) {
    const double value =
        parameter == &CircularView::in_plane_angle ? std::remainder(view.*parameter, 180) : view.*parameter;
    mean += value / static_cast<double>(views.size());
  }
  for (CircularView& view : views) view.*parameter += *wanted - mean;
}

/// A list replaces the scanner's angles. An arc keeps its first angle and its sense.
void set_angles(std::vector<CircularView>& views, const ScanInfo& scan, const ScanSettings& given) {
  const std::vector<double> angles = angles_by_settings(scan, given);
  const double first = views[0].gantry_angle;
  const double sense = views.size() > 1 && std::remainder(views[1].gantry_angle - first, 360) < 0 ? -1 : 1;
  for (std::size_t i = 0; i < views.size(); ++i) {
    // A mirrored detector has the gantry's angle half a turn on, and the source on its other side.
    views[i].gantry_angle = given.angles.empty() ? first + sense * (angles[i] - angles[0])
                                                 : angles[i] + (views[i].source_to_detector < 0 ? 180 : 0);
  }
}

Geometry amended_orbit(const ScanInfo& scan, const ScanSettings& given) {
  const Geometry& own = *scan.geometry;
  if (!changes_circle(given)) return own;
  std::vector<CircularView> views = own.views();
  if (gives_angles(given)) set_angles(views, scan, given);
  if (given.reverse) views = with_turn_scaled(Geometry(views), -1).views();
  for (CircularView& view : views) {
    const double side = view.source_to_detector < 0 ? -1 : 1;
    if (given.sid) view.source_to_isocenter = side * *given.sid;
    if (given.sdd || given.parallel) view.source_to_detector = side * given.sdd.value_or(0);
    view.gantry_angle += given.first_angle.value_or(0);
  }
  set_mean(views, &CircularView::projection_offset_x, given.offset_x);
  set_mean(views, &CircularView::projection_offset_y, given.offset_y);
  set_mean(views, &CircularView::in_plane_angle, given.in_plane);
  set_mean(views, &CircularView::out_of_plane_angle, given.out_of_plane);
  return Geometry(std::move(views)).with_pixel_size(own.pixel_size());
}

}  // namespace

void check_orbit_settings(const ScanSettings& settings, bool has_geometry, bool has_angles) {
  if (has_geometry && (has_angles || changes_circle(settings)))
    throw SettingsFault("--geometry gives the whole orbit, so --sid, --angles, --arc and the like cannot go with it");
  if (has_angles && (settings.arc || settings.inclusive))
    throw SettingsFault("--angles and --arc both give the angles; choose one");
  if (settings.parallel && settings.sdd.value_or(0) != 0)
    throw SettingsFault("--parallel and --sdd contradict each other");
}

Geometry orbit_of(const ScanInfo& scan, const ScanSettings& settings) {
  check_orbit_settings(settings, settings.geometry.has_value(), !settings.angles.empty());
  if (settings.geometry) require_all_views("the geometry", settings.geometry->size(), scan.all_views);
  const Geometry orbit = settings.geometry ? settings.geometry->subset(scan.picked)
                         : scan.geometry   ? amended_orbit(scan, settings)
                                           : orbit_by_settings(scan, settings);
  return orbit.mirrored(settings.flip_u, settings.flip_v);
}

Assumed assumed_of(const ScanInfo& scan, const ScanSettings& settings) {
  if (settings.geometry) return {};
  const bool sense = !settings.reverse && !settings.flip_u && settings.arc.value_or(360) > 0;
  if (scan.geometry) return {.sense = sense && !scan.has_sense && settings.angles.empty(), .frames_upright = true};
  const bool whole_turn = !settings.arc && settings.angles.empty() && (scan.angles.empty() || settings.inclusive);
  // Only views that go round evenly show whether they make a whole turn.
  const std::vector<std::size_t>& picked = scan.picked;
  const std::size_t step = picked.size() > 1 ? picked[1] - picked[0] : 1;
  if (whole_turn &&
      (static_cast<std::int64_t>(picked.size() * step) != scan.all_views || (step > 1 && settings.inclusive)))
    throw SettingsFault("the views that --views picks do not show how far the scan turned; give --arc or --angles");
  return {.whole_turn = whole_turn, .without_end = whole_turn && !settings.inclusive, .sense = sense};
}

}  // namespace clvox::detail
