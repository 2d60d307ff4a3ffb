// NRRD. ITK interprets the header. Pixels in the common layouts bypass it, so that lengths and checksums are checked.

#include <fmt/format.h>
#include <itkNrrdImageIO.h>

#include <algorithm>
#include <map>
#include <optional>

#include "io/itk_image_io.hpp"
#include "io/output_file.hpp"
#include "io/payload.hpp"
#include "runtime/platform.hpp"
#include "runtime/text.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

/// Unset unless the pixels are one raw or gzip run, with nothing to skip.
std::optional<Payload> simple_payload(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::map<std::string, std::string> fields;
  std::uint64_t length = 0;
  for (std::string line; std::getline(file, line);) {
    length += line.size() + 1;
    if (length == line.size() + 1 && !line.starts_with("NRRD")) throw FileFault("it does not begin with a NRRD header");
    if (trim(line).empty()) break;
    const auto colon = line.find(": ");
    if (colon == std::string::npos) continue;
    std::string key = lower_case(line.substr(0, colon));
    std::erase(key, ' ');  // "data file" and "datafile" are the same.
    fields[key] = trim(std::string_view(line).substr(colon + 1));
  }
  const std::string& name = fields["datafile"];
  if (name.empty() && !file) throw FileFault("it is cut off: no pixels follow the header");

  const std::string encoding = lower_case(fields["encoding"]);
  const auto skips = [&](const char* key) { return fields.contains(key) && fields[key] != "0"; };
  if (encoding != "raw" && encoding != "gzip" && encoding != "gz") return std::nullopt;
  if (skips("byteskip") || skips("lineskip")) return std::nullopt;
  if (name.starts_with("LIST") || name.find('%') != std::string::npos) return std::nullopt;

  Payload payload = name.empty() ? Payload{.file = path, .offset = length} : data_file_of(path, name);
  payload.compressed = encoding != "raw";
  payload.order = lower_case(fields["endian"]) == "big" ? std::endian::big : std::endian::little;
  return payload;
}

StoredImage open_nrrd(const fs::path& path) {
  const auto payload = simple_payload(path);
  const auto io = itk::NrrdImageIO::New();
  const ImageInfo info = info_of(read_header(*io, path));
  if (payload && info.components == 1) return stored_in(*payload, info);

  // Components may be along any axis, which ITK sorts out.
  if (payload) require_room(*payload, info.bytes());
  return {info, [io, payload](std::uint64_t, std::span<std::byte> pixels) {
            if (payload) PayloadReader(*payload).finish();
            select_all(*io);
            without_standard_error([&] { call_itk([&] { io->Read(pixels.data()); }); });
          }};
}

std::string_view type_name(PixelType type) {
  return type == PixelType::float32 ? "float" : type == PixelType::float64 ? "double" : name_of(type);
}

// Not through ITK, which writes the pixels only all at once.
PixelOffsets lay_out_nrrd(const Draft& draft) {
  const ImageInfo& info = draft.info;
  const Grid& grid = info.grid;
  const bool vector = info.components != 1;
  std::string sizes = vector ? fmt::format(" {}", info.components) : "";
  std::string kinds = vector ? " vector" : "";
  std::string steps = vector ? " none" : "";
  for (int axis = 0; axis < grid.axes(); ++axis) {
    std::vector<double> step(grid.axes());
    for (int row = 0; row < grid.axes(); ++row) step[row] = grid.direction(row, axis) * grid.spacing(axis);
    sizes += fmt::format(" {}", grid.size(axis));
    kinds += " domain";
    steps += fmt::format(" ({})", fmt::join(step, ","));
  }
  std::string text = fmt::format("NRRD0004\ntype: {}\ndimension: {}\n", type_name(info.type), grid.axes() + vector);
  text += grid.axes() == 3 ? "space: left-posterior-superior\n" : fmt::format("space dimension: {}\n", grid.axes());
  text += fmt::format("sizes:{}\nspace directions:{}\nkinds:{}\n", sizes, steps, kinds);
  text += fmt::format("endian: {}\nencoding: raw\n", std::endian::native == std::endian::big ? "big" : "little");
  text += fmt::format("space origin: ({})\n", fmt::join(header_of(info).origin, ","));
  if (!draft.comment.empty()) text += fmt::format("# {}\n", draft.comment);
  text += pixel_file_of(draft.path) != draft.path ? fmt::format("data file: {}\n", data_file_name(draft.path)) : "\n";
  return lay_out_raw(draft, text);
}

}  // namespace

Format nrrd_format() { return {open_nrrd, check_data_file, lay_out_nrrd}; }

}  // namespace clvox::detail
