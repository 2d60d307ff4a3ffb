#include "clvox/tomo/fdk.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "cli/command.hpp"
#include "clvox/error.hpp"
#include "clvox/io/image_file.hpp"
#include "clvox/tomo/geometry_file.hpp"

namespace clvox::cli {
namespace {

struct FdkArguments {
  std::filesystem::path projections;
  std::filesystem::path output;
  std::filesystem::path geometry;
  std::vector<std::int64_t> size;
  std::vector<double> spacing;
  std::vector<double> origin;
  FdkOptions options;
};

double extent(const Grid& grid, int axis) { return static_cast<double>(grid.size(axis)) * grid.spacing(axis); }

Grid covering_with_spacing(const Grid& field, const std::vector<double>& spacing) {
  const Grid voxel({1, 1, 1}, {.spacing = for_each_axis("--spacing", spacing, 3)});
  std::vector<std::int64_t> size(3);
  for (int axis = 0; axis < 3; ++axis) {
    const double voxels = std::ceil(extent(field, axis) / voxel.spacing(axis) - 1e-6);  // Not one more for rounding.
    size[axis] = static_cast<std::int64_t>(std::clamp(voxels, 1.0, 0x1p62));
  }
  return Grid::centered(size, spacing);
}

Grid covering_with_size(const Grid& field, const std::vector<std::int64_t>& size) {
  const Grid counts(for_each_axis("--size", size, 3));
  std::vector<double> spacing(3);
  for (int axis = 0; axis < 3; ++axis) spacing[axis] = extent(field, axis) / static_cast<double>(counts.size(axis));
  if (size.size() == 1) spacing = {*std::max_element(spacing.begin(), spacing.end())};  // A cube of cubic voxels.
  return Grid::centered(counts.sizes(), spacing);
}

Grid centered_grid(const FdkArguments& arguments, const Grid& projections, const Geometry& geometry) {
  if (!arguments.size.empty() && !arguments.spacing.empty()) {
    return Grid::centered(for_each_axis("--size", arguments.size, 3), for_each_axis("--spacing", arguments.spacing, 3));
  }
  const Grid field = field_of_view(projections, geometry);
  if (!arguments.size.empty()) return covering_with_size(field, arguments.size);
  return arguments.spacing.empty() ? field : covering_with_spacing(field, arguments.spacing);
}

void reconstruct(const FdkArguments& arguments, Run& run) {
  const Grid stack = read_image_info(arguments.projections).grid;
  const Geometry geometry = read_geometry(arguments.geometry);
  if (static_cast<std::size_t>(stack.size(2)) != geometry.size()) {
    throw InvalidArgument(fmt::format("fdk: {} holds {} view{} but {} describes {}", arguments.projections.string(),
                                      stack.size(2), stack.size(2) == 1 ? "" : "s", arguments.geometry.string(),
                                      geometry.size()));
  }
  Grid volume = centered_grid(arguments, stack, geometry);
  if (!arguments.origin.empty()) {
    GridOptions moved = volume.options();
    moved.origin = for_each_axis("--origin", arguments.origin, 3);
    volume = Grid(volume.sizes(), moved);
  }
  check_writable({volume}, arguments.output);

  const AnyImage projections = read_image(run.context(), arguments.projections);
  const auto operation = [&](const Call& call) { return fdk(projections, geometry, volume, arguments.options, call); };
  write_image(run.compute(operation), arguments.output);
}

std::function<void(std::string_view)> turns_off(bool& option) {
  return [&option](std::string_view given) { option = given != "true"; };
}

}  // namespace

Command fdk_command() {
  const auto arguments = std::make_shared<FdkArguments>();
  FdkOptions& options = arguments->options;
  return {"fdk",
          "Reconstruct a circular scan by filtered backprojection",
          {
              file_parameter("PROJECTIONS", "Line integrals, one view per slice", arguments->projections),
              file_parameter("OUT", "The volume to write", arguments->output),
              {"--geometry", "FILE", "The scan's RTK geometry", into(arguments->geometry), true},
              {"--size", "X[,Y,Z]", "The number of voxels [enough to cover the field of view]", into(arguments->size)},
              {"--spacing", "X[,Y,Z]", "The distance between voxels [from --size, else the detector's resolution]",
               into(arguments->spacing)},
              {"--origin", "X[,Y,Z]", "The centre of the first voxel [so that the volume is centred]",
               into(arguments->origin)},
              {"--no-short-scan-weights", "", "Do not weight a scan of less than a full turn",
               turns_off(options.short_scan_weights)},
              {"--no-displaced-detector-weights", "", "Do not weight a detector that is off the axis",
               turns_off(options.displaced_detector_weights)},
          },
          [arguments](Run& run) { reconstruct(*arguments, run); }};
}

}  // namespace clvox::cli
