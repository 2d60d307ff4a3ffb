#pragma once

// Small files that say whatever they are told to, for tests and as the fuzzer's seeds.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace clvox::test {

/// As a zlib stream.
std::string deflated(const std::string& bytes);

std::string little_endian_bytes(std::uint64_t value, int length);

/// A header of int16 pixels, which begin right after it.
std::string nifti_header(const std::vector<int>& lengths, float slope = 0);

/// One page with a single block of pixels, and tags beside or in place of those of a grey 2 x 2 page of 8 bits.
std::string tiff_sample(std::map<int, std::uint32_t> tags, const std::string& block);

/// Pages of 1 x 1 pixels of 8 bits with these values, at 4 per unit.
std::string tiff_pages(const std::string& description, const std::vector<int>& values);

/// With no type, it is an item or a delimiter. A length of -1 is open-ended.
std::string dicom_element(std::uint32_t tag, const std::string& type, const std::string& value);
std::string dicom_start(std::uint32_t tag, const std::string& type, std::int64_t length);

/// A CT image of 16 bits, with a spacing of 0.25 x 1.5, the origin (-1.5, 2.25, 3.5) and an intercept of -0.5.
/// `rest` follows those elements, and should hold the pixels.
std::string dicom_sample(int side, int frames, const std::string& rest, bool compressed = false);
constexpr std::uint32_t dicom_pixels = 0x7FE0'0010;
constexpr std::uint32_t dicom_item = 0xFFFE'E000;

/// Elements by their tags: a type and a value. Those with no type are left out.
using DicomTags = std::map<std::uint32_t, std::pair<std::string, std::string>>;
std::string dicom_elements(const DicomTags& tags);
/// A value for the type SQ.
std::string dicom_items(const std::vector<DicomTags>& items);
/// An axial CT slice of series 1, of 2 x 1 unsigned pixels, 0.25 x 1.5 apart. `tags` add to its own, or replace them.
std::string dicom_slice(double z, const std::vector<int>& pixels, DicomTags tags = {});

/// Sequences of one item each, one inside the other.
std::string dicom_nest(int depth);
/// Compressed pixels in one part.
std::string dicom_fragment(const std::string& bytes);

}  // namespace clvox::test
