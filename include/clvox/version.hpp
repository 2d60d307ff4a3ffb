#pragma once

#include <string_view>

#include "clvox/export.hpp"

/// The version of these headers. Programs compile against any later one with the same major number.
#define CLVOX_VERSION "0.1.0"
// NOLINTBEGIN(modernize-macro-to-enum): they are for #if.
#define CLVOX_VERSION_MAJOR 0
#define CLVOX_VERSION_MINOR 1
#define CLVOX_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

namespace clvox {

/// The version of the library that is running, such as "0.1.0". A shared library may be newer than CLVOX_VERSION.
CLVOX_API std::string_view version();

}  // namespace clvox
