#include "clvox/filters/bilateral.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "engines/common/data_scales.hpp"
#include "engines/common/part_view.hpp"
#include "engines/common/reals.hpp"
#include "engines/neighbourhood/neighbourhood.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/smoothing/family.hpp"
#include "image/checks.hpp"
#include "image/lengths.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox {

using namespace detail;

namespace {

std::vector<Option> bilateral_options(BilateralOptions& options) {
  constexpr ValueRange range_sigmas{"finite and above 1e-30", 1e-30, ValueRange::infinity, true, true};
  return {{"domain_sigma", &options.domain_sigma,
           "Standard deviation of the weights by distance; 0 leaves an axis out [4 mm, or 4 pixels if these are "
           "below 0.2 mm or above 5 mm]",
           false, millimetres_from_0},
          {"range_sigma", &options.range_sigma,
           "Standard deviation of the weights by difference in value [twice the image's noise]", false, range_sigmas},
          {"radius", &options.radius, "How far the neighbours reach, in pixels [2.5 domain sigmas, rounded up]", false,
           pixels_from_0},
          {"range_samples",
           &options.range_samples,
           "The weight by value falls in this many steps, and is 0 from four sigmas on",
           false,
           {"from 1 to 2^20", 1, 1 << 20}},
          rounding_option(options.rounding)};
}

/// The weights, as the kernels take them.
struct BilateralWeights {
  Index radius{};
  std::vector<double> domain =
      std::vector<double>(4);  ///< The exponent of 2 at an offset of one pixel along each axis.
  double steps_per_value{};
  double samples{};
  bool truncates{};

  std::int64_t neighbours() const { return (2 * radius[0] + 1) * (2 * radius[1] + 1) * (2 * radius[2] + 1); }

  Argument steps(PixelType real) const {
    // Differences of integers often land exactly on a step, and must come out above it whatever is rounded.
    const bool wide = real == PixelType::float64;
    const double factor = steps_per_value * (1 + (wide ? 0x1p-51 : 0x1.8p-23));
    // The root of the exponent at one step. Its last two bits are clear.
    const double root = 4 / samples * std::sqrt(std::numbers::log2e / 2);
    const double unit = std::ldexp(1.0, std::ilogb(root) - (wide ? 50 : 21));
    return real_argument(real, {factor, samples, std::round(root / unit) * unit, 0});
  }
};

// The kernel's columns run along y, so a box that is longer along z has the two exchanged.
void enqueue_bilateral_columns(BilateralWeights weights, Step& step) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  Index& r = weights.radius;
  const int along = r[2] > r[1] ? 2 : 1;
  std::swap(r[1], r.at(along));
  std::swap(weights.domain[1], weights.domain.at(along));
  const auto turned = [along](PartView view) {
    if (along == 1) return view;
    std::swap(view.along_y, view.along_z);
    std::swap(view.low_y, view.low_z);
    std::swap(view.high_y, view.high_z);
    return view;
  };
  const PixelType real = reals_for(in.type(), out.type());
  const int cell = r[1] == 0 ? 1 : real == PixelType::float64 ? 4 : 8;
  Defines defines = pixel_defines(in.type(), real, out.type());
  defines.insert(defines.end(), {{"REAL_BITS", 8 * size_of(real)},
                                 {"CELL", cell},
                                 {"STRIDE_T", in.info().values() < INT32_MAX ? PixelType::int32 : PixelType::int64},
                                 {"TRUNCATES", weights.truncates}});
  const Kernel kernel =
      library_kernel(step.context(), "filters/smoothing/bilateral_columns.cl", "bilateral_columns", defines);

  const std::int64_t neighbours = weights.neighbours() * in.info().components;
  const std::int64_t work = work_per_launch(step.device(), real == PixelType::float64 ? 1 << 23 : 1 << 29);
  const std::int64_t most = std::clamp<std::int64_t>(work / neighbours, 1 << 10, 1 << 29);
  Index granule{1, 1, 1};
  granule.at(along) = cell;
  LaunchCut cut = even_cut(out.region(), granule, most);
  cut.sides[0] = std::min(cut.sides[0], most);
  step.for_each_part(out.region(), cut, [&](const Region& part) {
    const std::int64_t items = part.count() / part.size.at(along) * divide_up(part.size.at(along), cell);
    for (int component = 0; component < in.info().components; ++component) {
      step.launch(kernel, {.size = {items}}, reads(in), turned(view_from(part.start, in, in.region(), component)),
                  component == 0 ? fills(out, part) : updates(out), turned(view_from(part.start, out, part, component)),
                  cl_int4{{static_cast<int>(r[0]), static_cast<int>(r[1]), static_cast<int>(r[2]), 0}},
                  real_argument(real, weights.domain), weights.steps(real));
    }
  });
}

Plan weighted_mean_plan(const BilateralWeights& weights, const ImageInfo& input, PixelType type) {
  constexpr std::int64_t span = 256;
  constexpr std::int64_t batch = 16;
  const Neighbourhood filter{
      .file = "filters/smoothing/bilateral.cl",
      .kernel = "bilateral",
      .radius = weights.radius,
      .work = 16,
      .defines = {{"TRUNCATES", weights.truncates}, {"SPAN", span}, {"BATCH", batch}},
      .arguments = [weights](
                       Step&,
                       PixelType real) { return arguments(real_argument(real, weights.domain), weights.steps(real)); },
      .own_values =
          [rx = weights.radius[0]](const Index& side) {
            return 16 + 2 * side[0] * side[1] * side[2] +
                   batch * (std::min(side[0], std::int64_t{span}) + round_up(rx, 16));
          },
      .remedy = "lower domain_sigma, which is in millimetres unless it has a unit, or the radius"};
  Plan plan = neighbourhood_plan("bilateral_filter", filter, input, {input.grid, type, input.components});
  plan.enqueue = [weights, in_vectors = plan.enqueue](Step& step) {
    if (step.device().type == DeviceType::cpu) {
      in_vectors(step);
    } else {
      enqueue_bilateral_columns(weights, step);
    }
  };
  return plan;
}

Plan bilateral_for_contrast(BilateralOptions options, const Contrast& contrast, const ImageInfo& input,
                            std::optional<PixelType> type) {
  options.domain_sigma = in_millimetres("bilateral_filter: domain_sigma", options.domain_sigma, input);
  if (options.radius) options.radius = in_pixels("bilateral_filter: radius", *options.radius, input);
  check_ranges("bilateral_filter", options, bilateral_options);
  const Grid& grid = input.grid;
  const auto sigma =
      per_axis("bilateral_filter: domain_sigma", given_or(options.domain_sigma, 4 * default_length(grid)), grid.axes());
  const auto given = per_axis("bilateral_filter: radius", options.radius.value_or(0), grid.axes());
  // An image without noise stays as it is.
  const double range_sigma = options.range_sigma.value_or(std::max(2 * contrast.noise, 2e-30));
  require(std::isfinite(range_sigma), "bilateral_filter: twice the image's noise", range_sigma, "finite");

  const auto exponent = [](double sigmas) { return std::max(-sigmas * sigmas / 2 * std::numbers::log2e, -1e30); };
  BilateralWeights weights{.steps_per_value = options.range_samples / (4 * range_sigma),
                           .samples = static_cast<double>(options.range_samples),
                           .truncates = options.rounding == Rounding::toward_zero};
  for (int axis = 0; axis < grid.axes(); ++axis) {
    if (sigma.at(axis) == 0 || grid.size(axis) == 1) continue;
    const double reach = std::min(std::ceil(2.5 * sigma.at(axis) / grid.spacing(axis)), 0x1p40);
    weights.radius.at(axis) = options.radius ? given.at(axis) : static_cast<std::int64_t>(reach);
    weights.domain[axis] = exponent(grid.spacing(axis) / sigma.at(axis));
  }
  return weighted_mean_plan(weights, input, type.value_or(input.type));
}

Plan bilateral_plan(const BilateralOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  return following_contrast(options.range_sigma.has_value(), [=](const Contrast& contrast) {
    return yielding(Outcome::blended, bilateral_for_contrast(options, contrast, input, type));
  });
}

}  // namespace

AnyImage bilateral_filter(const AnyImage& image, const BilateralOptions& options, const Call& call) {
  return run_filter(bilateral_plan, options, image, call);
}

Operation detail::bilateral_operation() {
  return {"bilateral",
          "BilateralImageFilter",
          "Average the neighbours that are near in place and in value",
          [] { return bind_options(bilateral_plan, bilateral_options); },
          "in.mha out.mha --domain-sigma 1 --range-sigma 50",
          {.name = "bilateral_filter"}};
}

}  // namespace clvox
