#pragma once

#include "clvox/runtime/kernel_manager.hpp"
#include "plan/region.hpp"

namespace clvox::detail {

/// NETWORK: branch-free code for the medians of `count` pixels in a row along `axis`, an even number or 1. Each layer
/// across that axis is sorted once, and two neighbouring pixels share the merging of the layers that they have in
/// common.
///
/// The steps are GET(n, dx, dy, dz), LOW(n, a, b) and HIGH(n, a, b), which define value n, and PUT(pixel, n).
/// REST(n, a, b, low, number) is a HIGH whose LOW is value `low`; they are numbered from 0.
Define median_network(const Index& radius, int axis, int count);

/// The same work for a box of five layers along z, in pieces that a loop repeats: see median_columns in
/// kernels/filters/smoothing/median.cl. They pass values on by KEEP(place, n) and TAKE(n, place).
Defines median_column_steps(const Index& radius);

}  // namespace clvox::detail
