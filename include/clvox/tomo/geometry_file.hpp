#pragma once

#include <filesystem>

#include "clvox/tomo/geometry.hpp"

namespace clvox {

/// Reads RTK's geometry XML, version 2 or 3. A view's Matrix may be left out; one that is there must agree.
/// @throws IoError naming the line, if the file is missing, cut off or inconsistent.
CLVOX_API Geometry read_geometry(const std::filesystem::path& path);

/// Writes RTK's geometry XML, version 3. The file appears only when it is complete. @throws IoError
CLVOX_API void write_geometry(const Geometry& geometry, const std::filesystem::path& path);

}  // namespace clvox
