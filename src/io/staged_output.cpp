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

fs::path slice_name(std::int64_t slice, std::int64_t count) {
  return fmt::format("{}{:0{}}.tif", slice_prefix, slice, std::max<std::size_t>(4, std::to_string(count - 1).size()));
}

// The folder is replaced as a whole, so it must hold nothing else.
void require_only_slices(const fs::path& folder) {
  if (!fs::exists(folder)) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string stem = entry.path().stem().string();
    if (stem.starts_with(slice_prefix) && parse_integer(stem.substr(slice_prefix.size())) &&
        entry.path().extension() == ".tif")
      continue;
    throw FileFault("it is a folder that holds {}; slices need a folder of their own",
                    entry.path().filename().string());
  }
}

/// One slice, which knows where it lies in the volume.
ImageInfo slice_info(const ImageInfo& volume, std::int64_t slice) {
  if (volume.grid.axes() < 3) return volume;
  GridOptions options = volume.grid.options();
  const auto origin = volume.grid.point({0, 0, static_cast<double>(slice)});
  options.origin = std::vector(origin.begin(), origin.end());
  return {Grid({volume.grid.size(0), volume.grid.size(1), 1}, options), volume.type, volume.components};
}

void replace_file(const fs::path& target, const fs::path& staged) {
  OutputFile file(target);  // It keeps a link and the permissions.
  fs::rename(staged, file.path());
  file.commit();
}

}  // namespace

bool names_slice_folder(const fs::path& path) {
  std::error_code ignored;
  return !path.has_filename() || (!has_image_extension(path) && fs::is_directory(path, ignored));
}

void check_draft(const Draft& draft) {
  const bool slices = names_slice_folder(draft.path);
  if (const auto check = format_of(slices ? "any.tif" : draft.path).check) check(draft);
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
  const fs::path path = staged().path;
  if (!slices_) return {pixel_file_of(path)};
  Paths files(draft_.info.grid.size(2));
  for (std::int64_t slice = 0; slice < std::ssize(files); ++slice)
    files[slice] = path / slice_name(slice, std::ssize(files));
  return files;
}

void StagedOutput::clear() const { fs::remove_all(staged().path.parent_path()); }

PixelOffsets StagedOutput::lay_out() const {
  const Draft draft = staged();
  fs::create_directory(draft.path.parent_path());
  const auto lay_out_file = format_of(slices_ ? "any.tif" : draft.path).lay_out;
  if (!slices_) return lay_out_file != nullptr ? lay_out_file(draft) : PixelOffsets{};
  fs::create_directory(draft.path);
  PixelOffsets offsets;
  for (const fs::path& file : pixel_files()) {
    offsets.push_back(lay_out_file({slice_info(draft.info, std::ssize(offsets)), file, draft.comment}).at(0));
  }
  return offsets;
}

void StagedOutput::write_whole(std::span<const std::byte> pixels) const { format_of(target_).write(staged(), pixels); }

void StagedOutput::commit() {
  const fs::path path = staged().path;
  uninterrupted([&] {
    if (slices_) {
      require_only_slices(target_);
      const fs::path real = fs::weakly_canonical(target_);
      if (fs::exists(real)) fs::rename(real, folder_ / "old");
      fs::rename(path, real);
    } else {
      if (pixel_file_of(path) != path) replace_file(pixel_file_of(target_), pixel_file_of(path));
      replace_file(target_, path);
    }
    keep(false);
    fs::remove_all(folder_);
  });
}

}  // namespace clvox::detail
