#pragma once

// What the solvers share: the checks, the unknown image, the weights, and the reports to the user.

#include <string>

#include "clvox/expr/evaluate.hpp"
#include "clvox/expr/functions.hpp"
#include "clvox/tomo/solvers.hpp"
#include "tomo/solvers/checkpoint.hpp"
#include "tomo/solvers/extension.hpp"
#include "tomo/solvers/vector_algebra.hpp"

namespace clvox::detail {

/// `value` times the root of its weight, and 0 whatever the value where the weight is not above 0.
Expr weighted(const Expr& value, const std::optional<AnyImage>& weights);

struct SolverTraits {
  std::string_view name;
  int default_iterations;
  int volumes;  ///< The most images on the domain that it holds at once.
};

class Problem {
 public:
  /// Checks everything, then sets x to its start. The arguments must outlive it. @throws InvalidArgument
  Problem(const SolverTraits& solver, const LinearOperator& system, const AnyImage& data, const SolverOptions& options,
          const Call& call);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;

  /// If the volume had to be extended, the system, the data, the options and x are those of the extended problem.
  const LinearOperator& system() const { return extension_.projector ? *extension_.projector : requested_; }
  const AnyImage& data() const { return data_; }
  const SolverOptions& options() const { return options_; }
  const AnyImage& x() const { return x_; }
  /// The grid of the result.
  Grid requested_grid() const { return requested_.domain(); }
  /// The call for every launch. It has the user's queue and events, and lets the user cancel.
  const Call& call() const { return inner_; }

  AnyImage new_image(const Grid& grid) const { return {data_.context(), {grid}}; }
  double dot(const AnyImage& a, const AnyImage& b) const { return dot_product(a, b, inner_); }
  void add(const AnyImage& y, double factor, const AnyImage& x) const { algebra_.add(y, factor, x, inner_); }
  void set(const AnyImage& target, const Expr& value) const { assign(target, value, inner_); }

  /// Writes √weight · (b − Ax).
  void find_residual(const AnyImage& residual) const;
  /// Multiplies values on the range by √weight.
  void weigh(const AnyImage& values) const;
  /// `change` where x may change, and else 0.
  Expr masked(const Expr& change) const;
  /// The nearest value that x may have.
  Expr allowed(const Expr& value) const;

  /// Repeats `body` as the options say. `squares` gives the squared residual, if a monitor or the tolerance asks for
  /// it. `state` is all that an iteration hands to the next, beside x.
  void iterate(const std::function<void()>& body, const std::function<double()>& squares, SolverState state = {});
  /// The result.
  AnyImage finish() const;

 private:
  Call inner_call();
  /// Settles the system, the data and the options that are solved with, and returns an image for x.
  AnyImage set_up();
  void leave_out_what_is_not_finite();
  void extend_images();
  void require_in_time(const Projector& projector) const;
  void warn_of_unmodelled_matter() const;
  /// x on the grid that was asked for.
  AnyImage requested_part(const Call& call) const;

  std::string name_;
  const LinearOperator& requested_;
  AnyImage data_;
  SolverOptions options_;
  const Call& outer_;
  Call inner_;
  int iterations_;
  double progress_{};
  Extension extension_;
  AnyImage x_;
  VectorAlgebra algebra_;
};

/// Every `step`-th slice of an image along its last axis from `first`, on `grid`.
AnyImage slices_of(const AnyImage& image, std::int64_t first, std::int64_t step, const Grid& grid, const Call& call);

}  // namespace clvox::detail
