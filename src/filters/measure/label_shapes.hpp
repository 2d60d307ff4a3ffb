#pragma once

#include "clvox/filters/label_statistics.hpp"

namespace clvox::detail {

/// Adds the columns of LabelStatisticsOptions::shape to a table whose rows place_rows() has not yet changed.
void add_shapes(LabelTable& table, const AnyImage& labels, const Call& call);

}  // namespace clvox::detail
