#pragma once

// The search for where the linear stages begin.

#include "clvox/registration/register.hpp"
#include "registration/matching/pyramid.hpp"

namespace clvox::detail::matching {

/// Tries thousands of transforms at the coarsest level, improves the best, and gives the best of those. They are
/// `given` after a change that `freest` allows. Another must score `margin` times as high to replace it.
AffineMap find_start(const PyramidPair& images, const AffineMap& given, Stage freest, double margin);

}  // namespace clvox::detail::matching
