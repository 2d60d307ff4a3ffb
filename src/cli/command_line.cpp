#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/suggestion.hpp"

namespace clvox::cli {
namespace {

Argument::Role role_of(const Parameter& parameter) {
  using enum Argument::Role;
  const std::string& value = parameter.value;
  if (parameter.name == "OUT" || value == "OUT") return output;
  if (parameter.name.starts_with("--") && !value.starts_with("FILE") && !value.starts_with("FRAMES")) return setting;
  return parameter.renewable ? renewable_input : input;
}

/// What the parameter is given goes into `record` too, unless that is null.
CLI::Option* add_parameter(CLI::App& app, const Parameter& parameter, std::vector<Argument>* record) {
  const auto take = [&parameter, record](const std::string& text) {
    if (record != nullptr) record->push_back({parameter.name, text, role_of(parameter)});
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

[[noreturn]] void refuse_command(const std::string& word, const std::vector<Command>& commands) {
  std::vector<std::string> names;
  names.reserve(commands.size());
  for (const Command& command : commands) names.push_back(command.name);
  const std::string problem = word.empty() || word.starts_with('-')
                                  ? "the first argument must be a command, --help or --version"
                                  : fmt::format("\"{}\" is no command", word);
  const std::string all = fmt::format("the commands are {}", fmt::join(names, ", "));
  names.insert(names.end(), {"--help", "--version"});
  throw UsageError(fmt::format("{}; {}", problem, suggestion_for(word, names).value_or(all)));
}

// A mistyped flag also leaves a required one missing, and is the better thing to name.
[[noreturn]] void refuse_flags(const std::string& name, const std::vector<std::string>& unknown,
                               const CLI::ParseError& error, const std::vector<Parameter>& parameters) {
  const std::string help = fmt::format("see clvox {} --help", name);
  if (unknown.empty()) throw UsageError(fmt::format("{}: {}; {}", name, error.what(), help));
  const auto flag =
      std::find_if(unknown.begin(), unknown.end(), [](const std::string& word) { return word.starts_with('-'); });
  throw UsageError(
      fmt::format("{}: \"{}\" is not expected; {}", name, flag != unknown.end() ? *flag : unknown.front(),
                  flag != unknown.end() ? suggestion_for(*flag, flag_names(parameters)).value_or(help) : help));
}

}  // namespace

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
      {"--time-limit", "SECONDS", "Refuse work that is estimated to take longer; 0 for no limit [3600]",
       into(options.context.time_limit)},
      {"--resume", "", "Keep the tiles that a broken-off run of this command has finished", into(options.resume)},
      {"--force", "", "Replace whatever has an output's name, and not only an earlier output", into(options.force)},
      {"--compress", "", "Compress MetaImage, NRRD, TIFF and HDF5 outputs without loss", into(options.compress)},
      {"--keep-patient", "", "From DICOM to DICOM, keep the patient, the study and the frame of reference",
       into(options.keep_patient)},
      {"--zarr-format", "N", "3 for OME-Zarr 0.5, or 2 for OME-Zarr 0.4 [3]", into(options.zarr_format)},
      {"--quiet", "", "Print only results, warnings and errors", into(options.quiet)},
      {"--json", "", "Print the results as one JSON object", into(options.json)},
  };
}

std::vector<Parameter> image_parameters(RunOptions& options) {
  ImageReadOptions& input = options.input;
  return {
      {"--channel", "N", "Only this channel, or this component of each pixel, from 0 [all]", into(input.channel)},
      {"--time", "N", "Only this time, from 0 [all]", into(input.time)},
      {"--series", "NAME", "Which DICOM series or OME image, as clvox info lists them", into(input.series)},
      {"--input-axes", "TCZYX", "For TIFF, HDF5 and folders that do not name their axes, or wrongly; slowest first",
       into(input.axes)},
      {"--input-spacing", "X[,Y,Z]", "For a file that has no spacing, or a wrong one", into_millimetres(input.spacing)},
  };
}

std::vector<std::string> flag_names(const std::vector<Parameter>& parameters) {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    if (parameter.name.starts_with("--")) names.push_back(parameter.name);
    if (parameter.negatable) names.push_back("--no-" + parameter.name.substr(2));
  }
  names.emplace_back("--help");
  return names;
}

const Command* parse_command_line(int argc, char** argv, const std::vector<Command>& commands, RunOptions& options) {
  CLI::App app("Image filters and CT reconstruction on any OpenCL device.", "clvox");
  app.allow_windows_style_options(false);  // A word that begins with a slash is a path.
  app.set_version_flag("--version", "clvox " CLVOX_VERSION, "Print the version");
  app.set_help_flag("-h,--help", "Print this help");
  app.require_subcommand(0, 1);
  const std::string conventions =
      "Lists are comma-separated, x first, and one value serves all axes.\n"
      "Lengths take a unit, as in 2um, 0.5mm or 3px. A bare number is millimetres, unless the flag says pixels.";
  app.footer(conventions + "\nclvox COMMAND --help gives a command's flags, and an example.");

  const std::vector<Parameter> shared = shared_parameters(options);
  const std::vector<Parameter> of_images = image_parameters(options);
  const std::string first = argc > 1 ? argv[1] : "";
  const Command* chosen = nullptr;
  for (const Command& command : commands) {
    CLI::App& subcommand = *app.add_subcommand(command.name, command.summary);
    if (command.name != first && !first.starts_with('-')) continue;
    subcommand.footer(fmt::format("Example:\n  clvox {} {}\n\n{}", command.name, command.example, conventions));
    for (const Parameter& parameter : command.parameters) {
      // From version 2.4 on, CLI11 refuses -h beside --h.
      if (parameter.name == "--h") subcommand.set_help_flag("--help", "Print this help");
      add_parameter(subcommand, parameter, &options.arguments);
    }
    for (const Parameter& parameter : of_images) {
      if (command.reads_images)
        add_parameter(subcommand, parameter, &options.arguments)->group("Options for the images that are read");
    }
    for (const Parameter& parameter : shared)
      add_parameter(subcommand, parameter, nullptr)->group("Options of every command");
    if (command.take_rest) subcommand.prefix_command();
    if (command.name == first) chosen = &command;
  }
  if (chosen == nullptr && !first.starts_with('-')) refuse_command(first, commands);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    fmt::print("{}\n", options.json ? R"({"version":")" CLVOX_VERSION R"("})" : version.what());
    return nullptr;
  } catch (const CLI::CallForHelp&) {
    // CLI11 shows the value behind each --no-NAME.
    fmt::print("{}", without(app.help(), "{false}"));
    return nullptr;
  } catch (const CLI::ParseError& error) {
    if (chosen != nullptr) {
      refuse_flags(chosen->name, chosen->take_rest ? std::vector<std::string>{} : app.remaining(true), error,
                   chosen->parameters + (chosen->reads_images ? of_images + shared : shared));
    }
  }
  if (chosen == nullptr) refuse_command(first, commands);
  if (chosen->take_rest) chosen->take_rest(app.get_subcommand(chosen->name)->remaining(), options);
  return chosen;
}

void parse_flags(const std::string& name, const std::vector<Parameter>& parameters,
                 const std::vector<std::string>& words, RunOptions& options) {
  CLI::App app;
  app.set_help_flag();
  const std::vector<Parameter> own = parameters + image_parameters(options);
  const std::vector<Parameter> shared = shared_parameters(options);
  options.arguments.push_back({"+", name});
  for (const Parameter& parameter : own) add_parameter(app, parameter, &options.arguments);
  for (const Parameter& parameter : shared) add_parameter(app, parameter, nullptr);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));  // CLI11 takes them from the back.
  } catch (const CLI::ParseError& error) {
    refuse_flags(name, app.remaining(true), error, own + shared);
  }
}

}  // namespace clvox::cli
