#pragma once

#include <filesystem>
#include <vector>

#include "clvox/tomo/geometry.hpp"

namespace clvox {

/// What a table of 12 numbers per view holds.
enum class GeometryRows {
  automatic,       ///< Vectors if they look like a detector's, and matrices if each takes three lines.
  cone_vec,        ///< ASTRA's source, detector's middle, u and v. Its (x, y, z) is (x, −z, y) here.
  parallel3d_vec,  ///< The same with the rays' direction first.
  matrices,        ///< Each 3 × 4, by rows.
};

struct GeometryFileOptions {
  GeometryRows rows{};
};

/// Reads RTK's XML of version 2 or 3, a Nikon .xtekct with the angle file beside it, or a table of vectors or matrices.
/// @throws IoError naming the line, if the file is missing, cut off or inconsistent.
CLVOX_API Geometry read_geometry(const std::filesystem::path& path, const GeometryFileOptions& options = {});

/// Reads a list of angles as they are written: alone or each after its number, or a Nikon .ang or _ctdata.txt.
/// @throws IoError naming the line.
CLVOX_API std::vector<double> read_angles(const std::filesystem::path& path);

/// Writes RTK's geometry XML, version 3, which has no place for a pixel size. The file appears only when it is
/// complete.
/// @throws IoError; InvalidArgument unless the geometry has_parameters().
CLVOX_API void write_geometry(const Geometry& geometry, const std::filesystem::path& path);

}  // namespace clvox
