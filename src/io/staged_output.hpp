#pragma once

// The files of one output, in a hidden folder beside their place until they are complete.

#include "io/frames.hpp"

namespace clvox::detail {

/// Whether the name asks for a folder of slices: it ends in a slash, or is that of a folder and of no other format.
bool names_slice_folder(const std::filesystem::path& path);

/// Throws FileFault or IoError unless the draft can be written under its name.
void check_draft(const Draft& draft);

class StagedOutput {
 public:
  /// A `lasting` folder has a name that a later run finds again.
  StagedOutput(Draft draft, bool lasting);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();

  const Draft& draft() const { return draft_; }
  const std::filesystem::path& folder() const { return folder_; }
  /// Whether the folder is left there if the work or the process ends early.
  void keep(bool kept);

  /// The file that has the pixels, or one per slice.
  Paths pixel_files() const;
  /// Removes what an earlier run has staged.
  void clear() const;
  /// Writes all but the pixels. Empty if the format needs write_whole().
  PixelOffsets lay_out() const;
  void write_whole(std::span<const std::byte> pixels) const;
  void commit();

 private:
  std::filesystem::path staged_path() const { return folder_ / "new" / target_.filename(); }
  Draft staged() const;

  Draft draft_;
  bool slices_;
  std::filesystem::path target_;
  std::filesystem::path folder_;
  bool kept_{true};
};

}  // namespace clvox::detail
