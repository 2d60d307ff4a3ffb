#pragma once

#include <cmath>
#include <cstdlib>

#include "clvox/expr/expr.hpp"

namespace clvox {

/// Converts. To an integer type it truncates and saturates, and NaN gives 0. To a real type it rounds to the nearest.
/// A plain number is converted from its full precision: `cast<double>(0.1)` is exactly the double 0.1.
CLVOX_API Expr cast(const Expr& x, PixelType type);
template <class T>
Expr cast(const Expr& x) {
  return cast(x, pixel_type_of<T>());
}

/// `a` where the condition is not zero, else `b`. Both are computed, but a NaN in the other one does no harm.
CLVOX_API Expr where(const Expr& condition, const Expr& a, const Expr& b);

/// NaN if any operand is.
CLVOX_API Expr minimum(const Expr& a, const Expr& b);
CLVOX_API Expr maximum(const Expr& a, const Expr& b);
/// `minimum(maximum(x, low), high)`.
CLVOX_API Expr clamp(const Expr& x, const Expr& low, const Expr& high);

/// Integers stay integers, and reals stay real. round() takes halves away from zero.
CLVOX_API Expr abs(const Expr& x);
CLVOX_API Expr floor(const Expr& x);
CLVOX_API Expr ceil(const Expr& x);
CLVOX_API Expr round(const Expr& x);
CLVOX_API Expr trunc(const Expr& x);

/// These give uint8: 1 or 0.
CLVOX_API Expr isnan(const Expr& x);
CLVOX_API Expr isinf(const Expr& x);
CLVOX_API Expr isfinite(const Expr& x);

/// As in <cmath>, within OpenCL's limits of accuracy. Integers are taken as float32.
CLVOX_API Expr sqrt(const Expr& x);
CLVOX_API Expr cbrt(const Expr& x);
CLVOX_API Expr exp(const Expr& x);
CLVOX_API Expr exp2(const Expr& x);
CLVOX_API Expr expm1(const Expr& x);
CLVOX_API Expr log(const Expr& x);
CLVOX_API Expr log2(const Expr& x);
CLVOX_API Expr log10(const Expr& x);
CLVOX_API Expr log1p(const Expr& x);
CLVOX_API Expr sin(const Expr& x);
CLVOX_API Expr cos(const Expr& x);
CLVOX_API Expr tan(const Expr& x);
CLVOX_API Expr asin(const Expr& x);
CLVOX_API Expr acos(const Expr& x);
CLVOX_API Expr atan(const Expr& x);
CLVOX_API Expr sinh(const Expr& x);
CLVOX_API Expr cosh(const Expr& x);
CLVOX_API Expr tanh(const Expr& x);
CLVOX_API Expr erf(const Expr& x);
CLVOX_API Expr pow(const Expr& base, const Expr& exponent);
CLVOX_API Expr atan2(const Expr& y, const Expr& x);
CLVOX_API Expr hypot(const Expr& x, const Expr& y);

// With these beside the functions above, a call on plain numbers gives a plain number in this namespace too.
// NOLINTBEGIN(misc-unused-using-decls)
using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cbrt, std::ceil, std::cos, std::cosh, std::erf,
    std::exp, std::exp2, std::expm1, std::floor, std::hypot, std::isfinite, std::isinf, std::isnan, std::log,
    std::log10, std::log1p, std::log2, std::pow, std::round, std::sin, std::sinh, std::sqrt, std::tan, std::tanh,
    std::trunc;
// NOLINTEND(misc-unused-using-decls)

}  // namespace clvox
