#pragma once

// What a scan about y sees from all sides.

#include "plan/step.hpp"
#include "tomo/geometry/half_space.hpp"

namespace clvox::detail {

/// A field of view: the voxels that lie in all of these half spaces, by their indices from the volume's first.
using FieldOfView = std::vector<HalfSpace>;

/// The views whose beams bound the field of view closely enough: a few degrees apart, and those beside a gap.
std::vector<std::size_t> bounding_views(const Geometry& geometry);

/// Whether the isocentre lands between the detector's first row and its last in some view.
bool rows_cover_isocentre(const Grid& projections, const Geometry& geometry);

/// Whether any voxel of a volume of that size lies in the field of view.
bool holds_a_voxel(const FieldOfView& field, const Index& size);

/// Sets the voxels of the step's output that lie outside the field of view to 0.
void mask_outside(Step& step, const FieldOfView& field);

}  // namespace clvox::detail
