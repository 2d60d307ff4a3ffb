#pragma once

// What a scan about y sees from all sides.

#include "clvox/tomo/geometry.hpp"
#include "plan/step.hpp"

namespace clvox::detail {

/// A cylinder about y with a cone at each end. It mirrors FieldOfView in kernels/tomo/field_of_view.cl.
struct FieldOfView {
  float radius;
  float low, low_slope;  ///< At distance r from the axis, y runs from low + low_slope * r
  float high, high_slope;
};

/// With `long_side`, a ray counts if either it or its opposite meets the detector.
FieldOfView field_of_view_of(const Grid& projections, const Geometry& geometry, bool long_side);

/// Sets the voxels of the step's output that lie outside it to 0.
void mask_outside(Step& step, const FieldOfView& field);

}  // namespace clvox::detail
