// The public operators and functions, each in terms of the table's operations.

#include "clvox/expr/functions.hpp"

#include <limits>

#include "expr/node.hpp"

namespace clvox {

using detail::expr::apply;
using detail::expr::Op;

namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

}  // namespace

Expr operator-(const Expr& a) { return apply(Op::negate, a); }
Expr operator+(const Expr& a, const Expr& b) { return apply(Op::add, a, b); }
Expr operator-(const Expr& a, const Expr& b) { return apply(Op::subtract, a, b); }
Expr operator*(const Expr& a, const Expr& b) { return apply(Op::multiply, a, b); }
Expr operator/(const Expr& a, const Expr& b) { return apply(Op::divide, a, b); }
Expr operator%(const Expr& a, const Expr& b) { return apply(Op::remainder, a, b); }
Expr operator==(const Expr& a, const Expr& b) { return apply(Op::equal, a, b); }
Expr operator!=(const Expr& a, const Expr& b) { return apply(Op::unequal, a, b); }
Expr operator<(const Expr& a, const Expr& b) { return apply(Op::less, a, b); }
Expr operator<=(const Expr& a, const Expr& b) { return apply(Op::at_most, a, b); }
Expr operator>(const Expr& a, const Expr& b) { return apply(Op::less, b, a); }
Expr operator>=(const Expr& a, const Expr& b) { return apply(Op::at_most, b, a); }
Expr operator&&(const Expr& a, const Expr& b) { return apply(Op::both, a, b); }
Expr operator||(const Expr& a, const Expr& b) { return apply(Op::either, a, b); }
Expr operator!(const Expr& a) { return a == 0; }

Expr cast(const Expr& x, PixelType type) { return detail::expr::convert(x, type); }
Expr where(const Expr& condition, const Expr& a, const Expr& b) { return apply(Op::where, condition, a, b); }
Expr minimum(const Expr& a, const Expr& b) { return apply(Op::minimum, a, b); }
Expr maximum(const Expr& a, const Expr& b) { return apply(Op::maximum, a, b); }
Expr clamp(const Expr& x, const Expr& low, const Expr& high) { return minimum(maximum(x, low), high); }

Expr isnan(const Expr& x) { return apply(Op::unequal, x, x); }
Expr isinf(const Expr& x) { return abs(x) == infinity; }
Expr isfinite(const Expr& x) { return abs(x) < infinity; }

Expr abs(const Expr& x) { return apply(Op::abs, x); }
Expr floor(const Expr& x) { return apply(Op::floor, x); }
Expr ceil(const Expr& x) { return apply(Op::ceil, x); }
Expr round(const Expr& x) { return apply(Op::round, x); }
Expr trunc(const Expr& x) { return apply(Op::trunc, x); }
Expr sqrt(const Expr& x) { return apply(Op::sqrt, x); }
Expr cbrt(const Expr& x) { return apply(Op::cbrt, x); }
Expr exp(const Expr& x) { return apply(Op::exp, x); }
Expr exp2(const Expr& x) { return apply(Op::exp2, x); }
Expr expm1(const Expr& x) { return apply(Op::expm1, x); }
Expr log(const Expr& x) { return apply(Op::log, x); }
Expr log2(const Expr& x) { return apply(Op::log2, x); }
Expr log10(const Expr& x) { return apply(Op::log10, x); }
Expr log1p(const Expr& x) { return apply(Op::log1p, x); }
Expr sin(const Expr& x) { return apply(Op::sin, x); }
Expr cos(const Expr& x) { return apply(Op::cos, x); }
Expr tan(const Expr& x) { return apply(Op::tan, x); }
Expr asin(const Expr& x) { return apply(Op::asin, x); }
Expr acos(const Expr& x) { return apply(Op::acos, x); }
Expr atan(const Expr& x) { return apply(Op::atan, x); }
Expr sinh(const Expr& x) { return apply(Op::sinh, x); }
Expr cosh(const Expr& x) { return apply(Op::cosh, x); }
Expr tanh(const Expr& x) { return apply(Op::tanh, x); }
Expr erf(const Expr& x) { return apply(Op::erf, x); }
Expr pow(const Expr& base, const Expr& exponent) { return apply(Op::pow, base, exponent); }
Expr atan2(const Expr& y, const Expr& x) { return apply(Op::atan2, y, x); }
Expr hypot(const Expr& x, const Expr& y) { return apply(Op::hypot, x, y); }

}  // namespace clvox
