#include "io/tiff_description.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/formats.hpp"
#include "runtime/text.hpp"

namespace clvox::detail {
namespace {

constexpr std::string_view own_mark = "clvox grid\n";

std::string_view between(std::string_view text, std::string_view before, char after) {
  const auto start = text.find(before);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + before.size());
  return trim(text.substr(0, text.find(after)));
}

std::string_view line_value(std::string_view text, std::string_view key) {
  return between(text, fmt::format("\n{}=", key), '\n');
}

std::int64_t count_in(std::string_view text) { return parse_integer(text).value_or(1); }

std::optional<double> millimetres_in(std::string_view unit) {
  if (unit.empty() || unit.starts_with("pixel")) return std::nullopt;
  for (const std::string_view name : {"micron", "microns", "um", "\\u00B5m", "\xB5m", "\xC2\xB5m", "\xCE\xBCm"}) {
    if (unit == name) return 1e-3;
  }
  if (unit == "nm") return 1e-6;
  if (unit == "cm") return 10;
  if (unit == "inch") return 25.4;
  return unit == "m" || unit == "meter" ? 1e3 : 1;
}

}  // namespace

std::optional<ImageJStack> imagej_stack(std::string_view description) {
  if (!description.starts_with("ImageJ=")) return std::nullopt;
  return ImageJStack{.slices = count_in(line_value(description, "images")),
                     .unit = millimetres_in(line_value(description, "unit")),
                     .z_spacing = parse_real(line_value(description, "spacing")).value_or(1)};
}

void refuse_hyperstack(std::string_view description, std::int64_t samples_per_pixel) {
  const bool imagej = description.starts_with("ImageJ=");
  if (!imagej && description.find("<OME") == std::string_view::npos) return;
  const auto count = [&](std::string_view imagej_key, std::string_view ome_attribute) {
    return count_in(imagej ? line_value(description, imagej_key) : between(description, ome_attribute, '"'));
  };
  const std::int64_t channels = count("channels", " SizeC=\"");
  const std::int64_t slices = count("slices", " SizeZ=\"");
  const std::int64_t times = count("frames", " SizeT=\"");
  if (channels > samples_per_pixel || (slices > 1 && times > 1)) {
    throw FileFault("it is a hyperstack (channels: {}, slices: {}, times: {}); extract one volume first", channels,
                    slices, times);
  }
}

std::string describe_grid(const ImageInfo& info) {
  const FileHeader header = header_of(info);
  return fmt::format("{}size={}\nspacing={}\norigin={}\naxes={}\n", own_mark, fmt::join(header.size, " "),
                     fmt::join(header.spacing, " "), fmt::join(header.origin, " "), fmt::join(header.axes, " "));
}

bool restore_grid(std::string_view description, FileHeader& header) {
  if (!description.starts_with(own_mark)) return false;
  const auto numbers = [&](std::string_view key) {
    return numbers_in("its description", line_value(description, key));
  };
  std::vector<double> size = numbers("size");
  const std::size_t axes = size.size();
  std::vector<std::int64_t> pages = header.size;
  size.resize(3, 1);
  pages.resize(3, 1);
  if (axes > 3 || !std::equal(size.begin(), size.end(), pages.begin())) return false;

  pages.resize(axes);
  header.size = pages;
  header.spacing = numbers("spacing");
  header.origin = numbers("origin");
  header.axes = numbers("axes");
  if (header.spacing.size() != axes || header.origin.size() != axes || header.axes.size() != axes * axes) {
    throw FileFault("the grid in its description is incomplete");
  }
  return true;
}

}  // namespace clvox::detail
