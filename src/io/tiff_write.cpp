// Writing a TIFF: one uncompressed page per slice.

#include <algorithm>
#include <limits>
#include <vector>

#include "image/checks.hpp"
#include "io/formats.hpp"
#include "io/output_file.hpp"
#include "io/tiff_description.hpp"
#include "io/tiff_file.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::size_t strip_bytes = 1 << 20;
constexpr std::uint64_t directory_allowance = 4096;

int sample_format(PixelType type) {
  if (is_floating(type)) return SAMPLEFORMAT_IEEEFP;
  return visit_type(type, []<class T>(T) { return std::is_signed_v<T> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT; });
}

void write_page(const TiffFile& file, const ImageInfo& info, std::span<const std::byte> pixels) {
  const auto set = [&](std::uint32_t tag, auto... values) {
    file.expect(TIFFSetField(file.get(), tag, values...) != 0);
  };
  const Grid& grid = info.grid;
  const std::size_t row_bytes = pixels.size() / static_cast<std::size_t>(grid.size(1));
  const std::size_t rows = std::clamp<std::size_t>(strip_bytes / row_bytes, 1, grid.size(1));
  const bool color = info.components == 3 || info.components == 4;
  set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(grid.size(0)));
  set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(grid.size(1)));
  set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(rows));
  set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(info.type)));
  set(TIFFTAG_SAMPLEFORMAT, sample_format(info.type));
  set(TIFFTAG_SAMPLESPERPIXEL, info.components);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_PHOTOMETRIC, color ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  if (const std::vector<std::uint16_t> extra(info.components - (color ? 3 : 1), EXTRASAMPLE_UNSPECIFIED);
      !extra.empty()) {
    set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extra.size()), extra.data());
  }
  set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
  set(TIFFTAG_XRESOLUTION, 10 / grid.spacing(0));
  set(TIFFTAG_YRESOLUTION, 10 / grid.spacing(1));

  for (std::uint32_t strip = 0; !pixels.empty(); ++strip) {
    const auto part = pixels.first(std::min(pixels.size(), rows * row_bytes));
    // libtiff only reads a raw strip.
    file.expect(TIFFWriteRawStrip(file.get(), strip, const_cast<std::byte*>(part.data()), std::ssize(part)) > 0);
    pixels = pixels.subspan(part.size());
  }
  file.expect(TIFFWriteDirectory(file.get()) != 0);
}

}  // namespace

void check_tiff(const ImageInfo& info, const fs::path& /*path*/) {
  if (std::max(info.grid.size(0), info.grid.size(1)) > std::numeric_limits<std::uint32_t>::max() ||
      info.components > std::numeric_limits<std::uint16_t>::max()) {
    throw FileFault("TIFF cannot hold {} pixels of {} components; use .mha", describe_size(info.grid), info.components);
  }
}

void write_tiff(const ImageInfo& info, std::span<const std::byte> pixels, const fs::path& path) {
  const auto slices = static_cast<std::size_t>(info.grid.size(2));
  const std::uint64_t most_bytes = pixels.size() + pixels.size() / 1024 + slices * directory_allowance;
  OutputFile output(path);
  TiffFile file(output.path(), most_bytes > std::numeric_limits<std::uint32_t>::max() ? "w8" : "w");
  file.expect(TIFFSetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, describe_grid(info).c_str()) != 0);
  const std::size_t bytes = pixels.size() / slices;
  for (std::size_t slice = 0; slice < slices; ++slice) write_page(file, info, pixels.subspan(slice * bytes, bytes));
  file.close();
  output.commit();
}

}  // namespace clvox::detail
