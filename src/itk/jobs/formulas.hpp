#pragma once

// Jobs that are one expression.

#include "clvox/expr/evaluate.hpp"
#include "clvox/filters/statistics.hpp"
#include "engines/common/pixel_values.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "itk/job_state.hpp"

namespace clvox_itk::detail {

/// The formula takes all the job's inputs.
void set_formula(Job& job, const std::string& name, clvox::detail::Formula formula);

/// What C++ makes of a value that is converted to `type`: an integer wraps. So does a real that is too large for 8 or
/// 16 bits, as it does on x86.
clvox::Expr as_in_cpp(const clvox::Expr& value, clvox::PixelType type);

/// A constant of this type. @throws as require() does, if it is no value of the type.
inline clvox::Expr constant(double value, clvox::PixelType type) {
  return clvox::detail::pixel_value("a setting", value, type);
}

/// Exact comparisons, for pixels of any type.
clvox::Expr at_or_below(const clvox::AnyImage& image, double limit);
clvox::Expr at_or_above(const clvox::AnyImage& image, double limit);

/// Both leave an image with NaN or infinity to ITK, whose loops make something else of those.
clvox::Statistics finite_statistics(const clvox::AnyImage& image, const clvox::Call& call);
void require_finite(const clvox::AnyImage& image, const clvox::Call& call);

inline double sum_of(const clvox::Expr& values, const clvox::Call& call) {
  return statistics(evaluate(values, beside(call)), {.skip_nan = false}, beside(call)).sum;
}

}  // namespace clvox_itk::detail
