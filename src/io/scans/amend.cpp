#include "io/scans/amend.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "clvox/tomo/axis.hpp"

namespace clvox {

using namespace detail;

namespace {

/// The frames on the detector that the geometry is for.
Projections placed(const ScanFiles& scan, const ScanSettings& given, const Call& call) {
  const Grid& grid = scan.projections.grid();
  Geometry geometry = orbit_of(scan, given);
  if (!given.pixel.empty()) {
    if (given.pixel.size() > 2)
      throw SettingsFault(fmt::format("--pixel takes 1 or 2 values, not {}", given.pixel.size()));
    if (given.geometry && geometry.pixel_size())
      throw SettingsFault("--pixel cannot go with a geometry file that gives the pixels' size");
    geometry = geometry.with_pixel_size(std::array{given.pixel.front(), given.pixel.back()});
  } else if (!geometry.pixel_size()) {
    const bool guessed = !scan.has_pixel_size && !scan.has_detector;
    // Many programs write a spacing of 1 when they know none, and no phase contrast shows on pixels of 1 mm.
    if (given.preprocessing.paganin && (guessed || grid.spacing(0) == 1))
      throw SettingsFault("--paganin needs the size of the pixels in millimetres, which the files lack; give --pixel");
    if (guessed && !geometry.parallel()) {
      throw SettingsFault(
          "a cone beam needs the size of the pixels, which the files lack; give --pixel, in the unit of the distances");
    }
    if (!scan.has_detector) {
      announce({Notice::Level::info, fmt::format("taking the pixels to be {:.6g} apart{}; --pixel sets that",
                                                 grid.spacing(0), guessed ? "" : ", as the files say")},
               call);
    }
    if (!scan.has_detector || !given.geometry)
      geometry = geometry.with_pixel_size(std::array{grid.spacing(0), grid.spacing(1)});
  }
  return on_own_grid(scan.projections, geometry);
}

/// The angles of the scan's air scan, turned as the settings turn its views.
std::vector<double> air_scan_angles(const ScanInfo& scan, const ScanSettings& given) {
  std::vector<double> angles = scan.flat_angles;
  if (angles.empty() || !scan.geometry || given.geometry) return angles;
  const double first = scan.geometry->views()[0].gantry_angle;
  for (double& angle : angles) angle = (given.reverse ? 2 * first - angle : angle) + given.first_angle.value_or(0);
  return angles;
}

void add_open_beam(const ScanFiles& scan, const ScanSettings& given, PreprocessOptions& steps) {
  // The user's flat_times count all the views.
  const auto first = static_cast<double>(scan.picked.front());
  const double step = scan.picked.size() > 1 ? static_cast<double>(scan.picked[1]) - first : 1;
  for (double& time : steps.flat_times) time = (time - first) / step;
  if (!steps.flats && !steps.flat_level) {
    steps.flats = scan.flats;
    steps.flat_level = scan.flat_level;
    if (steps.flat_times.empty() && steps.flat_angles.empty()) {
      steps.flat_times = scan.flat_times;
      steps.flat_angles = air_scan_angles(scan, given);
    }
  }
  if (!steps.darks && steps.dark_level == 0) steps.darks = scan.darks;
  if (steps.exposures.empty()) steps.exposures = scan.exposures;
}

PreprocessOptions steps_for(const ScanFiles& scan, const ScanSettings& given, const std::string& scan_name,
                            const Call& call) {
  PreprocessOptions steps = given.preprocessing;
  if (auto& phase = steps.paganin) {
    if (phase->energy == 0 && !scan.energy) throw SettingsFault("--paganin and --energy go together");
    if (phase->energy == 0) phase->energy = *scan.energy;
    if (!phase->distance) phase->distance = scan.distance;
  }
  if (!steps.crop) steps.crop = scan.crop;
  if (steps.hardening.empty() && !scan.hardening.empty() && !steps.as_is) {
    steps.hardening = scan.hardening;
    announce(
        {Notice::Level::info, fmt::format("the scanner's correction: --hardening {}", fmt::join(steps.hardening, ","))},
        call);
  }
  if (steps.line_integrals) return steps;
  add_open_beam(scan, given, steps);
  if (!steps.flats && !steps.flat_level && !steps.air && !is_floating(scan.projections.type())) {
    throw SettingsFault(
        fmt::format("{} holds {} pixels, which are usually counts; give --flat or --air, or else --line-integrals",
                    scan_name, name_of(scan.projections.type())));
  }
  return steps;
}

}  // namespace

OpenScan detail::amended(const ScanFiles& scan, const ScanSettings& settings, const std::string& scan_name,
                         const Call& call) {
  OpenScan open{placed(scan, settings, call), steps_for(scan, settings, scan_name, call), assumed_of(scan, settings)};
  const bool has_center = settings.center || settings.geometry || settings.offset_x || scan.has_axis;
  const bool has_tilt = settings.tilt || settings.geometry || settings.in_plane;
  const bool finds_center = settings.find_center || !has_center;
  open.must_find = settings.find_center || settings.find_tilt;
  open.unknown = {finds_center, settings.find_tilt || (finds_center && !has_tilt), settings.find_offset,
                  settings.drift};
  if (settings.center || settings.tilt) {
    auto& [frames, geometry] = open.frames;
    const RotationAxis own = axis_of(geometry, frames.grid());
    geometry =
        with_axis(geometry, frames.grid(), {settings.center.value_or(own.center), settings.tilt.value_or(own.tilt)});
  }
  return open;
}

Projections line_integrals(const ScanFiles& scan, const ScanSettings& settings, const Call& call) {
  return set_up_and_preprocess(amended(scan, settings, "the scan", call), call);
}

AnyImage reconstruct(const Context& context, const std::filesystem::path& path, const ReconstructOptions& options,
                     const Call& call) {
  ScanFileOptions files = options.files;
  ScanSettings settings = options.settings;
  if (!files.notify) files.notify = call.notify;
  if (!files.views && settings.geometry) files.views = static_cast<std::int64_t>(settings.geometry->size());
  if (!files.views && !settings.angles.empty()) files.views = std::ssize(settings.angles);
  settings.preprocessing.as_is |= options.fdk.plain;
  const auto [lines, geometry] = line_integrals(open_scan(context, path, files), settings, without_result(call));
  FdkOptions checked = options.fdk;
  checked.line_integrals = true;
  return fdk(lines, geometry, options.volume ? *options.volume : field_of_view(lines.grid(), geometry, checked),
             checked, call);
}

}  // namespace clvox
