// The scans of synchrotrons and neutron sources: NXtomo and Data Exchange.

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "geometry/vectors.hpp"
#include "io/hdf5/hdf5_file.hpp"
#include "io/scans/stored_scan.hpp"
#include "tomo/preprocess/orbit_check.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

/// What each unit is in millimetres, or in keV. "" stands for no unit.
using Units = std::map<std::string, double>;

Units length_units(std::optional<double> without_unit = {}) {
  Units lengths{{"m", 1e3}, {"cm", 10}, {"mm", 1}, {"um", 1e-3}, {"µm", 1e-3}, {"μm", 1e-3}, {"nm", 1e-6}};
  for (const auto& [name, factor] : Units{{"", 1e3}, {"centi", 10}, {"milli", 1}, {"micro", 1e-3}, {"nano", 1e-6}}) {
    for (const char* ending : {"meter", "meters", "metre", "metres"}) lengths[name + ending] = factor;
  }
  lengths["micron"] = lengths["microns"] = 1e-3;
  if (without_unit) lengths[""] = *without_unit;
  return lengths;
}

Units energy_units() { return {{"kev", 1}, {"kiloelectron_volt", 1}, {"ev", 1e-3}, {"electron_volt", 1e-3}}; }

/// The datasets below one group of a file.
struct Hdf5Group {
  std::string path_of(std::string_view name) const { return fmt::format("{}/{}", group, name); }
  bool has(std::string_view name) const { return file.has(path_of(name)); }
  StoredImage image(std::string_view name) const { return open_file(file.path().string() + ":" + path_of(name)); }

  /// None if there is no such dataset. Text that is no number gives NaN.
  std::vector<double> numbers(std::string_view name) const {
    if (!has(name)) return {};
    const std::string text = file.text(path_of(name));
    return text.empty() ? file.numbers(path_of(name)) : std::vector{parse_real(text).value_or(NAN)};
  }

  std::string unit(std::string_view name) const {
    const std::string units = file.text(path_of(name), "units");
    return lower_case(trim(units.empty() ? file.text(path_of(name), "unit") : units));
  }

  /// The size of the first of these datasets that holds a number other than 0 in one of the units.
  std::optional<double> value(std::initializer_list<std::string_view> names, const Units& units) const {
    for (const std::string_view name : names) {
      const std::vector<double> values = numbers(name);
      if (values.empty() || values[0] == 0 || !std::isfinite(values[0])) continue;
      // NeXus has the source at a negative distance. Elsewhere a negative number stands for an unknown one.
      if (values[0] < 0 && !name.ends_with("source/distance")) continue;
      if (const auto found = units.find(unit(name)); found != units.end()) return std::abs(values[0]) * found->second;
    }
    return std::nullopt;
  }

  std::vector<double> angles(std::string_view name, const ScanFileOptions& options) const {
    std::vector<double> values = numbers(name);
    if (values.empty()) return values;
    const bool guessed = unit(name).empty() && look_like_radians(values);
    if (guessed)
      tell(options, "the angles have no unit and span no more than 2 pi or so, so they are taken for radians");
    if (guessed || unit(name).starts_with("rad")) std::ranges::transform(values, values.begin(), degrees);
    return values;
  }

  const Hdf5File& file;
  std::string group;
};

/// The size in the object, which the APS's beamlines write in microns, or else the camera's own behind its lens.
std::optional<double> exchange_pixel_size(const Hdf5Group& instrument) {
  const auto in_object =
      instrument.value({"detection_system/objective/resolution", "detector/actual_pixel_size_x"}, length_units(1e-3));
  const auto camera =
      instrument.value({"detector/pixel_size", "detector/pixel_size_x", "detector/x_pixel_size"}, length_units());
  if (in_object || !camera) return in_object;
  const auto factor = [&](std::initializer_list<std::string_view> names) {
    return instrument.value(names, {{"", 1}, {"x", 1}, {"pixels", 1}}).value_or(1);
  };
  return *camera * factor({"detector/binning_x"}) /
         factor({"detection_system/objective/magnification", "objective/magnification"});
}

/// When each flat was taken: by the APS's list of where each frame went, or else by the flats' own angles.
std::vector<double> exchange_flat_times(const Hdf5Group& exchange) {
  std::vector<double> times;
  if (const std::string places = "/defaults/HDF5FrameLocation"; exchange.file.has(places)) {
    double views = 0;
    for (const std::string& place : exchange.file.texts(places)) {
      views += place == exchange.path_of("data") ? 1 : 0;
      if (place == exchange.path_of("data_white")) times.push_back(views - 0.5);
    }
    return times;
  }
  const std::vector<double> views = exchange.numbers("theta");
  if (!std::ranges::is_sorted(views) || views.empty()) return times;
  for (const double angle : exchange.numbers("theta_white"))
    times.push_back(static_cast<double>(std::ranges::lower_bound(views, angle) - views.begin()) - 0.5);
  return times;
}

StoredScan read_data_exchange(const Hdf5File& file, const ScanFileOptions& options) {
  const Hdf5Group exchange{file, "/exchange"};
  const Hdf5Group instrument{file, "/measurement/instrument"};
  StoredScan scan{.views = open_frames({file.path()}),
                  .info = {.angles = exchange.angles("theta", options),
                           .energy = instrument.value({"monochromator/energy"}, energy_units()),
                           .distance = instrument.value(
                               {"detector/distance", "camera_motor_stack/setup/camera_distance"}, length_units()),
                           .format = "Data Exchange"}};
  if (const auto pixel = exchange_pixel_size(instrument)) scan.pixel_size = {*pixel, *pixel};
  if (exchange.has("data_dark")) scan.darks = exchange.image("data_dark");
  if (!exchange.has("data_white")) return scan;
  scan.flats = exchange.image("data_white");
  const std::vector<double> times = exchange_flat_times(exchange);
  if (std::ssize(times) == scan.flats->info.grid.size(2)) scan.info.flat_times = times;
  return scan;
}

constexpr std::string_view nxtomo_keys = "instrument/detector/image_key";

/// The entries and subentries that have keys for their frames.
std::vector<std::string> nxtomo_entries(const Hdf5File& file) {
  std::vector<std::string> entries;
  for (const std::string& name : file.names()) {
    if (std::ranges::count(name, '/') <= 2 && Hdf5Group{file, name}.has(nxtomo_keys)) entries.push_back(name);
  }
  // Diamond's subentry shares the detector of the entry above it, which lacks the rest.
  const auto is_bare = [&](const std::string& name) {
    return !Hdf5Group{file, name}.has("sample/rotation_angle") && !Hdf5Group{file, name}.has("data/rotation_angle");
  };
  if (!std::ranges::all_of(entries, is_bare)) std::erase_if(entries, is_bare);
  return entries;
}

/// The first of two places that NXtomo has for a dataset, of which one is a link to the other.
std::string_view nxtomo_place(const Hdf5Group& entry, std::string_view usual, std::string_view other) {
  return !entry.has(usual) && entry.has(other) ? other : usual;
}

void require_one_per_frame(const Hdf5Group& entry, std::string_view name, std::size_t values, std::int64_t frames) {
  if (!entry.has(name)) throw FileFault("it has no {}", entry.path_of(name));
  if (static_cast<std::int64_t>(values) != frames)
    throw FileFault("{} has {} values, but there are {} frames", entry.path_of(name), values, frames);
}

std::vector<FrameKind> nxtomo_kinds(const Hdf5Group& entry, std::int64_t frames) {
  // The ESRF's own list also marks, with -1, the views that are repeated to check the alignment.
  const std::string_view name = nxtomo_place(entry, "instrument/detector/image_key_control", nxtomo_keys);
  const std::vector<double> keys = entry.numbers(name);
  require_one_per_frame(entry, name, keys.size(), frames);
  std::vector<FrameKind> kinds;
  for (const double key : keys) {
    if (!(key >= -1 && key <= 3) || key != std::floor(key))
      throw FileFault("{} is {} for frame {}; it must be 0, 1, 2 or 3", entry.path_of(name), key, kinds.size());
    kinds.push_back(key < 0 ? FrameKind::left_out : static_cast<FrameKind>(static_cast<int>(key)));
  }
  return kinds;
}

/// Of a list by frame, the values of the frames of one kind. None unless there is one for each frame.
std::vector<double> values_of_kind(const std::vector<double>& values, const std::vector<FrameKind>& kinds,
                                   FrameKind kind) {
  std::vector<double> chosen;
  for (std::size_t i = 0; values.size() == kinds.size() && i < kinds.size(); ++i) {
    if (kinds[i] == kind) chosen.push_back(values[i]);
  }
  return chosen;
}

void add_nxtomo_beam(const Hdf5Group& entry, ScanInfo& info) {
  double views = 0;
  for (const FrameKind kind : info.frames) {
    views += kind == FrameKind::view ? 1 : 0;
    if (kind == FrameKind::flat) info.flat_times.push_back(views - 0.5);
  }
  const std::vector<double> seconds = entry.numbers("instrument/detector/count_time");
  const std::vector<double> of_flats = values_of_kind(seconds, info.frames, FrameKind::flat);
  std::vector<double> exposures = values_of_kind(seconds, info.frames, FrameKind::view);
  if (of_flats.empty() || !(of_flats[0] > 0)) return;
  for (double& exposure : exposures) exposure /= of_flats[0];
  const auto is_usable = [](double exposure) { return exposure > 0 && std::isfinite(exposure); };
  if (std::ranges::all_of(exposures, is_usable) && std::ranges::count(exposures, 1.0) != std::ssize(exposures))
    info.exposures = exposures;
}

/// The ESRF states a mirrored detector as half a turn about an axis. Its older files have z upright, and its newer y.
void add_nxtomo_flips(const Hdf5Group& detector, ScanInfo& info) {
  const auto turned = [&](std::string_view axis) {
    const std::vector<double> angle = detector.angles(fmt::format("transformations/{}", axis), {});
    return !angle.empty() && std::abs(std::remainder(angle[0], 360)) > 179;
  };
  const bool older = detector.has("transformations/rz") && !detector.has("transformations/rx");
  info.flip_u = turned("rz") != (!older && turned("ry"));
  info.flip_v = older ? turned("ry") : turned("rx") != turned("rz");
  for (const auto& [name, flip] : {std::pair("x_flipped", &info.flip_u), {"y_flipped", &info.flip_v}}) {
    const std::vector<double> stated = detector.numbers(name);
    if (!stated.empty()) *flip = stated[0] > 0 || lower_case(detector.file.text(detector.path_of(name))) == "true";
  }
}

void add_nxtomo_lengths(const Hdf5Group& entry, StoredScan& scan) {
  const Units lengths = length_units();
  const auto pixels_of = [&](const std::string& group) -> std::optional<std::array<double, 2>> {
    const auto across = entry.value({group + "/x_pixel_size"}, lengths);
    if (!across) return std::nullopt;
    return std::array{*across, entry.value({group + "/y_pixel_size"}, lengths).value_or(*across)};
  };
  const auto to_source = entry.value({"instrument/source/distance"}, lengths);
  const auto to_detector = entry.value({"instrument/detector/distance"}, lengths);
  const auto on_detector = pixels_of("instrument/detector");
  const auto in_sample = pixels_of("sample");
  ScanInfo& info = scan.info;
  // A synchrotron's source is so far away that its rays are parallel. The detector's width then is a tiny part of that.
  const double width = on_detector ? (*on_detector)[0] * static_cast<double>(scan.views.info.grid.size(0)) : 0;
  if (to_source && to_detector && width > 0.002 * (*to_source + *to_detector) && !info.angles.empty()) {
    scan.pixel_size = on_detector;
    info.geometry = Geometry::at_angles(std::exchange(info.angles, {}), {*to_source, *to_source + *to_detector})
                        .mirrored(std::exchange(info.flip_u, false), std::exchange(info.flip_v, false))
                        .with_pixel_size(on_detector);
    return;
  }
  scan.pixel_size = in_sample ? in_sample : on_detector;
  info.distance = entry.value({"sample/propagation_distance", "instrument/detector/distance"}, lengths);
  if (in_sample || !on_detector || !to_source || !to_detector) return;
  const double magnification = 1 + *to_detector / *to_source;
  for (double& size : *scan.pixel_size) size /= magnification;
  *info.distance /= magnification;
}

StoredScan read_nxtomo(const Hdf5Group& entry, const ScanFileOptions& options) {
  StoredScan scan{.views = entry.image(nxtomo_place(entry, "instrument/detector/data", "data/data")),
                  .info = {.energy = entry.value({"instrument/beam/incident_energy", "beam/incident_energy",
                                                  "instrument/monochromator/energy"},
                                                 energy_units()),
                           .format = "NXtomo"}};
  ScanInfo& info = scan.info;
  const std::int64_t frames = scan.views.info.grid.size(2);
  info.frames = nxtomo_kinds(entry, frames);
  const std::string_view name = nxtomo_place(entry, "sample/rotation_angle", "data/rotation_angle");
  const std::vector<double> angles = entry.angles(name, options);
  require_one_per_frame(entry, name, angles.size(), frames);
  info.angles = values_of_kind(angles, info.frames, FrameKind::view);
  if (!std::ranges::all_of(info.angles, [](double angle) { return std::isfinite(angle); }))
    throw FileFault("{} is not finite for every view", entry.path_of(name));
  add_nxtomo_beam(entry, info);
  add_nxtomo_flips({entry.file, entry.path_of("instrument/detector")}, info);
  add_nxtomo_lengths(entry, scan);
  return scan;
}

std::optional<StoredScan> read_beamline_file(const fs::path& path, const ScanFileOptions& options) {
  const auto [name, chosen] = split_dataset(path);
  require_readable(name);
  const Hdf5File file(name);
  if (!chosen.empty()) {
    const Hdf5Group entry{file, chosen};
    return entry.has(nxtomo_keys) ? std::optional(read_nxtomo(entry, options)) : std::nullopt;
  }
  if (file.has("/exchange/data")) return read_data_exchange(file, options);
  std::vector<std::string> entries = nxtomo_entries(file);
  if (entries.empty()) return std::nullopt;
  if (entries.size() == 1) return read_nxtomo({file, entries[0]}, options);
  entries.resize(std::min<std::size_t>(entries.size(), 5));
  throw FileFault("it holds several scans ({}); name one, as in {}:{}", fmt::format("{}", fmt::join(entries, ", ")),
                  name.filename().string(), entries[0]);
}

/// The files of a folder that describe a scan. Others beside them may hold their frames, or results.
Paths master_files_in(const fs::path& folder) {
  constexpr std::size_t most_looked_at = 64;  // More are the frames themselves.
  Paths files = files_ending_in(folder, "");
  std::erase_if(files, [](const fs::path& file) { return !is_hdf5(file); });
  if (files.size() > most_looked_at)
    std::erase_if(files, [](const fs::path& file) { return !extension_of(file).starts_with(".nx"); });
  std::erase_if(files, [](const fs::path& name) {
    return naming_file("read", name, [&] {
      const Hdf5File file(name);
      return !file.has("/exchange/data") && nxtomo_entries(file).empty();
    });
  });
  return files;
}

}  // namespace

std::optional<StoredScan> read_beamline_scan(const fs::path& path, const ScanFileOptions& options) {
  if (!fs::is_directory(path)) {
    const fs::path file = split_dataset(path).first;
    return is_hdf5(file) && fs::exists(file) ? read_beamline_file(path, options) : std::nullopt;
  }
  const Paths masters = master_files_in(path);
  if (masters.size() > 1) refuse_several_scans(path, masters);
  if (masters.empty()) return std::nullopt;
  return naming_file("read", masters[0], [&] { return read_beamline_file(masters[0], options); });
}

}  // namespace clvox::detail
