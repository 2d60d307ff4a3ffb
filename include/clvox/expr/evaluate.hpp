#pragma once

#include <vector>

#include "clvox/expr/expr.hpp"
#include "clvox/image/call.hpp"

namespace clvox {

/// Computes an expression, value by value. The result has the grid, components and context of the expression's images
/// and of `call.out`. `call.type` or `call.out` converts it as cast() does.
/// @throws InvalidArgument if those images differ in grid, components or context, if there is none, or if one was
/// written after the expression took it.
CLVOX_API AnyImage evaluate(const Expr& expr, const Call& call = {});

/// evaluate() into `target`, which may be one of the expression's images. `call.out` must be unset.
CLVOX_API void assign(const AnyImage& target, const Expr& expr, const Call& call = {});

/// evaluate() for several expressions in one kernel, which computes what they share once. `call.out` must be unset.
CLVOX_API std::vector<AnyImage> evaluate_all(const std::vector<Expr>& exprs, const Call& call = {});

struct Assignment {
  AnyImage target;
  Expr expr;
};

/// assign() for several expressions in one kernel. All of them see the old values: `{{x, y}, {y, x}}` swaps.
/// @throws InvalidArgument also if two targets share their pixels.
CLVOX_API void assign_all(const std::vector<Assignment>& assignments, const Call& call = {});

/// evaluate() on the calling thread, with no kernel, even for float64 where the device has none. Integer results,
/// conversions, `+`, `-` and `*` equal the device's; the rest may differ in the last bits. `call.queue` is not used.
CLVOX_API AnyImage evaluate_on_host(const Expr& expr, const Call& call = {});

}  // namespace clvox
