#pragma once

// Subcommands described as data. Only command_line.cpp knows the parser.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/run.hpp"
#include "cli/values.hpp"
#include "operations/operations.hpp"

namespace clvox::cli {

struct Parameter {
  std::string name{};  ///< "--sigma" for a flag, "IN" for a positional.
  /// What the help calls a flag's value. A flag without one is a switch. A flag names an input if this begins with
  /// "FILE" or "FRAMES", and an output if it is "OUT". A positional is an output if its name is "OUT", else an input.
  std::string value{};
  std::string help{};
  /// Receives the value; for a switch "true", or "false" if it was given as --no-NAME.
  std::function<void(std::string_view)> take{};
  bool required{};
  bool negatable{};  ///< A switch that --no-NAME turns off.
  bool renewable{};  ///< It names an image that the output is a new version of, and so may replace.
};

struct Command {
  std::string name{};
  std::string summary{};
  std::vector<Parameter> parameters{};
  /// Does the command's work, and owns what the parameters write to.
  std::function<void(Run&)> work{};
  /// If set, it receives all from the first word that is no parameter's.
  std::function<void(const std::vector<std::string>&, RunOptions&)> take_rest{};
  bool tiled{};         ///< It writes through Run::write(), so it can resume, and run as several ranks.
  bool reads_images{};  ///< Through Run::find_input(), so it takes --channel and the like.
  /// What follows the name in the example of the help.
  std::string example{};
};

/// A `take` that parses into `target`.
template <class T>
std::function<void(std::string_view)> into(T& target) {
  return [&target](std::string_view text) { parse(text, target); };
}

/// The same for one or several physical lengths.
template <class T>
std::function<void(std::string_view)> into_millimetres(T& target) {
  return [&target](std::string_view text) { parse_millimetres(text, target); };
}

inline Parameter file_parameter(std::string name, std::string help, std::filesystem::path& target) {
  return {.name = std::move(name), .help = std::move(help), .take = into(target), .required = true};
}

/// A flag that takes one of the names. The help shows them, and the default.
Parameter choice_parameter(std::string name, const std::string& help, const detail::Choice& choice);

inline std::vector<Parameter> operator+(std::vector<Parameter> first, const std::vector<Parameter>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Command reading_images(Command command) {
  command.reads_images = true;
  return command;
}

/// Whether the operation has an input of that type.
bool takes(const detail::Operation& operation, detail::ValueType type);
/// The input's name in capitals.
std::string positional_name(const detail::ValueSpec& input);

/// The filter of that subcommand. @throws UsageError, which names the nearest filter or lists them all.
const detail::Operation& operation_named(std::string_view name);

/// Every command, in the order of the help.
std::vector<Command> all_commands();

// The commands of the table's operations. all_commands() gives them their names, summaries and examples.
Command filter_command(const detail::Operation& operation);
Command measuring_command(const detail::Operation& operation);
Command projection_command(const detail::Operation& operation);
Command reconstruction_command(const detail::Operation& operation);
Command center_command();
Command preprocess_command();
Command sweep_command();

Command benchmark_command();
Command compare_command();
Command completion_command();
Command devices_command();
Command geometry_command();
Command info_command();
Command phantom_command();
Command preview_command();
Command run_command();
Command selftest_command();
Command tune_command();

}  // namespace clvox::cli
