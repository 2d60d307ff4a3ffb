#include "io/file_samples.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <bit>
#include <new>

namespace clvox::test {

std::string deflated(const std::string& bytes) {
  uLongf length = compressBound(bytes.size());
  std::string packed(length, '\0');
  const auto* from = reinterpret_cast<const Bytef*>(bytes.data());
  if (compress(reinterpret_cast<Bytef*>(packed.data()), &length, from, bytes.size()) != Z_OK) throw std::bad_alloc();
  return packed.substr(0, length);
}

std::string little_endian_bytes(std::uint64_t value, int length) {
  std::string bytes;
  for (int i = 0; i < length; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

std::string nifti_header(const std::vector<int>& lengths, float slope) {
  std::string header(352, '\0');
  const auto put = [&](std::size_t place, std::uint64_t value, int length) {
    header.replace(place, length, little_endian_bytes(value, length));
  };
  put(0, 348, 4);
  put(40, lengths.size(), 2);
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) put(42 + 2 * axis, lengths[axis], 2);
  if (lengths.size() == 5) put(68, 1007, 2);  // A vector.
  put(70, 4, 2);
  put(72, 16, 2);
  put(108, std::bit_cast<std::uint32_t>(352.F), 4);
  put(112, std::bit_cast<std::uint32_t>(slope), 4);
  return header.replace(344, 3, "n+1");
}

std::string tiff_sample(std::map<int, std::uint32_t> tags, const std::string& block) {
  const bool tiled = tags.contains(322);
  const auto length = static_cast<std::uint32_t>(block.size());
  tags.insert({{256, 2}, {257, 2}, {258, 8}, {262, 1}, {tiled ? 324 : 273, 8}, {tiled ? 325 : 279, length}});
  std::string bytes = "II" + little_endian_bytes(42, 2) + little_endian_bytes(8 + length, 4) + block;
  bytes += little_endian_bytes(tags.size(), 2);
  for (const auto& [tag, value] : tags) {
    bytes += little_endian_bytes(tag, 2) + little_endian_bytes(4, 2);  // Of 32 bits.
    bytes += little_endian_bytes(1, 4) + little_endian_bytes(value, 4);
  }
  return bytes + little_endian_bytes(0, 4);
}

std::string tiff_pages(const std::string& description, const std::vector<int>& values) {
  const std::string text = description + std::string(6 - description.size() % 2, '\0');
  std::string bytes = "II" + little_endian_bytes(42, 2) + little_endian_bytes(16 + text.size(), 4);
  bytes += little_endian_bytes(4, 4) + little_endian_bytes(1, 4) + text;
  for (std::size_t page = 0; page < values.size(); ++page) {
    const std::size_t pixel = bytes.size() + 2 + 10 * 12 + 4;
    bytes += little_endian_bytes(10, 2);
    for (const auto& [tag, value] : std::map<int, std::size_t>{
             {256, 1}, {257, 1}, {258, 8}, {262, 1}, {270, 16}, {273, pixel}, {279, 1}, {282, 8}, {283, 8}, {296, 1}}) {
      const int type = tag == 270 ? 2 : tag == 282 || tag == 283 ? 5 : 4;
      bytes += little_endian_bytes(tag, 2) + little_endian_bytes(type, 2);
      bytes += little_endian_bytes(tag == 270 ? text.size() : 1, 4) + little_endian_bytes(value, 4);
    }
    bytes += little_endian_bytes(page + 1 == values.size() ? 0 : pixel + 2, 4) + little_endian_bytes(values[page], 2);
  }
  return bytes;
}

std::string dicom_start(std::uint32_t tag, const std::string& type, std::int64_t length) {
  const bool wide = type == "OB" || type == "OW" || type == "SQ";
  return little_endian_bytes(tag >> 16U, 2) + little_endian_bytes(tag, 2) + type + std::string(wide ? 2 : 0, '\0') +
         little_endian_bytes(length, wide || type.empty() ? 4 : 2);
}

std::string dicom_element(std::uint32_t tag, const std::string& type, const std::string& value) {
  const std::string even = value + std::string(value.size() % 2, type == "UI" ? '\0' : ' ');
  return dicom_start(tag, type, std::ssize(even)) + even;
}

std::string dicom_sample(int side, int frames, const std::string& rest, bool compressed) {
  const auto number = [](std::uint32_t tag, int value) {
    return dicom_element(tag, "US", little_endian_bytes(value, 2));
  };
  const std::string ct = "1.2.840.10008.5.1.4.1.1.2";
  const std::string meta = dicom_element(0x0002'0002, "UI", ct) + dicom_element(0x0002'0003, "UI", "1.2.3") +
                           dicom_element(0x0002'0010, "UI", compressed ? "1.2.840.10008.1.2.5" : "1.2.840.10008.1.2.1");
  return std::string(128, '\0') + "DICM" + dicom_element(0x0002'0000, "UL", little_endian_bytes(meta.size(), 4)) +
         meta + dicom_element(0x0008'0016, "UI", ct) + dicom_element(0x0020'0032, "DS", R"(-1.5\2.25\3.5)") +
         dicom_element(0x0020'0037, "DS", R"(0.6\0.8\0\-0.8\0.6\0)") + number(0x0028'0002, 1) +
         dicom_element(0x0028'0004, "CS", "MONOCHROME2") + dicom_element(0x0028'0008, "IS", std::to_string(frames)) +
         number(0x0028'0010, side) + number(0x0028'0011, side) + dicom_element(0x0028'0030, "DS", R"(1.5\0.25)") +
         number(0x0028'0100, 16) + number(0x0028'0101, 16) + number(0x0028'0102, 15) + number(0x0028'0103, 0) +
         dicom_element(0x0028'1052, "DS", "-0.5") + dicom_element(0x0028'1053, "DS", "1.0") + rest;
}

std::string dicom_elements(const DicomTags& tags) {
  std::string bytes;
  for (const auto& [tag, element] : tags) {
    if (!element.first.empty()) bytes += dicom_element(tag, element.first, element.second);
  }
  return bytes;
}

std::string dicom_items(const std::vector<DicomTags>& items) {
  std::string bytes;
  for (const DicomTags& item : items) bytes += dicom_element(dicom_item, "", dicom_elements(item));
  return bytes;
}

std::string dicom_slice(double z, const std::vector<int>& pixels, DicomTags tags) {
  std::string bytes;
  for (const int value : pixels) bytes += little_endian_bytes(value, 2);
  tags.insert({{0x0002'0010, {"UI", "1.2.840.10008.1.2.1"}},
               {0x0008'0016, {"UI", "1.2.840.10008.5.1.4.1.1.2"}},
               {0x0008'0018, {"UI", fmt::format("1.2.3.{}", pixels.at(0))}},
               {0x0020'000E, {"UI", "1.2.1"}},
               {0x0020'0011, {"IS", "1"}},
               {0x0020'0032, {"DS", fmt::format(R"(10\20\{})", z)}},
               {0x0020'0037, {"DS", R"(1\0\0\0\1\0)"}},
               {0x0028'0004, {"CS", "MONOCHROME2"}},
               {0x0028'0010, {"US", little_endian_bytes(1, 2)}},
               {0x0028'0011, {"US", little_endian_bytes(2, 2)}},
               {0x0028'0030, {"DS", R"(1.5\0.25)"}},
               {0x0028'0100, {"US", little_endian_bytes(16, 2)}},
               {dicom_pixels, {"OW", bytes}}});
  return std::string(128, '\0') + "DICM" + dicom_elements(tags);
}

std::string dicom_nest(int depth) {
  std::string bytes;
  for (int i = 0; i < depth; ++i) bytes += dicom_start(0x0040'A730, "SQ", -1) + dicom_start(dicom_item, "", -1);
  for (int i = 0; i < depth; ++i) bytes += dicom_start(0xFFFE'E00D, "", 0) + dicom_start(0xFFFE'E0DD, "", 0);
  return bytes;
}

std::string dicom_fragment(const std::string& bytes) {
  return dicom_start(dicom_pixels, "OB", -1) + dicom_start(dicom_item, "", 0) + dicom_element(dicom_item, "", bytes) +
         dicom_start(0xFFFE'E0DD, "", 0);
}

}  // namespace clvox::test
