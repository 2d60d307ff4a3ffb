#include "io/staged_output.hpp"

#include <random>

#include "io/output_file.hpp"
#include "runtime/fnv_hash.hpp"
#include "runtime/text.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view slice_prefix = "slice_";

fs::path without_slash(const fs::path& path) {
  const fs::path full = fs::absolute(path).lexically_normal();
  return full.has_filename() ? full : full.parent_path();
}

std::string slice_extension(const fs::path& folder) {
  return extension_of(without_slash(folder)) == ".dcm" ? ".dcm" : ".tif";
}

Format format_for(const fs::path& path, bool slices) {
  return format_of(slices ? "any" + slice_extension(path) : path.string());
}

// The folder is replaced as a whole, so it must hold nothing else.
void require_only_slices(const fs::path& folder) {
  if (!fs::exists(folder)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string stem = entry.path().stem().string();
    if (stem.starts_with(slice_prefix) && parse_integer(stem.substr(slice_prefix.size())) &&
        entry.path().extension() == slice_extension(folder))
      continue;
    throw FileFault("it is a folder that holds {}; slices need a folder of their own",
                    entry.path().filename().string());
  }
}

/// Swaps the folders, or leaves both as they were.
void replace_folder(const fs::path& target, const fs::path& staged, const fs::path& aside) {
  if (!fs::exists(target)) return fs::rename(staged, target);
  fs::rename(target, aside);
  try {
    fs::rename(staged, target);
  } catch (const fs::filesystem_error&) {
    fs::rename(aside, target);
    throw;
  }
}

void replace_file(const fs::path& target, const fs::path& staged) {
  OutputFile file(target);  // It keeps a link and the permissions.
  fs::rename(staged, file.path());
  file.commit();
}

}  // namespace

bool names_slice_folder(const fs::path& path) {
  std::error_code ignored;
  return !path.has_filename() ||
         ((!has_image_extension(path) || extension_of(path) == ".dcm") && fs::is_directory(path, ignored));
}

void check_draft(const Draft& draft) {
  const bool slices = names_slice_folder(draft.path);
  if (const auto check = format_for(draft.path, slices).check) check(draft);
  if (slices) {
    require_only_slices(draft.path);
    const StagedOutput trial(draft, false);
  } else {
    const OutputFile trial(draft.path);
  }
}

StagedOutput::StagedOutput(Draft draft, bool lasting)
    : draft_(std::move(draft)),
      slices_(names_slice_folder(draft_.path)),
      target_(slices_ ? without_slash(draft_.path) : draft_.path) {
  const fs::path real = fs::weakly_canonical(target_);
  std::random_device random;
  // A name's length is limited, so the folder's cannot hold all of the file's.
  const std::uint64_t key = lasting ? fnv_hash(real.filename().string()) : std::uint64_t{random()} << 32U | random();
  folder_ = real.parent_path() / fmt::format(".clvox-{}{:016x}", lasting ? "unfinished-" : "", key);
  uninterrupted([&] {
    if (fs::is_symlink(folder_)) throw FileFault("{} is in the way", folder_.string());
    fs::create_directory(folder_);
    if (!lasting) keep(false);
  });
}

StagedOutput::~StagedOutput() {
  if (kept_) return;
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
  set_abandonable(folder_, false);
}

void StagedOutput::keep(bool kept) {
  uninterrupted([&] {
    kept_ = kept;
    set_abandonable(folder_, !kept);
  });
}

Paths StagedOutput::pixel_files() const {
  const fs::path path = staged_path();
  if (!slices_) return {pixel_file_of(path)};
  Paths files(draft_.info.grid.size(2));
  const std::size_t width = std::max<std::size_t>(4, std::to_string(files.size() - 1).size());
  for (std::size_t slice = 0; slice < files.size(); ++slice)
    files[slice] = path / fmt::format("{}{:0{}}{}", slice_prefix, slice, width, slice_extension(target_));
  return files;
}

Draft StagedOutput::staged() const {
  return {draft_.info, staged_path(), draft_.comment, draft_.notify, slices_ ? pixel_files() : Paths{}};
}

void StagedOutput::clear() const { fs::remove_all(staged_path().parent_path()); }

PixelOffsets StagedOutput::lay_out() const {
  fs::create_directory(staged_path().parent_path());
  if (slices_) fs::create_directory(staged_path());
  const auto lay_out_files = format_for(target_, slices_).lay_out;
  return lay_out_files != nullptr ? lay_out_files(staged()) : PixelOffsets{};
}

void StagedOutput::write_whole(std::span<const std::byte> pixels) const {
  format_for(target_, slices_).write(staged(), pixels);
}

void StagedOutput::commit() {
  const fs::path path = staged_path();
  uninterrupted([&] {
    if (slices_) {
      require_only_slices(target_);
      replace_folder(fs::weakly_canonical(target_), path, folder_ / "old");
    } else {
      if (pixel_file_of(path) != path) replace_file(pixel_file_of(target_), pixel_file_of(path));
      replace_file(target_, path);
    }
    keep(false);
    fs::remove_all(folder_);
  });
}

}  // namespace clvox::detail
