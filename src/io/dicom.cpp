// One DICOM file, through ITK. It is read and not written.

#include <itkGDCMImageIO.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "io/formats.hpp"
#include "io/itk_image_io.hpp"
#include "runtime/files.hpp"
#include "runtime/platform.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

// ITK 5.2 reads a file that is cut off without a word. An icon has pixel data too, so one of them must end the file,
// or leave only room for padding.
void require_all_pixels(const fs::path& path) {
  using namespace std::string_view_literals;
  const std::string bytes = read_file(path);
  constexpr auto pixel_data = "\xE0\x7F\x10\x00"sv;
  constexpr auto end_of_fragments = "\xFE\xFF\xDD\xE0\0\0\0\0"sv;
  for (auto at = bytes.find(pixel_data); at != std::string::npos && at + 12 <= bytes.size();
       at = bytes.find(pixel_data, at + 1)) {
    const std::size_t field = at + (bytes[at + 4] == 'O' && (bytes[at + 5] == 'W' || bytes[at + 5] == 'B') ? 8 : 4);
    std::uint64_t length = 0;
    for (std::size_t i = 4; i-- > 0;) length = length << 8U | static_cast<unsigned char>(bytes[field + i]);
    if (length == 0xFFFFFFFF ? bytes.find(end_of_fragments, field) != std::string::npos
                             : field + 4 + length <= bytes.size() && 2 * length > bytes.size() - field)
      return;
  }
  const bool big_endian = bytes.find("1.2.840.10008.1.2.2") != std::string::npos;
  throw FileFault("{}", big_endian ? "it is big-endian DICOM; convert it" : "it is cut off, or has no pixels");
}

StoredImage open_dicom(const fs::path& path) {
  require_all_pixels(path);
  const auto io = itk::GDCMImageIO::New();
  const auto read = [io](std::uint64_t, std::span<std::byte> pixels) {
    select_all(*io);
    without_standard_error([&] { call_itk([&] { io->Read(pixels.data()); }); });
  };
  return {info_of(read_header(*io, path)), read};
}

[[noreturn]] void refuse_dicom(const Draft& /*draft*/) {
  throw FileFault("DICOM is read, but not written; use .mha, .nrrd or .nii");
}

}  // namespace

Format dicom_format() { return {open_dicom, refuse_dicom}; }

}  // namespace clvox::detail
