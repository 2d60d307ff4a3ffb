// What a file's header says. It opens no device.

#include <fmt/format.h>

#include <memory>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/json.hpp"
#include "cli/tomo/scan_description.hpp"
#include "image/checks.hpp"
#include "io/metadata_names.hpp"

namespace clvox::cli {
namespace {

std::vector<std::vector<double>> direction_rows(const Grid& grid) {
  std::vector<std::vector<double>> rows(grid.axes());
  for (int row = 0; row < grid.axes(); ++row) {
    for (int column = 0; column < grid.axes(); ++column) rows[row].push_back(grid.direction(row, column) + 0);
  }
  return rows;
}

Json info_as_json(const std::filesystem::path& path, const detail::StoredImage& stored) {
  const Grid& grid = stored.info.grid;
  const detail::Contents& contents = stored.contents;
  const Metadata& metadata = metadata_of(stored.info);
  Json labels = Json::object();
  for (const auto& [label, name] : metadata.label_names) labels[std::to_string(label)] = name;
  Json series = Json::array();
  for (const detail::SeriesEntry& entry : contents.series) {
    series.push_back({{"name", entry.name},
                      {"uid", entry.uid},
                      {"description", entry.description},
                      {"images", entry.images},
                      {"shown", entry.chosen}});
  }
  return {{"path", path.string()},
          {"format", contents.format},
          {"size", grid.sizes()},
          {"type", name_of(stored.info.type)},
          {"components", stored.info.components},
          {"bytes", stored.info.bytes()},
          {"spacing", grid.options().spacing.values()},
          {"has_spacing", contents.spaced_axes >= grid.axes()},
          {"origin", grid.options().origin.values()},
          {"direction", direction_rows(grid)},
          {"channels", contents.channels},
          {"times", contents.times},
          {"series", series},
          {"unit", detail::unit_name(metadata.unit)},
          {"content", detail::content_name(metadata.content)},
          {"channel_names", metadata.channel_names},
          {"time_step", or_null(metadata.time_step)},
          {"label_names", labels}};
}

void print_info(const detail::StoredImage& stored) {
  const ImageInfo& info = stored.info;
  const detail::Contents& contents = stored.contents;
  const Metadata& metadata = metadata_of(info);
  const auto line = [](std::string_view name, const std::string& value) {
    fmt::print("{:<11}{}\n", name, detail::one_line(value));
  };
  line("format",
       std::string(contents.format) + (stored.files.size() > 1 && contents.format.find("Zarr") == std::string_view::npos
                                           ? fmt::format(", {} files", stored.files.size())
                                           : ""));
  line("size", detail::describe_size(info.grid));
  line("type", fmt::format("{}{} ({})", info.components == 1 ? "" : fmt::format("{} x ", info.components),
                           name_of(info.type), detail::readable_bytes(info.bytes())));
  const std::string_view lack = contents.spaced_axes >= info.grid.axes() ? ""
                                : contents.spaced_axes == 2 ? " (z is not in the file; see --input-spacing)"
                                                            : " (not in the file; see --input-spacing)";
  line("spacing", fmt::format("{:.7g}{}", fmt::join(info.grid.options().spacing.values(), ", "), lack));
  if (metadata.unit != LengthUnit::unstated && metadata.unit != LengthUnit::none) {
    const bool converted = metadata.unit != LengthUnit::millimetre;
    line("unit", converted ? fmt::format("{} in the file; shown here in mm", detail::unit_name(metadata.unit)) : "mm");
  }
  line("origin", fmt::format("{:.7g}", fmt::join(info.grid.options().origin.values(), ", ")));
  std::string_view name = "direction";
  for (const auto& row : direction_rows(info.grid))
    line(std::exchange(name, ""), fmt::format("{:.6g}", fmt::join(row, ", ")));
  if (metadata.content != Content::quantity) line("content", std::string(detail::content_name(metadata.content)));
  name = "labels";
  for (const auto& [label, title] : metadata.label_names)
    line(std::exchange(name, ""), fmt::format("{}: {}", label, title));
  const std::string names = fmt::format("{}", fmt::join(metadata.channel_names, ", "));
  if (contents.channels > 1 || !names.empty())
    line("channels", fmt::format("{}{}", contents.channels, names.empty() ? "" : " (" + names + ")"));
  const std::string step = metadata.time_step ? fmt::format(", {:.7g} s apart", *metadata.time_step) : "";
  if (contents.times > 1) line("times", std::to_string(contents.times) + step);
  name = "series";
  for (const detail::SeriesEntry& entry : contents.series) {
    line(std::exchange(name, ""),
         fmt::format("{}: {}{}{} image{}{}", entry.name, entry.description, entry.description.empty() ? "" : ", ",
                     entry.images, entry.images == 1 ? "" : "s",
                     entry.chosen && contents.series.size() > 1 ? " (shown)" : ""));
  }
}

}  // namespace

Command info_command() {
  const auto path = std::make_shared<std::filesystem::path>();
  const auto describe = [path](Run& run) {
    const auto scan = scan_to_describe(*path, run);
    const detail::StoredImage stored = scan ? scan->views : run.find_first(*path, true);
    if (run.json() != nullptr) {
      run.json()->update(info_as_json(*path, stored));
      (*run.json())["scan"] = scan ? scan_as_json(*scan) : Json();
      return;
    }
    print_info(stored);
    if (scan) print_scan(*scan);
  };
  return reading_images({"info",
                         "Describe an image file, a folder of slices or a scan, from the headers",
                         {file_parameter("IN", "The file, folder or pattern", *path)},
                         describe});
}

}  // namespace clvox::cli
