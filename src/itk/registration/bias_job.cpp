#include <algorithm>

#include "clvox/expr/functions.hpp"
#include "clvox/filters/n4.hpp"
#include "clvox/itk/detail/translations.hpp"
#include "clvox/itk/registration/bias_classes.hpp"
#include "itk/jobs/formulas.hpp"

namespace clvox_itk::detail {
namespace {

std::vector<int> ints_of(const Numbers& values) {
  std::vector<int> ints(values.size());
  std::ranges::transform(values, ints.begin(), to_int);
  return ints;
}

/// ITK takes a pixel that is not above 0 for its own logarithm.
clvox::AnyImage with_itk_logarithms(const clvox::AnyImage& image, const clvox::Expr& takes_part,
                                    const clvox::Call& call) {
  const clvox::Expr value = clvox::cast<float>(image);
  // The exponential of less is no normal float.
  require(sum_of(takes_part && !(value > -80 && isfinite(value)), call) == 0, "a pixel is below -80, or not finite");
  return evaluate(where(value > 0, value, exp(value)), beside(call));
}

Numbers correct_bias(const Images& inputs, clvox::N4Options options, const BiasCorrection& settings,
                     const clvox::Call& call) {
  clvox::Expr takes_part = 1;
  if (settings.has_mask) {
    takes_part = settings.mask_label ? inputs[1] == *settings.mask_label : inputs[1] != 0;
    options.mask = settings.mask_label ? evaluate(takes_part, beside(call)) : inputs[1];
  }
  if (settings.has_confidence) {
    options.confidence = inputs.back();
    takes_part = takes_part && inputs.back() > 0;
  }
  const clvox::N4Result result = n4(with_itk_logarithms(inputs[0], takes_part, call), options,
                                    {.queue = call.queue, .progress = call.progress, .notify = call.notify});
  assign(*call.out, as_in_cpp(inputs[0] / result.field, call.out->type()), beside(call));
  Numbers found{static_cast<double>(result.iterations.back()), result.convergence};
  const auto controls = result.lattice.buffer().read<float>();
  found.insert(found.end(), controls.begin(), controls.end());
  return found;
}

}  // namespace

void describe_bias_correction(Job& job, const BiasCorrection& settings) {
  Job::State& state = job.state();
  const auto is_count = [&](double levels) { return levels == static_cast<double>(settings.iterations.size()); };
  require(std::ranges::all_of(settings.levels, is_count),
          "its axes do not all have a level for each number of iterations");
  require(std::ranges::count(settings.iterations, 0) == 0, "a level has no iterations");
  require(std::ranges::min(state.inputs.at(0).info.grid.sizes()) > 1, "an axis has one pixel");
  // ITK measures the change by a running mean in float, which stalls on a large image, so its levels may end later.
  if (state.makes_integers() || settings.convergence_threshold > 0) state.differs();
  const clvox::N4Options options{.iterations = ints_of(settings.iterations),
                                 .convergence_threshold = settings.convergence_threshold,
                                 .control_points = ints_of(settings.control_points),
                                 .spline_order = to_int(settings.spline_order),
                                 .bins = to_int(settings.bins),
                                 .fwhm = settings.fwhm,
                                 .wiener_noise = settings.wiener_noise};
  state.function = [=, &found = state.found](const Images& inputs, const Images&, const clvox::Call& call) {
    found = correct_bias(inputs, options, settings, call);
  };
}

}  // namespace clvox_itk::detail
