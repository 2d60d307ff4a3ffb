#pragma once

// The fixed side of a metric. ITK's own code evaluates it, once for all the iterations of a level, so it may have any
// interpolator, transform and mask.

#include "itk/registration/metric_geometry.hpp"

namespace clvox_itk::detail {

struct SampleSource {
  exact::Space domain{};
  const float* points{};  ///< Null: every pixel of the domain is a sample.
  std::size_t count{};
  bool in_windows{};  ///< Each sample is the window around the nearest pixel of the domain.
  /// As DeviceMetric::GetFixedValue().
  std::function<double(const double* point)> fixed_value{};
  int threads{1};
};

exact::Samples samples_of(const SampleSource& source, const MovingTransform& transform);

}  // namespace clvox_itk::detail
