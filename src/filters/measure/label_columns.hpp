#pragma once

// The table of labels as Python takes it: an int64 image, each of whose rows is a column of the CSV, and whose channel
// names are the columns'. Real numbers are there as their bits. With an intensity there is one more column, "count".
// Each column ends in a 0 that is not part of it, since no image is empty.

#include "filters/measure/label_records.hpp"

namespace clvox::detail {

/// label_statistics() in that form. It need not wait for the device's last kernels.
AnyImage label_columns(const AnyImage& labels, const LabelStatisticsOptions& options, const Call& call);

/// The columns from the records of a whole image, made on the device. Unset if it lacks doubles, or the host has a part
/// in them.
std::optional<AnyImage> finished_columns(const LabelRecords& records, const Grid& grid,
                                         const LabelStatisticsOptions& options);

AnyImage columns_of(const LabelTable& table, const Context& context);

}  // namespace clvox::detail
