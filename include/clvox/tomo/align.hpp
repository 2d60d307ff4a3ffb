#pragma once

// Finding a circular scan's geometry from its views.

#include "clvox/image/call.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox {

/// What is to be found. All else stays as the geometry has it.
struct AlignOptions {
  bool center{true};  ///< Where the axis crosses the detector's middle row, as find_axis() finds it.
  bool tilt{true};    ///< The axis's tilt on the detector, as find_axis() finds it.
  /// The detector's offset along the axis, and so the row that a cone beam's orbit lies in: where the volume is
  /// sharpest, within a quarter of the detector's height. It takes a whole turn. Parallel rays have no such row.
  bool offset{true};
  /// How far the object has moved in each view, which becomes a shift of that view's detector. Each view is matched to
  /// the projection of a reconstruction from all, over and over.
  bool drift{};
};

/// The geometry that fits the views best. `projections` holds line integrals. Notices say what was found.
/// @throws InvalidArgument as find_axis() and fdk() do.
CLVOX_API Geometry align(const AnyImage& projections, const Geometry& geometry, const AlignOptions& options = {},
                         const Call& call = {});

}  // namespace clvox
