// Reconstruction, the watershed, hysteresis and Canny's edges.

#include <algorithm>
#include <cmath>

#include "clvox/filters/gaussian.hpp"
#include "clvox/filters/threshold.hpp"
#include "clvox/filters/watershed.hpp"
#include "clvox/itk/detail/segmenting.hpp"
#include "itk/jobs/formulas.hpp"

namespace clvox_itk::detail {

using clvox::AnyImage;
using clvox::Call;
using clvox::Expr;
using clvox::PixelType;

namespace {

/// clvox would round where ITK truncates.
void require_no_rounding(Job& job) {
  const Job::State& state = job.copies().state();
  require(!state.makes_integers() || !is_floating(state.inputs.at(0).info.type), "it casts reals to integers");
}

Call into_bytes(const Call& call) {
  Call bytes = beside(call);
  bytes.type = PixelType::uint8;
  return bytes;
}

}  // namespace

void describe_reconstruction(Job& job, Towards towards, bool fully_connected) {
  require_no_rounding(job);
  job.state().function = [=](const Images& inputs, const Images&, const Call& call) {
    const AnyImage& marker = inputs[0];
    const AnyImage& mask = inputs.at(1);
    const Expr within = towards == Towards::maxima ? marker <= mask : marker >= mask;
    require(sum_of(!(within && isfinite(marker)), call) == 0, "its marker passes its mask, or is not finite");
    const auto reconstruct =
        towards == Towards::maxima ? clvox::reconstruct_by_dilation : clvox::reconstruct_by_erosion;
    reconstruct(marker, mask, {fully_connected}, call);
  };
}

void describe_h_extrema(Job& job, Towards towards, double height, bool fully_connected) {
  require_no_rounding(job);
  job.state().function = [=](const Images& inputs, const Images&, const Call& call) {
    require_finite(inputs[0], call);
    (towards == Towards::maxima ? clvox::h_maxima : clvox::h_minima)(inputs[0], {height, fully_connected}, call);
  };
}

void describe_double_threshold(Job& job, const Numbers& bounds, double inside_value, double outside_value,
                               bool fully_connected) {
  require(std::ranges::is_sorted(bounds), "its thresholds do not rise");
  require(inside_value > outside_value, "its inside value is not above its outside value");
  job.state().function = [=](const Images& inputs, const Images&, const Call& call) {
    const auto between = [&](double lower, double upper) {
      return at_or_above(inputs[0], lower) && at_or_below(inputs[0], upper);
    };
    const Expr bands = between(bounds[0], bounds[3]) + between(bounds[1], bounds[2]);
    const AnyImage kept = hysteresis_threshold(evaluate(clvox::cast<std::uint8_t>(bands), beside(call)),
                                               {1, 2, fully_connected}, into_bytes(call));
    evaluate(where(kept, constant(inside_value, call.out->type()), constant(outside_value, call.out->type())), call);
  };
}

void describe_watershed(Job& job, bool fully_connected) {
  job.state().differs();
  job.state().function = [=](const Images& inputs, const Images&, const Call& call) {
    watershed(inputs[0], inputs.at(1), {.fully_connected = fully_connected}, call);
  };
}

void describe_canny(Job& job, const Numbers& variance, const Numbers& max_error, double lower, double upper) {
  require(std::ranges::count(max_error, max_error[0]) == std::ssize(max_error),
          "its maximum error differs between the axes");
  require(lower >= 0 && upper >= 0, "a threshold is negative");
  Numbers sigma = variance;
  for (double& each : sigma) each = std::sqrt(each);
  // ITK adds 0.0001 to the square of a slope.
  const auto slope = [](double threshold) { return std::sqrt(std::max(threshold * threshold - 1e-4, 0.0)); };
  const clvox::CannyOptions options{.sigma = 0.0, .lower = slope(std::min(lower, upper)), .upper = slope(upper)};
  job.state().function = [=, error = max_error[0]](const Images& inputs, const Images&, const Call& call) {
    const AnyImage smooth = gaussian(inputs[0], {sigma, error, true, 32}, beside(call));
    // Its sigma is physical, but its slopes are per pixel.
    const auto in_pixels = [](const AnyImage& image) {
      return AnyImage(image.buffer(), {clvox::Grid(image.grid().sizes()), image.type()});
    };
    Call into = call;
    into.out = in_pixels(*call.out);
    canny(in_pixels(smooth), options, into);
  };
}

}  // namespace clvox_itk::detail
