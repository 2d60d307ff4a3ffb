#include <utility>

#include "tomo/solvers/problem.hpp"

namespace clvox {

using namespace detail;

namespace {

/// With a bound on x it is the projected method: pixels that the gradient pushes against the bound are left out of the
/// directions, and the residual is found afresh after each step.
class ConjugateGradients {
 public:
  explicit ConjugateGradients(Problem& problem)
      : problem_(problem),
        bounded_(problem.options().nonnegative),
        residual_(problem.new_image(problem.system().range())),
        projected_(problem.new_image(residual_.grid())),
        descent_(problem.new_image(problem.x().grid())),
        direction_(problem.new_image(problem.x().grid())) {}

  void run() {
    problem_.find_residual(residual_);
    problem_.iterate([this] { step(next_direction()); }, [this] { return problem_.dot(residual_, residual_); },
                     {{&residual_, &direction_}, {&descent_squares_}});
  }

 private:
  void find_descent() {
    const auto& weights = problem_.options().weights;
    if (weights) problem_.set(projected_, weighted(residual_, weights));
    problem_.system().apply_adjoint(weights ? projected_ : residual_, descent_, problem_.call());
    if (bounded_ || problem_.options().mask) problem_.set(descent_, problem_.masked(feasible(descent_)));
  }

  Expr feasible(const Expr& change) const {
    return bounded_ ? where(problem_.x() > 0, change, maximum(change, 0.0)) : change;
  }

  /// Returns the slope along it.
  double next_direction() {
    find_descent();
    const double squares = problem_.dot(descent_, descent_);
    const double before = std::exchange(descent_squares_, squares);
    if (before > 0) {
      // Once rounding or the bound has spoilt the directions, they begin again.
      const double kept = squares / before;
      const double slope = squares + kept * problem_.dot(descent_, direction_);
      if (slope > squares / 2 && slope < 2 * squares) {
        if (bounded_) {
          problem_.set(direction_, feasible(descent_ + kept * direction_));
          return problem_.dot(descent_, direction_);
        }
        problem_.add(descent_, kept, direction_);
        std::swap(descent_, direction_);
        return slope;
      }
    }
    std::swap(descent_, direction_);
    return squares;
  }

  void step(double slope) {
    problem_.system().apply(direction_, projected_, problem_.call());
    problem_.weigh(projected_);
    const double curvature = problem_.dot(projected_, projected_);
    if (curvature == 0) return;  // x is the solution.
    const double length = slope / curvature;
    const AnyImage& x = problem_.x();
    if (bounded_) {
      problem_.set(x, problem_.allowed(x + length * direction_));
      problem_.find_residual(residual_);
    } else {
      problem_.add(x, length, direction_);
      problem_.add(residual_, -length, projected_);
    }
  }

  Problem& problem_;
  bool bounded_;
  AnyImage residual_;
  AnyImage projected_;
  AnyImage descent_;
  AnyImage direction_;
  double descent_squares_{};
};

}  // namespace

AnyImage cgls(const LinearOperator& system, const AnyImage& data, const SolverOptions& options, const Call& call) {
  Problem problem({.name = "cgls", .default_iterations = 20, .volumes = 4}, system, data, options, call);
  ConjugateGradients(problem).run();
  return problem.finish();
}

}  // namespace clvox
