#pragma once

// Jobs that are one expression.

#include "clvox/expr/evaluate.hpp"
#include "clvox/filters/statistics.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "itk/job_state.hpp"

namespace clvox_itk::detail {

/// The formula takes all the job's inputs.
void set_formula(Job& job, const std::string& name, clvox::detail::Formula formula);

/// What C++ makes of a value that is converted to `type`: an integer wraps. So does a real that is too large for 8 or
/// 16 bits, as it does on x86.
clvox::Expr as_in_cpp(const clvox::Expr& value, clvox::PixelType type);

inline double sum_of(const clvox::Expr& values, const clvox::Call& call) {
  return statistics(evaluate(values, beside(call)), {.skip_nan = false}, beside(call)).sum;
}

}  // namespace clvox_itk::detail
