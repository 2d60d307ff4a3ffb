#pragma once

#include <vector>

#include "clvox/tomo/preprocess.hpp"
#include "plan/graph.hpp"

namespace clvox::detail {

/// @throws InvalidArgument unless the options of scatter go together.
void check_scatter(const PreprocessOptions& options);

/// Estimates the scatter in a stack of line integrals, and returns the stack without it. `beam` has the open beam's
/// counts for each pixel of a view, and so the shape of a bow-tie filter.
Graph without_scatter(const Graph& lines, const std::vector<float>& beam, const PreprocessOptions& options,
                      const Context& context, const Call& call);

}  // namespace clvox::detail
