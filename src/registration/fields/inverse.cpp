// Transforms that are made from the fields of another: its inverse, and its extension.

#include <algorithm>
#include <cmath>
#include <vector>

#include "clvox/filters/rearrange.hpp"
#include "clvox/filters/statistics.hpp"
#include "clvox/registration/transforms.hpp"
#include "image/checks.hpp"
#include "plan/plan.hpp"
#include "registration/fields/fields.hpp"
#include "registration/launcher.hpp"

namespace clvox {

using namespace detail;
using namespace detail::matching;

namespace {

/// The grid of that size whose indices `to_grid` takes to those of `grid`. It only scales and shifts.
Grid regridded(const Grid& grid, const Index& size, const AffineMap& to_grid) {
  const auto axes = static_cast<std::size_t>(grid.axes());
  const Vector origin = index_to_point(grid)(to_grid.offset);
  std::vector<double> spacing(axes);
  for (std::size_t i = 0; i < axes; ++i) spacing[i] = grid.spacing(static_cast<int>(i)) * to_grid.matrix[i][i];
  return Grid({size.begin(), size.begin() + grid.axes()},
              {spacing, std::vector(origin.begin(), origin.begin() + grid.axes()), grid.options().direction});
}

/// A spline as a field over its domain, with up to eight pixels between two control points.
AnyImage spline_as_field(const AnyImage& coefficients, const Call& call) {
  const Grid& grid = coefficients.grid();
  const double fitting = std::pow(0x1p24 / static_cast<double>(grid.count()), 1.0 / grid.axes());
  const std::int64_t finer = std::clamp<std::int64_t>(std::llround(fitting), 2, 8);
  Index size{1, 1, 1};
  AffineMap to_grid;
  for (int axis = 0; axis < grid.axes(); ++axis) {
    size.at(axis) = (grid.size(axis) - 3) * finer + 1;
    to_grid.matrix.at(axis).at(axis) = 1 / static_cast<double>(finer);
    to_grid.offset.at(axis) = 1;
  }
  return displacement_field(coefficients.context(), Transform::bspline(coefficients), regridded(grid, size, to_grid),
                            call);
}

AnyImage field_of(const Deformation& link, const Call& call) {
  return link.is_bspline ? spline_as_field(link.vectors, call) : in_float32(link.vectors, call);
}

/// By how many pixels the field can carry a point out of its grid.
Index margin_for(const AnyImage& field, const Call& call) {
  const Statistics values = statistics(field, call);
  require(values.count == field.info().values() && std::isfinite(values.sum), "invert: a value of the field",
          values.count == field.info().values() ? values.sum : NAN, "finite");
  const AffineMap to_index = index_to_point(field.grid()).inverse();
  Index margin{};
  for (int axis = 0; axis < field.grid().axes(); ++axis) {
    const Vector& row = to_index.matrix.at(axis);
    const double pixels =
        std::max(-values.minimum, values.maximum) * (std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]));
    margin.at(axis) = std::llround(std::ceil(std::min(pixels, static_cast<double>(field.grid().size(axis) - 1))));
  }
  return margin;
}

AnyImage inverse_field(const AnyImage& field, const Call& call) {
  const Grid& grid = field.grid();
  const Index margin = margin_for(field, call);
  if (const double least = statistics(jacobian_determinant(field, call), call).minimum; !(least > 0)) {
    throw InvalidArgument(fmt::format(
        "invert: the transform folds, so it has no inverse: its least Jacobian determinant is {:.3g}", least));
  }
  Index size{};
  AffineMap to_grid;
  for (int axis = 0; axis < 3; ++axis) {
    size.at(axis) = grid.size(axis) + 2 * margin.at(axis);
    to_grid.offset.at(axis) = -static_cast<double>(margin.at(axis));
  }
  const Grid wider = regridded(grid, size, to_grid);
  const auto enqueue = [&](Step& step) {
    const Region& part = step.outputs()[0].region();
    const Index before{margin[0] - part.start[0], margin[1] - part.start[1], margin[2] - part.start[2]};
    launch_on_grid(step, field_kernel(step.context(), "invert_field"), part.size,
                   arguments(overwrites(step.outputs()[0]), grid.axes(), reads(step.inputs()[0]),
                             as_ints(whole(grid).size), as_ints(before), rows_of(index_to_point(grid).inverse())));
  };
  const Plan plan{.name = "invert",
                  .outputs = {{wider, PixelType::float32, grid.axes()}},
                  .needs = needs_whole(grid),
                  .enqueue = enqueue,
                  .outcome = Outcome::displacements};
  AnyImage inverse = execute(plan, field.context(), {field}, call);
  if (statistics(inverse, call).count == inverse.info().values()) return inverse;
  throw InvalidArgument("invert: the transform folds between its pixels, so it has no inverse");
}

}  // namespace

Transform detail::extended(const Transform& transform, const Call& call) {
  TransformChain chain = TransformChain::of(transform);
  for (Deformation& link : chain.deformations) {
    const AnyImage field = field_of(link, call);
    std::vector<int> margin;
    for (const std::int64_t size : field.grid().sizes())
      margin.push_back(size > 1 ? static_cast<int>(size / 8 + 2) : 0);
    link = {link.before, pad(field, {margin, margin, Boundary::zero_flux}, call), false};
  }
  return chain.transform();
}

Transform invert(const Transform& transform, const Call& call) {
  if (transform.axes() == 0) return transform;
  const Call plain = plain_call(call);
  const TransformChain chain = TransformChain::of(transform);
  TransformChain back{.axes = chain.axes, .last = chain.last.inverse()};
  for (std::size_t i = chain.deformations.size(); i-- > 0;) {
    const Deformation& link = chain.deformations[i];
    back.deformations.push_back({back.last, inverse_field(field_of(link, plain), plain), false});
    back.last = link.before.inverse();
  }
  return back.transform();
}

}  // namespace clvox
