// A transform's displacements, for the pixels of a grid or for a list of points, and their Jacobian determinant.

#include "registration/fields/fields.hpp"

#include <algorithm>
#include <cmath>

#include "clvox/expr/evaluate.hpp"
#include "clvox/expr/functions.hpp"
#include "clvox/registration/transforms.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "plan/plan.hpp"
#include "registration/launcher.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox {

using namespace detail;
using namespace detail::matching;

namespace {

enum class VectorKind { none, field, spline };

AffineMap minus(AffineMap a, const AffineMap& b) {
  for (std::size_t row = 0; row < 3; ++row) a.matrix[row] = difference(a.matrix[row], b.matrix[row]);
  a.offset = difference(a.offset, b.offset);
  return a;
}

/// One image of vectors for each deformation.
std::vector<AnyImage> vectors_of(const TransformChain& chain, const Call& call) {
  std::vector<AnyImage> all;
  all.reserve(chain.deformations.size());
  for (const Deformation& link : chain.deformations) all.push_back(in_float32(link.vectors, call));
  return all;
}

/// Fills the step's output with the displacements of the points `to_point` of its indices. Its inputs are the chain's
/// vectors. If the output `has_shifts`, they are added to the points first, and are part of the displacements.
void enqueue_displacements(Step& step, const TransformChain& chain, const AffineMap& to_point, bool has_shifts) {
  const Piece& out = step.outputs()[0];
  const AffineMap none{.matrix = {}};
  const auto launch = [&](const Buffer& vectors, const Index& extent, VectorKind kind, const Arguments& maps) {
    launch_on_grid(
        step, field_kernel(step.context(), "displace"), out.region().size,
        arguments(has_shifts ? updates(out) : overwrites(out), out.info().components, as_ints(out.region().start),
                  has_shifts ? 1 : 0, reads(vectors), as_ints(extent), static_cast<int>(kind), maps));
    has_shifts = true;
  };
  AffineMap so_far = to_point;
  for (std::size_t i = 0; i < chain.deformations.size(); ++i) {
    const Deformation& link = chain.deformations[i];
    const AffineMap to_vectors = index_to_point(link.vectors.grid()).inverse() * link.before;
    launch(step.inputs()[i].buffer(), step.inputs()[i].region().size,
           link.is_bspline ? VectorKind::spline : VectorKind::field,
           arguments(rows_of(to_vectors * so_far), rows_of(to_vectors), rows_of(link.before), rows_of(none)));
    so_far = link.before * so_far;
  }
  launch(step.table(std::vector<float>(1)), {1, 1, 1}, VectorKind::none,
         arguments(rows_of(none), rows_of(none), rows_of(chain.last), rows_of(minus(chain.last * so_far, to_point))));
}

Vector nth_point(const std::vector<double>& points, std::size_t first, std::size_t axes) {
  Vector point{};
  std::copy_n(&points[first], axes, point.begin());
  return point;
}

/// The device has floats, so it gets the points as shifts from the middle of the first deformation.
std::vector<double> deformed_points(const TransformChain& chain, std::vector<double> points, const Call& call) {
  const auto axes = static_cast<std::size_t>(chain.axes);
  const Deformation& first = chain.deformations.front();
  const Index size = whole(first.vectors.grid()).size;
  const auto half = [&](std::size_t axis) { return static_cast<double>(size.at(axis) - 1) / 2; };
  const Vector middle = (first.before.inverse() * index_to_point(first.vectors.grid()))({half(0), half(1), half(2)});
  const Context context = first.vectors.context();
  const Image<float> shifts(context, Grid({std::ssize(points) / chain.axes}), chain.axes);
  {
    const auto view = shifts.overwrite();
    for (std::size_t i = 0; i < points.size(); ++i) view[i] = static_cast<float>(points[i] - middle.at(i % axes));
  }
  const std::vector<AnyImage> vectors = vectors_of(chain, call);
  Step step(call.queue.value_or(context.queue()), std::vector<Piece>(vectors.begin(), vectors.end()), {Piece(shifts)},
            call.after);
  enqueue_displacements(step, chain, {.matrix = {}, .offset = middle}, true);
  const auto view = shifts.read();
  for (std::size_t i = 0; i < points.size(); ++i) points[i] = view[i] + middle.at(i % axes);
  return points;
}

}  // namespace

Kernel detail::field_kernel(const Context& context, std::string_view name) {
  return library_kernel(context, "registration/fields.cl", name);
}

AnyImage detail::in_float32(const AnyImage& image, const Call& call) {
  const AnyImage usable = computable(image, plain_call(call));
  return usable.type() == PixelType::float32 ? usable : evaluate(cast<float>(usable), plain_call(call));
}

std::vector<double> map_points(const Transform& transform, const std::vector<double>& points, const Call& call) {
  if (transform.axes() == 0 || points.empty()) return points;
  const TransformChain chain = TransformChain::of(transform);
  const auto axes = static_cast<std::size_t>(chain.axes);
  require(points.size() % axes == 0, "map_points: the number of coordinates", points.size(),
          fmt::format("a multiple of the transform's {} axes", axes));
  if (!chain.deformations.empty()) return deformed_points(chain, points, call);
  std::vector<double> mapped(points.size());
  for (std::size_t first = 0; first < points.size(); first += axes) {
    std::copy_n(chain.last(nth_point(points, first, axes)).begin(), axes, &mapped[first]);
  }
  return mapped;
}

AnyImage displacement_field(const Context& context, const Transform& transform, const Grid& like, const Call& call) {
  if (transform.axes() != 0 && transform.axes() != like.axes()) {
    throw InvalidArgument(fmt::format("displacement_field: the transform has {} axes but the grid has {}",
                                      transform.axes(), like.axes()));
  }
  require_float_result("displacement_field", call);
  const TransformChain chain = TransformChain::of(transform);
  const Plan plan{
      .name = "displacement_field",
      .outputs = {{like, PixelType::float32, like.axes(), passed_on(nullptr, Outcome::displacements, false)}},
      .needs = [&](int input, const Region&) { return whole(chain.deformations.at(input).vectors.grid()); },
      .enqueue = [&](Step& step) { enqueue_displacements(step, chain, index_to_point(like), false); },
      .outcome = Outcome::displacements};
  return execute(plan, context, vectors_of(chain, call), call);
}

AnyImage jacobian_determinant(const AnyImage& field, const Call& call) {
  const Grid& grid = field.grid();
  require(field.components() == grid.axes(), "jacobian_determinant: the field's number of components",
          field.components(), fmt::format("{}, one per axis", grid.axes()));
  require_float_result("jacobian_determinant", call);
  const auto enqueue = [&](Step& step) {
    const Region& from = step.inputs()[0].region();
    const Region& to = step.outputs()[0].region();
    const Index start{to.start[0] - from.start[0], to.start[1] - from.start[1], to.start[2] - from.start[2]};
    launch_on_grid(step, field_kernel(step.context(), "jacobian_determinant"), to.size,
                   arguments(overwrites(step.outputs()[0]), grid.axes(), reads(step.inputs()[0]), as_ints(from.size),
                             as_ints(start), rows_of(index_to_point(grid).inverse())));
  };
  const Plan plan{.name = "jacobian_determinant",
                  .outputs = {{grid}},
                  .needs = halo({1, 1, 1}, grid),
                  .enqueue = enqueue,
                  .outcome = Outcome::derived};
  return execute(plan, field.context(), {in_float32(field, call)}, call);
}

}  // namespace clvox
