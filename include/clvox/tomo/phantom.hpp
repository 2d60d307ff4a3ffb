#pragma once

#include <array>
#include <vector>

#include "clvox/image/call.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox {

struct Ellipsoid {
  std::array<double, 3> center{};
  std::array<double, 3> semi_axes{1, 1, 1};
  double angle{};     ///< About y, in degrees, turning its first axis from x towards z.
  double density{1};  ///< Added to that of whatever else is there.
};

using Phantom = std::vector<Ellipsoid>;

/// Kak and Slaney's 3D Shepp-Logan head, upright along y, in the cube from -half_width to half_width.
/// The skull's density is 2, the brain's 1.02, and the features in it lie between 1.00 and 1.06.
CLVOX_API Phantom shepp_logan(double half_width);

/// The phantom's density at the centre of each pixel of `grid`, as float32.
/// @throws InvalidArgument if a semi-axis is not positive or a value is not finite.
CLVOX_API AnyImage draw_phantom(const Context& context, const Phantom& phantom, const Grid& grid,
                                const Call& call = {});

/// The exact line integral through the centre of each detector pixel, as float32 with one slice per view.
/// `detector` has two axes, u and v. Rays begin at the source, and do not end at the detector.
CLVOX_API AnyImage project_phantom(const Context& context, const Phantom& phantom, const Geometry& geometry,
                                   const Grid& detector, const Call& call = {});

}  // namespace clvox
