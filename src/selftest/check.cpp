#include "selftest/check.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/pixel_types.hpp"

namespace clvox::selftest {

double Comparison::error() const {
  if (actual.size() != expected.size()) return INFINITY;
  double difference = 0;
  double magnitude = 0;
  std::size_t judged = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    if (std::isnan(expected[i])) continue;
    if (std::isnan(actual[i])) return INFINITY;
    difference = std::max(difference, std::abs(actual[i] - expected[i]));
    magnitude = std::max(magnitude, std::abs(expected[i]));
    ++judged;
  }
  return 2 * judged > actual.size() ? difference / (magnitude > 0 ? magnitude : 1) : INFINITY;
}

Grid Trial::grid(const std::vector<std::int64_t>& default_size, const std::vector<std::int64_t>& small_size) const {
  std::vector<double> spacing{0.75, 1, 1.25};
  spacing.resize(default_size.size());
  return Grid(small ? small_size : default_size, {.spacing = spacing});
}

AnyImage Trial::upload(const ImageInfo& info, const Values& values) const {
  AnyImage image(context, info);
  detail::visit_type(info.type, [&]<class T>(T) {
    std::size_t next = 0;
    for (T& pixel : image.overwrite<T>()) pixel = static_cast<T>(values.at(next++));
  });
  return image;
}

std::string_view lacking(const DeviceInfo& device, Needs needs) {
  if (needs == Needs::doubles && !device.has_doubles) return "doubles";
  return needs == Needs::images && !device.has_images ? "images" : "";
}

Checks all_checks() {
  Checks all;
  for (const auto family : {runtime_checks, expression_checks, linear_checks, stencil_checks, window_checks,
                            geometry_checks, registration_checks, segmentation_checks, bias_checks, fdk_checks,
                            projector_checks, preprocessing_checks, itk_checks, exact_checks}) {
    for (Check& check : family()) all.push_back(std::move(check));
  }
  return all;
}

}  // namespace clvox::selftest
