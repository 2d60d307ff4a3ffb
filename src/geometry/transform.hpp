#pragma once

#include <array>
#include <vector>

#include "clvox/filters/transform.hpp"
#include "geometry/vectors.hpp"

namespace clvox::detail {

/// matrix · x + offset. With fewer than three axes the others map to themselves.
struct AffineMap {
  std::array<Vector, 3> matrix{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vector offset{};

  Vector operator()(const Vector& x) const;
  AffineMap inverse() const;
  /// Whether it is not the identity.
  bool moves() const { return matrix != AffineMap().matrix || offset != Vector{}; }
  /// The map that applies `first`, and then `second`.
  friend CLVOX_PRIVATE_API AffineMap operator*(const AffineMap& second, const AffineMap& first);
};

/// From indices, counted from the grid's first pixel, to physical points.
AffineMap index_to_point(const Grid& grid);

/// An affine map, and then the addition of the vector that an image has for the mapped point.
struct Deformation {
  AffineMap before;
  AnyImage vectors;
  bool is_bspline;
};

/// What a Transform does: the deformations in turn, and then `last`.
struct TransformChain {
  int axes{};
  std::vector<Deformation> deformations{};
  AffineMap last{};

  CLVOX_PRIVATE_API static TransformChain of(const Transform& transform);
  Transform transform() const;
};

}  // namespace clvox::detail
