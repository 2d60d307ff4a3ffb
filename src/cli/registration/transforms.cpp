// The commands that take a transform: transform, jacobian and map-points.

#include "clvox/registration/transforms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/json.hpp"
#include "cli/registration/commands.hpp"
#include "clvox/filters/statistics.hpp"
#include "clvox/io/transform_file.hpp"
#include "geometry/transform.hpp"
#include "tomo/geometry/text_table.hpp"

namespace clvox::cli {
namespace {

struct TransformArguments {
  std::filesystem::path input{};
  std::filesystem::path output{};
  std::filesystem::path then{};
  std::filesystem::path like{};
  std::filesystem::path points{};
  bool inverts{};

  std::vector<Parameter> parameters() {
    return {{"--then", "FILE", "A transform that takes the points on from the first", into(then)},
            {"--invert", "", "Take the inverse, of both together if there are two", into(inverts)}};
  }

  Parameter input_parameter() {
    return file_parameter("TRANSFORM", "The transform: .tfm, .txt, .mat, .h5, or an image of displacements", input);
  }

  Parameter like_parameter() {
    return {"--like", "FILE", "An image on whose grid the result lies [that of the transform's field]", into(like)};
  }

  Transform read(Run& run) const {
    const Transform first = read_transform(run.context(), input);
    return then.empty() ? first : first.then(read_transform(run.context(), then));
  }

  /// That of --like, or else that of a field which the points meet first.
  std::optional<Grid> grid(const Transform& transform, Run& run) const {
    if (!like.empty()) return run.find_further(like).info.grid;
    const std::vector<detail::Deformation> links = detail::TransformChain::of(transform).deformations;
    if (links.empty() || links[0].is_bspline || links[0].before.moves()) return std::nullopt;
    return links[0].vectors.grid();
  }

  Transform finished(const Transform& transform) const { return inverts ? invert(transform) : transform; }
};

void convert_transform(const TransformArguments& arguments, Run& run) {
  const Transform given = arguments.read(run);
  const TransformOutput output(run, arguments.output, arguments.grid(given, run),
                               detail::TransformChain::of(given).deformations.empty());
  output.save(arguments.finished(given));
}

void measure_jacobian(const TransformArguments& arguments, Run& run) {
  const Transform given = arguments.read(run);
  const std::optional<Grid> grid = arguments.grid(given, run);
  if (!grid) throw UsageError("the transform has no grid of its own; give one with --like");
  run.check_writable({*grid}, arguments.output);
  const AnyImage volumes = run.compute([&](const Call& call) {
    return jacobian_determinant(displacement_field(run.context(), arguments.finished(given), *grid), call);
  });
  run.save(volumes, arguments.output);
  const Statistics found = statistics(volumes);
  if (Json* json = run.json()) return json->update({{"least", found.minimum}, {"greatest", found.maximum}});
  fmt::print("least,greatest\n{:.6g},{:.6g}\n", found.minimum, found.maximum);
}

/// The columns that a heading names x, y and z, or none.
std::vector<std::size_t> named_columns(std::string_view heading, std::size_t axes) {
  const std::string lowered = detail::lower_case(heading);
  const std::vector<std::string_view> names = detail::cells_of(lowered);
  std::vector<std::size_t> columns;
  for (const std::string_view axis : {"x", "y", "z"}) {
    if (columns.size() == axes || std::ranges::count(names, axis) != 1) break;
    columns.push_back(static_cast<std::size_t>(std::ranges::find(names, axis) - names.begin()));
  }
  return columns.size() == axes ? columns : std::vector<std::size_t>();
}

std::vector<double> read_points(const std::filesystem::path& path, std::size_t axes) {
  detail::require_readable(path);
  const std::vector<detail::TextLine> lines = detail::read_table_lines(path);
  const std::vector<detail::TableRow> rows = detail::read_table(path, lines);
  const auto first = std::ranges::find(lines, rows[0].line, &detail::TextLine::number);
  std::string_view heading = first == lines.begin() ? std::string_view() : (first - 1)->text;
  if (heading.starts_with('#')) heading.remove_prefix(1);
  const std::vector<std::size_t> columns = named_columns(heading, axes);
  const std::size_t width = columns.empty() ? axes : detail::cells_of(heading).size();
  std::vector<double> points;
  for (const detail::TableRow& row : rows) {
    if (row.values.size() != width) {
      throw IoError(
          fmt::format("cannot read {}, line {}: it has {} numbers, not {}; a point has one per axis, unless a "
                      "heading names every column",
                      path.string(), row.line, row.values.size(), width));
    }
    for (std::size_t axis = 0; axis < axes; ++axis)
      points.push_back(row.values[columns.empty() ? axis : columns[axis]]);
  }
  return points;
}

void map_listed_points(const TransformArguments& arguments, Run& run) {
  const Transform given = arguments.read(run);
  const std::vector<double> points = read_points(arguments.points, static_cast<std::size_t>(given.axes()));
  check_table_writable(run, arguments.output);
  const std::vector<double> mapped = map_points(arguments.finished(given), points);
  const auto axes = static_cast<std::size_t>(given.axes());
  std::string text = std::string("x,y,z").substr(0, 2 * axes - 1);
  for (std::size_t i = 0; i < mapped.size(); ++i) text += fmt::format("{}{}", i % axes == 0 ? '\n' : ',', mapped[i]);
  save_table(run, arguments.output, text + '\n');
}

}  // namespace

Command transform_command() {
  const auto arguments = std::make_shared<TransformArguments>();
  const std::vector<Parameter> files{
      arguments->input_parameter(),
      file_parameter("OUT", "The transform to write: .tfm, .mat or .h5, or an image for its displacement field",
                     arguments->output),
      arguments->like_parameter()};
  return {"transform", "Compose, invert or convert a transform, or make its displacement field",
          files + arguments->parameters(), [arguments](Run& run) { convert_transform(*arguments, run); }};
}

Command jacobian_command() {
  const auto arguments = std::make_shared<TransformArguments>();
  const std::vector<Parameter> files{arguments->input_parameter(),
                                     file_parameter("OUT", "The image to write", arguments->output),
                                     arguments->like_parameter()};
  return {"jacobian", "Measure the factor by which a transform changes volumes, which is 0 or less at a fold",
          files + arguments->parameters(), [arguments](Run& run) { measure_jacobian(*arguments, run); }};
}

Command map_points_command() {
  const auto arguments = std::make_shared<TransformArguments>();
  const std::vector<Parameter> files{
      arguments->input_parameter(),
      file_parameter("POINTS", "A table with a physical point in each row", arguments->points),
      file_parameter("OUT", "The table to write, as CSV", arguments->output)};
  return {"map-points", "Take points through a transform", files + arguments->parameters(),
          [arguments](Run& run) { map_listed_points(*arguments, run); }};
}

}  // namespace clvox::cli
