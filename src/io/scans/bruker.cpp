// A Bruker (SkyScan) scan: a log, its frames, and the shifts that NRecon has measured for them.

#include <algorithm>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "io/scans/stored_scan.hpp"
#include "tomo/geometry/named_fields.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

/// The files of a log, by their numbers. The prefix may end in digits, and the number follows it directly.
struct BrukerFrames {
  std::string prefix;
  std::map<std::int64_t, fs::path> files{};
};

BrukerFrames frames_of_log(const NamedFields& log) {
  const Paths all = files_ending_in(folder_of(log.path()), "");
  const auto digits = log.number("Filename Index Length");
  // People rename the files, and leave the log's text as it is.
  for (const std::string& prefix : {log.text("Filename Prefix"), log.path().stem().string()}) {
    BrukerFrames frames{prefix};
    for (const fs::path& file : all) {
      const std::string stem = lower_case(file.stem().string());
      if (!has_image_extension(file) || !stem.starts_with(lower_case(prefix))) continue;
      const std::string index = stem.substr(prefix.size());
      const bool fits = digits ? static_cast<double>(index.size()) == *digits : index.size() >= 4 && index.size() <= 8;
      const auto number = parse_integer(index);
      if (fits && number && index.find_first_not_of("0123456789") == std::string::npos)
        frames.files.try_emplace(*number, file);
    }
    if (!frames.files.empty()) return frames;
  }
  return {log.text("Filename Prefix")};
}

bool begins_as_bruker_log(const fs::path& file) {
  std::string start = lower_case(start_of_file(file));
  if (is_utf16(start)) std::erase(start, '\0');
  return start.find("[acquisition]") != std::string::npos;
}

/// The log of a folder's frames. NRecon leaves copies of it under other names.
std::optional<NamedFields> log_in_folder(const fs::path& folder) {
  std::map<std::string, NamedFields> by_prefix;
  for (const fs::path& file : files_ending_in(folder, ".log")) {
    if (!begins_as_bruker_log(file) || lower_case(file.stem().string()).ends_with("_rec")) continue;
    const NamedFields log = read_named_fields(file);
    const BrukerFrames frames = frames_of_log(log);
    if (!frames.files.empty() && (!by_prefix.contains(frames.prefix) || file.stem() == frames.prefix))
      by_prefix.insert_or_assign(frames.prefix, log);
  }
  Paths logs;
  logs.reserve(by_prefix.size());
  for (const auto& [prefix, log] : by_prefix) logs.push_back(log.path());
  if (logs.size() > 1) refuse_several_scans(folder, logs);
  return logs.empty() ? std::nullopt : std::optional(by_prefix.begin()->second);
}

/// The frames that the log counts, and the one that may close the turn.
Paths counted_frames(const NamedFields& log, const BrukerFrames& frames) {
  const std::int64_t stated = log.count("Number of Files");
  if (frames.files.empty()) {
    refuse_text(log.path(), 0, fmt::format("no frame beside it has its Filename Prefix, \"{}\"", frames.prefix));
  }
  const auto name_of_frame = [&](std::int64_t number) {
    const fs::path& like = frames.files.begin()->second;
    return fmt::format("{}{:0{}}{}", frames.prefix, number, like.stem().string().size() - frames.prefix.size(),
                       like.extension().string());
  };
  // Only a complete series may begin at 1.
  const std::int64_t first = frames.files.contains(0) || !frames.files.contains(stated) ? 0 : 1;
  for (std::int64_t number = first; number < first + stated; ++number) {
    if (frames.files.contains(number)) continue;
    refuse_text(log.path(), 0, fmt::format("Number of Files is {}, but {} is missing", stated, name_of_frame(number)));
  }
  if (std::ssize(frames.files) > stated + 1) {
    refuse_text(log.path(), 0,
                fmt::format("Number of Files is {}, but there are {} frames like {}", stated, frames.files.size(),
                            name_of_frame(first)));
  }
  Paths files;
  files.reserve(frames.files.size());
  for (const auto& [number, file] : frames.files) files.push_back(file);
  return files;
}

void require_size_of_log(const NamedFields& log, const Grid& frames) {
  for (const auto& [name, axis] : {std::pair("Number of Columns", 0), {"Number of Rows", 1}}) {
    const auto size = static_cast<double>(frames.size(axis));
    if (log.number(name).value_or(size) != size) log.refuse(name, fmt::format("the frames' {}", frames.size(axis)));
  }
}

/// By how many pixels each frame must be moved along its rows and down its columns. The table has some lines of
/// heading, and then a row for each frame: its number and the two shifts.
std::vector<TableRow> read_shifts(const fs::path& file, std::int64_t views) {
  std::vector<TextLine> lines = read_table_lines(file);
  const auto is_row = [](const TextLine& line) {
    const auto cells = cells_of(line.text);
    return cells.size() >= 3 && std::ranges::all_of(cells, [](auto cell) { return parse_real(cell).has_value(); });
  };
  lines.erase(lines.begin(), std::ranges::find_if(lines, is_row));
  std::vector<TableRow> rows = read_table(file, std::move(lines));
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].values.size() != 3 || (i > 0 && rows[i].values[0] <= rows[i - 1].values[0]))
      refuse_text(file, rows[i].line, "it must hold the next frame's number and then two shifts");
  }
  if (std::ssize(rows) != views && std::ssize(rows) != views + 1)
    refuse_text(file, 0, fmt::format("it has {} shifts, but the log's Number of Files is {}", rows.size(), views));
  return rows;
}

std::vector<CircularView> orbit_of_log(const NamedFields& log, std::int64_t rows, double pixel) {
  const std::string trajectory = lower_case(log.text("Scanning Trajectory"));
  if (!trajectory.empty() && trajectory != "round") log.refuse("Scanning Trajectory", "ROUND");
  const std::string direction = lower_case(log.text("Rotation Direction"));
  if (!direction.empty() && direction != "cc" && direction != "ccw" && direction != "cw")
    log.refuse("Rotation Direction", "CC or CW");
  const double step = log.required("Rotation Step (deg)") * (direction == "cw" ? -1 : 1);
  if (step == 0) log.refuse("Rotation Step (deg)", "other than 0");
  // Lines count from the bottom of the frame, and v runs down it.
  const double middle = static_cast<double>(rows) / 2;
  const CircularView first{
      .source_to_isocenter = log.positive("Object to Source (mm)"),
      .source_to_detector = log.positive("Camera to Source (mm)"),
      .projection_offset_y = (log.number("Optical Axis (line)").value_or(middle) - middle) * pixel};
  std::vector<CircularView> views(log.count("Number of Files"), first);
  for (std::size_t i = 0; i < views.size(); ++i) views[i].gantry_angle = step * static_cast<double>(i);
  return views;
}

void add_shifts(const NamedFields& log, const std::string& prefix, double pixel, std::vector<CircularView>& views,
                ScanInfo& info, const ScanFileOptions& options) {
  const std::string name = lower_case(prefix) + "_ts.csv";
  for (const fs::path& file : files_ending_in(folder_of(log.path()), name)) {
    if (file.filename().string().size() != name.size()) continue;
    const std::vector<TableRow> shifts = read_shifts(file, std::ssize(views));
    for (std::size_t i = 0; i < views.size(); ++i) {
      views[i].projection_offset_x += shifts[i].values[1] * pixel;
      views[i].projection_offset_y += shifts[i].values[2] * pixel;
    }
    info.files.push_back(file);
    return tell(options, fmt::format("each view is shifted as {} says", file.filename().string()));
  }
  if (log.text("TS modified according to").empty()) return;
  tell(options,
       fmt::format("NRecon has shifted the views by {}_TS.csv, which is missing; --drift finds such shifts", prefix),
       Notice::Level::warning);
}

}  // namespace

std::optional<StoredScan> read_bruker_scan(const fs::path& path, const ScanFileOptions& options) {
  const auto log = fs::is_directory(path)         ? log_in_folder(path)
                   : extension_of(path) == ".log" ? std::optional(read_named_fields(path))
                                                  : std::nullopt;
  if (!log) return std::nullopt;
  const BrukerFrames frames = frames_of_log(*log);
  StoredScan scan{.views = open_frames(counted_frames(*log, frames)),
                  .info = {.files = {log->path()},
                           .format = "Bruker",
                           .voltage = log->number("Source Voltage (kV)"),
                           .has_sense = false}};
  const Grid& grid = scan.views.info.grid;
  require_size_of_log(*log, grid);
  // The scanner calibrates the size of a pixel in the object. That of the camera's is only nominal.
  const double pixel = log->positive("Image Pixel Size (um)") / 1000 * log->positive("Camera to Source (mm)") /
                       log->positive("Object to Source (mm)");
  std::vector<CircularView> views = orbit_of_log(*log, grid.size(1), pixel);
  add_shifts(*log, frames.prefix, pixel, views, scan.info, options);
  scan.pixel_size = {pixel, pixel};
  scan.info.frames.resize(views.size(), FrameKind::view);
  scan.info.frames.resize(grid.size(2), FrameKind::left_out);
  scan.info.geometry = Geometry(std::move(views)).with_pixel_size(scan.pixel_size);
  const double reference = log->number("Reference Intensity").value_or(0);
  scan.info.flat_level = reference > 0 ? reference : open_beam_level(scan.views, {}, options);
  if (const double parts = log->number("Number of connected scans").value_or(1); parts > 1)
    tell(options, fmt::format("this is one of {} connected scans, each of which has a log of its own", parts));
  return scan;
}

}  // namespace clvox::detail
