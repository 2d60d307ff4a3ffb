#pragma once

#include "engines/fft/group_fft.hpp"
#include "plan/step.hpp"
#include "tomo/fbp/fdk_weights.hpp"
#include "tomo/fbp/structs.h"
#include "tomo/fbp/voxel_footprint.hpp"
#include "tomo/projectors/filtered_views.hpp"

namespace clvox::detail {

/// All that is done to a scan's rows before they are backprojected.
struct RowFiltering {
  RowFiltering(FdkWeights weighting, VoxelFootprint voxel, const FdkOptions& settings);

  /// The scratch memory for each line of the FFTs, and for each view of a batch.
  std::uint64_t bytes_per_line() const;
  std::uint64_t bytes_per_view() const { return redundancy_bytes() + response_bytes(); }
  std::uint64_t redundancy_bytes() const;
  std::uint64_t response_bytes() const;

  FdkWeights weights;
  VoxelFootprint footprint;
  FdkOptions options;
  bool continued;  ///< Whether rows that do not end in air go on beyond the detector.
  bool redundant;  ///< Whether weights.redundancy makes a difference.
  Columns columns{};
  int length{};  ///< Of a line.
};

/// Weights the projections in a step's first input and filters their rows, a batch of views at a time.
class RampFilter {
 public:
  /// No batch will have more than `most_views`. The FFTs work in `scratch_bytes`, or in one line if that is more.
  RampFilter(Step& step, const RowFiltering& filtering, const ViewLayout& layout, int most_views,
             std::uint64_t scratch_bytes);

  /// Fills `views` with the weighted and filtered rows of one batch.
  void enqueue(const FilteredViews& views) const;

 private:
  Kernel kernel_named(std::string_view name) const;
  /// Fills the tables that have a row for each view of the batch.
  void tabulate(const FilteredViews& views) const;
  /// The LINE_SOURCE of kernels/tomo/fbp/ramp_lines.cl, after fitting the rows' ends.
  Arguments source_of(const RampLines& part) const;

  Step& step_;
  const RowFiltering& filtering_;
  std::optional<GroupFft> fused_;  ///< Unset for lines that are too long, which pass through `lines_`.
  Buffer weights_;
  Buffer response_;
  int capacity_{};  ///< Lines that are taken at once.
  std::optional<Buffer> lines_;
  std::optional<Buffer> ends_;

  struct RedundancyTable {
    Buffer views, by_angle, rows;
  };
  std::optional<RedundancyTable> redundancy_;
  struct ResponseTable {
    Buffer widths, rows;
  };
  std::optional<ResponseTable> responses_;
};

}  // namespace clvox::detail
