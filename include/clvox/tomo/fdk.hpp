#pragma once

#include "clvox/image/call.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox {

/// Both weightings apply only to scans that need them, and a notice says when they do.
struct FdkOptions {
  bool short_scan_weights{true};          ///< Parker's, if the views leave a gap of 20° or more.
  bool displaced_detector_weights{true};  ///< If the axis is well off the detector's middle.
};

/// Reconstructs attenuation per unit length on `volume` by filtered backprojection, as RTK's FDK does.
///
/// `projections` holds line integrals of any pixel type: u and v along its first two axes, in physical coordinates,
/// and one view per slice. The result is float32.
/// @throws InvalidArgument if the numbers of views differ, the detector is cylindrical, or the axis misses it.
CLVOX_API AnyImage fdk(const AnyImage& projections, const Geometry& geometry, const Grid& volume,
                       const FdkOptions& options = {}, const Call& call = {});

/// The centred grid that covers the scan's field of view at the detector's resolution.
CLVOX_API Grid field_of_view(const Grid& projections, const Geometry& geometry);

}  // namespace clvox
