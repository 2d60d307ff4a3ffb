// Choosing a scan's reader, and making one description of whatever it gives.

#include "clvox/io/scan_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/frames.hpp"
#include "io/scans/stored_scan.hpp"
#include "plan/plan.hpp"

namespace clvox {

using namespace detail;
namespace fs = std::filesystem;

namespace {

std::vector<std::size_t> frames_of_kind(const std::vector<FrameKind>& frames, FrameKind kind) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (frames[i] == kind) numbers.push_back(i);
  }
  return numbers;
}

/// Gives the stack the detector's grid. One picture is a sinogram, unless the scan is known to have one view.
void place_on_detector(StoredScan& scan, const ScanFileOptions& options) {
  StoredImage& stored = scan.views;
  const Grid grid = stored.info.grid;
  const bool sinogram = grid.axes() == 2 && options.views != 1 && scan.info.frames.size() != 1;
  if (scan.pixel_size) stored.has_origin = false;
  scan.info.has_detector = stored.has_origin;
  scan.info.has_pixel_size = scan.pixel_size || stored.contents.spaced_axes > 0;
  if (stored.has_origin && !sinogram) {
    // Views with no calibration get one from the geometry, so "no unit" must not be passed on to the volume.
    if (metadata_of(stored.info).unit == LengthUnit::none) stored.info = with_metadata(stored.info, {});
    return;
  }
  const auto [across, down] = scan.pixel_size.value_or(std::array{grid.spacing(0), grid.spacing(1)});
  const Grid centred = sinogram ? Grid::centered({grid.size(0), 1, grid.size(1)}, {across, across, 1.0})
                                : Grid::centered({grid.size(0), grid.size(1), grid.size(2)}, {across, down, 1.0});
  GridOptions placed = centred.options();
  placed.origin = {stored.has_origin ? grid.origin(0) : centred.origin(0), centred.origin(1), 0.0};
  stored.info = {Grid(centred.sizes(), placed), stored.info.type, stored.info.components};
  if (scan.pixel_size) stored.contents.spaced_axes = 3;
  // A sinogram's chunks lie across its new slices.
  if (sinogram) stored.read = [read = stored.read](std::uint64_t at, std::span<std::byte> bytes) { read(at, bytes); };
}

std::vector<std::size_t> picked_among(std::int64_t views, const ViewRange& pick) {
  const std::int64_t end = pick.end.value_or(views);
  if (pick.first < 0 || pick.first >= end || end > views || pick.step < 1) {
    throw InvalidArgument(
        fmt::format("the views {}:{}:{} are not among the scan's {}; they count from 0, the end is "
                    "left out, and the step is at least 1",
                    pick.first, end, pick.step, views));
  }
  std::vector<std::size_t> numbers;
  for (std::int64_t view = pick.first; view < end; view += std::min(pick.step, views)) numbers.push_back(view);
  return numbers;
}

/// Cuts the lists by view down to those that are picked.
void keep_picked(ScanInfo& info, const ViewRange& pick) {
  for (std::vector<double>* list : {&info.angles, &info.exposures}) {
    if (std::ssize(*list) != info.all_views) continue;  // Flags may yet replace angles that do not fit.
    std::vector<double> kept;
    kept.reserve(info.picked.size());
    for (const std::size_t view : info.picked) kept.push_back((*list)[view]);
    *list = kept;
  }
  if (info.geometry) info.geometry = info.geometry->subset(info.picked);
  for (double& time : info.flat_times) time = (time - static_cast<double>(pick.first)) / static_cast<double>(pick.step);
}

/// Takes the flats and darks out of the reader's stack, and keeps the views that are picked.
StoredScan sorted_out(StoredScan scan, const fs::path& path, const ScanFileOptions& options) {
  place_on_detector(scan, options);
  ScanInfo& info = scan.info;
  const StoredImage stack = scan.views;
  info.frames.resize(stack.info.grid.size(2), FrameKind::view);
  info.files.insert(info.files.begin(), stack.files.begin(), stack.files.end());
  for (const auto& [kind, stored] : {std::pair(FrameKind::flat, &scan.flats), {FrameKind::dark, &scan.darks}}) {
    if (*stored) {
      info.files.insert(info.files.end(), (*stored)->files.begin(), (*stored)->files.end());
      info.frames.insert(info.frames.end(), (*stored)->info.grid.size(2), kind);
    } else if (const auto numbers = frames_of_kind(info.frames, kind); !numbers.empty()) {
      *stored = slices_among(stack, numbers);
    }
  }
  if (std::ranges::adjacent_find(info.flat_times, std::not_equal_to()) == info.flat_times.end())
    info.flat_times.clear();

  const std::vector<std::size_t> views = frames_of_kind(info.frames, FrameKind::view);
  if (views.empty()) throw IoError(fmt::format("cannot read {}: none of its frames is a view", path.string()));
  info.all_views = std::ssize(views);
  info.picked = picked_among(info.all_views, options.pick);
  keep_picked(info, options.pick);
  for (const std::size_t frame : views) info.frames[frame] = FrameKind::left_out;
  for (const std::size_t view : info.picked) info.frames[views[view]] = FrameKind::view;
  scan.views = slices_among(stack, frames_of_kind(info.frames, FrameKind::view));
  return scan;
}

}  // namespace

void detail::tell(const ScanFileOptions& options, std::string text, Notice::Level level) {
  announce({level, std::move(text)}, {.notify = options.notify});
}

fs::path detail::folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

Paths detail::files_ending_in(const fs::path& path, std::string_view ending) {
  const auto ends_so = [&](const fs::path& file) { return lower_case(file.filename().string()).ends_with(ending); };
  std::error_code unreadable;  // The reader of frames says so.
  if (!fs::is_directory(path, unreadable)) return ends_so(path) ? frames_named(path, false) : Paths{};
  Paths files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, unreadable)) {
    if (ends_so(entry.path()) && !entry.path().filename().string().starts_with('.') && !entry.is_directory(unreadable))
      files.push_back(entry.path());
    if (files.size() > most_views)
      throw IoError(fmt::format("cannot read {}: it has more than {} files", path.string(), most_views));
  }
  if (!files.empty()) sort_by_numbers(files);
  return files;
}

void detail::refuse_several_scans(const fs::path& folder, const Paths& choices) {
  std::vector<std::string> names;
  names.reserve(choices.size());
  for (std::size_t i = 0; i < std::min<std::size_t>(choices.size(), 5); ++i)
    names.push_back(choices[i].lexically_proximate(folder).string());
  throw IoError(fmt::format("cannot read {}: the folder holds {} scans ({}); name one", folder.string(), choices.size(),
                            fmt::join(names, ", ")));
}

std::optional<StoredScan> detail::find_scanners_scan(const fs::path& path, const ScanFileOptions& options) {
  if (options.raw) return std::nullopt;
  std::vector readers{read_nikon_scan, read_bruker_scan, read_elekta_scan, read_varian_scan};
#ifdef CLVOX_HAVE_HDF5
  readers.push_back(read_beamline_scan);
#endif
  for (const auto read : readers) {
    auto scan = naming_file("read", path, [&] { return read(path, options); });
    if (scan) return sorted_out(std::move(*scan), path, options);
  }
  return std::nullopt;
}

StoredScan detail::find_scan(const fs::path& path, const ScanFileOptions& options) {
  auto scan = find_scanners_scan(path, options);
  return scan ? std::move(*scan) : sorted_out(read_frame_files(path, options), path, options);
}

ScanFiles open_scan(const Context& context, const fs::path& path, const ScanFileOptions& options) {
  const StoredScan scan = find_scan(path, options);
  const auto read = [&](const std::optional<StoredImage>& stored) {
    return stored ? std::optional(read_stored(context, *stored, path)) : std::nullopt;
  };
  return {scan.info, open_stored(context, scan.views, path), read(scan.flats), read(scan.darks)};
}

AnyImage read_frames(const Context& context, const fs::path& path, const std::optional<RawLayout>& raw) {
  return read_stored(context, open_frames(frames_named(path, raw.has_value()), raw), path);
}

}  // namespace clvox
