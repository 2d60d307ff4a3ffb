#pragma once

#include "itk/factory.hpp"

namespace clvox_itk::detail {

/// The build writes a source for each type of image, which adds its classes when the library is loaded.
Overrides& plugin_overrides();

}  // namespace clvox_itk::detail
