#pragma once

// This folder repeats the arithmetic of ITK's classes for registration, in double, so the device needs doubles. It
// knows nothing of ITK's types, so the self-test has it in any build. What it cannot do it refuses with
// InvalidArgument.

#include "geometry/transform.hpp"
#include "plan/region.hpp"

namespace clvox::detail::exact {

/// Where the pixels of a buffer lie. The two matrices are given apart, since the last bits of an inverse matter.
struct Space {
  Region region{};                                     ///< In indices that count from the origin.
  AffineMap to_point{};                                ///< From an index. Its offset is the origin.
  std::array<Vector, 3> to_index{AffineMap().matrix};  ///< From a point less the origin.
  Vector spacing{1, 1, 1};
  int axes{3};

  Vector index_of(const Vector& point) const {
    const Vector from_origin = difference(point, to_point.offset);
    return {dot(to_index[0], from_origin), dot(to_index[1], from_origin), dot(to_index[2], from_origin)};
  }
  Vector point_of(const Index& index) const {
    Vector point = to_point.offset;
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t j = 0; j < 3; ++j) point[i] += to_point.matrix[i][j] * static_cast<double>(index[j]);
    }
    return point;
  }
  bool is_like(const Space& other) const {
    return region == other.region && to_point.offset == other.to_point.offset && to_index == other.to_index;
  }
};

}  // namespace clvox::detail::exact
