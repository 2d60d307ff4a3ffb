#pragma once

#include <array>
#include <vector>

#include "clvox/filters/transform.hpp"

namespace clvox::detail {

using Vector3 = std::array<double, 3>;

double determinant(const std::array<Vector3, 3>& m);

/// matrix · x + offset. With fewer than three axes the others map to themselves.
struct AffineMap {
  std::array<Vector3, 3> matrix{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Vector3 offset{};

  Vector3 operator()(const Vector3& x) const;
  AffineMap inverse() const;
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

  static TransformChain of(const Transform& transform);
  Transform transform() const;
};

}  // namespace clvox::detail
