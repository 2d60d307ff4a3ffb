#include "io/frames.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "base/text.hpp"
#include "io/chunks.hpp"
#include "io/dicom/dicom_series.hpp"
#include "io/metadata/assumed_spacing.hpp"
#include "io/picking.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

/// The file's name with `*` for a printf number, such as %04d.
std::string wildcards_of(const fs::path& path) {
  std::string name = path.filename().string();
  const auto percent = name.find('%');
  const auto end = percent == std::string::npos ? percent : name.find_first_not_of("0123456789", percent + 1);
  return end != std::string::npos && name[end] == 'd' ? name.replace(percent, end + 1 - percent, "*") : name;
}

bool matches_pattern(std::string_view name, std::string_view pattern) {
  // Where to go back to after a mismatch: in the pattern after its last star, and in the name at `resumed`.
  std::size_t star = std::string_view::npos;
  std::size_t resumed = 0;
  std::size_t p = 0;
  for (std::size_t n = 0; n < name.size();) {
    if (p < pattern.size() && pattern[p] == '*') {
      star = ++p;
      resumed = n;
    } else if (p < pattern.size() && (pattern[p] == '?' || pattern[p] == name[n])) {
      ++p;
      ++n;
    } else if (star != std::string_view::npos) {
      p = star;
      n = ++resumed;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

Paths list_frames(const fs::path& path) {
  const bool folder = fs::is_directory(path);
  const std::string pattern = wildcards_of(path);
  const fs::path place = folder ? path : path.has_parent_path() ? path.parent_path() : ".";
  Paths files;
  for (const fs::directory_entry& entry : fs::directory_iterator(place)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || entry.is_directory() || name == "DICOMDIR") continue;
    if (folder ? has_image_extension(name) || is_dicom(entry.path()) : matches_pattern(name, pattern))
      files.push_back(entry.path());
    if (files.size() > most_views) throw FileFault("it has more than {} files", most_views);
  }
  if (files.empty()) throw FileFault("{}", folder ? "it is a folder with no images in it" : "no file matches it");
  sort_by_numbers(files);
  return files;
}

ImageInfo stack_info(const ImageInfo& frame, std::int64_t count) {
  const Grid& grid = frame.grid;
  std::vector<double> direction(9);
  for (int i = 0; i < 9; ++i) direction[i] = grid.direction(i / 3, i % 3);
  return {Grid({grid.size(0), grid.size(1), count}, {.spacing = {grid.spacing(0), grid.spacing(1), grid.spacing(2)},
                                                     .origin = {grid.origin(0), grid.origin(1), grid.origin(2)},
                                                     .direction = direction}),
          frame.type, frame.components, frame.metadata};
}

std::string describe_frame(const StoredImage& frame) {
  const ImageInfo& info = frame.info;
  const auto counted = [](std::int64_t count, std::string_view what) {
    return count == 1 ? "" : fmt::format(" x {} {}", count, what);
  };
  return fmt::format("{} x {}{} pixels of {}{}{}{}", info.grid.size(0), info.grid.size(1),
                     info.grid.size(2) == 1 ? "" : fmt::format(" x {}", info.grid.size(2)),
                     info.components == 1 ? "" : fmt::format("{} x ", info.components), name_of(info.type),
                     counted(frame.contents.channels, "channels"), counted(frame.contents.times, "times"));
}

Paths absolute_paths(Paths files) {
  for (fs::path& file : files) file = absolute_name(file);
  return files;
}

/// Whether these files and no others make up the image that the first describes.
bool spans(const StoredImage& first, const Paths& frames) {
  const Paths full = absolute_paths(frames);
  const std::set<fs::path> given(full.begin(), full.end());
  const std::set<fs::path> described(first.contents.set.begin(), first.contents.set.end());
  return std::includes(described.begin(), described.end(), given.begin(), given.end()) &&
         std::all_of(first.files.begin(), first.files.end(),
                     [&](const fs::path& file) { return given.contains(file); });
}

FrameOpener opener_like(const StoredImage& first, const fs::path& its_path, const FrameOpener& open) {
  return [open, like = describe_frame(first), name = its_path.filename().string()](const fs::path& file) {
    StoredImage frame = open(file);
    if (describe_frame(frame) == like) return frame;
    throw IoError(
        fmt::format("cannot read {}: it has {}, but {} has {}", file.string(), describe_frame(frame), name, like));
  };
}

Paths files_of(const Paths& frames, const FrameOpener& open) {
  Paths files;
  for (const fs::path& file : frames) {
    const Paths own = open(file).files;
    files.insert(files.end(), own.begin(), own.end());
  }
  return files;
}

/// Each frame is opened again when it is read, since there may be more than a process can keep open.
StoredImage stacked(const std::shared_ptr<const Paths>& frames, const FrameOpener& open, const StoredImage& first,
                    const Paths& files) {
  const Grid& grid = first.info.grid;
  const std::uint64_t row_bytes = first.info.bytes() / grid.size(1);
  const auto read_rows = [=](std::int64_t slice, std::int64_t row, std::span<std::byte> rows) {
    const StoredImage frame = open(frames->at(slice));
    naming_file("read", frames->at(slice), [&] {
      if (frame.in_parts || rows.size() == frame.info.bytes()) return frame.read(row * row_bytes, rows);
      std::vector<std::byte> all(frame.info.bytes());
      frame.read(0, all);
      std::memcpy(rows.data(), &all[row * row_bytes], rows.size());
    });
  };
  // A compressed frame is unpacked whole and kept for a while, unless it is huge.
  constexpr std::uint64_t largest_kept_frame = 256 << 20;
  const bool packed = !first.in_parts || chunk_store_of(first.read) != nullptr;
  const ImageInfo info = stack_info(first.info, std::ssize(*frames));
  StoredImage stack =
      packed && first.info.bytes() <= largest_kept_frame
          ? stored_by_chunks(info, {grid.size(0), grid.size(1), 1},
                             [=](const Index& start, std::span<std::byte> pixels) { read_rows(start[2], 0, pixels); })
          : stored_by_rows(info, read_rows);
  stack.has_origin = first.has_origin;
  stack.files = files;
  stack.contents = first.contents;
  if (grid.axes() < 3) stack.contents.spaced_axes = std::min(stack.contents.spaced_axes, 2);
  return stack;
}

/// Slices in a known unit have no distance in their files. That of their pixels is nearer the truth than 1 mm.
void assume_cubic_voxels(StoredImage& stack) {
  const Grid& grid = stack.info.grid;
  Metadata metadata = metadata_of(stack.info);
  if (stack.contents.spaced_axes != 2 || metadata.unit == LengthUnit::unstated ||
      metadata.space.contains(assumed_z_field))
    return;
  GridOptions options = grid.options();
  options.spacing = {grid.spacing(0), grid.spacing(1), grid.spacing(0)};
  assume_z_spacing(grid.spacing(0), metadata, stack.contents.notices);
  stack.info.grid = Grid(grid.sizes(), options);
  stack.info = with_metadata(stack.info, std::move(metadata));
}

/// One volume of files that are its slices, or with `axis` 'T' or 'C' that are each a time or a channel. Unless the
/// files have been `checked`, it opens all of them, and lists them.
StoredImage open_among(const std::shared_ptr<const Paths>& frames, char axis, const Pick& pick, bool checked) {
  Pick inner = pick;
  if (axis != 'Z') (axis == 'T' ? inner.time : inner.channel).reset();
  const FrameOpener open = [inner](const fs::path& file) { return open_file(file, inner); };
  const StoredImage first = open(frames->front());
  const FrameOpener open_alike = opener_like(first, frames->front(), open);
  StoredImage stored = first;
  if (axis == 'Z') {
    stored = checked ? stacked(frames, open_alike, first, {}) : stack_frames(*frames, open);
    assume_cubic_voxels(stored);
  } else {
    const bool times = axis == 'T';
    const std::int64_t index =
        picked_index(times ? "time" : "channel", times ? pick.time : pick.channel, std::ssize(*frames), pick);
    if ((times ? first.contents.times : first.contents.channels) > 1)
      throw FileFault("each of its files has several {}s of its own", times ? "time" : "channel");
    stored = open_alike(frames->at(index));
    if (!checked) stored.files = files_of(*frames, open_alike);
    (times ? stored.contents.times : stored.contents.channels) = std::ssize(*frames);
  }
  stored.contents.takes_axes = true;
  if (stored.contents.channels * stored.contents.times == 1) return stored;
  stored.volume = [=](std::int64_t channel, std::int64_t time) {
    Pick other = pick;
    other.channel = channel;
    other.time = time;
    return open_among(frames, axis, other, true);
  };
  return stored;
}

}  // namespace

bool names_frames(const fs::path& path) {
  if (is_zarr(path)) return false;
  std::error_code ignored;
  return fs::is_directory(path, ignored) ||
         (!fs::exists(path, ignored) && wildcards_of(path).find_first_of("*?") != std::string::npos);
}

std::map<std::string, Paths> find_series(const fs::path& path) {
  std::map<std::string, Paths> series;
  for (const fs::path& file : naming_file("read", path, [&] { return list_frames(path); })) {
    series[series_key(file)].push_back(file);
  }
  return series;
}

Paths find_frames(const fs::path& path) {
  if (!fs::is_directory(path)) return naming_file("read", path, [&] { return list_frames(path); });
  const auto series = find_series(path);
  if (series.size() == 1) return series.begin()->second;
  std::vector<std::string> names;
  names.reserve(series.size());
  for (const auto& [key, files] : series)
    names.push_back(fmt::format("{} like {}", files.size(), files[0].filename().string()));
  names.resize(std::min<std::size_t>(names.size(), 5));
  throw IoError(fmt::format("cannot read {}: the folder holds several series ({}); choose one by a pattern with *",
                            path.string(), fmt::join(names, ", ")));
}

StoredImage stack_frames(const Paths& frames, const FrameOpener& open) {
  StoredImage first = open(frames.front());
  if (frames.size() == 1 || spans(first, frames)) return first;
  const auto open_slice = [open_alike = opener_like(first, frames.front(), open)](const fs::path& file) {
    StoredImage frame = open_alike(file);
    if (frame.info.grid.size(2) == 1) return frame;
    throw IoError(
        fmt::format("cannot read {}: it has {} slices, but each file of a stack must have one; if the files "
                    "are times or channels, say so, as in --input-axes TZYX",
                    file.string(), frame.info.grid.size(2)));
  };
  // A frame that does not fit is met now, and not hours into the work.
  const Paths files = files_of(frames, open_slice);
  return stacked(std::make_shared<const Paths>(absolute_paths(frames)), open_slice, first, files);
}

StoredImage open_volume(const fs::path& path, const Pick& pick) {
  if (is_zarr(path)) return open_file(path, pick);
  const auto open_dicom = [&](const auto& list) {
    return naming_file("read", path, [&] { return open_dicom_files(list(), pick); });
  };
  if (const auto root = dicom_tree_of(path)) return open_dicom([&] { return dicom_files_below(*root); });
  if (!names_frames(path)) return open_file(path, pick);
  // A picture or a converted copy may lie beside DICOM files, and a stray DICOM file beside other slices.
  const Paths images = naming_file("read", path, [&] { return list_frames(path); });
  Paths dicom;
  std::copy_if(images.begin(), images.end(), std::back_inserter(dicom), is_dicom);
  if (2 * dicom.size() >= images.size()) {
    return open_dicom([&] { return with_namesakes(dicom, fs::is_directory(path) ? list_frames(path / "*") : images); });
  }
  const Paths frames = find_frames(path);
  // The files of an OME set say themselves how they go together.
  if (frames.size() == 1 || spans(open_file(frames.front(), {.series = pick.series, .or_first = true}), frames))
    return open_file(frames.front(), pick);
  require_one_order(frames);
  if (const auto missing = missing_frame(frames)) {
    throw IoError(fmt::format("cannot read {}: {} is missing", path.string(), missing->filename().string()));
  }
  return naming_file("read", path, [&] {
    // The first of the axes is the one that the files lie along.
    const std::size_t axis = pick.axes.empty() ? 0 : std::string_view("zct").find(lower_case(pick.axes)[0]);
    if (axis == std::string_view::npos)
      throw FileFault("its files lie along the first of the axes, which must be Z, C or T");
    Pick each = pick;
    each.axes.erase(0, 1);
    return open_among(std::make_shared<const Paths>(absolute_paths(frames)), "ZCT"[axis], each, false);
  });
}

}  // namespace clvox::detail
