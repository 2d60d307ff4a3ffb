#include "io/dicom_elements.hpp"

#include <algorithm>
#include <fstream>
#include <map>

#include "io/payload.hpp"
#include "runtime/text.hpp"

namespace clvox::detail {
namespace {

constexpr std::uint32_t syntax_tag = 0x0002'0010;
constexpr std::uint32_t samples_tag = 0x0028'0002;
constexpr std::uint32_t photometric_tag = 0x0028'0004;
constexpr std::uint32_t frames_tag = 0x0028'0008;
constexpr std::uint32_t rows_tag = 0x0028'0010;
constexpr std::uint32_t columns_tag = 0x0028'0011;
constexpr std::uint32_t bits_tag = 0x0028'0100;
constexpr std::uint32_t pixels_tag = 0x7FE0'0010;
constexpr std::uint32_t item_tag = 0xFFFE'E000;
constexpr std::uint32_t item_end_tag = 0xFFFE'E00D;
constexpr std::uint32_t sequence_end_tag = 0xFFFE'E0DD;

constexpr std::uint32_t open_ended = 0xFFFF'FFFF;
constexpr std::size_t deepest_sequence = 32;

std::uint32_t little_endian_number(std::string_view bytes) {
  std::uint32_t number = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) number = number << 8U | static_cast<unsigned char>(bytes[i]);
  return number;
}

class DicomWalk {
 public:
  explicit DicomWalk(const std::filesystem::path& path)
      : file_(path, std::ios::binary), length_(std::filesystem::file_size(path)) {}

  void check() {
    if (length_ < 132 || !take(132).ends_with("DICM")) file_.seekg(static_cast<std::streamoff>(place_ = 0));
    bool has_pixels = false;
    std::vector<std::optional<std::uint64_t>> ends;  // Of the sequences and items that are open.
    while (length_ - place_ >= 8) {
      while (!ends.empty() && ends.back() && place_ >= *ends.back()) ends.pop_back();
      const Element element = next();
      if (element.tag == item_end_tag || element.tag == sequence_end_tag) {
        if (!ends.empty() && !ends.back()) ends.pop_back();
      } else if (element.tag == pixels_tag) {
        const std::uint64_t held = element.length == open_ended ? skip_fragments() : skip(element.length);
        if (ends.empty()) require_pixels(held, element.length == open_ended);  // Or else they are an icon's.
        has_pixels |= ends.empty();
      } else if (element.length == open_ended || element.type == "SQ" || element.tag == item_tag) {
        ends.push_back(element.length == open_ended ? std::nullopt : std::optional(place_ + element.length));
        if (ends.size() > 2 * deepest_sequence) {
          throw FileFault("its sequences are nested more than {} deep", deepest_sequence);
        }
      } else if (ends.empty() && element.length <= 64) {
        keep(element.tag, take(element.length));
      } else {
        skip(element.length);
      }
    }
    if (!has_pixels) throw FileFault("it is cut off, or has no pixels");
  }

 private:
  struct Element {
    std::uint32_t tag;
    std::string type;  ///< Empty where the file does not state it.
    std::uint32_t length;
  };

  void advance(std::uint64_t bytes) {
    if (bytes > length_ - place_) throw FileFault("it is cut off or damaged: byte {} begins {} more", place_, bytes);
    place_ += bytes;
  }

  std::string take(std::size_t count) {
    advance(count);
    std::string bytes(count, '\0');
    file_.read(bytes.data(), static_cast<std::streamsize>(count));
    return bytes;
  }

  std::uint64_t skip(std::uint64_t bytes) {
    advance(bytes);
    file_.seekg(static_cast<std::streamoff>(place_));
    return bytes;
  }

  Element next() {
    const std::string start = take(8);
    const std::string_view bytes = start;
    const std::uint32_t group = little_endian_number(bytes.substr(0, 2));
    const std::uint32_t tag = group << 16U | little_endian_number(bytes.substr(2, 2));
    const std::string_view type = bytes.substr(4, 2);
    // Files misstate their syntax, and mix in private elements without types, so what counts is how they look.
    const bool typed = std::all_of(type.begin(), type.end(), [](char c) { return c >= 'A' && c <= 'Z'; });
    if (group != 2 && !has_types_) has_types_ = typed;
    if (!typed || group == 0xFFFE || (group != 2 && !*has_types_)) {
      return {tag, "", little_endian_number(bytes.substr(4))};
    }
    const bool wide = std::string_view("OB OD OF OL OV OW SQ SV UC UN UR UT UV").find(type) != std::string_view::npos;
    return {tag, std::string(type), wide ? little_endian_number(take(4)) : little_endian_number(bytes.substr(6))};
  }

  void keep(std::uint32_t tag, const std::string& value) {
    if (tag >> 16U == 0x0028) values_[tag] = value;
    if (tag != syntax_tag) return;
    if (value.starts_with("1.2.840.10008.1.2.2")) throw FileFault("it is big-endian DICOM; convert it");
    if (value.starts_with("1.2.840.10008.1.2.1.99")) throw FileFault("it is deflated DICOM; convert it");
  }

  /// Returns their number, without the table of offsets.
  std::uint64_t skip_fragments() {
    std::uint64_t items = 0;
    for (Element element = next(); element.tag != sequence_end_tag; element = next(), ++items) skip(element.length);
    return std::max<std::uint64_t>(items, 1) - 1;
  }

  /// `held` counts fragments if the pixels are compressed, else bytes.
  void require_pixels(std::uint64_t held, bool compressed) {
    const auto number = [&](std::uint32_t tag) { return little_endian_number(values_[tag].substr(0, 2)); };
    const std::string& stated_frames = values_[frames_tag];
    const std::int64_t frames =
        std::max<std::int64_t>(parse_integer(stated_frames.substr(0, stated_frames.find('\0'))).value_or(1), 1);
    const std::uint32_t samples = std::max(number(samples_tag), 1U);
    const bool halved_colour = values_[photometric_tag].find("_42") != std::string::npos;
    const double bytes = static_cast<double>(frames) * number(rows_tag) * number(columns_tag) * number(bits_tag) / 8 *
                         (halved_colour ? 1 : samples);
    if (bytes == 0 || samples == 2 || samples > 4) {
      throw FileFault("its frames have {} x {} pixels of {} x {} bits", number(columns_tag), number(rows_tag), samples,
                      number(bits_tag));
    }
    if (compressed) require_plausible(bytes, length_);
    if (static_cast<double>(held) < (compressed ? static_cast<double>(frames) : bytes)) {
      throw FileFault("it is cut off: the header asks for {} frames of {} x {}, and there are {} {}", frames,
                      number(columns_tag), number(rows_tag), held, compressed ? "compressed parts" : "bytes");
    }
  }

  std::ifstream file_;
  std::uint64_t length_;
  std::uint64_t place_{};
  std::optional<bool> has_types_;
  std::map<std::uint32_t, std::string> values_;  ///< Those that describe the pixels.
};

}  // namespace

void check_dicom_elements(const std::filesystem::path& path) { DicomWalk(path).check(); }

}  // namespace clvox::detail
