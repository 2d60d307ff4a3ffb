#include "filters/gaussian.hpp"

#include <cmath>

#include "filters/gaussian_taps.hpp"
#include "filters/operations.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr double largest_sigma = 1e6;  // In pixels. Making the taps takes time and memory in proportion.

}  // namespace

Plan detail::gaussian_plan(const GaussianOptions& options, const ImageInfo& input, PixelType type,
                           const std::optional<SeparableShape>& shape) {
  const auto sigma = per_axis(
      "gaussian: sigma", options.sigma, input.grid.axes(), 0.0, [](double s) { return std::isfinite(s) && s >= 0; },
      "finite and at least 0");
  if (!(options.max_error > 0 && options.max_error < 1)) {
    throw InvalidArgument(fmt::format("gaussian: max_error is {}; it must lie between 0 and 1", options.max_error));
  }
  if (options.max_radius && *options.max_radius < 1) {
    throw InvalidArgument(fmt::format("gaussian: max_radius is {}; it must be at least 1", *options.max_radius));
  }

  Separable filter{.taps = {}, .input = input, .output_type = type};
  std::vector<Notice> notices;
  for (int axis = 0; axis < 3; ++axis) {
    const double pixels = sigma.at(axis) / (options.use_spacing ? input.grid.spacing(axis) : 1);
    if (pixels > largest_sigma) {
      throw InvalidArgument(
          fmt::format("gaussian: sigma along {} is {:g} pixels of {:g}; it must be at most {:g} pixels",
                      axis_name(axis), pixels, input.grid.spacing(axis), largest_sigma));
    }
    GaussianTaps taps = gaussian_taps(pixels * pixels, options.max_error, options.max_radius);
    if (taps.cut_off > options.max_error && notices.empty()) {
      notices.push_back({Notice::Level::warning,
                         fmt::format("gaussian: a radius of {} cuts off {:.2g}% of a sigma of {:.3g} pixels along {}",
                                     taps.weights.size() - 1, 100 * taps.cut_off, pixels, axis_name(axis))});
    }
    filter.taps.at(axis) = std::move(taps.weights);
  }
  Plan plan = separable_plan("gaussian", std::move(filter), shape);
  plan.notices = std::move(notices);
  return plan;
}

AnyImage gaussian(const AnyImage& image, const GaussianOptions& options, const Call& call) {
  return execute(gaussian_plan(options, image.info(), result_type(call, image.type())), image.context(), {image}, call);
}

Operation detail::gaussian_operation() {
  const auto settings = [] {
    const auto options = std::make_shared<GaussianOptions>();
    return Settings{
        .fields = {{"sigma", &options->sigma, "Standard deviation in physical units: one value, or one per axis", true},
                   {"max_error", &options->max_error, "Share of the Gaussian that may be cut off along each axis"},
                   {"use_spacing", &options->use_spacing, "Whether sigma is physical; otherwise it is in pixels"},
                   {"max_radius", &options->max_radius, "Largest radius in pixels"}},
        .plan = [options](const ImageInfo& input, std::optional<PixelType> type) {
          return gaussian_plan(*options, input, type.value_or(input.type));
        }};
  };
  return {"gaussian", "DiscreteGaussianImageFilter", "Smooth with the discrete Gaussian", settings};
}

}  // namespace clvox
