#include <fmt/core.h>

#include <memory>
#include <numeric>

#include "base/limits.hpp"
#include "cli/tomo/orbit_flags.hpp"
#include "clvox/error.hpp"

namespace clvox::cli {
namespace {

struct GeometryArguments {
  std::filesystem::path output;
  std::optional<int> views;
  OrbitFlags orbit;
};

void write(GeometryArguments& arguments, Run& run) {
  const auto listed = arguments.orbit.read_files();
  if (listed.has_value() == arguments.views.has_value())
    throw UsageError("geometry: give one of --views, --angles and --geometry");
  if (!listed && *arguments.views < 1) {
    throw InvalidArgument(fmt::format("geometry: the number of views is {}; it must be at least 1", *arguments.views));
  }
  if (arguments.orbit.settings.find_offset)
    throw UsageError("geometry: --offset-y auto needs a scan; see clvox center");
  ScanInfo scan{.all_views = listed ? *listed : *arguments.views};
  detail::require_view_count(scan.all_views);
  scan.picked.resize(scan.all_views);
  std::iota(scan.picked.begin(), scan.picked.end(), 0);
  const Geometry geometry = detail::orbit_of(scan, arguments.orbit.settings);
  run.save(geometry, arguments.output);
  if (const auto& pixel = geometry.pixel_size()) {
    run.notify({Notice::Level::warning,
                fmt::format("the file has no place for the pixels' size; use it with --pixel {:.9g},{:.9g}",
                            (*pixel)[0], (*pixel)[1])});
  }
}

}  // namespace

Command geometry_command() {
  const auto arguments = std::make_shared<GeometryArguments>();
  return {"geometry", "Write the RTK geometry file of a scan about y, from flags or from another file",
          std::vector{file_parameter("OUT", "The XML file to write", arguments->output),
                      {"--views", "N", "The number of views", into(arguments->views)}} +
              arguments->orbit.parameters(),
          [arguments](Run& run) { write(*arguments, run); }};
}

}  // namespace clvox::cli
