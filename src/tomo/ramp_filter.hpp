#pragma once

#include "plan/step.hpp"
#include "tomo/fdk_weights.hpp"
#include "tomo/filtered_views.hpp"

namespace clvox::detail {

/// The memory of one line of the FFTs, for rows of that width.
std::uint64_t ramp_line_bytes(int width, const FdkOptions& options);

/// Weights the projections in a step's first input and filters their rows, a batch of views at a time.
class RampFilter {
 public:
  /// No batch will have more than `most_views`. The FFTs work in `scratch_bytes`, or in one line if that is more.
  RampFilter(Step& step, const FdkWeights& weights, const FdkOptions& options, const ViewLayout& layout, int most_views,
             std::uint64_t scratch_bytes);

  /// Fills `views`.
  void enqueue(const FilteredViews& views) const;

 private:
  Step& step_;
  int zeros_before_;
  int padding_;
  int length_;
  int capacity_;  ///< Lines that are transformed at once.
  Buffer lines_;
  Buffer weights_;
  Buffer response_;
  Kernel weigh_;
  Kernel multiply_;
  Kernel unpack_;
};

}  // namespace clvox::detail
