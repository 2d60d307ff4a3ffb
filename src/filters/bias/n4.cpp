#include "clvox/filters/n4.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "binding/function.hpp"
#include "engines/common/iteration_workload.hpp"
#include "filters/bias/bias_fit.hpp"
#include "filters/bias/family.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr std::string_view n4_name = "n4";
constexpr std::size_t most_n4_levels = 10;
constexpr double most_control_points = 1 << 26;

std::vector<Option> n4_options(N4Options& options) {
  return {
      {"mask", &options.mask, "The field is fitted where this image is not 0 [everywhere]"},
      {"confidence", &options.confidence, "An image of each pixel's weight in the fit"},
      {"iterations",
       &options.iterations,
       "The most iterations of each level; each doubles the spline's spans",
       false,
       {"from 0 to 100000", 0, 100'000}},
      {"convergence_threshold", &options.convergence_threshold,
       "A level ends when the field changes by no more than this coefficient of variation", false, finite_from_0},
      {"control_points", &options.control_points, "Of the first level's spline", false, {"from 2 to 4096", 2, 4096}},
      {"spline_order", &options.spline_order, "The degree of the spline", false, {"from 1 to 3", 1, 3}},
      {"bins", &options.bins, "Of the histogram of the logarithms", false, {"from 2 to 1024", 2, 1024}},
      {"fwhm", &options.fwhm, "The full width at half maximum by which the bias blurs that histogram", false,
       finite_above_0},
      {"wiener_noise", &options.wiener_noise, "Of the filter that sharpens it", false, finite_above_0}};
}

std::array<int, 3> first_spans(const N4Options& options, const Grid& grid) {
  const std::size_t levels = options.iterations.size();
  require(levels >= 1 && levels <= most_n4_levels, "n4: the number of levels in iterations", levels, "from 1 to 10");
  std::array<int, 3> spans = per_axis("n4: control_points", options.control_points, grid.axes(), 4);
  double controls = 1;
  for (int axis = 0; axis < 3; ++axis) {
    int& count = spans.at(axis);
    require(count > options.spline_order, "n4: control_points", count, "above spline_order");
    require(grid.size(axis) <= 1 << 28, "n4: the image's size", grid.size(axis), "at most 2^28 along each axis");
    count -= options.spline_order;
    if (grid.size(axis) > 1) controls *= (count << (levels - 1)) + 3;
  }
  require(controls <= most_control_points, "n4: the number of control points at the last level", controls,
          "at most 2^26: give fewer levels or control_points");
  return spans;
}

/// The plan leaves what it has fitted in `fitted`.
Plan n4_plan(const N4Options& options, const ImageInfo& input, FittedBias& fitted) {
  check_ranges(n4_name, options, n4_options);
  const std::array<int, 3> spans = first_spans(options, input.grid);
  const ImageInfo reals{input.grid, PixelType::float32};
  const int iterations = std::accumulate(options.iterations.begin(), options.iterations.end(), 0);
  return {.name = std::string(n4_name),
          .outputs = {reals, reals},
          .needs = needs_whole(input.grid),
          .widen = widen_to_whole(input.grid),
          .scratch = [=](const Region&) { return bias_fit_scratch(reals.grid, options, spans); },
          .enqueue = [=, &fitted](Step& step) { fitted = fit_bias(step, options, spans); },
          .workload = iteration_workload(iterations, 20, input)};
}

ResultValues n4_images(const AnyImage& image, const N4Options& options, const Call& call) {
  const N4Result result = n4(image, options, call);
  return {result.image, result.field};
}

ResultValues n4_results(const AnyImage& image, const N4Options& options, const Call& call) {
  const N4Result result = n4(image, options, call);
  return {result.image, result.field, result.lattice,
          std::vector<std::int64_t>(result.iterations.begin(), result.iterations.end()), result.convergence};
}

}  // namespace

N4Result n4(const AnyImage& image, const N4Options& options, const Call& call) {
  require_float_result(n4_name, call);
  std::vector<AnyImage> inputs{image};
  for (const auto& [name, further] : {std::pair{"the mask", options.mask}, {"the confidence", options.confidence}}) {
    if (!further) continue;
    require_same_grid(n4_name, "the image", image.grid(), name, further->grid());
    inputs.push_back(*further);
  }
  for (const AnyImage& input : inputs) require_scalar(n4_name, input.info());
  narrow_doubles(inputs, PixelType::float32, call);
  FittedBias fitted;
  const Plan plan = n4_plan(options, image.info(), fitted);
  const auto made = [&](Outcome outcome) {
    return AnyImage(image.context(), result_of(yielding(outcome, plan), image.info()));
  };
  const std::vector<AnyImage> outputs{call.out ? *call.out : made(Outcome::blended), made(Outcome::derived)};
  execute_into(plan, inputs, outputs, call);
  const AnyImage lattice(image.context(), {Grid(fitted.lattice_size), PixelType::float32});
  std::ranges::copy(fitted.lattice, lattice.buffer().overwrite<float>().begin());
  return {outputs[0], outputs[1], lattice, fitted.iterations, fitted.change};
}

std::vector<Operation> detail::bias_family() {
  const Operation command{.name = n4_name,
                          .itk_name = "N4BiasFieldCorrectionImageFilter",
                          .summary = "Remove a smooth bias, such as that of an MR coil",
                          .bind = [] { return bind_function(n4_images, n4_options); },
                          .example = "in.mha out.mha --mask mask.mha --field field.mha",
                          .function = {.result = "N4Result"},
                          .results = {{"image", ValueType::image, "The input divided by the field"},
                                      {"field", ValueType::image, "The bias, as a factor"}}};
  Operation function{.itk_name = command.itk_name,
                     .summary = command.summary,
                     .bind = [] { return bind_function(n4_results, n4_options); },
                     .function = {.name = n4_name, .result = "N4Result"},
                     .results = command.results};
  function.results.insert(function.results.end(),
                          {{"lattice", ValueType::image, "The control points of the field's logarithm"},
                           {"iterations", ValueType::integers, "How many each level took"},
                           {"convergence", ValueType::number, "The field's change in the last of them"}});
  return {command, function};
}

}  // namespace clvox
