#include <memory>

#include "cli/command.hpp"
#include "clvox/tomo/geometry_file.hpp"
#include "io/output_file.hpp"

namespace clvox::cli {
namespace {

struct GeometryArguments {
  std::filesystem::path output;
  int views{};
  CircularView first;
  double arc{360};
};

void write(const GeometryArguments& arguments) {
  const Geometry geometry = Geometry::circle(arguments.views, arguments.first, arguments.arc);
  detail::uninterrupted([&] { write_geometry(geometry, arguments.output); });
}

}  // namespace

Command geometry_command() {
  const auto arguments = std::make_shared<GeometryArguments>();
  CircularView& first = arguments->first;
  return {"geometry",
          "Write the RTK geometry file of a circular scan about y",
          {
              file_parameter("OUT", "The XML file to write", arguments->output),
              {"--views", "N", "The number of views", into(arguments->views), true},
              {"--sid", "LENGTH", "From the source to the axis", into(first.source_to_isocenter), true},
              {"--sdd", "LENGTH", "From the source to the detector; 0 for parallel rays",
               into(first.source_to_detector), true},
              {"--arc", "DEGREES", "What the views span, without its end; negative turns backwards [360]",
               into(arguments->arc)},
              {"--first-angle", "DEGREES", "The gantry angle of the first view [0]", into(first.gantry_angle)},
              {"--offset-x", "LENGTH", "The detector's shift along its rows [0]", into(first.projection_offset_x)},
              {"--offset-y", "LENGTH", "The detector's shift along its columns [0]", into(first.projection_offset_y)},
              {"--in-plane", "DEGREES", "The detector's turn in its own plane [0]", into(first.in_plane_angle)},
              {"--out-of-plane", "DEGREES", "The tilt of source and detector towards the axis [0]",
               into(first.out_of_plane_angle)},
          },
          [arguments](Run&) { write(*arguments); }};
}

}  // namespace clvox::cli
