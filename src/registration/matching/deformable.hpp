#pragma once

// The deformable stage.

#include <vector>

#include "clvox/registration/register.hpp"
#include "registration/matching/pyramid.hpp"

namespace clvox::detail::matching {

struct Deformed {
  AnyImage field;  ///< The transform is this field, and then the linear map.
  double overlap;
};

/// Finds a field on `grid`, which is the fixed image's, and adds the levels. `linear` is between the working spaces.
Deformed register_deformable(const PyramidPair& images, const Grid& grid, const AffineMap& linear,
                             const RegisterOptions& options, Share share, std::vector<RegistrationLevel>& levels);

}  // namespace clvox::detail::matching
