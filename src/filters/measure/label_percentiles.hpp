#pragma once

#include "clvox/filters/label_statistics.hpp"
#include "filters/measure/label_records.hpp"
#include "plan/graph.hpp"

namespace clvox::detail {

/// @throws InvalidArgument if a percentile is out of range, or there is no intensity to take it from.
void require_percentiles(const LabelStatisticsOptions& options);

/// A column with no values for each percentile.
std::vector<LabelColumn> percentile_columns(const LabelStatisticsOptions& options);

/// The percentiles, as rank_of() takes them.
std::vector<cl_ulong> percentile_shares(const LabelStatisticsOptions& options);

/// For each row and percentile, the two RankSearch that have found the values on either side.
Buffer search_percentiles(const LabelRecords& records, const LabelStatisticsOptions& options);
std::uint64_t percentile_scratch(std::uint64_t rows, const Region& region, const LabelStatisticsOptions& options);

/// The columns from what that has found.
std::vector<LabelColumn> read_percentiles(const LabelRecords& records, const LabelStatisticsOptions& options);

/// The columns of an image that is too large for the device. `inputs` are the labels and the intensity. The host holds
/// the labelled pixels' values meanwhile.
std::vector<LabelColumn> percentiles_in_tiles(const LabelTable& table, const std::vector<Graph>& inputs,
                                              const LabelStatisticsOptions& options, const Context& context,
                                              const Call& call);

}  // namespace clvox::detail
