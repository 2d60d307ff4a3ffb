// NIfTI-1. ITK reads the geometry and writes the file. The pixels are read here, because ITK turns NaN into 0, pads a
// file that is cut off, and takes those of a.nii for a.nii.gz if both exist.

#include <itkNiftiImageIO.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstring>

#include "image/checks.hpp"
#include "io/itk_image_io.hpp"
#include "io/output_file.hpp"
#include "io/payload.hpp"
#include "runtime/pixel_types.hpp"
#include "runtime/platform.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::int32_t header_bytes = 348;
constexpr std::int32_t nifti2_header_bytes = 540;
constexpr std::uint64_t first_pixel_offset = 352;
constexpr std::int64_t longest_axis = 32767;

/// The header's bytes, and what they say of the pixels.
struct Layout {
  std::array<std::byte, header_bytes> header{};
  Payload payload{};
  std::uint64_t offset{};  ///< Of the pixels, in the unpacked file.
  PixelType type{};
  bool planar{};  ///< Each component is a volume of its own.
  double slope{1};
  double intercept{};

  bool scaled() const { return slope != 1 || intercept != 0; }

  template <class T>
  T at(std::size_t place) const {
    std::array<std::byte, sizeof(T)> bytes{};
    std::copy_n(&header.at(place), sizeof(T), bytes.begin());
    if (payload.order != std::endian::native) std::reverse(bytes.begin(), bytes.end());
    return std::bit_cast<T>(bytes);
  }
};

PixelType component_type(int code) {
  switch (code) {
    case 2:
    case 128:                            // RGB
    case 2304: return PixelType::uint8;  // RGBA
    case 4: return PixelType::int16;
    case 8: return PixelType::int32;
    case 16:
    case 32: return PixelType::float32;  // Complex
    case 64:
    case 1792: return PixelType::float64;  // Complex
    case 256: return PixelType::int8;
    case 512: return PixelType::uint16;
    case 768: return PixelType::uint32;
    case 1024: return PixelType::int64;
    case 1280: return PixelType::uint64;
    default: throw FileFault("its pixels have the NIfTI datatype {}, which clvox does not read", code);
  }
}

Layout layout_of(const fs::path& path) {
  Layout layout{.payload = {.file = path}};
  layout.payload.compressed = std::ifstream(path, std::ios::binary).get() == 0x1F;
  PayloadReader(layout.payload).read(layout.header);
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    layout.payload.order = order;
    if (layout.at<std::int32_t>(0) == nifti2_header_bytes) throw FileFault("it is NIfTI-2; convert it to NIfTI-1");
    if (layout.at<std::int32_t>(0) == header_bytes) break;
  }
  const auto offset = layout.at<float>(108);  // vox_offset
  if (layout.at<std::int32_t>(0) != header_bytes || std::memcmp(&layout.header[344], "n+1", 4) != 0 ||
      !(offset >= 0 && offset < 0x1p40F)) {
    throw FileFault("it does not begin with the header of a single-file NIfTI-1 image");
  }
  layout.offset = std::max(first_pixel_offset, static_cast<std::uint64_t>(offset));
  const int code = layout.at<std::int16_t>(70);  // datatype
  layout.type = component_type(code);
  layout.planar = layout.at<std::int16_t>(40) >= 5 && layout.at<std::int16_t>(50) > 1;  // dim[0], dim[5]
  const bool color = code == 128 || code == 2304;
  if (const auto slope = layout.at<float>(112); std::isfinite(slope) && slope != 0 && !color) {  // scl_slope
    const auto intercept = layout.at<float>(116);                                                // scl_inter
    layout.slope = slope;
    layout.intercept = std::isfinite(intercept) ? intercept : 0;
  }
  return layout;
}

FileHeader geometry_of(const Layout& layout) {
  const fs::path& path = layout.payload.file;
  const auto io = itk::NiftiImageIO::New();
  if (path.string().ends_with(layout.payload.compressed ? ".nii.gz" : ".nii")) return read_header(*io, path);
  // ITK goes by the exact extension, so it is shown a copy of the header under a name that it takes.
  const OutputFile copy(fs::temp_directory_path() / "clvox-header.nii");
  copy.fill({}, layout.header);
  return read_header(*io, copy.path());
}

// `pixels` may be any run of the image's values, unless its components are planar.
template <class Stored, class Result>
void read_converted(PayloadReader& reader, const Layout& layout, std::int64_t planes, std::span<std::byte> pixels) {
  auto* const values = reinterpret_cast<Result*>(pixels.data());
  const auto count = static_cast<std::int64_t>(pixels.size() / sizeof(Result)) / planes;
  std::vector<Stored> chunk;
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    for (std::int64_t done = 0; done < count;) {
      chunk.resize(std::min<std::int64_t>(count - done, 1 << 16));
      reader.read(std::as_writable_bytes(std::span(chunk)), sizeof(Stored));
      for (const Stored value : chunk) {
        values[done++ * planes + plane] =
            layout.scaled() ? static_cast<Result>(static_cast<double>(value) * layout.slope + layout.intercept)
                            : static_cast<Result>(value);
      }
    }
  }
}

void read_pixels(const Layout& layout, const ImageInfo& info, std::uint64_t offset, std::span<std::byte> pixels) {
  Payload payload = layout.payload;
  const std::uint64_t skipped = layout.offset + offset / size_of(info.type) * size_of(layout.type);
  if (!payload.compressed) payload.offset = skipped;
  PayloadReader reader(payload);
  if (payload.compressed) reader.skip(skipped);
  const std::int64_t planes = layout.planar ? info.components : 1;
  visit_type(layout.type, [&]<class Stored>(Stored) {
    if (info.type != layout.type) {
      read_converted<Stored, float>(reader, layout, planes, pixels);
    } else if (layout.planar || layout.scaled()) {
      read_converted<Stored, Stored>(reader, layout, planes, pixels);
    } else {
      reader.read(pixels, sizeof(Stored));
    }
  });
  reader.finish();
}

StoredImage open_nifti(const fs::path& path) {
  const Layout layout = layout_of(path);
  FileHeader header = geometry_of(layout);
  header.type = layout.type;
  ImageInfo info = info_of(header);
  require_room(layout.payload, layout.offset + info.bytes());
  if (layout.scaled() && !is_floating(info.type)) info.type = PixelType::float32;
  return {info, std::bind_front(read_pixels, layout, info), !layout.payload.compressed && !layout.planar};
}

void check_nifti(const Draft& draft) {
  const ImageInfo& info = draft.info;
  const Grid& grid = info.grid;
  if (std::max<std::int64_t>({grid.size(0), grid.size(1), grid.size(2), info.components}) > longest_axis) {
    throw FileFault("NIfTI holds at most {} pixels along an axis, and the image is {}; use .mha or .nrrd", longest_axis,
                    describe_size(grid));
  }
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b <= a; ++b) {
      double product = 0;
      for (int row = 0; row < 3; ++row) product += grid.direction(row, a) * grid.direction(row, b);
      if (std::abs(product - (a == b ? 1 : 0)) > 1e-4) {
        throw FileFault("NIfTI needs axes at right angles, and this image's are sheared; use .mha or .nrrd");
      }
    }
  }
}

bool is_complete(const fs::path& path, std::uint64_t pixel_bytes) {
  try {
    const Layout layout = layout_of(path);
    require_room(layout.payload, layout.offset + pixel_bytes);
    if (!layout.payload.compressed) return true;
    PayloadReader reader(layout.payload);
    reader.skip(layout.offset + pixel_bytes);
    reader.finish();
    return true;
  } catch (const FileFault&) {
    return false;
  }
}

void write_nifti(const Draft& draft, std::span<const std::byte> pixels) {
  const fs::path lower_case_name =
      draft.path.parent_path() / ("volume" + extension_of(draft.path));  // ITK takes no other.
  const auto io = itk::NiftiImageIO::New();
  describe(*io, draft.info);
  io->SetFileName(lower_case_name.string());
  int error = 0;
  without_standard_error([&] {
    call_itk([&] {
      errno = 0;
      io->Write(pixels.data());
      error = errno;
    });
  });
  // ITK 5.2 does not report a write that failed.
  if (!is_complete(lower_case_name, pixels.size())) {
    throw FileFault("{}", error != 0 ? std::generic_category().message(error) : "only a part reached the disk");
  }
  fs::rename(lower_case_name, draft.path);
}

// ITK writes the header of a small image with the same geometry, which then gets the true size.
PixelOffsets lay_out_nifti(const Draft& draft) {
  const Grid& grid = draft.info.grid;
  if (extension_of(draft.path) != ".nii" || draft.info.components != 1) return {};
  const ImageInfo small{Grid(std::vector<std::int64_t>(grid.axes(), 2), grid.options()), draft.info.type};
  write_nifti({small, draft.path}, std::vector<std::byte>(small.bytes()));
  const Layout layout = layout_of(draft.path);
  std::string header = read_file(draft.path).substr(0, layout.offset);
  for (int axis = 0; axis < grid.axes(); ++axis) {
    const auto length = static_cast<std::int16_t>(grid.size(axis));
    std::memcpy(&header[42 + 2 * axis], &length, sizeof length);  // dim[1 + axis]
  }
  draft.comment.copy(&header[148], 79);  // descrip
  return lay_out_raw(draft, header);
}

}  // namespace

Format nifti_format() { return {open_nifti, check_nifti, lay_out_nifti, write_nifti}; }

}  // namespace clvox::detail
