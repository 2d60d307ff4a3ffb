#pragma once

#include "clvox/filters/label_statistics.hpp"
#include "plan/graph.hpp"

namespace clvox::detail {

/// @throws InvalidArgument if a percentile is out of range, or there is no intensity to take it from.
void require_percentiles(const LabelStatisticsOptions& options);

/// Adds a column for each percentile. `inputs` are the labels and the intensity. The host holds the labelled pixels'
/// values meanwhile.
void add_percentiles(LabelTable& table, const std::vector<Graph>& inputs, const LabelStatisticsOptions& options,
                     const Context& context, const Call& call);

}  // namespace clvox::detail
