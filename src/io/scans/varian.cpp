// A scan of Varian's: XIM frames with Scan.xml and air scans, as TrueBeam and ProBeam export them, or the older HND
// frames with ProjectionInfo.xml. The conventions are RTK's.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>

#include "base/quantiles.hpp"
#include "base/text.hpp"
#include "io/frames.hpp"
#include "io/scans/panel_frames.hpp"
#include "io/scans/stored_scan.hpp"
#include "io/scans/xml_fields.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

std::string lower_name(const fs::path& path) { return lower_case(path.filename().string()); }

/// The folders in `folder` whose names begin so, in order.
Paths folders_beginning(const fs::path& folder, std::string_view start) {
  Paths found;
  std::error_code no_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, no_folder)) {
    if (lower_name(entry.path()).starts_with(start) && entry.is_directory(no_folder)) found.push_back(entry.path());
  }
  std::ranges::sort(found);
  return found;
}

Paths varian_frames_in(const fs::path& path) {
  Paths frames = files_ending_in(path, ".xim");
  if (frames.empty()) frames = files_ending_in(path, ".hnd");
  std::map<std::string, Paths> series;
  for (const fs::path& frame : frames) series[series_key(frame)].push_back(frame);
  return frames.empty() ? frames : longest_series(series);
}

/// They are in the folder itself, in Acquisitions/NUMBER, or in Scan0.
Paths find_varian_frames(const fs::path& path) {
  Paths frames = varian_frames_in(path);
  if (!frames.empty()) return frames;
  Paths folders = folders_beginning(path, "scan");
  for (const fs::path& group : folders_beginning(path, "acquisition")) {
    folders.push_back(group);
    for (const fs::path& folder : folders_beginning(group, "")) folders.push_back(folder);
  }
  std::erase_if(folders, [](const fs::path& folder) { return varian_frames_in(folder).empty(); });
  if (folders.size() > 1) refuse_several_scans(path, folders);
  return folders.empty() ? Paths{} : varian_frames_in(folders[0]);
}

/// The scan's file is beside the frames or up to two folders above. Beside them it may have any name.
std::optional<NamedFields> find_scan_file(const fs::path& frame, std::string_view usual) {
  fs::path folder = fs::absolute(frame).lexically_normal().parent_path();
  for (int up = 0; up < 3; ++up, folder = folder.parent_path()) {
    const Paths files = files_ending_in(folder, ".xml");
    const auto named = std::ranges::find(files, lower_case(usual), lower_name);
    if (named != files.end()) return read_xml_fields(*named).all;
    for (const fs::path& file : up == 0 ? files : Paths{}) {
      NamedFields fields = read_xml_fields(file).all;
      if (!fields.text("SAD").empty() || !fields.text("CalibratedSAD").empty()) return fields;
    }
  }
  return std::nullopt;
}

/// What all views have in common.
CircularView varian_orbit(const NamedFields& fields, bool hnd) {
  if (!hnd) return {.source_to_isocenter = fields.positive("SAD"), .source_to_detector = fields.positive("SID")};
  const bool half_fan = lower_case(fields.text("FanType")) == "halffan";
  return {.source_to_isocenter = fields.positive("CalibratedSAD"),
          .source_to_detector = fields.positive("CalibratedSID"),
          .projection_offset_x =
              fields.required("CalibratedDetectorOffsetX") + (half_fan ? fields.required("DetectorPosLat") : 0),
          .projection_offset_y = fields.required("CalibratedDetectorOffsetY")};
}

/// Keeps those of the files that pass the test, unless none does.
template <class Test>
void prefer(Paths& files, const Test& test) {
  if (std::ranges::any_of(files, test)) std::erase_if(files, [&](const fs::path& file) { return !test(file); });
}

/// The air scans that suit the scan's filter and sense of rotation, from Calibrations/Air-*.
Paths find_air_scans(const NamedFields& fields, const Geometry& orbit) {
  const fs::path root = folder_of(fields.path());
  Paths files;
  for (const fs::path& calibrations : folders_beginning(root, "calibration")) {
    for (const fs::path& air : folders_beginning(calibrations, "air")) {
      Paths folders = folders_beginning(air, "");
      folders.push_back(air);
      for (const fs::path& folder : folders)
        std::ranges::copy(files_ending_in(folder, ".xim"), std::back_inserter(files));
    }
  }
  const auto has = [](std::string_view part, bool wanted = true) {
    return [=](const fs::path& file) { return (lower_name(file).find(part) != std::string::npos) == wanted; };
  };
  prefer(files, has("filter"));
  prefer(files, [](const fs::path& file) { return lower_name(file.parent_path()) == "current"; });
  const std::string bowtie = lower_case(fields.text("Bowtie"));
  prefer(files, has("bowtie", bowtie != "none" && bowtie != "false" && bowtie != "0"));
  double turn = 0;
  for (std::size_t i = 1; i < orbit.size(); ++i)
    turn += std::remainder(orbit.views()[i].gantry_angle - orbit.views()[i - 1].gantry_angle, 360);
  prefer(files, has(turn < 0 ? "_cc" : "_cw"));
  if (!files.empty() && files.front().parent_path() != files.back().parent_path()) {
    throw FileFault("both {} and {} hold air scans; move away the one that is not this scan's",
                    files.front().parent_path().string(), files.back().parent_path().string());
  }
  return files;
}

/// An air scan as float32, scaled to the dose that `chamber` stands for.
StoredImage open_air_scan(const fs::path& file, double chamber) {
  const StoredImage counts = open_file(file);
  const double own = read_varian_frame(file).chamber;
  const double factor = own > 0 && chamber > 0 ? chamber / own : 1;
  const auto read = [=](std::uint64_t /*offset*/, std::span<std::byte> bytes) {
    std::vector<float> scaled;
    for (const double value : values_of_slice(counts, 0)) scaled.push_back(static_cast<float>(value * factor));
    std::memcpy(bytes.data(), scaled.data(), bytes.size());
  };
  return {.info = {counts.info.grid, PixelType::float32}, .read = read, .files = counts.files};
}

void add_air_scans(const Paths& files, double chamber, StoredScan& scan) {
  if (files.empty()) return;
  scan.flats = stack_frames(files, [chamber](const fs::path& file) { return open_air_scan(file, chamber); });
  for (const fs::path& file : files) {
    if (const auto angle = read_varian_frame(file).angle) scan.info.flat_angles.push_back(*angle);
  }
  if (files.size() == 1 || scan.info.flat_angles.size() != files.size()) scan.info.flat_angles.clear();
}

/// Sets the exposures from the dose monitor, and returns the reading that they are multiples of, or 0.
double add_exposures(const std::vector<VarianFrame>& views, ScanInfo& info) {
  std::vector<double> readings;
  for (const VarianFrame& view : views) {
    if (view.chamber > 0 && std::isfinite(view.chamber)) readings.push_back(view.chamber);
  }
  const double usual = interpolated_median(readings);
  if (readings.empty() || std::ranges::min(readings) == std::ranges::max(readings)) return usual;
  for (const VarianFrame& view : views)
    info.exposures.push_back(view.chamber > 0 && std::isfinite(view.chamber) ? view.chamber / usual : 1);
  return usual;
}

Geometry varian_geometry(const CircularView& common, const std::vector<VarianFrame>& views, const Paths& files) {
  std::vector<CircularView> orbit(views.size(), common);
  for (std::size_t i = 0; i < views.size(); ++i) {
    if (!views[i].angle) throw IoError(fmt::format("cannot read {}: it has no KVSourceRtn", files[i].string()));
    orbit[i].gantry_angle = *views[i].angle;
    orbit[i].projection_offset_x += views[i].offset[0];
    orbit[i].projection_offset_y += views[i].offset[1];
  }
  return Geometry(std::move(orbit));
}

}  // namespace

std::optional<StoredScan> read_varian_scan(const fs::path& path, const ScanFileOptions& options) {
  const bool names_scan_file = extension_of(path) == ".xml" && fs::exists(path);
  const Paths frames = find_varian_frames(names_scan_file ? folder_of(path) : path);
  if (frames.empty()) return std::nullopt;
  const bool hnd = extension_of(frames[0]) == ".hnd";
  const std::string_view usual = hnd ? "ProjectionInfo.xml" : "Scan.xml";
  const auto fields = names_scan_file ? read_xml_fields(path).all : find_scan_file(frames[0], usual);
  if (!fields && !options.views)
    throw FileFault("{} is missing, which has the source's distances; without it, give --geometry", usual);
  require_no_gap(frames, options.views);

  std::vector<VarianFrame> views;
  Paths files;
  for (const fs::path& file : frames) {
    VarianFrame frame = read_varian_frame(file);
    if (!frame.image) continue;
    views.push_back(std::move(frame));
    files.push_back(file);
  }
  if (files.empty()) throw FileFault("none of its frames holds an image");
  StoredScan scan{.views = open_frames(files), .info = {.format = "Varian", .voltage = views[0].voltage}};
  scan.info.frames.resize(files.size(), FrameKind::view);
  if (files.size() < frames.size())
    tell(options, fmt::format("left out {} files that hold no image", frames.size() - files.size()));
  const double chamber = add_exposures(views, scan.info);
  if (fields) {
    const Grid& grid = scan.views.info.grid;
    scan.pixel_size = scan.views.contents.spaced_axes > 0
                          ? std::array{grid.spacing(0), grid.spacing(1)}
                          : std::array{fields->positive("ImagerResX"), fields->positive("ImagerResY")};
    scan.info.geometry = varian_geometry(varian_orbit(*fields, hnd), views, files).with_pixel_size(scan.pixel_size);
    scan.info.has_axis = true;
    scan.info.files.push_back(fields->path());
    add_air_scans(find_air_scans(*fields, *scan.info.geometry), chamber, scan);
  }
  if (!scan.flats) scan.info.flat_level = open_beam_level(scan.views, scan.info.exposures, options);
  return scan;
}

}  // namespace clvox::detail
