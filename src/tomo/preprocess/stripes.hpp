#pragma once

#include "plan/graph.hpp"

namespace clvox::detail {

/// Measures the stripes in a stack of line integrals, and returns the stack without those of up to `width` pixels, and
/// with dead and stuck pixels interpolated.
Graph without_stripes(const Graph& lines, int width, const Context& context, const Call& call);

}  // namespace clvox::detail
