// The list of commands: one for each operation that has a subcommand, and those that are no operations.

#include <algorithm>
#include <cctype>

#include "cli/command.hpp"
#include "cli/registration/commands.hpp"

namespace clvox::cli {
namespace {

Command command_by_types(const detail::Operation& operation) {
  if (operation.name == "preprocess") return preprocess_command();
  if (operation.name == "register") return register_command();
  if (operation.name == "center") return center_command();
  if (operation.name == "sweep") return sweep_command();
  if (takes(operation, detail::ValueType::projections)) return reconstruction_command(operation);
  if (takes(operation, detail::ValueType::geometry)) return projection_command(operation);
  return operation.bind().run ? measuring_command(operation) : filter_command(operation);
}

}  // namespace

bool takes(const detail::Operation& operation, detail::ValueType type) {
  return std::ranges::count(operation.inputs, type, &detail::ValueSpec::type) != 0;
}

std::string positional_name(const detail::ValueSpec& input) {
  std::string name(input.name);
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

std::vector<Command> all_commands() {
  std::vector<Command> commands;
  const auto add = [&](Command command, std::string_view example) {
    commands.emplace_back(std::move(command)).example = example;
  };
  add(devices_command(), "--json");
  add(selftest_command(), "--device gpu --only gaussian");
  add(benchmark_command(), "--only median --size 128");
  add(info_command(), "dicom-folder");
  for (const detail::Operation& operation : detail::operations()) {
    if (operation.name.empty()) continue;
    Command& command = commands.emplace_back(command_by_types(operation));
    command.name = operation.name;
    command.summary = operation.summary;
    if (!operation.example.empty()) command.example = operation.example;
  }
  add(register_series_command(), "bold.nii.gz still.nii.gz --motion motion.csv");
  add(transform_command(), "transform.tfm inverse.tfm --invert");
  add(jacobian_command(), "transform.tfm volumes.mha --like fixed.mha");
  add(map_points_command(), "transform.tfm points.csv mapped.csv");
  add(run_command(), "cells.tif labels.mha median --radius 1 + binary-threshold --lower 900 + label");
  add(phantom_command(), "--size 128 --spacing 2 --volume head.mha");
  add(geometry_command(), "orbit.xml --views 360 --sid 1000 --sdd 1500");
  add(compare_command(), "result.mha reference.mha --tolerance 1e-4");
  add(preview_command(), "head.mha head.png --window 1,1.05");
  add(tune_command(), "--seconds 60");
  add(completion_command(), "bash");
  return commands;
}

}  // namespace clvox::cli
