// Reading a TIFF: its pages become the slices of one image.

#include <mutex>
#include <vector>

#include "io/payload.hpp"
#include "io/tiff_description.hpp"
#include "io/tiff_page.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

bool is_compressed(const TiffFile& file) {
  return file.tag<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE;
}

void require_all_blocks(const TiffFile& file, const TiffPage& page, std::uint64_t length) {
  TIFF* const tiff = file.get();
  const std::uint32_t blocks = TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  bool inside = blocks <= length && (is_compressed(file) || page.stored_bytes() <= static_cast<double>(length));
  for (std::uint32_t block = 0; inside && block < blocks; ++block) {
    const std::uint64_t offset = TIFFGetStrileOffset(tiff, block);
    inside = offset <= length && TIFFGetStrileByteCount(tiff, block) <= length - offset;
  }
  if (!inside) throw FileFault("it is cut off: the pixels of a page lie beyond its {} bytes", length);
  // Tiles may reach far beyond the page.
  if (TIFFIsTiled(tiff) != 0) require_plausible(static_cast<double>(TIFFTileSize64(tiff)) * blocks, length);
}

/// Where the directory of each page is, without thumbnails.
std::vector<toff_t> find_pages(const TiffFile& file, const TiffPage& first, bool use_palette, std::uint64_t length) {
  std::vector<toff_t> pages;
  while (true) {
    if (pages.empty() ||
        (file.tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
      const TiffPage page = current_page(file, use_palette);
      if (page != first) {
        throw FileFault("page {} has {} x {} pixels of {} x {}, unlike the first, so they make no volume",
                        pages.size() + 1, page.width, page.height, page.components, name_of(page.type));
      }
      require_all_blocks(file, page, length);
      pages.push_back(TIFFCurrentDirOffset(file.get()));
    }
    if (TIFFLastDirectory(file.get()) != 0) return pages;
    file.expect(TIFFReadDirectory(file.get()) != 0);
  }
}

/// In millimetres, for three axes.
std::vector<double> spacing_of(const TiffFile& file, const std::optional<ImageJStack>& stack) {
  const auto code = file.tag<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
  const bool calibrated = stack && stack->unit;
  if (!calibrated && code != RESUNIT_INCH && code != RESUNIT_CENTIMETER) return {1, 1, 1};
  const double unit = calibrated ? *stack->unit : code == RESUNIT_INCH ? 25.4 : 10;
  const auto spacing = [&](std::uint32_t tag) {
    const auto pixels_per_unit = file.tag<float>(tag);
    return pixels_per_unit > 0 ? unit / pixels_per_unit : calibrated ? unit : 1;
  };
  return {spacing(TIFFTAG_XRESOLUTION), spacing(TIFFTAG_YRESOLUTION), calibrated ? stack->z_spacing * unit : 1};
}

/// ImageJ gives a large stack one directory, and puts the other slices right after the first.
StoredImage contiguous_stack(const TiffFile& file, const TiffPage& page, const fs::path& path, const ImageInfo& info) {
  if (is_compressed(file) || TIFFIsTiled(file.get()) != 0 || page.bits != 8 * size_of(page.type) ||
      (page.samples > 1 && file.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE)) {
    throw FileFault("its description says {} images, but it has one page", info.grid.size(2));
  }
  const std::uint64_t offset = TIFFGetStrileOffset(file.get(), 0);
  if (const toff_t directory = TIFFCurrentDirOffset(file.get());
      directory > offset && directory - offset < info.bytes()) {
    throw FileFault("its description says {} images, but it has the pixels of fewer", info.grid.size(2));
  }
  const std::endian order = TIFFIsBigEndian(file.get()) != 0 ? std::endian::big : std::endian::little;
  return stored_in({.file = path, .offset = offset, .order = order}, info);
}

}  // namespace

StoredImage open_tiff(const fs::path& path) {
  const auto file = std::make_shared<TiffFile>(path, "r");
  const std::string description = file->tag<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  const auto stack = imagej_stack(description);
  const bool use_palette = !stack;  // ImageJ's palette is a way to display measured values.
  const TiffPage page = current_page(*file, use_palette);
  refuse_hyperstack(description, page.samples);

  FileHeader header{.size = {page.width, page.height},
                    .spacing = spacing_of(*file, stack),
                    .type = page.type,
                    .components = page.components};
  const std::uint64_t length = fs::file_size(path);
  const std::vector<toff_t> pages = find_pages(*file, page, use_palette, length);
  const std::int64_t slices = std::max(std::ssize(pages), stack ? stack->slices : 1);
  if (slices > 1) header.size.push_back(slices);
  const bool has_origin = restore_grid(description, header);
  const ImageInfo info = info_of(header);

  if (slices > std::ssize(pages)) {
    if (pages.size() > 1) throw FileFault("it is cut off: it has {} of its {} slices", pages.size(), slices);
    file->expect(TIFFSetDirectory(file->get(), 0) != 0);
    StoredImage stored = contiguous_stack(*file, page, path, info);
    stored.has_origin = has_origin;
    return stored;
  }
  require_plausible(static_cast<double>(info.bytes()), length);
  const auto turn = std::make_shared<std::mutex>();
  StoredImage stored = stored_by_rows(info, [=](std::int64_t slice, std::int64_t row, std::span<std::byte> rows) {
    const std::scoped_lock lock(*turn);
    if (TIFFCurrentDirOffset(file->get()) != pages[slice])
      file->expect(TIFFSetSubDirectory(file->get(), pages[slice]) != 0);
    decode_rows(*file, current_page(*file, use_palette), row, rows);
  });
  stored.has_origin = has_origin;
  return stored;
}

}  // namespace clvox::detail
