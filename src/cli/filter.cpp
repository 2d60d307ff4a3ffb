// The command of each row of operations().

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "clvox/io/image_file.hpp"

namespace clvox::cli {
namespace {

struct Arguments {
  detail::Settings settings;
  std::filesystem::path input{};
  std::filesystem::path output{};
  std::optional<PixelType> type{};
};

/// How the help shows a field.
struct Look {
  std::string value;
  std::string usual;
};

Look look_of(bool value) { return {"", value ? "on" : "off"}; }
Look look_of(double value) { return {"NUMBER", fmt::format("{}", value)}; }
Look look_of(const std::optional<int>& value) { return {"N", value ? std::to_string(*value) : ""}; }
Look look_of(const PerAxis<double>& value) { return {"X[,Y,Z]", fmt::format("{}", fmt::join(value.values(), ","))}; }

Parameter parameter_of(const detail::Field& field) {
  std::string name = fmt::format("--{}", field.name);
  std::replace(name.begin(), name.end(), '_', '-');
  const auto describe = [&](auto* target) -> Parameter {
    const Look look = look_of(*target);
    std::string help(field.help);
    if (!field.required && !look.usual.empty()) help += fmt::format(" [{}]", look.usual);
    return {name, look.value, help, into(*target), field.required, look.value.empty()};
  };
  return std::visit(describe, field.value);
}

void apply(const Arguments& arguments, Run& run) {
  const detail::Plan plan = arguments.settings.plan(read_image_info(arguments.input), arguments.type);
  check_writable(plan.outputs.at(0), arguments.output);
  const AnyImage input = read_image(run.context(), arguments.input);
  write_image(run.compute([&](const Call& call) { return detail::execute(plan, run.context(), {input}, call); }),
              arguments.output);
}

}  // namespace

Command filter_command(const detail::Operation& operation) {
  const auto arguments = std::make_shared<Arguments>(Arguments{operation.settings()});
  Command command{.name = std::string(operation.name),
                  .summary = std::string(operation.summary),
                  .parameters = {file_parameter("IN", "The image to read", arguments->input),
                                 file_parameter("OUT", "The image to write", arguments->output)},
                  .work = [arguments](Run& run) { apply(*arguments, run); }};
  for (const detail::Field& field : arguments->settings.fields) command.parameters.push_back(parameter_of(field));
  command.parameters.push_back({"--type", "TYPE",
                                "The result's pixel type, such as int16 or float32 [the filter's own]",
                                into(arguments->type)});
  return command;
}

}  // namespace clvox::cli
