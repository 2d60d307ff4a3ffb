#pragma once

// Reductions: each work-group leaves a partial result, and the host combines them.

#include "clvox/filters/statistics.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

struct ReductionShape {
  int items{};  ///< Of a group. With 1, as on CPUs, each takes an unbroken run.
  int most_groups{};

  /// So many that none counts past 32 bits, and no more than the values keep busy.
  std::int64_t groups(std::int64_t values) const;
};

ReductionShape reduction_shape(DeviceType type, const DeviceInfo& device);

/// Runs `enqueue` on the image, with `bytes` of output for the partial results.
Buffer reduce(std::string name, const AnyImage& image, std::int64_t bytes, std::function<void(Step&)> enqueue,
              const Call& call);

/// Double if the pixels have more digits than a float and the device has doubles.
PixelType real_type_for(PixelType pixels, const DeviceInfo& device);

Statistics statistics(const AnyImage& image, const ReductionShape& shape, const Call& call);
Histogram histogram(const AnyImage& image, const HistogramOptions& options, const ReductionShape& shape,
                    const Call& call);

/// The minimum and maximum of statistics(), always in one pass.
std::pair<double, double> extremes(const AnyImage& image, const Call& call);

}  // namespace clvox::detail
