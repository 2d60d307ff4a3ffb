#include "filters/measure/shape_geometry.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clvox::detail {
namespace {

using std::numbers::pi;

/// Direction `i` of `count` that are spread evenly over half of the circle or the sphere.
Vector spread_direction(int i, int count, int axes) {
  const double share = (i + 0.5) / count;
  if (axes < 3) return {std::cos(pi * share), std::sin(pi * share), 0};
  const double turn = 2 * pi * std::numbers::phi * i;
  const double radius = std::sqrt(1 - share * share);
  return {radius * std::cos(turn), radius * std::sin(turn), share};
}

/// One of Jacobi's rotations, which clears the entry (p, q). `vectors` are the rows of the rotations so far.
void rotate_away(std::array<Vector, 3>& matrix, std::array<Vector, 3>& vectors, std::size_t p, std::size_t q) {
  if (std::abs(matrix[p][q]) <= 1e-15 * (matrix[p][p] + matrix[q][q])) return;
  const double angle = std::atan2(2 * matrix[p][q], matrix[p][p] - matrix[q][q]) / 2;
  const auto turn = [c = std::cos(angle), s = std::sin(angle)](double& a, double& b) {
    const double first = a;
    a = c * first + s * b;
    b = c * b - s * first;
  };
  for (Vector& row : matrix) turn(row[p], row[q]);
  for (std::size_t i = 0; i < 3; ++i) {
    turn(matrix[p][i], matrix[q][i]);
    turn(vectors[p][i], vectors[q][i]);
  }
}

}  // namespace

// Each direction stands for the share of all directions that are nearest to it, which depends on the spacing.
std::vector<double> crofton_weights(const AffineMap& to_point, int axes) {
  if (axes == 1) return {1};
  const AffineMap to_step{.matrix = to_point.matrix};
  std::vector<Vector> steps;
  std::vector<Vector> directions;
  for (int place = 14; place < (axes == 3 ? 27 : 18); ++place) {
    const std::array offset{place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1};
    steps.push_back(to_step({1.0 * offset[0], 1.0 * offset[1], 1.0 * offset[2]}));
    directions.push_back(normalized(steps.back()));
  }
  const int samples = axes == 3 ? 1 << 14 : 1 << 12;
  const double each = (axes == 3 ? 2 : pi / 2) * std::abs(determinant(to_point.matrix)) / samples;
  std::vector<double> weights(steps.size());
  for (int i = 0; i < samples; ++i) {
    const auto closeness = [way = spread_direction(i, samples, axes)](const Vector& to) {
      return std::abs(dot(way, to));
    };
    const auto nearest = std::ranges::max_element(directions, {}, closeness) - directions.begin();
    weights[nearest] += each / length_of(steps[nearest]);
  }
  return weights;
}

// Two points are no farther apart than the sum of their distances from the middle, which rules most pairs out.
double diameter_of(std::vector<Vector> points) {
  Vector least = points.at(0);
  Vector most = least;
  for (const Vector& point : points) {
    for (std::size_t a = 0; a < 3; ++a) {
      least[a] = std::min(least[a], point[a]);
      most[a] = std::max(most[a], point[a]);
    }
  }
  const Vector middle = scaled(moved(least, most), 0.5);
  for (Vector& point : points) point = difference(point, middle);
  std::ranges::sort(points, std::greater(), [](const Vector& point) { return dot(point, point); });
  std::vector<double> reach(points.size());
  std::ranges::transform(points, reach.begin(), length_of);
  double best = 0;
  for (std::size_t i = 0; i < points.size() && 2 * reach[i] > best; ++i) {
    double square = 0;
    for (std::size_t j = i + 1; j < points.size() && reach[i] + reach[j] > best; ++j) {
      const Vector between = difference(points[i], points[j]);
      square = std::max(square, dot(between, between));
    }
    best = std::max(best, std::sqrt(square));
  }
  return best;
}

std::vector<PrincipalAxis> principal_axes(std::array<Vector, 3> covariance, int axes) {
  std::array<Vector, 3> vectors = AffineMap().matrix;
  for (int sweep = 0; sweep < 8; ++sweep) {
    for (int p = 0; p < axes; ++p) {
      for (int q = p + 1; q < axes; ++q) rotate_away(covariance, vectors, p, q);
    }
  }
  std::vector<PrincipalAxis> all;
  for (int i = 0; i < axes; ++i) {
    const double largest = std::ranges::max(vectors.at(i), {}, [](double part) { return std::abs(part); });
    all.push_back({std::max(covariance.at(i).at(i), 0.0), moved({}, vectors.at(i), largest < 0 ? -1 : 1)});
  }
  std::ranges::stable_sort(all, std::greater(), &PrincipalAxis::variance);
  return all;
}

}  // namespace clvox::detail
