#include "registration/demons.hpp"

#include <algorithm>
#include <cmath>

#include "engines/common/data_scales.hpp"
#include "engines/common/iteration_workload.hpp"
#include "engines/separable/gaussian.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "image/lengths.hpp"

namespace clvox {

using namespace detail;

namespace {

void check_images(const ImageInfo& fixed, const ImageInfo& moving, const std::optional<AnyImage>& initial) {
  const int axes = fixed.grid.axes();
  require_scalar("demons", fixed);
  require(moving.components == 1, "demons: the moving image's number of components", moving.components, "1");
  if (moving.grid.axes() != axes) {
    throw InvalidArgument(fmt::format("demons: the fixed image is {} but the moving one is {}; they need as many axes",
                                      describe_size(fixed.grid), describe_size(moving.grid)));
  }
  if (!initial) return;
  require_same_grid("demons", "the initial field", initial->grid(), "the fixed image", fixed.grid);
  require(initial->components() == axes, "demons: the initial field's number of components", initial->components(),
          fmt::format("{}, one per axis", axes));
}

std::optional<Plan> smoothing(std::string_view what, const PerAxis<double>& sigma, const DemonsOptions& options,
                              const ImageInfo& plane) {
  if (per_axis(what, sigma, plane.grid.axes()) == std::array<double, 3>{}) return std::nullopt;
  return gaussian_plan({sigma, options.max_error, false, options.max_radius}, plane, plane.type);
}

struct DemonsInputs : DemonsOptions {
  std::optional<AnyImage> moving;
};

std::vector<Option> demons_options(DemonsInputs& options) {
  constexpr ValueRange sigmas = length_in(BareUnit::pixels, {"from 0 to a million pixels", 0, 1e6});
  return {{"moving", &options.moving, "The image to bring onto the input", true},
          {"iterations", &options.iterations, "How many updates to make at most", false, at_least_0},
          {"sigma", &options.sigma, "Smoothing of the field before each update, in pixels", false, sigmas},
          {"update_sigma", &options.update_sigma, "Smoothing of each update, in pixels", false, sigmas},
          {"max_error", &options.max_error, "Share of each Gaussian that may be cut off along an axis", false,
           between_0_and_1},
          {"max_radius", &options.max_radius, "Largest radius of each Gaussian, in pixels", false,
           length_in(BareUnit::pixels, at_least_1)},
          {"intensity_threshold", &options.intensity_threshold,
           "Pixels that differ by less count as equal [1e-5 of the input's range, up to 0.001]", false, at_least_0},
          {"max_rms_error", &options.max_rms_error, "Stop after an update whose root mean square is less", false,
           at_least_0},
          {"use_moving_gradient", &options.use_moving_gradient, "Whether to follow the moving image's gradient"},
          {"initial_field", &options.initial_field, "Displacements to start from, on the input's grid"},
          {"plain", &options.plain, "ITK's numbers: an update whose denominator is below 1e-9 is 0"}};
}

Plan registration_plan(const DemonsInputs& given, const ImageInfo& fixed, std::optional<PixelType> type) {
  return following_contrast(given.intensity_threshold.has_value(), [=](const Contrast& contrast) {
    return demons_plan(given, fixed, given.moving.value().info(), type, contrast);
  });
}

}  // namespace

Plan detail::demons_plan(const DemonsOptions& options, const ImageInfo& fixed, const ImageInfo& moving,
                         std::optional<PixelType> type, const Contrast& contrast) {
  check_images(fixed, moving, options.initial_field);
  check_ranges("demons", DemonsInputs{options, {}}, demons_options);
  const PixelType result = type.value_or(reals_for(fixed.type));
  require(is_floating(result), "demons: the result's type", name_of(result), "float32 or float64");

  const ImageInfo plane{fixed.grid, reals_for(fixed.type, result)};
  Demons job{
      .iterations = options.iterations,
      .max_rms_error = options.max_rms_error,
      .use_moving_gradient = options.use_moving_gradient,
      .plane = plane,
      .geometry = demons_geometry(fixed.grid, moving.grid),
      .smooth_field = smoothing("demons: sigma", in_pixels("demons: sigma", options.sigma, fixed), options, plane),
      .smooth_update = smoothing("demons: update_sigma", in_pixels("demons: update_sigma", options.update_sigma, fixed),
                                 options, plane)};
  job.geometry.numbers.push_back(options.intensity_threshold.value_or(std::min(1e-5 * contrast.range, 0.001)));
  job.geometry.numbers.push_back(options.plain ? 1e-9 : 1e-36);
  double work = 20;
  std::vector<Notice> notices;
  for (const auto& smooth : {job.smooth_field, job.smooth_update}) {
    if (!smooth) continue;
    notices.insert(notices.end(), smooth->notices.begin(), smooth->notices.end());
    work += fixed.grid.axes() * smooth->workload.steps / static_cast<double>(fixed.values());
  }
  return {.name = "demons",
          .outputs = {{fixed.grid, result, fixed.grid.axes()}},
          .needs = [fixed, moving](int input, const Region&) { return whole((input == 1 ? moving : fixed).grid); },
          .widen = widen_to_whole(fixed.grid),
          .scratch = [bytes = job.scratch()](const Region&) { return bytes; },
          .in_place = true,
          .notices = std::move(notices),
          .enqueue = [job](Step& step) { job.enqueue(step); },
          .workload = iteration_workload(options.max_rms_error > 0 ? 1 : options.iterations, work, fixed),
          .outcome = Outcome::displacements};
}

AnyImage demons(const AnyImage& fixed, const AnyImage& moving, const DemonsOptions& options, const Call& call) {
  std::vector inputs{fixed, moving};
  if (options.initial_field) inputs.push_back(*options.initial_field);
  narrow_doubles(inputs, requested_type(call).value_or(reals_for(fixed.type())), call);
  return execute(registration_plan({options, inputs[1]}, inputs[0].info(), requested_type(call)), fixed.context(),
                 inputs, call);
}

Operation detail::demons_operation() {
  return {"demons",
          "DemonsRegistrationFilter",
          "Find the displacements that bring another image onto this one",
          [] { return bind_options(registration_plan, demons_options); },
          "fixed.mha field.mha --moving moving.mha --iterations 50",
          {.input = "fixed"}};
}

}  // namespace clvox
