#include "io/scans/panel_frames.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <map>

#include "base/files.hpp"
#include "io/file_header.hpp"
#include "io/payload.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

constexpr std::int64_t longest_panel_side = 1 << 15;
constexpr std::uint32_t most_xim_properties = 10'000;

/// Reads a file's little-endian fields in turn. `field` names each for the error.
class FieldReader {
 public:
  explicit FieldReader(const fs::path& path) : file_(path, std::ios::binary), length_(fs::file_size(path)) {}

  std::uint64_t place() const { return place_; }
  std::uint64_t left() const { return length_ - place_; }

  void skip(std::string_view field, std::uint64_t count) {
    if (count > left()) throw FileFault("it is cut off in its {}", field);
    place_ += count;
  }
  void skip_to(std::string_view field, std::uint64_t place) { skip(field, place - place_); }

  std::string bytes(std::string_view field, std::uint64_t count) {
    const std::uint64_t first = place_;
    skip(field, count);
    if (first != read_up_to_) file_.seekg(static_cast<std::streamoff>(first));
    read_up_to_ = place_;
    std::string read(count, '\0');
    if (!file_.read(read.data(), static_cast<std::streamsize>(count))) throw FileFault("{}", last_file_error());
    return read;
  }
  std::uint32_t whole(std::string_view field, std::uint64_t width = 4) {
    return little_endian_number(bytes(field, width));
  }
  double real(std::string_view field) {
    const std::uint64_t low = whole(field);
    return std::bit_cast<double>(low | std::uint64_t{whole(field)} << 32U);
  }

 private:
  std::ifstream file_;
  std::uint64_t length_;
  std::uint64_t place_{};
  std::uint64_t read_up_to_{};
};

/// A frame with its middle at the origin. A spacing that is not above 0 is unknown.
ImageInfo centred_frame(std::int64_t width, std::int64_t height, std::array<double, 2> spacing, PixelType type) {
  if (std::min(width, height) < 1 || std::max(width, height) > longest_panel_side)
    throw FileFault("its size is {} x {}; each side must be from 1 to {}", width, height, longest_panel_side);
  for (double& step : spacing) step = step > 0 ? step : 1;
  return info_of(
      {.size = {width, height},
       .spacing = {spacing[0], spacing[1]},
       .origin = {-spacing[0] * static_cast<double>(width - 1) / 2, -spacing[1] * static_cast<double>(height - 1) / 2},
       .type = type});
}

/// Where Varian's compressed pixels lie. The first row and one pixel more take four bytes each. Every other pixel is
/// stored as its difference from left + above - above left, in 1, 2 or 4 bytes, as two bits of the table say.
struct PackedPixels {
  std::uint64_t table, table_bytes, data, data_bytes;
};

void unpack_differences(std::string_view table, std::string_view data, std::size_t width,
                        std::vector<std::uint32_t>& pixels) {
  const auto* const bytes = reinterpret_cast<const unsigned char*>(data.data());
  std::size_t at = 0;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const std::size_t entry = i - width - 1;
    const unsigned code = i <= width ? 2 : static_cast<unsigned char>(table[entry / 4]) >> entry % 4 * 2 & 3U;
    const std::size_t length = std::size_t{1} << code;
    if (code == 3 || length > data.size() - at) throw FileFault("its pixels are damaged or cut off");
    std::uint32_t value = 0;
    for (std::size_t k = 0; k < length; ++k) value |= std::uint32_t{bytes[at++]} << 8 * k;
    const std::uint32_t sign = 1U << (8 * length - 1);
    pixels[i] = (value ^ sign) - sign + (i <= width ? 0 : pixels[i - 1] + pixels[i - width] - pixels[i - width - 1]);
  }
}

StoredImage stored_as_differences(const fs::path& path, const ImageInfo& info, const PackedPixels& packed) {
  const auto count = static_cast<std::uint64_t>(info.grid.count());
  const auto width = static_cast<std::size_t>(info.grid.size(0));
  if (packed.data_bytes < count || 4 * packed.table_bytes + width + 1 < count)
    throw FileFault("it is cut off: it is too short for {} x {} pixels", width, info.grid.size(1));
  const auto read = [=](std::uint64_t /*offset*/, std::span<std::byte> bytes) {
    FieldReader file(path);
    file.skip_to("header", packed.table);
    const std::string table = file.bytes("table of lengths", std::min(packed.table_bytes, count));
    file.skip_to("pixels", packed.data);
    std::vector<std::uint32_t> pixels(count);
    unpack_differences(table, file.bytes("pixels", std::min(packed.data_bytes, 4 * count)), width, pixels);
    std::memcpy(bytes.data(), pixels.data(), bytes.size());
  };
  return {.info = info, .read = read};
}

StoredImage open_his(const fs::path& path) {
  constexpr double panel_side = 409.6;
  constexpr std::uint64_t file_header = 68;
  FieldReader file(path);
  if (file.whole("header", 2) != 0x7000 || file.whole("header", 2) != file_header) throw FileFault("it is no HIS file");
  if (const std::uint32_t version = file.whole("header", 2); version != 100 && version != 101)
    throw FileFault("its HeaderVersion is {}, and only 100 and 101 are known", version);
  file.skip("header", 4);
  const std::uint64_t start = file_header + file.whole("header", 2);
  std::array<std::int64_t, 4> corners{};
  for (std::int64_t& corner : corners) corner = file.whole("header", 2);
  if (const std::uint32_t frames = file.whole("header", 2); frames != 1)
    throw FileFault("its NrOfFrames is {}, and only files of one frame are read", frames);
  // XVI's x runs down the columns.
  const std::int64_t width = corners[3] - corners[1] + 1;
  const std::int64_t height = corners[2] - corners[0] + 1;
  const auto pitch = [](std::int64_t count) {
    return panel_side / static_cast<double>(std::max<std::int64_t>(count, 1));
  };
  const ImageInfo info = centred_frame(width, height, {pitch(width), pitch(height)}, PixelType::uint16);
  file.skip_to("header", start);
  if (file.left() >= 2 * info.bytes()) throw FileFault("its TypeOfNumbers has more than the 16 bits that are read");
  return stored_in({.file = path, .offset = start, .order = std::endian::little}, info);
}

VarianFrame read_hnd(const fs::path& path) {
  FieldReader file(path);
  const auto real_at = [&](std::uint64_t place) {
    file.skip_to("header", place);
    return file.real("header");
  };
  file.skip_to("header", 120);  // What lies before names the patient.
  const std::int64_t width = file.whole("header");
  const std::int64_t height = file.whole("header");
  const std::array spacing{real_at(352), real_at(360)};
  const double voltage = real_at(400);
  VarianFrame frame{.angle = real_at(432), .chamber = real_at(440)};
  if (voltage > 0) frame.voltage = voltage;
  const ImageInfo info = centred_frame(width, height, spacing, PixelType::uint32);
  file.skip_to("header", 1024);
  PackedPixels packed{file.place(), static_cast<std::uint64_t>((height - 1) * width / 4), 0, 0};
  file.skip("table of lengths", packed.table_bytes);
  packed.data = file.place();
  packed.data_bytes = file.left();
  frame.image = stored_as_differences(path, info, packed);
  if (!(spacing[0] > 0)) frame.image->contents.spaced_axes = 0;
  return frame;
}

/// Those of an XIM file's properties that are one number.
std::map<std::string, double> xim_properties(FieldReader& file) {
  const std::uint32_t count = file.left() == 0 ? 0 : file.whole("properties");
  if (count > most_xim_properties) throw FileFault("it has more than {} properties", most_xim_properties);
  std::map<std::string, double> numbers;
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::string name = file.bytes("properties", file.whole("properties"));
    const std::uint32_t type = file.whole("properties");
    if (type == 0) {
      numbers[name] = static_cast<std::int32_t>(file.whole("properties"));
    } else if (type == 1) {
      numbers[name] = file.real("properties");
    } else if (type == 2 || type == 4 || type == 5) {
      file.skip("properties", file.whole("properties"));
    } else {
      throw FileFault("its property number {} has the unknown type {}", i + 1, type);
    }
  }
  return numbers;
}

VarianFrame read_xim(const fs::path& path) {
  FieldReader file(path);
  if (!file.bytes("header", 8).starts_with("VMS.XI")) throw FileFault("it is no XIM file");
  if (const std::uint32_t version = file.whole("header"); version < 1 || version > 4)
    throw FileFault("its format version is {}, and only 1 to 4 are known", version);
  const std::int64_t width = file.whole("header");
  const std::int64_t height = file.whole("header");
  if (width == 0 || height == 0) return {};
  file.skip("header", 4);
  const std::uint32_t pixel_bytes = file.whole("header");
  const bool compressed = file.whole("header") != 0;
  if (pixel_bytes != 1 && pixel_bytes != 2 && pixel_bytes != 4)
    throw FileFault("it has {} bytes per pixel; that must be 1, 2 or 4", pixel_bytes);
  PackedPixels packed{};
  if (compressed) {
    packed.table_bytes = file.whole("header");
    packed.table = file.place();
    file.skip("table of lengths", packed.table_bytes);
  }
  packed.data_bytes = file.whole("pixels");
  packed.data = file.place();
  file.skip("pixels", packed.data_bytes + (compressed ? 4 : 0));
  file.skip("histogram", std::uint64_t{4} * file.whole("histogram"));

  std::map<std::string, double> properties = xim_properties(file);
  constexpr double centimetre = 10;
  VarianFrame frame{.offset = {centimetre * properties["KVDetectorLat"], centimetre * properties["KVDetectorLng"]},
                    .chamber = properties["KVNormChamber"]};
  if (properties.contains("KVSourceRtn")) frame.angle = 180 - properties["KVSourceRtn"];
  if (properties["KVKiloVolts"] > 0) frame.voltage = properties["KVKiloVolts"];
  const std::array spacing{centimetre * properties["PixelWidth"], centimetre * properties["PixelHeight"]};
  const PixelType plain = pixel_bytes == 1 ? PixelType::uint8 : PixelType::uint16;
  const ImageInfo info =
      centred_frame(width, height, spacing, compressed || pixel_bytes == 4 ? PixelType::int32 : plain);
  if (!compressed && packed.data_bytes != info.bytes())
    throw FileFault("its pixel buffer has {} bytes, but its size takes {}", packed.data_bytes, info.bytes());
  frame.image = compressed ? stored_as_differences(path, info, packed)
                           : stored_in({.file = path, .offset = packed.data, .order = std::endian::little}, info);
  if (!(spacing[0] > 0)) frame.image->contents.spaced_axes = 0;
  return frame;
}

VarianFrame read_hnd_or_xim(const fs::path& path) {
  return extension_of(path) == ".hnd" ? read_hnd(path) : read_xim(path);
}

StoredImage open_varian_image(const fs::path& path) {
  VarianFrame frame = read_hnd_or_xim(path);
  if (!frame.image) throw FileFault("it holds no image");
  return std::move(*frame.image);
}

void refuse_to_write_frame(const WriteRequest& /*request*/) {
  throw FileFault("HIS, HND and XIM are only read; use MetaImage (.mha)");
}

}  // namespace

VarianFrame read_varian_frame(const fs::path& path) {
  require_readable(path);
  return naming_file("read", path, [&] { return read_hnd_or_xim(path); });
}

Format his_format() { return {.open = open_his, .check = refuse_to_write_frame}; }

Format varian_format() { return {.open = open_varian_image, .check = refuse_to_write_frame}; }

}  // namespace clvox::detail
