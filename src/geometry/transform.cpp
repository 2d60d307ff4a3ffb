#include "geometry/transform.hpp"

#include <cmath>

#include "image/checks.hpp"
#include "image/doubles.hpp"

namespace clvox {

using namespace detail;

namespace {

using Matrix = std::array<Vector, 3>;

double cofactor(const Matrix& m, int row, int column) {
  const auto at = [&](int down, int right) { return m.at((row + down) % 3).at((column + right) % 3); };
  return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
}

Vector finite_values(std::string_view name, const std::vector<double>& values, std::size_t axes) {
  if (!values.empty() && values.size() != axes) {
    throw InvalidArgument(
        fmt::format("transform: the {} has {} values but the matrix has {} rows", name, values.size(), axes));
  }
  Vector all{};
  for (std::size_t i = 0; i < values.size(); ++i) {
    require(std::isfinite(values[i]), fmt::format("transform: a value of the {}", name), values[i], "finite");
    all.at(i) = values[i];
  }
  return all;
}

Transform deformation(std::string_view name, const AnyImage& vectors, bool is_bspline) {
  const int axes = vectors.grid().axes();
  if (vectors.components() != axes) {
    throw InvalidArgument(fmt::format(
        "transform: the {} has {} axes but its pixels have {}; it needs one per axis", name, axes,
        vectors.components() == 1 ? std::string("1 component") : fmt::format("{} components", vectors.components())));
  }
  return TransformChain{.axes = axes, .deformations = {{{}, computable(vectors, {}), is_bspline}}}.transform();
}

}  // namespace

Vector AffineMap::operator()(const Vector& x) const {
  Vector y = offset;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) y.at(row) += matrix.at(row).at(column) * x.at(column);
  }
  return y;
}

AffineMap AffineMap::inverse() const {
  AffineMap back;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      back.matrix.at(column).at(row) = cofactor(matrix, row, column) / determinant(matrix);
    }
  }
  back.offset = back({-offset[0], -offset[1], -offset[2]});
  return back;
}

namespace detail {

AffineMap operator*(const AffineMap& second, const AffineMap& first) {
  AffineMap both{.matrix = {}, .offset = second(first.offset)};
  for (std::size_t row = 0; row < 3; ++row) {
    for (std::size_t column = 0; column < 3; ++column) {
      for (std::size_t k = 0; k < 3; ++k) both.matrix[row][column] += second.matrix[row][k] * first.matrix[k][column];
    }
  }
  return both;
}

AffineMap index_to_point(const Grid& grid) {
  AffineMap map;
  Vector start{};
  for (int axis = 0; axis < 3; ++axis) {
    for (int row = 0; row < 3; ++row) map.matrix.at(row).at(axis) = grid.direction(row, axis) * grid.spacing(axis);
    start.at(axis) = static_cast<double>(grid.start(axis));
  }
  map.offset = grid.point(start);
  return map;
}

}  // namespace detail

TransformChain TransformChain::of(const Transform& transform) {
  return transform.chain_ ? *transform.chain_ : TransformChain{};
}

Transform TransformChain::transform() const {
  Transform made;
  made.chain_ = std::make_shared<const TransformChain>(*this);
  return made;
}

Transform Transform::translation(const std::vector<double>& offset) {
  require(!offset.empty() && offset.size() <= 3, "transform: the number of offsets", offset.size(), "1, 2 or 3");
  const AffineMap map{.offset = finite_values("offset", offset, offset.size())};
  return TransformChain{.axes = static_cast<int>(offset.size()), .last = map}.transform();
}

Transform Transform::affine(const std::vector<double>& matrix, const std::vector<double>& offset,
                            const std::vector<double>& center) {
  const int axes = matrix.size() == 9 ? 3 : matrix.size() == 4 ? 2 : 1;
  require(std::ssize(matrix) == axes * axes, "transform: the number of values in the matrix", matrix.size(),
          "1, 4 or 9");
  AffineMap map;
  double full_volume = 1;  // The determinant that rows of these lengths have at right angles.
  for (int row = 0; row < axes; ++row) {
    const auto first = matrix.begin() + row * axes;
    const Vector values = map.matrix.at(row) = finite_values("matrix", {first, first + axes}, axes);
    full_volume *= std::hypot(values[0], values[1], values[2]);
  }
  if (!(std::abs(determinant(map.matrix)) > 1e-12 * full_volume)) {
    std::string list;
    for (const double value : matrix) list += fmt::format("{}{}", list.empty() ? "" : ", ", value);
    throw InvalidArgument(
        fmt::format("transform: the matrix ({}) is singular: its determinant is {}", list, determinant(map.matrix)));
  }
  const Vector pivot = finite_values("center", center, axes);
  const Vector turned = map(pivot);
  map.offset = finite_values("offset", offset, axes);
  for (int axis = 0; axis < axes; ++axis) map.offset.at(axis) += pivot.at(axis) - turned.at(axis);
  return TransformChain{.axes = axes, .last = map}.transform();
}

Transform Transform::displacement_field(const AnyImage& field) {
  return deformation("displacement field", field, false);
}

Transform Transform::bspline(const AnyImage& coefficients) {
  const Grid& grid = coefficients.grid();
  for (int axis = 0; axis < grid.axes(); ++axis) {
    require(grid.size(axis) >= 4, fmt::format("transform: the number of control points along {}", axis_name(axis)),
            grid.size(axis), "at least 4");
  }
  return deformation("image of B-spline coefficients", coefficients, true);
}

Transform Transform::then(const Transform& next) const {
  if (axes() == 0 || next.axes() == 0) return axes() == 0 ? next : *this;
  if (axes() != next.axes()) {
    throw InvalidArgument(
        fmt::format("transform: one of {} axes cannot be followed by one of {}", axes(), next.axes()));
  }
  TransformChain both = *next.chain_;
  AffineMap& joint = both.deformations.empty() ? both.last : both.deformations.front().before;
  joint = joint * chain_->last;
  both.deformations.insert(both.deformations.begin(), chain_->deformations.begin(), chain_->deformations.end());
  return both.transform();
}

int Transform::axes() const { return chain_ ? chain_->axes : 0; }

}  // namespace clvox
