// Chambolle and Pock's primal-dual method, with a dual for the weighted residual and one for the gradient.

#include <algorithm>

#include "clvox/expr/random.hpp"
#include "engines/reduction/reduction.hpp"
#include "image/checks.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "tomo/solvers/problem.hpp"
#include "tomo/solvers/variation.hpp"

namespace clvox {

using namespace detail;

namespace {

// The residual's dual step has no unit. The method then moves like a gradient descent that loses about this share of
// its momentum in each iteration.
constexpr double residual_step = 0.1;
// It converges if the two terms' shares of the step add up to at most 1.
constexpr double residual_share = 0.85;
constexpr double gradient_share = 0.1;

// The kernels read their first input around each pixel, and their second at it.
Plan variation_plan(const char* kernel, const ImageInfo& output, const std::array<double, 3>& scale, double limit) {
  const cl_float4 factors{{static_cast<float>(scale[0]), static_cast<float>(scale[1]), static_cast<float>(scale[2]),
                           static_cast<float>(limit)}};
  return {.name = "tv_least_squares",
          .outputs = {output},
          .needs = [around = halo({1, 1, 1}, output.grid)](
                       int input, const Region& out) { return input == 0 ? around(input, out) : out; },
          .in_place = true,
          .enqueue =
              [kernel, factors](Step& step) {
                const auto& in = step.inputs();
                launch_over(step, library_kernel(step.context(), "tomo/solvers/variation.cl", kernel),
                            step.outputs()[0], Access::overwrite, 1 << 24, reads(in[0]), in[0].window(), reads(in[1]),
                            in[1].window(), factors);
              }};
}

// Differences are per the finest spacing.
std::array<double, 3> difference_scales(const Grid& grid, double factor) {
  double finest = INFINITY;
  for (int axis = 0; axis < 3; ++axis) finest = grid.size(axis) > 1 ? std::min(finest, grid.spacing(axis)) : finest;
  std::array<double, 3> scales{};
  for (int axis = 0; axis < 3; ++axis) scales.at(axis) = grid.size(axis) > 1 ? factor * finest / grid.spacing(axis) : 0;
  return scales;
}

// The largest eigenvalue of AᵀWA, by the power method. `volume` and `stack` are overwritten.
double squared_norm(const Problem& problem, const AnyImage& volume, const AnyImage& stack) {
  constexpr int most_rounds = 30;
  problem.set(volume, random_uniform(1));
  double length = std::sqrt(problem.dot(volume, volume));
  for (int round = 0; round < most_rounds && length > 0; ++round) {
    problem.set(volume, volume * (1 / length));
    problem.system().apply(volume, stack, problem.call());
    problem.weigh(stack);
    const double lower = problem.dot(stack, stack);
    problem.weigh(stack);
    problem.system().apply_adjoint(stack, volume, problem.call());
    length = std::sqrt(problem.dot(volume, volume));
    if (round > 0 && length < 1.005 * lower) break;
  }
  return length;
}

// The largest magnitude in AᵀWb.
double largest_pull(const Problem& problem, const AnyImage& volume, const AnyImage& stack) {
  const auto& weights = problem.options().weights;
  problem.set(stack, weighted(weighted(cast<float>(problem.data()), weights), weights));
  problem.system().apply_adjoint(stack, volume, problem.call());
  const auto [low, high] = extremes(volume, problem.call());
  return std::max(-low, high);
}

void minimise(Problem& problem) {
  const AnyImage& x = problem.x();
  const Grid& grid = x.grid();
  const AnyImage volume = problem.new_image(grid);
  const AnyImage stack = problem.new_image(problem.system().range());
  const double norm = squared_norm(problem, volume, stack);
  const double step = norm > 0 ? residual_share / (residual_step * norm) : 0;

  // The field is kept times the primal step, which gives it the units of x.
  const auto side = static_cast<double>(std::ranges::max(problem.requested_grid().sizes()));
  const double limit = step * problem.options().smoothing * largest_pull(problem, volume, stack) / side;
  const auto unit = difference_scales(grid, 1);
  const double gradient_norm = 4 * std::max(unit[0] * unit[0] + unit[1] * unit[1] + unit[2] * unit[2], 1.0);
  const Plan raise = raise_dual_plan(grid, gradient_share / gradient_norm, std::max(limit, 1e-30));
  const Plan lower = add_dual_plan(grid);
  const AnyImage field(x.context(), raise.outputs[0]);
  problem.set(field, 0.0);

  // The dual takes its step at the extrapolated x. That residual is twice the new one less the old, whose part is
  // taken off beforehand.
  const AnyImage carried = problem.new_image(stack.grid());
  problem.find_residual(stack);
  problem.set(carried, -residual_step * stack);
  problem.set(volume, x);
  const auto primal_dual_step = [&] {
    execute_into(raise, {volume, field}, {field}, problem.call());
    const Expr dual = (carried + 2 * residual_step * stack) * (1 / (1 + residual_step));
    assign_all({{carried, dual - residual_step * stack}, {stack, step * weighted(dual, problem.options().weights)}},
               problem.call());
    problem.system().apply_adjoint(stack, volume, problem.call());
    execute_into(lower, {field, volume}, {volume}, problem.call());
    const Expr next = problem.allowed(x + problem.masked(volume));
    assign_all({{x, next}, {volume, 2 * next - x}}, problem.call());
    problem.find_residual(stack);
  };
  problem.iterate(primal_dual_step, [&] { return problem.dot(stack, stack); }, {{&field, &carried, &volume, &stack}});
}

}  // namespace

Plan detail::raise_dual_plan(const Grid& grid, double step, double limit) {
  return variation_plan("raise_dual", {grid, PixelType::float32, 3}, difference_scales(grid, step), limit);
}

Plan detail::add_dual_plan(const Grid& grid) {
  return variation_plan("add_dual", {grid}, difference_scales(grid, 1), 0);
}

AnyImage tv_least_squares(const LinearOperator& system, const AnyImage& data, const SolverOptions& options,
                          const Call& call) {
  require(std::isfinite(options.smoothing) && options.smoothing >= 0, "tv_least_squares: smoothing", options.smoothing,
          "finite and at least 0");
  Problem problem({.name = "tv_least_squares", .default_iterations = 60, .volumes = 6}, system, data, options, call);
  minimise(problem);
  return problem.finish();
}

}  // namespace clvox
