#include "itk/rates.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk::detail {

Rates rates_of(std::string_view name) {
  // Never destroyed, since a static's destructor may run a filter.
  static const auto* const table = new std::map<std::string_view, Rates>{
      {"DiscreteGaussian", {{15, 2}, {3, 0.2}, 2}},
      {"Median", {{10, 5}, {2, 0.5}}},
  };
  const auto found = table->find(name.substr(0, name.rfind("ImageFilter")));
  // The others do little but read and write each pixel, so the device pays only for an input that is there already.
  return found != table->end() ? found->second : Rates{{1}, {1}};
}

double box_pixels(const Numbers& radius) {
  double pixels = 1;
  for (const double reach : radius) pixels *= 2 * reach + 1;
  return pixels;
}

double gaussian_taps(const Gaussian& gaussian, const Numbers& spacing) {
  double taps = 0;
  for (unsigned axis = 0; axis < spacing.size() && axis < gaussian.axes; ++axis) {
    const double sigma = std::sqrt(gaussian.variance[axis]) / (gaussian.use_spacing ? spacing[axis] : 1);
    taps += 2 * std::min(std::ceil(2.5 * sigma), gaussian.max_width) + 1;  // As at the default maximum error.
  }
  return taps;
}

// A tap is the time of sampling the nearest pixel through a linear transform.
double resampling_taps(const itk::LightObject* interpolator, bool is_linear) {
  const std::string_view name = interpolator != nullptr ? interpolator->GetNameOfClass() : "";
  return (name.starts_with("BSpline") ? 30 : name.starts_with("Linear") ? 2 : 1) + (is_linear ? 0 : 5);
}

}  // namespace clvox_itk::detail
