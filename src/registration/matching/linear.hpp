#pragma once

// The stages whose transform is linear.

#include <vector>

#include "clvox/registration/register.hpp"
#include "registration/matching/pyramid.hpp"

namespace clvox::detail::matching {

/// Runs the options' linear stages from `start`, and adds their levels. The maps are between the working spaces.
/// They make up that `share` of the progress.
/// @throws InvalidArgument if the images do not overlap; Error if they do not match.
AffineMap register_linear(const PyramidPair& images, const AffineMap& start, const RegisterOptions& options,
                          Share share, std::vector<RegistrationLevel>& levels);

/// The share of the fixed image's known pixels that the map takes to known ones.
double overlap_of(const PyramidPair& images, const AffineMap& map);

}  // namespace clvox::detail::matching
