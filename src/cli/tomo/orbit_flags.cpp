#include "cli/tomo/orbit_flags.hpp"

namespace clvox::cli {

std::function<void(std::string_view)> or_auto(std::function<void(std::string_view)> take, bool& automatic) {
  return [take = std::move(take), &automatic](std::string_view text) {
    automatic = text == "auto";
    if (!automatic) take(text);
  };
}

std::vector<Parameter> OrbitFlags::parameters() {
  return {
      {"--geometry", "FILE", "RTK's XML, a Nikon .xtekct, or a table of ASTRA's vectors or of matrices", into(file_)},
      choice_parameter("--rows", "What the table's rows are",
                       {&file_options_.rows, {"automatic", "cone_vec", "parallel3d_vec", "matrices"}}),
      {"--sid", "LENGTH", "Without such a file: from the source to the axis", into_millimetres(settings.sid)},
      {"--sdd", "LENGTH", "From the source to the detector; 0 for parallel rays", into_millimetres(settings.sdd)},
      {"--parallel", "", "The rays are parallel", into(settings.parallel)},
      {"--angles", "FILE", "A list of the views' angles: in degrees, unless its heading says radians",
       into(angles_file_)},
      {"--radians", "", "The angles in files are in radians", into(settings.radians)},
      {"--arc", "DEGREES", "Without a list: what the views span; negative turns backwards [360]", into(settings.arc)},
      {"--inclusive", "", "The last view is at the arc's end, and not a step before it", into(settings.inclusive)},
      {"--first-angle", "DEGREES", "Added to every angle [0]", into(settings.first_angle)},
      {"--reverse", "", "The angles count the other way", into(settings.reverse)},
      {"--offset-x", "LENGTH", "The detector's shift along its rows [0]", into_millimetres(settings.offset_x)},
      {"--offset-y", "LENGTH|auto", "The detector's shift along its columns [0]",
       or_auto(into_millimetres(settings.offset_y), settings.find_offset)},
      {"--in-plane", "DEGREES", "The detector's turn in its own plane [0]", into(settings.in_plane)},
      {"--out-of-plane", "DEGREES", "The tilt of source and detector towards the axis [0]",
       into(settings.out_of_plane)},
      {"--flip-u", "", "The views are mirrored from left to right", into(settings.flip_u)},
      {"--flip-v", "", "The views are mirrored from top to bottom", into(settings.flip_v)},
  };
}

std::optional<std::int64_t> OrbitFlags::read_files() {
  detail::check_orbit_settings(settings, !file_.empty(), !angles_file_.empty());
  if (!file_.empty()) return settings.geometry.emplace(read_geometry(file_, file_options_)).size();
  if (angles_file_.empty()) return std::nullopt;
  settings.angles = read_angles(angles_file_, {settings.radians ? AngleUnit::radians : AngleUnit::automatic});
  return settings.angles.size();
}

}  // namespace clvox::cli
