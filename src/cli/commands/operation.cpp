// The command of an operation that is no filter, takes images, and gives images, tables or numbers.

#include <fmt/format.h>

#include <list>
#include <map>
#include <memory>

#include "cli/json.hpp"
#include "cli/option_flags.hpp"
#include "clvox/error.hpp"
#include "clvox/io/image_file.hpp"
#include "io/output/output_check.hpp"
#include "io/output/output_file.hpp"

namespace clvox::cli {
namespace {

using detail::ValueType;

struct OperationArguments {
  detail::BoundOptions bound;
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs;  ///< One for each result, which is empty if that goes to no file.
  OptionFlags flags{bound.options};
  std::map<std::filesystem::path, std::string> tables{};  ///< The rows of the volumes so far.
};

/// As finished text, since a tree of millions of rows would take ten times the memory.
Json labels_as_json(const LabelTable& table) {
  const auto along_axes = [&](const auto& values) { return std::vector(values.begin(), values.begin() + table.axes); };
  std::vector<std::uint8_t> text{'['};
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const LabelRow& row = table.rows[i];
    Json members{{"label", row.label},
                 {"size", row.size},
                 {"physical_size", row.physical_size},
                 {"centroid", along_axes(row.centroid)},
                 {"first", along_axes(row.first)},
                 {"last", along_axes(row.last)},
                 {"intensity", table.has_intensity ? json_of(row.intensity) : Json()}};
    for (const LabelColumn& column : table.more) members[column.name] = column.values[i];
    const std::string one = members.dump();
    if (text.size() > 1) text.push_back(',');
    text.insert(text.end(), one.begin(), one.end());
  }
  text.push_back(']');
  return Json::binary(std::move(text));
}

/// A table replaces one of this command's, or any text whose name is a table's.
void require_no_other_than_table(const std::filesystem::path& path) {
  if (!std::filesystem::exists(path) || detail::is_stub(path, ".txt")) return;
  const std::string start = detail::start_of_file(path);
  const std::string extension = detail::extension_of(std::filesystem::canonical(path));
  const bool is_text = start.find('\0') == std::string::npos && !start.starts_with('<');
  const bool is_own = start.starts_with("label,size,") || start.starts_with("channel,time,label,size,");
  if (is_own || (is_text && (extension == ".csv" || extension == ".tsv"))) return;
  detail::naming_file("write", path, [] { detail::refuse_to_replace("it exists, and is no table"); });
}

void write_table(const LabelTable& table, const std::filesystem::path& path, std::string& rows, Run& run) {
  rows += run.series().labelled(to_csv(table));
  if (!run.series().is_last()) return;
  detail::OutputFile file(path);
  detail::naming_file("write", path, [&] { file.fill(rows, {}); });
  file.commit();
  run.wrote(path);
}

/// Writes the results that have a file, and prints the numbers.
void deliver(const detail::Operation& operation, const detail::ResultValues& results, OperationArguments& arguments,
             Run& run) {
  const std::vector<std::filesystem::path>& outputs = arguments.outputs;
  std::vector<std::string> names;
  std::vector<std::string> numbers;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::string name(operation.results[i].name);
    const auto give = [&]<class T>(const T& result) {
      if constexpr (std::is_same_v<T, AnyImage>) {
        if (!outputs[i].empty()) run.save(result, outputs[i]);
      } else if constexpr (std::is_same_v<T, LabelTable>) {
        write_table(result, outputs[i], arguments.tables[outputs[i]], run);
        if (run.json() != nullptr) (*run.json())[name] = labels_as_json(result);
      } else if constexpr (std::is_constructible_v<Json, T>) {
        if (run.json() != nullptr) (*run.json())[name] = result;
        names.push_back(name);
        if constexpr (std::is_arithmetic_v<T>) numbers.push_back(fmt::to_string(result));
      } else {
        throw Error(fmt::format("{}: the command has no form for the result {}", operation.name, name));
      }
    };
    std::visit(give, results[i]);
  }
  if (run.json() != nullptr || names.empty()) return;
  const std::string csv = operation.to_csv != nullptr
                              ? operation.to_csv(results)
                              : fmt::format("{}\n{}\n", fmt::join(names, ","), fmt::join(numbers, ","));
  fmt::print("{}", run.series().labelled(csv));
}

void run_operation(const detail::Operation& operation, OperationArguments& arguments, Run& run) {
  bool writes = false;
  for (std::size_t i = 0; i < arguments.outputs.size(); ++i) {
    writes |= !arguments.outputs[i].empty();
    if (operation.results[i].type != ValueType::table || !run.series().is_first()) continue;
    const detail::OutputFile trial(arguments.outputs[i]);  // So that a folder that cannot be written is met now.
    if (!run.options().force) require_no_other_than_table(arguments.outputs[i]);
  }
  const bool makes_image = operation.results.front().type == ValueType::image;
  // An image that a flag names is what gets measured, so it must take --channel and the like.
  const bool measures_another = !makes_image && arguments.flags.names_image();
  detail::InputValues inputs;
  for (const auto& path : arguments.inputs)
    inputs.emplace_back(measures_another ? run.open(path) : run.open_input(path));
  arguments.flags.read_files(run, makes_image ? &Run::open : &Run::open_input);
  for (std::size_t i = 0; makes_image && i < arguments.outputs.size(); ++i) {
    if (operation.results[i].type != ValueType::image || arguments.outputs[i].empty()) continue;
    // Such operations give reals on their input's grid.
    run.check_writable({std::get<AnyImage>(inputs[0]).grid(), PixelType::float32}, arguments.outputs[i]);
  }

  detail::ResultValues results;
  const auto work = [&](const Call& call) {
    results = arguments.bound.run(inputs, call);
    return std::get<AnyImage>(inputs.front());
  };
  // A command that only prints shows no progress and no time.
  writes ? run.compute(work) : work({.notify = [&](const Notice& notice) { run.notify(notice); }});
  deliver(operation, results, arguments, run);
}

}  // namespace

Command measuring_command(const detail::Operation& operation) {
  const std::shared_ptr<OperationArguments> arguments(new OperationArguments{operation.bind(), {}, {}});
  arguments->inputs.resize(operation.inputs.size());
  arguments->outputs.resize(operation.results.size());
  std::vector<Parameter> files;
  for (std::size_t i = 0; i < operation.inputs.size(); ++i) {
    const detail::ValueSpec& input = operation.inputs[i];
    files.push_back(file_parameter(i == 0 ? "IN" : positional_name(input),
                                   std::string(input.help.empty() ? "The image to read" : input.help),
                                   arguments->inputs[i]));
  }
  for (std::size_t i = 0; i < operation.results.size(); ++i) {
    const ValueType type = operation.results[i].type;
    if (type == ValueType::table)
      files.push_back(file_parameter("OUT", "The table to write, as CSV", arguments->outputs[i]));
    if (type != ValueType::image) continue;
    Parameter& image = files.emplace_back(file_parameter("OUT", "The image to write", arguments->outputs[i]));
    if (i == 0) continue;
    image.name = "--" + detail::hyphenated(operation.results[i].name);
    image.value = "OUT";
    image.help = fmt::format("An image to write too. {}", operation.results[i].help);
    image.required = false;
  }
  return {.parameters = files + arguments->flags.parameters(),
          .work = [&operation, arguments](Run& run) { run_operation(operation, *arguments, run); },
          .reads_images = true};
}

}  // namespace clvox::cli
