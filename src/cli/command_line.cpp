#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

namespace clvox::cli {
namespace {

std::vector<Parameter> shared_parameters(RunOptions& options) {
  return {
      {"--device", "DEVICE",
       "An index from clvox devices, gpu, cpu, or part of a name; a list, or all [CLVOX_DEVICE, else the best]",
       into(options.context.device)},
      {"--memory", "SIZE", "The most device memory to use, such as 512M or 4G [all]",
       [&](std::string_view text) { options.context.memory_budget = parse_bytes(text); }},
      {"--host-memory", "SIZE", "The most host memory for images; the rest stays on disk [3/4 of the machine's]",
       [&](std::string_view text) { options.context.host_memory_budget = parse_bytes(text); }},
      {"--scratch", "FOLDER", "Where that rest goes [beside the output]", into(options.context.scratch_directory)},
      {"--resume", "", "Keep the tiles that a broken-off run of this command has finished", into(options.resume)},
      {"--quiet", "", "Print only results, warnings and errors", into(options.quiet)},
  };
}

CLI::Option* add_parameter(CLI::App& app, const Parameter& parameter) {
  const auto take = [&parameter](const std::string& text) {
    try {
      parameter.take(text);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", parameter.name, error.what()));
    }
  };
  if (parameter.name.starts_with("--") && parameter.value.empty()) {
    const std::string names = parameter.name + (parameter.negatable ? ",!--no-" + parameter.name.substr(2) : "");
    const auto take_sign = [take](std::int64_t sign) { take(sign > 0 ? "true" : "false"); };
    return app.add_flag_function(names, take_sign, parameter.help)->take_last()->option_text(" ");
  }
  return app.add_option_function<std::string>(parameter.name, take, parameter.help)
      ->required(parameter.required)
      ->option_text(parameter.value.empty() ? " " : parameter.value + (parameter.required ? " (required)" : ""));
}

std::string without(std::string text, std::string_view part) {
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at)) text.erase(at, part.size());
  return text;
}

[[noreturn]] void refuse_command(const std::string& problem, const std::vector<Command>& commands) {
  std::vector<std::string_view> names;
  names.reserve(commands.size());
  for (const Command& command : commands) names.push_back(command.name);
  throw UsageError(fmt::format("{}; the commands are {}", problem, fmt::join(names, ", ")));
}

// A mistyped flag also leaves a required one missing, and is the better thing to name.
[[noreturn]] void refuse_flags(const std::string& name, const CLI::App& app, const CLI::ParseError& error,
                               bool knows_all) {
  const auto unknown = app.remaining(true);
  const std::string cause =
      unknown.empty() || !knows_all ? error.what() : fmt::format("\"{}\" is not expected", unknown.front());
  throw UsageError(fmt::format("{0}: {1}; see clvox {0} --help", name, cause));
}

}  // namespace

const Command* parse_command_line(int argc, char** argv, const std::vector<Command>& commands, RunOptions& options) {
  CLI::App app("Image filters and CT reconstruction on any OpenCL device.", "clvox");
  app.set_version_flag("--version", "clvox " CLVOX_VERSION, "Print the version");
  app.set_help_flag("-h,--help", "Print this help");
  app.require_subcommand(0, 1);
  app.footer("Lists are comma-separated, x first, and one value serves all axes. Lengths are physical.");

  const std::vector<Parameter> shared = shared_parameters(options);
  const std::string_view first = argc > 1 ? argv[1] : "";
  const Command* chosen = nullptr;
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    for (const Parameter& parameter : command.parameters) add_parameter(subcommand, parameter);
    for (const Parameter& parameter : shared) add_parameter(subcommand, parameter)->group("Options of every command");
    if (command.take_rest) subcommand.prefix_command();
    if (command.name == first) chosen = &command;
  }
  if (chosen == nullptr && !first.empty() && !first.starts_with('-')) {
    refuse_command(fmt::format("\"{}\" is no command", first), commands);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    fmt::print("{}\n", version.what());
    return nullptr;
  } catch (const CLI::CallForHelp&) {
    // CLI11 shows the value behind each --no-NAME.
    fmt::print("{}", without(app.help(), "{false}"));
    return nullptr;
  } catch (const CLI::ParseError& error) {
    if (chosen != nullptr) refuse_flags(chosen->name, app, error, !chosen->take_rest);
  }
  if (chosen == nullptr) refuse_command("the first argument must be a command, --help or --version", commands);
  options.words.assign(argv + 1, argv + argc);
  if (chosen->take_rest) chosen->take_rest(app.get_subcommand(chosen->name)->remaining(), options);
  return chosen;
}

void parse_flags(const std::string& name, const std::vector<Parameter>& parameters,
                 const std::vector<std::string>& words, RunOptions& options) {
  CLI::App app;
  app.set_help_flag();
  const std::vector<Parameter> shared = shared_parameters(options);
  for (const auto* list : {&parameters, &shared}) {
    for (const Parameter& parameter : *list) add_parameter(app, parameter);
  }
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 takes them from the back.
  } catch (const CLI::ParseError& error) {
    refuse_flags(name, app, error, true);
  }
}

}  // namespace clvox::cli
