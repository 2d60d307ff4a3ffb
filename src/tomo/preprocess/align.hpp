#pragma once

#include "clvox/tomo/align.hpp"
#include "tomo/preprocess/preprocess.hpp"

namespace clvox::detail {

/// Over the views.
double mean_offset_y(const Geometry& geometry);

/// align() for projections that are yet to be made. The axis is reported in the columns of `frames`, which cropping
/// and binning have not touched.
Geometry aligned(PreparedScan scan, const Context& context, const Grid& frames, const AlignOptions& options,
                 const Call& call);

}  // namespace clvox::detail
