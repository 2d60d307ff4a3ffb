// Joseph's projector, its adjoint, and the solvers.

#include <algorithm>
#include <numeric>

#include "clvox/tomo/projector.hpp"
#include "clvox/tomo/solvers.hpp"
#include "selftest/check.hpp"
#include "selftest/orbit.hpp"
#include "tomo/solvers/variation.hpp"

namespace clvox::selftest {
namespace {

/// The projector as a sparse matrix, and noise on both its sides.
class JosephMatrix {
 public:
  explicit JosephMatrix(const Trial& trial, double slice = 1.2)
      : orbit(trial.grid({45, 37, 5}, {17, 7, 3}).sizes()),
        volume(uniform_noise(Grid::centered(trial.grid({37, 27, 21}, {17, 5, 9}).sizes(), {0.9, slice, 1.1}), -1, 1)),
        views(uniform_noise(orbit.stack, -1, 1, 2)) {
    for_each_pixel(orbit.stack, [&](const Index& pixel) { add_ray(pixel); });
  }

  Values times(const Values& x, bool transposed) const {
    Values y((transposed ? volume : views).values.size());
    for (const auto& [ray, voxel, weight] : entries_)
      y[transposed ? voxel : ray] += weight * x[transposed ? ray : voxel];
    return y;
  }

  Orbit orbit;
  Field volume;
  Field views;

 private:
  struct Entry {
    std::size_t ray, voxel;
    double weight;
  };

  // A sample in each slice across the ray's main axis stands for the ray's part in the slice, within the box of
  // centres.
  void add_ray(const Index& pixel) {
    auto [from, along] = orbit.ray(pixel);
    double enters = 0;
    double leaves = HUGE_VAL;
    int main = 0;
    for (int axis = 0; axis < 3; ++axis) {
      from[axis] = (from[axis] - volume.grid.origin(axis)) / volume.grid.spacing(axis);
      along[axis] /= volume.grid.spacing(axis);
      const auto ends =
          std::minmax({-from[axis] / along[axis], (point_at(volume.size)[axis] - 1 - from[axis]) / along[axis]});
      enters = std::max(enters, ends.first);
      leaves = std::min(leaves, ends.second);
      if (std::abs(along[axis]) > std::abs(along[main])) main = axis;
    }
    const double reach = std::abs(0.5 / along[main]);
    for (int slice = 0; slice < volume.size[main]; ++slice) {
      const double t = (slice - from[main]) / along[main];
      const double length = std::min(leaves, t + reach) - std::max(enters, t - reach);
      if (length <= 0) continue;
      volume.for_each_corner({from[0] + t * along[0], from[1] + t * along[1], from[2] + t * along[2]},
                             [&](std::size_t voxel, double share) {
                               entries_.push_back({views.offset(pixel), voxel, share * length});
                             });
    }
  }

  std::vector<Entry> entries_;
};

Comparison projected(const Trial& trial) {
  const JosephMatrix a(trial);
  return {forward_project(trial.upload(a.volume), a.orbit.geometry(), a.orbit.detector),
          a.times(a.volume.values, false)};
}

// Through thin slices some rays have y as their main axis, and a GPU then takes another kernel.
template <bool ThinSlices>
Comparison spread_back(const Trial& trial) {
  const JosephMatrix a(trial, ThinSlices ? 0.0213 : 1.2);
  return {back_project(trial.upload(a.views), a.orbit.geometry(), a.volume.grid), a.times(a.views.values, true)};
}

Comparison conjugate_gradients(const Trial& trial) {
  constexpr int iterations = 2;
  const JosephMatrix a(trial);
  const auto squares = [](const Values& v) { return std::inner_product(v.begin(), v.end(), v.begin(), 0.0); };
  const auto plus = [](Values y, double factor, const Values& x) {
    for (std::size_t i = 0; i < y.size(); ++i) y[i] += factor * x[i];
    return y;
  };
  Values x(a.volume.values.size());
  Values direction = x;
  double before = 1;
  for (int done = 0; done < iterations; ++done) {
    const Values descent = a.times(plus(a.views.values, -1, a.times(x, false)), true);
    direction = plus(descent, squares(descent) / before, direction);
    before = squares(descent);
    x = plus(x, before / squares(a.times(direction, false)), direction);
  }
  const Projector projector(a.orbit.geometry(), a.orbit.stack, a.volume.grid);
  return {cgls(projector, trial.upload(a.views), {.iterations = iterations}, quietly()), x};
}

// Checks the dual and the primal step of total variation, which tv_least_squares() runs beside the projectors.
Comparison variation_step(const Trial& trial) {
  const Field u = uniform_noise(Grid(trial.grid().sizes(), {.spacing = {1.0, 1.5, 2.0}}), -1, 1);
  std::vector<Field> old;
  old.reserve(3);
  std::vector<Field> dual;
  dual.reserve(3);
  for (int axis = 0; axis < 3; ++axis) {
    old.push_back(u.map([&](const Index& p) { return p[axis] + 1 < u.size[axis] ? u(moved(p, axis, -1)) / 4 : 0; }));
  }
  for (int axis = 0; axis < 3; ++axis) {
    dual.push_back(u.map([&](const Index& p) {
      const auto raised = [&](int i) { return old[i](p) + 0.5 * u.forward(p, i); };
      return raised(axis) * std::min(1.0, 0.4 / std::hypot(raised(0), raised(1), raised(2)));
    }));
  }
  const AnyImage image = trial.upload(u);
  const AnyImage before = trial.upload({u.grid, PixelType::float32, 3}, side_by_side(old));
  const AnyImage after = execute(detail::raise_dual_plan(u.grid, 0.5, 0.4), trial.context, {image, before}, {});
  return {execute(detail::add_dual_plan(u.grid), trial.context, {after, image}, {}),
          u.map([&](const Index& p) { return u(p) + divergence(dual, p); })};
}

}  // namespace

Checks projector_checks() {
  return {{"projector/forward", 1e-4, projected},
          {"projector/adjoint", 1e-4, spread_back<false>},
          {"projector/adjoint-steep-rays", 1e-4, spread_back<true>},
          {"solvers/cgls", 2e-4, conjugate_gradients},
          {"solvers/variation-step", 1e-5, variation_step}};
}

}  // namespace clvox::selftest
