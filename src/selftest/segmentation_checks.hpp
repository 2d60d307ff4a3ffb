#pragma once

// Further parts of segmentation_checks().

#include "selftest/check.hpp"

namespace clvox::selftest {

Checks shape_checks();
Checks contrast_checks();

}  // namespace clvox::selftest
