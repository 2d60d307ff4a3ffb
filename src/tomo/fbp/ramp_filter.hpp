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

  /// The scratch memory for each view of a batch, and its parts.
  std::uint64_t bytes_per_view(const ViewLayout& layout) const {
    return end_bytes(layout) + redundancy_bytes() + response_bytes();
  }
  std::uint64_t end_bytes(const ViewLayout& layout) const;
  std::uint64_t redundancy_bytes() const;
  std::uint64_t response_bytes() const;

  FdkWeights weights;
  VoxelFootprint footprint;
  FdkOptions options;
  bool continued;  ///< Whether rows that do not end in air go on beyond the detector.
  bool redundant;  ///< Whether weights.redundancy makes a difference.
  Columns columns{};
  int length{};                 ///< Of a line.
  std::vector<float> response;  ///< The gain of each of its bins.
};

/// Weights the projections in a step's first input and filters their rows, a batch of views at a time.
class RampFilter {
 public:
  /// No batch will have more than `most_views`, or more rows than `layout`.
  RampFilter(Step& step, const RowFiltering& filtering, const ViewLayout& layout, int most_views);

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
  GroupFft fft_;  ///< Of a line, or of an even part of one that is too long.
  Buffer weights_;
  Buffer response_;
  Buffer circle_;  ///< The roots of unity of a line that takes several turns.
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
