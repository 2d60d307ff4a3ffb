#pragma once

// A scan's geometry from the command line.

#include "cli/command.hpp"
#include "clvox/tomo/geometry_file.hpp"

namespace clvox::cli {

class OrbitFlags {
 public:
  /// They write into this object.
  std::vector<Parameter> parameters();

  /// Reads the files that the flags name, and says how many views they have, if they do.
  std::optional<std::int64_t> read_files();

  /// Whether the geometry is a file's, and so has its own axis.
  bool from_file() const { return !file_.empty(); }
  bool places_axis() const { return from_file() || offset_x_.has_value(); }
  bool tilts_axis() const { return from_file() || in_plane_.has_value(); }
  /// The file that gives the number of views.
  std::string source() const { return (from_file() ? file_ : angles_file_).string(); }

  /// The flags come before what the scan's own files say.
  Geometry geometry(std::int64_t views, const std::optional<Geometry>& own,
                    const std::vector<double>& own_angles) const;

 private:
  Geometry from_flags(std::int64_t views, const std::vector<double>& own_angles) const;
  bool has_circle_flags() const;

  std::filesystem::path file_;
  GeometryFileOptions file_options_;
  std::filesystem::path angles_file_;
  std::optional<Geometry> read_;
  std::vector<double> angles_;
  std::optional<double> sid_, sdd_, arc_, first_angle_, offset_x_, offset_y_, in_plane_, out_of_plane_;
  bool parallel_{}, radians_{}, inclusive_{}, reverse_{}, flip_u_{}, flip_v_{};
};

}  // namespace clvox::cli
