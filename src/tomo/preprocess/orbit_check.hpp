#pragma once

// Whether a scan's views fit the circle that they are taken to lie on. Each test says yes only on clear evidence, so
// a symmetric object, or one that noise hides, contradicts nothing. `rows` are PreparedScan's.

#include "clvox/tomo/geometry.hpp"
#include "tomo/preprocess/sinogram.hpp"

namespace clvox::detail {

/// Whether angles that have no unit span from about half a turn to a whole one if they are radians.
CLVOX_PRIVATE_API bool look_like_radians(const std::vector<double>& angles);

enum class Turn {
  whole,           ///< As far as the views tell.
  whole_with_end,  ///< The last view repeats the first.
  other,
};

/// How far the scan really turned, if its geometry has even steps over 360 degrees without their end.
Turn turn_of(const std::vector<Sinogram>& rows, const Geometry& geometry);

/// The same views with their angles from the first multiplied by `factor`. -1 is the other sense of rotation.
CLVOX_PRIVATE_API Geometry with_turn_scaled(const Geometry& geometry, double factor);

/// Whether a cone beam's rays agree clearly better with their opposites under the other sense of rotation.
bool turns_the_other_way(const std::vector<Sinogram>& rows, const Geometry& geometry);

}  // namespace clvox::detail
