// Writing a TIFF: one uncompressed page per slice, with holes where the pixels go.

#include <algorithm>
#include <limits>
#include <vector>

#include "image/checks.hpp"
#include "io/formats.hpp"
#include "io/tiff_description.hpp"
#include "io/tiff_file.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::detail {

namespace {

constexpr std::size_t strip_bytes = 1 << 20;
constexpr std::uint64_t directory_allowance = 4096;

int sample_format(PixelType type) {
  if (is_floating(type)) return SAMPLEFORMAT_IEEEFP;
  return visit_type(type, []<class T>(T) { return std::is_signed_v<T> ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT; });
}

/// Returns where the page's pixels go.
std::uint64_t lay_out_page(TiffFile& file, const ImageInfo& info) {
  const auto set = [&](std::uint32_t tag, auto... values) {
    file.expect(TIFFSetField(file.get(), tag, values...) != 0);
  };
  const Grid& grid = info.grid;
  const std::size_t row_bytes = info.bytes() / static_cast<std::size_t>(grid.size(1) * grid.size(2));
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

  const auto height = static_cast<std::size_t>(grid.size(1));
  for (std::uint32_t strip = 0; strip * rows < height; ++strip) {
    file.reserve_strip(strip, std::min(rows, height - strip * rows) * row_bytes);
  }
  const std::uint64_t offset = TIFFGetStrileOffset(file.get(), 0);
  file.expect(TIFFWriteDirectory(file.get()) != 0);
  return offset;
}

}  // namespace

void check_tiff(const Draft& draft) {
  const ImageInfo& info = draft.info;
  if (std::max(info.grid.size(0), info.grid.size(1)) > std::numeric_limits<std::uint32_t>::max() ||
      info.components > std::numeric_limits<std::uint16_t>::max()) {
    throw FileFault("TIFF cannot hold {} pixels of {} components; use .mha", describe_size(info.grid), info.components);
  }
}

PixelOffsets lay_out_tiff(const Draft& draft) {
  const ImageInfo& info = draft.info;
  PixelOffsets offsets(info.grid.size(2));
  const std::uint64_t most_bytes = info.bytes() + info.bytes() / 1024 + offsets.size() * directory_allowance;
  TiffFile file(draft.path, most_bytes > std::numeric_limits<std::uint32_t>::max() ? "w8" : "w");
  const std::string description =
      describe_grid(info) + (draft.comment.empty() ? "" : "comment=" + draft.comment + "\n");
  file.expect(TIFFSetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, description.c_str()) != 0);
  for (std::uint64_t& offset : offsets) offset = lay_out_page(file, info);
  file.close();
  return offsets;
}

}  // namespace clvox::detail
