#include <algorithm>

#include "clvox/filters/threshold.hpp"
#include "engines/common/reals.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/reduction/reduction.hpp"
#include "engines/sliding/sliding.hpp"
#include "filters/intensity/family.hpp"
#include "image/lengths.hpp"

namespace clvox {

using namespace detail;

namespace {

template <class Options>
std::vector<Option> local_threshold_options(Options& options) {
  const Option radius{"radius", &options.radius, "Of the box, in pixels: one value, or one per axis", false,
                      length_in(BareUnit::pixels, {"from 0 to 1000000", 0, 1e6})};
  if constexpr (requires { options.offset; }) {
    return {radius, {"offset", &options.offset, "How far above the mean a pixel must be", false, any_finite}};
  } else {
    return {radius,
            {"k", &options.k, "How far the threshold falls where the image is flat", false, any_finite},
            {"range", &options.range, "The largest standard deviation [half the range of the image's values]", false,
             finite_above_0}};
  }
}

// The mean of the part of the box that is inside the image.
Plan local_mean_plan(const std::string& name, const PerAxis<int>& radius, const ImageInfo& input) {
  require_scalar(name, input);
  Sliding filter{
      .statistic = Statistic::mean,
      .radius = checked_radius(name, in_pixels(name + ": radius", radius, input), input.grid, StructuringElement::box),
      .input = input,
      .output_type = reals_for(input.type),
      .bounds = whole(input.grid)};
  for (int axis = 0; axis < 3; ++axis)
    filter.radius.at(axis) = std::min(filter.radius.at(axis), input.grid.size(axis) - 1);
  return sliding_plan(name, filter);
}

// Marks the pixels above a level, which `level_of` computes from the images of `measures`.
Plan above_level_plan(const std::string& name, const ImageInfo& input, std::vector<Graph> measures,
                      const Formula& level_of, std::optional<PixelType> requested) {
  const PixelType type = requested.value_or(PixelType::uint8);
  std::vector<ImageInfo> infos;
  infos.reserve(measures.size() + 1);
  for (const Graph& measure : measures) infos.push_back(measure.info());
  infos.push_back(input);
  measures.push_back(Graph::input(0));
  const auto marks = [=, mark = pixel_value(name, default_mark(type), type)](const std::vector<Expr>& in) {
    // The margin keeps the rounding of a mean from marking a flat area.
    const Expr level = level_of(in);
    return where(in.back() > level + abs(level) * (input.type == PixelType::float64 ? 1e-14 : 2e-6), mark,
                 cast(0, type));
  };
  return fitting_its_type(yielding(Outcome::mask, joined(name, {pointwise_plan(name, infos, type, marks), measures})));
}

Plan local_mean_threshold_plan(const LocalMeanThresholdOptions& options, const ImageInfo& input,
                               std::optional<PixelType> type) {
  const std::string name = "local_mean_threshold";
  check_ranges(name, options, local_threshold_options<LocalMeanThresholdOptions>);
  const Graph mean(local_mean_plan(name, options.radius, input), {});
  return above_level_plan(
      name, input, {mean}, [offset = options.offset](const auto& in) { return in[0] + offset; }, type);
}

Plan sauvola_plan_for(const SauvolaOptions& options, double range, const ImageInfo& input,
                      std::optional<PixelType> type) {
  const std::string name = "sauvola_threshold";
  const PixelType real = reals_for(input.type);
  const Plan squares = pointwise_plan(name, {input}, real, [=](const auto& in) {
    const Expr scaled = cast(in[0], real) * (1 / range);
    return scaled * scaled;
  });
  const Graph mean(local_mean_plan(name, options.radius, input), {});
  const Graph mean_square(local_mean_plan(name, options.radius, {input.grid, real, 1, input.metadata}),
                          {Graph(squares, {})});
  const auto level = [k = options.k, range](const auto& in) {
    const Expr scaled = in[0] * (1 / range);
    return in[0] * (1 + k * (sqrt(maximum(in[1] - scaled * scaled, 0)) - 1));
  };
  return above_level_plan(name, input, {mean, mean_square}, level, type);
}

Plan sauvola_plan(const SauvolaOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  check_ranges("sauvola_threshold", options, local_threshold_options<SauvolaOptions>);
  Plan plan = sauvola_plan_for(options, options.range.value_or(1), input, type);
  if (options.range) return plan;
  return measuring_first(std::move(plan), [=](const AnyImage& image, const Call& call) {
    const auto [low, high] = finite_extremes(image, call);
    return sauvola_plan_for(options, low < high ? high / 2 - low / 2 : 1, input, type);
  });
}

}  // namespace

AnyImage local_mean_threshold(const AnyImage& image, const LocalMeanThresholdOptions& options, const Call& call) {
  return run_filter(local_mean_threshold_plan, options, image, call);
}

AnyImage sauvola_threshold(const AnyImage& image, const SauvolaOptions& options, const Call& call) {
  return run_filter(sauvola_plan, options, image, call);
}

std::vector<Operation> detail::local_threshold_operations() {
  return {{"local-mean-threshold", "", "Mark the pixels above the mean of the box around them",
           [] { return bind_options(local_mean_threshold_plan, local_threshold_options<LocalMeanThresholdOptions>); },
           "in.mha mask.mha --radius 20 --offset 5"},
          {"sauvola-threshold", "", "Mark the bright background around dark detail, by Sauvola's method",
           [] { return bind_options(sauvola_plan, local_threshold_options<SauvolaOptions>); }}};
}

}  // namespace clvox
