#pragma once

// A volume or a scan that is stored as one file per slice.

#include <map>
#include <optional>

#include "io/formats.hpp"

namespace clvox::detail {

/// Whether the name is a folder's, or a pattern with `*`, `?` or `%04d` that no file has as its name.
bool names_frames(const std::filesystem::path& path);

/// The file's name in lower case, with `*` for each number.
std::string series_key(const std::filesystem::path& file);

/// The images in the folder, or the files that match the pattern, in natural order: 2 comes before 10. Files whose
/// names differ only in their numbers are a series, whose key has `*` for those. @throws IoError if there are none.
std::map<std::string, Paths> find_series(const std::filesystem::path& path);

/// The same, for where only one series makes sense. @throws IoError listing them, if a folder holds several.
Paths find_frames(const std::filesystem::path& path);

/// If the files are numbered in even steps but for gaps: the name that the first gap lacks.
std::optional<std::filesystem::path> missing_frame(const Paths& frames);

/// The files as the slices of one image. @throws IoError naming a file that is unlike the first.
StoredImage stack_frames(const Paths& frames, const std::function<StoredImage(const std::filesystem::path&)>& open);

/// Opens whatever read_image() takes. @throws IoError
StoredImage open_volume(const std::filesystem::path& path, const Pick& pick = {});

}  // namespace clvox::detail
