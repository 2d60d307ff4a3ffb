#include "clvox/filters/gaussian_derivative.hpp"

#include <algorithm>
#include <cmath>

#include "filters/gaussian.hpp"
#include "filters/operations.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

// The difference of that order at place i of symmetric taps whose last repeats for ever.
double tap_difference(const std::vector<double>& taps, int order, std::int64_t i) {
  const auto lower = [&](int by, std::int64_t place) { return tap_difference(taps, order - by, place); };
  if (order == 0) return taps[std::min(std::abs(i), std::ssize(taps) - 1)];
  return order == 1 ? (lower(1, i + 1) - lower(1, i - 1)) / 2 : lower(2, i + 1) + lower(2, i - 1) - 2 * lower(2, i);
}

Plan gaussian_derivative_plan(const GaussianDerivativeOptions& options, const ImageInfo& input,
                              std::optional<PixelType> type) {
  const std::string name = "gaussian_derivative";
  const int axes = input.grid.axes();
  const auto orders = per_axis(
      name + ": order", options.order, axes, 0, [](int order) { return order >= 0 && order <= 16; }, "from 0 to 16");
  GaussianKernel kernel =
      gaussian_kernel(name, {options.sigma, options.max_error, options.use_spacing, options.max_radius}, input.grid);
  Separable filter{.taps = kernel.taps, .input = input, .output_type = type.value_or(reals_for(input.type))};
  for (int axis = 0; axis < axes; ++axis) {
    const int order = orders.at(axis);
    if (order == 0) continue;
    std::vector<double> smooth = kernel.taps.at(axis);
    smooth.resize(std::max<std::size_t>(smooth.size(), 2));
    const double gain = options.normalize_across_scale ? std::pow(kernel.pixels.at(axis), order) : 1;
    std::vector<double>& taps = filter.taps.at(axis);
    taps.resize(smooth.size() + (order - 1) / 2);
    for (std::int64_t i = 0; i < std::ssize(taps); ++i) taps[i] = gain * tap_difference(smooth, order, i);
    filter.odd.at(axis) = order % 2 == 1;
  }
  Plan plan = separable_plan(name, std::move(filter));
  plan.notices = std::move(kernel.notices);
  return plan;
}

std::vector<Field> gaussian_derivative_fields(GaussianDerivativeOptions& options) {
  std::vector<Field> fields = gaussian_fields(options);
  fields.insert(
      fields.begin() + 1,
      {{"order", &options.order, "Along each axis: 1,0,0 is the first derivative along x", true},
       {"normalize_across_scale", &options.normalize_across_scale, "Multiply by sigma in pixels, to the order"}});
  return fields;
}

}  // namespace

AnyImage gaussian_derivative(const AnyImage& image, const GaussianDerivativeOptions& options, const Call& call) {
  return execute(gaussian_derivative_plan(options, image.info(), asked_type(call)), image.context(), {image}, call);
}

Operation detail::gaussian_derivative_operation() {
  return {"gaussian-derivative", "DiscreteGaussianDerivativeImageFilter", "Differentiate with the discrete Gaussian",
          [] { return settings_for(gaussian_derivative_plan, gaussian_derivative_fields); }};
}

}  // namespace clvox
