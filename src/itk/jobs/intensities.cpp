// Straight lines through the intensities. ITK computes them in double, and truncates.

#include <algorithm>

#include "clvox/filters/intensity.hpp"
#include "clvox/itk/detail/translations.hpp"
#include "engines/common/pixel_range.hpp"
#include "itk/jobs/formulas.hpp"

namespace clvox_itk::detail {

using clvox::AnyImage;
using clvox::Call;
using clvox::Expr;

namespace {

/// Finds how many values fall below and above the output's type.
void count_overflows(Job& job, double shift, double scale) {
  const auto [lowest, highest] = clvox::detail::range_of(job.state().outputs.at(0).info.type);
  const auto [least, most] = clvox::detail::range_of(job.state().inputs.at(0).info.type);
  const auto holds = [=, low = lowest, high = highest](double from, double to) {
    const auto [first, last] = std::minmax({(from + shift) * scale, (to + shift) * scale});
    return low <= first && last <= high;
  };
  const bool never = holds(least, most);
  job.state().inspection = [=, low = lowest, high = highest, &counts = job.state().found](const AnyImage& input,
                                                                                          const Call& call) {
    counts = {0, 0};
    if (never) return;
    const clvox::Statistics found = statistics(input, {.skip_nan = false}, call);
    if (holds(found.minimum, found.maximum)) return;
    // The limits are taken back to the input, where they can be compared exactly.
    const auto count = [&](bool below, double limit) {
      return sum_of(!(below ? at_or_above(input, limit) : at_or_below(input, limit)) && !isnan(input), call);
    };
    counts = {count(scale > 0, low / scale - shift), count(scale < 0, high / scale - shift)};
  };
}

bool truncates_as_itk(Job& job) { return job.state().makes_integers() && job.state().follows_itk(true); }

}  // namespace

void describe_shift_scale(Job& job, double shift, double scale) {
  const bool is_whole =
      !is_floating(job.state().inputs.at(0).info.type) && shift == std::trunc(shift) && scale == std::trunc(scale);
  if (!is_whole && truncates_as_itk(job)) {
    set_formula(job, "shift_scale", [=](const auto& in) { return (clvox::cast<double>(in[0]) + shift) * scale; });
  } else {
    job.run("shift-scale").set("shift", shift).set("scale", scale).choose("rounding", "toward-zero");
  }
  count_overflows(job, shift, scale);
}

void describe_window(Job& job, const IntensityWindow& window) {
  require(window.from < window.to, "its window is empty");
  require_float_range(window.from, window.to);
  require_float_range(window.lowest, window.highest);
  if (!truncates_as_itk(job)) {
    job.run("intensity-window")
        .set("window_minimum", window.from)
        .set("window_maximum", window.to)
        .set("output_minimum", window.lowest)
        .set("output_maximum", window.highest)
        .choose("rounding", "toward-zero");
    return;
  }
  const double scale = (window.highest - window.lowest) / (window.to - window.from);
  const double shift = window.lowest - window.from * scale;
  set_formula(job, "intensity_window", [=](const auto& in) {
    const Expr x = clvox::cast<double>(in[0]);
    return where(x < window.from, window.lowest, where(x > window.to, window.highest, x * scale + shift));
  });
}

void describe_rescale(Job& job, double lowest, double highest) {
  require(lowest <= highest, "its output's range is empty");
  require_float_range(lowest, highest);
  const bool in_double = truncates_as_itk(job);
  job.state().function = [=, &found = job.state().found](const Images& inputs, const Images&, const Call& call) {
    const clvox::Statistics all = statistics(inputs[0], beside(call));
    require_float_range(all.minimum, all.maximum);
    const double width = all.maximum > all.minimum ? all.maximum - all.minimum : all.maximum;
    const double scale = width != 0 ? (highest - lowest) / width : 0;
    const double shift = lowest - all.minimum * scale;
    if (in_double) {
      evaluate(cast(clamp(clvox::cast<double>(inputs[0]) * scale + shift, lowest, highest), call.out->type()), call);
    } else {
      intensity_window(inputs[0], {all.minimum, all.maximum, lowest, highest, clvox::Rounding::toward_zero}, call);
    }
    found = {all.minimum, all.maximum, scale, shift};
  };
}

}  // namespace clvox_itk::detail
