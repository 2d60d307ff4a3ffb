#pragma once

#include <filesystem>

#include "clvox/tomo/geometry.hpp"

namespace clvox::detail {

/// @throws IoError, or InvalidArgument if the views make no geometry.
Geometry read_rtk_xml(const std::filesystem::path& path);

}  // namespace clvox::detail
