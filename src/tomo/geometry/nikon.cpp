#include "tomo/geometry/nikon.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "clvox/error.hpp"
#include "clvox/tomo/geometry_file.hpp"
#include "tomo/geometry/named_fields.hpp"
#include "tomo/geometry/view_frame.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

std::optional<fs::path> find_angle_file(const fs::path& project, const std::string& name) {
  std::map<std::string, fs::path> beside;
  std::error_code error;
  const fs::directory_iterator listing(project.has_parent_path() ? project.parent_path() : ".", error);
  if (error) refuse_text(project, 0, "its folder cannot be searched for an angle file: " + error.message());
  for (const auto& entry : listing) {
    beside[lower_case(entry.path().filename().string())] = entry.path();
  }
  for (const char* ending : {".ang", "_ctdata.txt"}) {
    for (const std::string& stem : {project.stem().string(), name, std::string()}) {
      if (const auto found = beside.find(lower_case(stem + ending)); found != beside.end()) return found->second;
    }
  }
  return std::nullopt;
}

/// How far each view is from the first. An angle file may count the other way than AngularStep, which gives the sense.
std::vector<double> turns_since_first(const fs::path& path, const NamedFields& fields) {
  std::vector<double> turns(static_cast<std::size_t>(fields.count("Projections")));
  const auto step = fields.number("AngularStep");
  const auto file = find_angle_file(path, fields.text("Name"));
  if (!file) {
    if (!step) refuse_text(path, 0, "it has no AngularStep, and there is no angle file beside it");
    for (std::size_t i = 0; i < turns.size(); ++i) turns[i] = *step * static_cast<double>(i);
    return turns;
  }
  const std::vector<double> angles = read_angles(*file);
  if (angles.size() != turns.size() && angles.size() != turns.size() + 1) {
    refuse_text(*file, 0,
                fmt::format("it has {} angles, but {} says {} projections", angles.size(), path.filename().string(),
                            turns.size()));
  }
  for (std::size_t i = 1; i < turns.size(); ++i)
    turns[i] = turns[i - 1] + std::remainder(angles[i] - angles[i - 1], 360);
  const double sense = turns.back() * step.value_or(1) < 0 ? -1 : 1;
  for (double& turn : turns) turn *= sense;
  return turns;
}

CircularView first_nikon_view(const NamedFields& fields) {
  const auto value = [&](std::string_view key) { return fields.number(key).value_or(0); };
  const double sid = fields.positive("SrcToObject");
  const double sdd = fields.positive("SrcToDetector");
  // Older files say where the axis crosses the detector's top and bottom, and newer ones where it is in space.
  const double top = value("CentreOfRotationTop");
  const double bottom = value("CentreOfRotationBottom");
  const double height = fields.positive("DetectorPixelsY") * fields.positive("DetectorPixelSizeY");
  const double offset = value("ObjectOffsetX") != 0 ? value("ObjectOffsetX") : (top + bottom) / 2 * sid / sdd;
  return {.source_to_isocenter = sid,
          .source_to_detector = sdd,
          .gantry_angle = value("InitialAngle") - 180,
          .projection_offset_x = offset - value("DetectorOffsetX"),
          .projection_offset_y = value("DetectorOffsetY"),
          .out_of_plane_angle = value("ObjectTilt"),
          .in_plane_angle = value("ObjectRoll") != 0 ? value("ObjectRoll") : -degrees(std::atan2(top - bottom, height)),
          .source_offset_x = offset};
}

/// CT Pro replaces a line integral p by Scale · (CoefX0 + CoefX1 p + ... + CoefX4 p⁴).
std::vector<double> hardening_of(const NamedFields& fields) {
  const std::vector<double> identity{0, 1, 0, 0, 0};
  const double scale = fields.number("Scale") ? fields.positive("Scale") : 1;
  std::vector<double> terms = identity;
  for (std::size_t i = 0; i < terms.size(); ++i)
    terms[i] = scale * fields.number(fmt::format("CoefX{}", i)).value_or(identity[i]);
  return terms == identity ? std::vector<double>{} : terms;
}

}  // namespace

NikonScan read_nikon(const fs::path& path) {
  const NamedFields fields = read_named_fields(path);
  const CircularView first = first_nikon_view(fields);
  std::vector<double> angles = turns_since_first(path, fields);
  for (double& angle : angles) angle += first.gantry_angle;
  std::string folder = fields.text("InputFolderName");
  std::replace(folder.begin(), folder.end(), '\\', '/');
  std::error_code no_such_folder;
  const bool has_folder = fs::is_directory(path.parent_path() / folder, no_such_folder);
  const std::array pixels{fields.positive("DetectorPixelsX"), fields.positive("DetectorPixelsY")};
  return {.geometry = Geometry::at_angles(angles, first)
                          .mirrored(true, true)
                          .with_pixel_size(
                              std::array{fields.positive("DetectorPixelSizeX"), fields.positive("DetectorPixelSizeY")}),
          .frames_folder = has_folder ? path.parent_path() / folder : path.parent_path(),
          .white_level = fields.number("WhiteLevel"),
          .detector_pixels = pixels,
          .region_pixels = {fields.number("RegionPixelsX").value_or(pixels[0]),
                            fields.number("RegionPixelsY").value_or(pixels[1])},
          .hardening = hardening_of(fields)};
}

std::vector<Notice> NikonScan::notices_for(const Grid& frames) const {
  const std::array size{static_cast<double>(frames.size(0)), static_cast<double>(frames.size(1))};
  if (size == detector_pixels) return {};
  const std::string text = fmt::format("the frames have {} x {} pixels, but the .xtekct's detector has {} x {}",
                                       size[0], size[1], detector_pixels[0], detector_pixels[1]);
  if (size != region_pixels) throw IoError("cannot read the scan: " + text);
  return {{Notice::Level::warning, text + "; taking them for its region, centred"}};
}

}  // namespace clvox::detail
