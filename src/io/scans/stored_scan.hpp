#pragma once

// A scan before any of its pixels is read, and the readers that fill it. All throw IoError.

#include <map>
#include <optional>

#include "clvox/io/scan_file.hpp"
#include "io/formats.hpp"

namespace clvox::detail {

struct StoredScan {
  /// A reader gives a stack that holds the views. If it holds other frames too, `info.frames` has the kind of each.
  /// The reader's lists by view are for all the views.
  StoredImage views;
  std::optional<StoredImage> flats{};
  std::optional<StoredImage> darks{};
  ScanInfo info{};
  std::optional<std::array<double, 2>> pixel_size{};  ///< What is known beside the frames' own spacing.
};

/// What open_scan() opens. It needs no device.
StoredScan find_scan(const std::filesystem::path& path, const ScanFileOptions& options);
/// The same, but nothing for images that say nothing of a scan.
std::optional<StoredScan> find_scanners_scan(const std::filesystem::path& path, const ScanFileOptions& options);

// Each reader gives nothing unless the path is a scan of its format, or the folder of one.
std::optional<StoredScan> read_bruker_scan(const std::filesystem::path& path, const ScanFileOptions& options);
std::optional<StoredScan> read_elekta_scan(const std::filesystem::path& path, const ScanFileOptions& options);
std::optional<StoredScan> read_nikon_scan(const std::filesystem::path& path, const ScanFileOptions& options);
std::optional<StoredScan> read_varian_scan(const std::filesystem::path& path, const ScanFileOptions& options);
/// NXtomo and Data Exchange. It needs a build with HDF5.
std::optional<StoredScan> read_beamline_scan(const std::filesystem::path& path, const ScanFileOptions& options);
/// Takes any stack, folder or pattern.
StoredScan read_frame_files(const std::filesystem::path& path, const ScanFileOptions& options);

// What the readers share.

void tell(const ScanFileOptions& options, std::string text, Notice::Level level = Notice::Level::info);

/// The files in a folder, or those that a pattern matches, whose names end so, in the order of their numbers.
/// A file's own name gives that file.
Paths files_ending_in(const std::filesystem::path& path, std::string_view ending);
/// The folder that a file is in, which is "." for a bare name.
std::filesystem::path folder_of(const std::filesystem::path& file);
/// Refuses a folder that holds several scans, and lists these files, of which one is to be named.
[[noreturn]] void refuse_several_scans(const std::filesystem::path& folder, const Paths& choices);

Paths frames_named(const std::filesystem::path& path, bool raw);
Paths longest_series(const std::map<std::string, Paths>& series);
/// Refuses frames with no one order, or with a gap in their numbers unless there are as many as expected.
void require_no_gap(const Paths& frames, std::optional<std::int64_t> expected);
StoredImage open_frames(const Paths& frames, const std::optional<RawLayout>& raw = {});
StoredImage open_views(const Paths& frames, std::optional<std::int64_t> expected,
                       const std::optional<RawLayout>& raw = {});

/// These slices of a stack, in this order.
StoredImage slices_among(const StoredImage& stack, const std::vector<std::size_t>& numbers);
/// One slice of a stack. @throws FileFault
std::vector<double> values_of_slice(const StoredImage& stack, std::size_t slice);
/// The counts of the open beam, for a scan that states none: the commonest level among the brightest pixels of some
/// views, each divided by its exposure if there are any.
double open_beam_level(const StoredImage& views, const std::vector<double>& exposures, const ScanFileOptions& options);

}  // namespace clvox::detail
