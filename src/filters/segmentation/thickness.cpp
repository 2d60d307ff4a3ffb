#include <algorithm>
#include <cmath>

#include "binding/function.hpp"
#include "clvox/filters/objects.hpp"
#include "engines/common/data_scales.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/segmentation.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr const char* thickness_name = "local_thickness";

// The squared distance to the pixels for which a condition holds. On them it is at most 0.
Graph squares_to(const AnyImage& image, const Formula& condition) {
  const Graph chosen(pointwise_plan(thickness_name, {image.info()}, PixelType::uint8, condition), {image});
  return {distance_map_plan({.squared = true}, chosen.info(), {}), {chosen}};
}

// A ball fits where the background is at least its radius away, and covers what is nearer to there than that.
Graph thickness_in_passes(const AnyImage& mask, const Call& call) {
  const Context& context = mask.context();
  const AnyImage depths = execute(squares_to(mask, [](const auto& in) { return in[0] == 0; }), context, call);
  const double deepest = extremes(depths, {.queue = call.queue, .after = call.after}).second;
  const double unit = least_spacing(mask.grid());
  const auto thinnest = [first = std::isinf(deepest) ? deepest : 2 * unit](const auto& in) {
    return where(in[0] > 0, first, 0.0);
  };
  Graph thickness(pointwise_plan(thickness_name, {depths.info()}, PixelType::float32, thinnest), {depths});
  for (std::int64_t pixels = 2; std::isfinite(deepest); pixels += 1 + pixels / 32) {
    const double radius = static_cast<double>(pixels) * unit;
    const double square = radius * radius * (1 - 0x1p-20);  // Rounding must not decide what lies just at the radius.
    if (square > deepest) break;
    const AnyImage before = execute(thickness, context, call);
    const Graph to_centres = squares_to(depths, [square](const auto& in) { return in[0] >= square; });
    const auto covered = [=](const auto& in) { return where(in[1] < square, 2 * radius, in[0]); };
    thickness = {pointwise_plan(thickness_name, {before.info(), to_centres.info()}, PixelType::float32, covered),
                 {before, to_centres}};
  }
  return thickness;
}

Plan thickness_plan(const std::monostate& /*no_options*/, const ImageInfo& input, std::optional<PixelType> type) {
  require_scalar(thickness_name, input);
  const Plan outline =
      pointwise_plan(thickness_name, {input}, PixelType::float32, [](const auto& in) { return in[0]; });
  const auto passes = [](const std::vector<AnyImage>& inputs, const Call& call) {
    return thickness_in_passes(inputs[0], call);
  };
  return converted(only_in_passes(outline, passes), type);
}

}  // namespace

AnyImage local_thickness(const AnyImage& mask, const Call& call) {
  return run_filter(thickness_plan, std::monostate(), mask, call);
}

Operation detail::thickness_operation() {
  return {"local-thickness",
          "",
          "Measure the diameter of the largest ball in the object that holds each pixel",
          [] { return bind_options(thickness_plan, no_options); },
          "mask.mha thickness.mha",
          {.input = "mask"}};
}

}  // namespace clvox
