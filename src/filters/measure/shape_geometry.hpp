#pragma once

// The geometry behind the shapes of labels.

#include <vector>

#include "geometry/transform.hpp"

namespace clvox::detail {

/// For each direction to a neighbour, as label_surface.cl numbers them: the surface that one crossing stands for.
/// `to_point` gives the steps along the axes.
std::vector<double> crofton_weights(const AffineMap& to_point, int axes);

/// The greatest distance between two of the points.
double diameter_of(std::vector<Vector> points);

struct PrincipalAxis {
  double variance;
  Vector direction;  ///< Its largest component is positive.
};

/// Those of a symmetric matrix, the greatest variance first.
std::vector<PrincipalAxis> principal_axes(std::array<Vector, 3> covariance, int axes);

}  // namespace clvox::detail
