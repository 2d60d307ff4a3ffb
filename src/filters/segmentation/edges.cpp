// Hysteresis, and Canny's edges.

#include <algorithm>
#include <cmath>

#include "clvox/filters/threshold.hpp"
#include "engines/common/reals.hpp"
#include "engines/labels/label_passes.hpp"
#include "engines/labels/masks.hpp"
#include "engines/neighbourhood/neighbourhood.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/reduction/reduction.hpp"
#include "engines/separable/gaussian.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"

namespace clvox {

using namespace detail;

namespace {

std::vector<Option> hysteresis_options(HysteresisOptions& options) {
  return {{"lower", &options.lower, "The least value of an object", true},
          {"upper", &options.upper, "An object must have a pixel of at least this value", true},
          connectivity_option(options)};
}

Plan hysteresis_plan_of(const std::string& name, const HysteresisOptions& options, const ImageInfo& input,
                        std::optional<PixelType> requested) {
  require_ordered(name, "lower", options.lower, "upper", options.upper);
  const auto classes = [=](const auto& in) {
    const auto reaches = [&](double bound) {
      const bool rounds = input.type == PixelType::float32 && std::abs(bound) < 3e38;
      return lies_between(in[0], input.type, rounds ? static_cast<float>(bound) : bound, HUGE_VAL);
    };
    return reaches(options.lower) + reaches(options.upper);
  };
  const PixelType type = requested.value_or(PixelType::uint8);
  return fitting_its_type(chain(name, {pointwise_plan(name, {input}, PixelType::uint8, classes),
                                       marked_objects_plan(name, input.grid, options.fully_connected, type)}));
}

Plan hysteresis_plan(const HysteresisOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  require_scalar("hysteresis_threshold", input);
  return hysteresis_plan_of("hysteresis_threshold", options, input, type);
}

Buffer objects_with_marks(const Masks& masks, const Buffer& open, const Buffer& marks, bool fully_connected) {
  LabelLauncher& launcher = masks.launcher();
  Step& step = launcher.step();
  if (!launcher.for_cpu() || step.device().cores > 8)
    return Forest(masks, open, fully_connected).with_at_least(1, marks);
  Buffer filled = masks.allocate();
  step.launch(launcher.kernel("filters/segmentation/follow_marks.cl", "follow_marks", {{"FULL", fully_connected}}),
              {.size = {1}, .group = {1}}, overwrites(filled),
              overwrites(step.scratch(masks.layout().bytes() + sizeof(cl_uint))), masks.layout(), updates(open),
              updates(marks));
  return filled;
}

// Edges that are all alike have no two classes, so it is at most half of the steepest.
double otsu_of_edges(const AnyImage& slopes, const Call& call) {
  const double steepest = finite_extremes(slopes, {.queue = call.queue, .after = call.after}).second;
  if (!(steepest > 0)) return 0;
  const Call quiet{.queue = call.queue, .after = call.after};
  return std::min(multi_otsu_threshold(slopes, {.classes = 2, .mask = slopes}, quiet).thresholds[0], steepest / 2);
}

std::vector<Option> canny_options(CannyOptions& options) {
  return {{"sigma", &options.sigma, "Of the Gaussian: one value, or one per axis [the usual length]", false,
           millimetres_from_0},
          {"lower", &options.lower, "The least slope along an edge [half of the upper]", false, finite_from_0},
          {"upper", &options.upper, "An edge must be at least this steep somewhere [Otsu's threshold of all edges]",
           false, finite_from_0}};
}

Plan canny_plan(const CannyOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  check_ranges("canny", options, canny_options);
  require_scalar("canny", input);
  if (options.lower && options.upper) require_ordered("canny", "lower", *options.lower, "upper", *options.upper);
  const ImageInfo reals{input.grid, reals_for(input.type)};
  const int axes = input.grid.axes();
  const Neighbourhood filter{.file = "filters/segmentation/canny.cl",
                             .kernel = "edge_strength",
                             .radius = {2, axes > 1 ? 2 : 0, axes > 2 ? 2 : 0},
                             .unrolled = true,
                             .work = 8,
                             .arguments = [scale = inverse_spacing(input.grid, true)](Step&, PixelType real) {
                               return arguments(real_argument(real, scale));
                             }};
  const Plan strength =
      chain("canny", {gaussian_plan({bare_sigma("canny", options.sigma, true, input)}, input, reals.type),
                      neighbourhood_plan("canny", filter, reals, reals)});
  const auto following = [=](double upper) {
    constexpr double least = 1e-37;  // 0 is no edge.
    return hysteresis_plan_of(
        "canny", {std::max(options.lower.value_or(upper / 2), least), std::max(upper, least), true}, reals, type);
  };
  if (options.upper) return chain("canny", {strength, following(*options.upper)});
  return only_in_passes(
      following(options.lower.value_or(0)), [=](const std::vector<AnyImage>& inputs, const Call& call) {
        const AnyImage slopes = execute(strength, inputs[0].context(), inputs, call);
        const double upper = std::max(otsu_of_edges(slopes, call), options.lower.value_or(0));
        Plan plan = following(upper);
        plan.notices = {{Notice::Level::info, fmt::format("canny: the upper threshold is {:.6g}", upper)}};
        return Graph(plan, {slopes});
      });
}

}  // namespace

Plan detail::marked_objects_plan(const std::string& name, const Grid& grid, bool fully_connected, PixelType type) {
  const ImageInfo classes{grid, PixelType::uint8};
  const auto enqueue = [=](LabelLauncher& launcher) {
    const Masks masks(launcher);
    const Buffer open = masks.where_not(zero_of(classes.type));
    const Buffer marks = masks.where_equal(pixel_argument("", 2, classes.type));
    masks.draw(objects_with_marks(masks, open, marks, fully_connected), pixel_argument("", default_mark(type), type),
               zero_of(type));
  };
  const auto passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    const JoinedObjects objects({name, inputs[0].context(), call}, inputs[0], zero_of(classes.type), fully_connected);
    const Graph marked(pointwise_plan(name, {classes}, classes.type, [](const auto& in) { return in[0] == 2; }),
                       {inputs[0]});
    const Graph kept = objects.with_fewer(1, objects.sizes(LabelSlots::Count::all_pixels, marked), false);
    const auto marks = [=](const auto& in) {
      return where(in[0], pixel_value("", default_mark(type), type), cast(0, type));
    };
    return Graph(pointwise_plan(name, {kept.info()}, type, marks), {kept});
  };
  const auto scratch = [](const Region& region) { return Forest::scratch(region, 3); };
  return yielding(Outcome::mask, whole_image_plan({name, classes, type, scratch, 12, enqueue}, passes, type));
}

AnyImage hysteresis_threshold(const AnyImage& image, const HysteresisOptions& options, const Call& call) {
  return run_filter(hysteresis_plan, options, image, call);
}

AnyImage canny(const AnyImage& image, const CannyOptions& options, const Call& call) {
  return run_filter(canny_plan, options, image, call);
}

std::vector<Operation> detail::edge_operations() {
  return {{"hysteresis-threshold", "DoubleThresholdImageFilter", "Mark the objects above one value that reach another",
           [] { return bind_options(hysteresis_plan, hysteresis_options); }, "in.mha mask.mha --lower 100 --upper 300"},
          {"canny", "CannyEdgeDetectionImageFilter", "Mark thin, connected edges",
           [] { return bind_options(canny_plan, canny_options); }, "in.mha edges.mha --sigma 2px"}};
}

}  // namespace clvox
