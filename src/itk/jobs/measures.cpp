// The classes whose results are numbers, or depend on numbers of the whole image.

#include <cmath>

#include "clvox/filters/labels.hpp"
#include "clvox/filters/statistics.hpp"
#include "clvox/itk/detail/translations.hpp"
#include "itk/job_state.hpp"

namespace clvox_itk::detail {
namespace {

/// `measure` takes the primary input and the call, and gives what Job::then() receives.
template <class Measure>
void set_measure(Job& job, const Measure& measure) {
  job.state().function = [measure, &found = job.state().found](const Images& inputs, const Images&,
                                                               const clvox::Call& call) {
    found = measure(inputs.at(0), call);
  };
}

}  // namespace

void describe_components(Job& job, bool fully_connected) {
  set_measure(job, [=](const clvox::AnyImage& image, const clvox::Call& call) {
    return Numbers{statistics(connected_components(image, {fully_connected}, call), beside(call)).maximum};
  });
}

void describe_statistics(Job& job) {
  set_measure(job, [](const clvox::AnyImage& image, const clvox::Call& call) {
    const clvox::Statistics all = statistics(image, {.skip_nan = false}, call);
    require(all.count > 1 && std::isfinite(all.sum), "it has one pixel, or one that is not finite");
    require(is_floating(image.type()) || std::max(-all.minimum, all.maximum) < 0x1p53,
            "a pixel is an integer above 2^53");
    const double squares = all.variance * static_cast<double>(all.count - 1) + all.sum * all.mean;
    return Numbers{all.minimum, all.maximum, all.sum, all.mean, all.variance, squares};
  });
}

}  // namespace clvox_itk::detail
