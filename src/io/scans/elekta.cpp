// A scan of Elekta's XVI: frames in HIS files, and their geometry in _Frames.xml. The conventions are RTK's.

#include <algorithm>
#include <cstring>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/frames.hpp"
#include "io/scans/stored_scan.hpp"
#include "io/scans/xml_fields.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

// No file states these.
constexpr double xvi_source_to_isocenter = 1000;
constexpr double xvi_source_to_detector = 1536;
constexpr int xvi_open_beam = 65536;
constexpr int xvi_border = 4;  // Pixels that measure nothing.

/// A frame holds the open beam less the counts. Both ends of its range stand for a saturated pixel.
StoredImage open_xvi_counts(const fs::path& file) {
  StoredImage frame = open_file(file);
  frame.read = [stored = frame.read](std::uint64_t offset, std::span<std::byte> pixels) {
    stored(offset, pixels);
    for (std::size_t at = 0; at + 1 < pixels.size(); at += sizeof(std::uint16_t)) {
      std::uint16_t value{};
      std::memcpy(&value, &pixels[at], sizeof value);
      value = value == 0 || value == UINT16_MAX ? UINT16_MAX : static_cast<std::uint16_t>(xvi_open_beam - value);
      std::memcpy(&pixels[at], &value, sizeof value);
    }
  };
  return frame;
}

/// A tool that anonymises these files cuts a letter out of some names.
double frame_field(const NamedFields& frame, std::initializer_list<std::string_view> spellings) {
  for (const std::string_view name : spellings) {
    if (const auto value = frame.number(name)) return *value;
  }
  return frame.required(*spellings.begin());
}

void add_xvi_geometry(const XmlFields& xml, StoredScan& scan) {
  const Grid& grid = scan.views.info.grid;
  if (std::ssize(xml.records) != grid.size(2)) {
    refuse_text(xml.all.path(), 0,
                fmt::format("it has {} Frame elements, but there are {} frames", xml.records.size(), grid.size(2)));
  }
  std::vector<CircularView> views;
  for (const NamedFields& frame : xml.records) {
    const bool used = lower_case(frame.text("Exposed")) != "false" && lower_case(frame.text("Inactive")) != "true";
    scan.info.frames.push_back(used ? FrameKind::view : FrameKind::left_out);
    if (!used) continue;
    views.push_back({.source_to_isocenter = xvi_source_to_isocenter,
                     .source_to_detector = xvi_source_to_detector,
                     .gantry_angle = frame_field(frame, {"GantryAngle", "Angle", "antryAngle", "Gantryngle"}),
                     .projection_offset_x = 0 - frame_field(frame, {"UCentre", "Uentre"}),
                     .projection_offset_y = 0 - frame_field(frame, {"VCentre", "Ventre"})});
  }
  if (!views.empty()) scan.info.geometry = Geometry(std::move(views)).with_pixel_size(scan.pixel_size);
  scan.info.has_axis = true;
  scan.info.voltage = xml.all.number("kV");
  scan.info.files.push_back(xml.all.path());
}

}  // namespace

std::optional<StoredScan> read_elekta_scan(const fs::path& path, const ScanFileOptions& options) {
  const bool names_list = lower_case(path.filename().string()).ends_with("_frames.xml");
  const auto xml = names_list ? std::optional(read_xml_fields(path, "Frame")) : std::nullopt;
  const Paths frames = files_ending_in(names_list ? folder_of(path) : path, ".his");
  if (frames.empty() && names_list) throw FileFault("there are no .his frames beside it");
  if (frames.empty()) return std::nullopt;
  require_readable(frames[0]);
  const fs::path folder = folder_of(frames[0]);
  const Paths lists = names_list ? Paths{path} : files_ending_in(folder, "_frames.xml");
  if (lists.size() > 1) refuse_several_scans(folder, lists);
  if (lists.empty() && !options.views) {
    throw FileFault("{} is missing, which has the frames' angles; without it, give --geometry",
                    (folder / "_Frames.xml").string());
  }
  const auto listed = xml || lists.empty() ? xml : read_xml_fields(lists[0], "Frame");
  require_no_gap(frames, listed ? std::ssize(listed->records) : options.views);

  StoredScan scan{.views = stack_frames(frames, open_xvi_counts),
                  .info = {.flat_level = xvi_open_beam, .format = "Elekta"}};
  const Grid& grid = scan.views.info.grid;
  scan.pixel_size = {grid.spacing(0), grid.spacing(1)};
  if (std::min(grid.size(0), grid.size(1)) > 4 * xvi_border) {
    scan.info.crop = {
        {xvi_border, xvi_border},
        {static_cast<int>(grid.size(0)) - 2 * xvi_border, static_cast<int>(grid.size(1)) - 2 * xvi_border}};
  }
  if (listed) add_xvi_geometry(*listed, scan);
  return scan;
}

}  // namespace clvox::detail
