// Scans whose files say nothing but their pixels: stacks, folders and patterns of frames.

#include <algorithm>

#include "base/files.hpp"
#include "image/checks.hpp"
#include "io/file_header.hpp"
#include "io/frames.hpp"
#include "io/payload.hpp"
#include "io/scans/stored_scan.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

StoredImage open_raw(const fs::path& path, const RawLayout& layout) {
  require(layout.size.size() == 2 || layout.size.size() == 3, "raw: the number of sizes", layout.size.size(), "2 or 3");
  require_readable(path);
  return naming_file("read", path, [&] {
    FileHeader header{.size = layout.size, .type = layout.type};
    const std::uint64_t length = fs::file_size(path);
    const std::uint64_t held = length - std::min(length, layout.header_bytes);
    const ImageInfo unit = info_of(header);
    if (held == 0 || held % unit.bytes() != 0 || (layout.size.size() == 3 && held != unit.bytes())) {
      throw FileFault("it has {} bytes after the header, which is not {} {} of {} ({} bytes)", held,
                      layout.size.size() == 3 ? "the size of" : "a multiple of", describe_size(unit.grid),
                      name_of(unit.type), unit.bytes());
    }
    if (held != unit.bytes()) header.size.push_back(static_cast<std::int64_t>(held / unit.bytes()));
    const std::endian order = layout.big_endian ? std::endian::big : std::endian::little;
    StoredImage stored = stored_in({.file = path, .offset = layout.header_bytes, .order = order}, info_of(header));
    stored.has_origin = false;
    stored.contents.spaced_axes = 0;
    return stored;
  });
}

/// Views are taken one after the other, so many programs save them as a movie.
StoredImage open_views_file(const fs::path& path) {
  StoredImage first = open_file(path, {.or_first = true});
  const Contents& contents = first.contents;
  if (contents.channels * contents.times == 1 && contents.series.size() <= 1) return first;
  const bool movie = contents.channels == 1 && first.info.grid.size(2) == 1;
  return open_file(path, {.axes = movie && contents.times > 1 ? "ZYX" : ""});
}

/// Whether one of the words in a series' name is among these, or begins with one of four letters or more.
bool is_called(std::string_view series, std::initializer_list<std::string_view> names) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  for (std::size_t start = 0, end = 0; (start = series.find_first_of(letters, end)) != std::string_view::npos;) {
    end = series.find_first_not_of(letters, start);
    const std::string_view word = series.substr(start, end - start);
    const auto fits = [&](std::string_view name) { return name.size() < 4 ? word == name : word.starts_with(name); };
    if (std::any_of(names.begin(), names.end(), fits)) return true;
  }
  return false;
}

/// Takes the longest series for the views, and others for flats and darks by their names.
StoredScan sort_out_folder(const fs::path& folder, const ScanFileOptions& options) {
  auto series = find_series(folder);
  const Paths views = longest_series(series);
  series.erase(series_key(views.front()));
  Paths flats;
  Paths darks;
  std::vector<double> flat_times;
  for (const auto& [name, files] : series) {
    Paths* kind = is_called(name, {"dark", "black", "dc", "df", "di"})                                   ? &darks
                  : is_called(name, {"flat", "white", "bright", "open", "ob", "ff", "io", "ref", "air"}) ? &flats
                                                                                                         : nullptr;
    // Another series that is over half as long as the views makes the folder ambiguous. find_frames() refuses it, and
    // lists the series.
    if (kind == nullptr && 2 * files.size() > views.size()) find_frames(folder);
    if (kind != nullptr) kind->insert(kind->end(), files.begin(), files.end());
    const bool after = is_called(name, {"after", "post", "end", "final"});
    flat_times.resize(flats.size(), after ? static_cast<double>(views.size()) - 0.5 : -0.5);
    tell(options,
         fmt::format("{} file{} like {}: {}", files.size(), files.size() == 1 ? "" : "s", files[0].filename().string(),
                     kind == &darks   ? "darks"
                     : kind == &flats ? "flats"
                                      : "not used"));
  }
  StoredScan scan{.views = open_views(views, options.views)};
  if (!flats.empty()) scan.flats = open_frames(flats);
  if (!darks.empty()) scan.darks = open_frames(darks);
  scan.info.flat_times = flat_times;
  return scan;
}

}  // namespace

StoredImage open_frames(const Paths& frames, const std::optional<RawLayout>& raw) {
  StoredImage stored =
      stack_frames(frames, [raw](const fs::path& file) { return raw ? open_raw(file, *raw) : open_views_file(file); });
  // A DICOM origin is a position in the patient, and not on the detector.
  if (!raw && is_dicom(frames.front())) stored.has_origin = false;
  return stored;
}

Paths frames_named(const fs::path& path, bool raw) {
  if (!names_frames(path)) return {path};
  return find_frames(raw && fs::is_directory(path) ? path / "*" : path);
}

Paths longest_series(const std::map<std::string, Paths>& series) {
  return std::ranges::max_element(series, {}, [](const auto& one) { return one.second.size(); })->second;
}

void require_no_gap(const Paths& frames, std::optional<std::int64_t> expected) {
  require_one_order(frames);
  if (const auto missing = missing_frame(frames); missing && expected != std::ssize(frames))
    throw IoError(fmt::format("cannot read the scan: {} is missing", missing->string()));
}

StoredImage open_views(const Paths& frames, std::optional<std::int64_t> expected, const std::optional<RawLayout>& raw) {
  require_no_gap(frames, expected);
  return open_frames(frames, raw);
}

StoredScan read_frame_files(const fs::path& path, const ScanFileOptions& options) {
  if (!options.raw && fs::is_directory(path)) return sort_out_folder(path, options);
  return {.views = open_views(frames_named(path, options.raw.has_value()), options.views, options.raw)};
}

}  // namespace clvox::detail
