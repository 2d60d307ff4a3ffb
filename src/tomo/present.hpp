#pragma once

#include "clvox/tomo/present.hpp"
#include "plan/recipe.hpp"

namespace clvox::detail {

Recipe presented(Recipe volume, const PresentOptions& options, PixelType type);

}  // namespace clvox::detail
