#include "clvox/filters/label_statistics.hpp"

#include <fmt/core.h>

#include <memory>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "clvox/error.hpp"
#include "clvox/io/image_file.hpp"
#include "io/formats.hpp"
#include "io/output_file.hpp"

namespace clvox::cli {
namespace {

struct Arguments {
  std::filesystem::path labels;
  std::filesystem::path output;
  std::optional<std::filesystem::path> intensity;
};

Json labels_as_json(const LabelTable& table) {
  const auto along_axes = [&](const auto& values) { return std::vector(values.begin(), values.begin() + table.axes); };
  Json rows = Json::array();
  for (const LabelRow& row : table.rows) {
    rows.push_back({{"label", row.label},
                    {"size", row.size},
                    {"physical_size", row.physical_size},
                    {"centroid", along_axes(row.centroid)},
                    {"first", along_axes(row.first)},
                    {"last", along_axes(row.last)},
                    {"intensity", table.has_intensity ? json_of(row.intensity) : Json()}});
  }
  return rows;
}

void write_table(const Arguments& arguments, Run& run) {
  detail::OutputFile file(arguments.output);  // First, so that a folder that cannot be written is met before the work.
  const AnyImage labels = arguments.intensity ? run.open(arguments.labels) : run.open_input(arguments.labels);
  LabelStatisticsOptions options;
  if (arguments.intensity) options.intensity = run.open_input(*arguments.intensity);
  LabelTable table;
  run.compute([&](const Call& call) {
    table = label_statistics(labels, options, call);
    return AnyImage(labels);
  });
  try {
    file.fill(to_csv(table), {});
  } catch (const detail::FileFault& fault) {
    throw IoError(fmt::format("cannot write {}: {}", arguments.output.string(), fault.what()));
  }
  file.commit();
  run.wrote(arguments.output);
  if (Json* json = run.json()) (*json)["labels"] = labels_as_json(table);
}

}  // namespace

Command label_statistics_command() {
  const auto arguments = std::make_shared<Arguments>();
  return reading_images(
      {"label-statistics",
       "Write each label's size, centroid, box and intensity as CSV",
       {file_parameter("IN", "The label image to read", arguments->labels),
        file_parameter("OUT", "The table to write", arguments->output),
        {"--intensity", "FILE", "An image on the same grid, to measure under each label", into(arguments->intensity)}},
       [arguments](Run& run) { write_table(*arguments, run); }});
}

}  // namespace clvox::cli
