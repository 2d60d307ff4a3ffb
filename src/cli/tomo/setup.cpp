// The commands for setting up a scan. They do more than their operations: they check the orbit, and find the axis.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/commands/picture.hpp"
#include "cli/json.hpp"
#include "cli/tomo/volume_flags.hpp"
#include "clvox/io/image_file.hpp"
#include "tomo/preprocess/align.hpp"
#include "tomo/preprocess/axis.hpp"

namespace clvox::cli {
namespace {

constexpr double most_swept_values = 400;

struct SweepArguments {
  ScanFlags scan;
  GridFlags grid;
  std::filesystem::path picture;
  std::filesystem::path stack;
  std::optional<double> y;
  SweepOptions options;
  OptionFlags fdk_flags{detail::fdk_options(options.fdk)};
};

std::vector<double> swept_values(std::string_view text) {
  std::string list(text);
  std::replace(list.begin(), list.end(), ':', ',');
  std::vector<double> values;
  parse(list, values);
  if (list == text) return values;
  const double steps = values.size() == 3 ? std::floor((values[1] - values[0]) / values[2] + 1e-9) : -1;
  if (!(steps >= 0 && steps < most_swept_values)) {
    throw UsageError(fmt::format("\"{}\" is not FIRST:LAST:STEP with 1 to {} values", text, most_swept_values));
  }
  std::vector<double> range;
  for (int i = 0; i <= steps; ++i) range.push_back(std::round((values[0] + i * values[2]) * 1e9) / 1e9 + 0);
  return range;
}

Parameter swept(std::string name, std::string help, SweptParameter parameter, SweepOptions& options) {
  return {std::move(name), "VALUES", std::move(help), [&options, parameter](std::string_view text) {
            if (!options.values.empty()) throw UsageError("a sweep varies one thing only");
            options.parameter = parameter;
            options.values = swept_values(text);
          }};
}

Grid slice_of(const Grid& volume, const std::optional<double>& y) {
  GridOptions placed = volume.options();
  const auto first = volume.point({0, static_cast<double>(volume.size(1) - 1) / 2, 0});
  placed.origin = {first[0], y.value_or(first[1]), first[2]};
  return Grid({volume.size(0), 1, volume.size(2)}, placed);
}

void run_sweep(SweepArguments& arguments, Run& run) {
  SweepOptions& options = arguments.options;
  if (options.values.empty()) throw UsageError("sweep: give --centers, --tilts or --hardenings");
  OpenScan scan = arguments.scan.open(run, options.fdk.plain);
  run.check_writable({Grid({1, 1}), PixelType::uint8}, arguments.picture);
  if (!arguments.stack.empty()) run.check_writable({Grid({1, 1, std::ssize(options.values)})}, arguments.stack);
  if (options.parameter == SweptParameter::center) scan.unknown.center = scan.unknown.tilt = false;
  if (options.parameter == SweptParameter::tilt) scan.unknown.tilt = false;
  options.preprocessing = scan.steps;
  if (!scan.unknown.center && !scan.unknown.tilt) scan.steps.stripe_width = 0;  // Finding them reads all of the scan.
  scan.frames.geometry = prepare(scan, run).geometry;

  const Grid slice = slice_of(arguments.grid.grid(scan, options.fdk.plain), arguments.y);
  const AnyImage slices = run.compute(
      [&](const Call& call) { return sweep(scan.frames.image, scan.frames.geometry, slice, options, call); });
  std::vector<std::string> labels;
  labels.reserve(options.values.size());
  for (const double value : options.values) labels.push_back(fmt::format("{:g}", value));
  if (!arguments.stack.empty()) run.save(slices, arguments.stack);
  run.save(contact_sheet(slices, labels), arguments.picture);
}

void print_axis(ScanFlags& flags, Run& run) {
  OpenScan scan = flags.open(run);
  if (!scan.unknown.center && !scan.unknown.tilt) scan.unknown.center = scan.unknown.tilt = true;
  scan.must_find = true;
  const Geometry geometry = prepare(scan, run).geometry;
  const RotationAxis axis = axis_of(geometry, scan.frames.image.grid());
  const double offset = detail::mean_offset_y(geometry);
  if (run.json() != nullptr)
    return run.json()->update({{"center", axis.center}, {"tilt", axis.tilt}, {"offset_y", offset}});
  fmt::print("center {:.2f}\ntilt {:.3f}\n", axis.center, axis.tilt);
  if (scan.unknown.offset) fmt::print("offset-y {:.5g}\n", offset);
}

struct PreprocessArguments {
  ScanFlags scan;
  std::filesystem::path output;
  std::filesystem::path geometry;
};

void write_lines(PreprocessArguments& arguments, Run& run) {
  run.spill_beside(arguments.output);
  OpenScan scan = arguments.scan.open(run);
  scan.needs_floats = true;
  run.check_writable({detail::preprocessed_grid(scan.frames.image.grid(), scan.steps)}, arguments.output);
  if (arguments.geometry.empty()) {
    scan.unknown = {false, false, false};
  } else {
    run.check_geometry_writable(arguments.geometry);
  }
  const detail::PreparedScan prepared = prepare(scan, run);
  if (!arguments.geometry.empty()) run.save(prepared.geometry, arguments.geometry);
  run.write(arguments.output, prepared.lines.info(),
            [&](const Call& call) { return execute(prepared.lines, run.context(), call); });
}

}  // namespace

Command sweep_command() {
  const auto arguments = std::make_shared<SweepArguments>();
  SweepOptions& options = arguments->options;
  return {.parameters =
              std::vector{arguments->scan.scan_parameter(),
                          file_parameter("OUT", "The labelled picture to write, usually a .png", arguments->picture),
                          swept("--centers", "Columns of the axis: a list, or FIRST:LAST:STEP", SweptParameter::center,
                                options),
                          swept("--tilts", "Tilts of the axis; they show in slices away from the middle",
                                SweptParameter::tilt, options),
                          swept("--hardenings", "Coefficients of p^2", SweptParameter::hardening, options),
                          {"--y", "LENGTH", "Where the slice is along the axis [the volume's middle]",
                           into_millimetres(arguments->y)},
                          {"--slices", "OUT", "Write the slices' values too", into(arguments->stack)}} +
              arguments->scan.parameters() + arguments->grid.parameters() + arguments->fdk_flags.parameters(),
          .work = [arguments](Run& run) { run_sweep(*arguments, run); }};
}

Command center_command() {
  const auto flags = std::make_shared<ScanFlags>();
  return {.parameters = std::vector{flags->scan_parameter()} + flags->parameters(),
          .work = [flags](Run& run) { print_axis(*flags, run); }};
}

Command preprocess_command() {
  const auto arguments = std::make_shared<PreprocessArguments>();
  return {
      .parameters = std::vector{arguments->scan.scan_parameter(),
                                file_parameter("OUT", "The stack to write", arguments->output),
                                {"--write-geometry", "OUT", "Write its RTK geometry too, with the axis that was found",
                                 into(arguments->geometry)}} +
                    arguments->scan.parameters(),
      .work = [arguments](Run& run) { write_lines(*arguments, run); },
      .tiled = true};
}

}  // namespace clvox::cli
