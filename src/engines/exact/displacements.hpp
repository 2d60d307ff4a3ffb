#pragma once

// ITK's filters of displacement fields. Each writes to `call.out`. A field has a real component for each axis.

#include "clvox/image/call.hpp"
#include "engines/exact/spaces.hpp"

namespace clvox::detail::exact {

/// An image, with where ITK takes its pixels to be.
struct Placed {
  AnyImage image;
  Space space;
};

/// On the grid of `first`: the displacement by it, and then by `second`, which is 0 outside. Both have one type.
CLVOX_PRIVATE_API void compose_fields(const Placed& first, const Placed& second, const Call& call);

struct Inversion {
  std::int64_t iterations{};
  double greatest_tolerance{};  ///< It ends when either error is no more than its tolerance.
  double mean_tolerance{};
  bool holds_faces{};  ///< Whether the inverse is 0 there.
};

/// In pixels, before the last iteration.
struct InverseErrors {
  double greatest;
  double mean;
};

/// Improves the inverse that `call.out` holds, by the iteration of itk::InvertDisplacementFieldImageFilter.
CLVOX_PRIVATE_API InverseErrors invert_field(const Placed& field, const Inversion& inversion, const Call& call);

/// Of the identity plus the field's derivatives along the grid's axes, each of which is multiplied by its weight.
CLVOX_PRIVATE_API void field_determinants(const AnyImage& field, const Vector& weights, const Call& call);

}  // namespace clvox::detail::exact
