#include "filters/resampling/resample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engines/common/pixel_range.hpp"
#include "engines/reduction/reduction.hpp"
#include "engines/sampling/pixel_moves.hpp"
#include "engines/separable/separable.hpp"
#include "filters/resampling/antialiasing.hpp"
#include "filters/resampling/family.hpp"
#include "filters/resampling/resample_defaults.hpp"
#include "image/checks.hpp"
#include "image/lengths.hpp"
#include "plan/graph.hpp"

namespace clvox {

using namespace detail;

namespace {

void require_axes(std::string_view what, int axes, const Grid& input) {
  if (axes != input.axes()) {
    throw InvalidArgument(fmt::format("resample: the image has {} axes but the {} has {}", input.axes(), what, axes));
  }
}

Grid output_grid(const ResampleOptions& options, const Grid& input) {
  if (options.like) require_axes("result's grid", options.like->axes(), input);
  if (options.transform.axes() != 0) require_axes("transform", options.transform.axes(), input);
  const Grid& like = options.like ? *options.like : input;
  if (!options.size && !options.spacing && !options.origin) return like;
  GridParts output(like);
  if (options.size) output.size = amounts_per_axis("resample: size", *options.size, like, 1);
  if (options.spacing) {
    output.spacing = per_axis("resample: spacing", *options.spacing, like.axes(), 1.0, finite_above_0);
  }
  Vector first_centre{};
  for (int axis = 0; axis < like.axes(); ++axis) {
    const double extent = static_cast<double>(like.size(axis)) * like.spacing(axis);
    double& spacing = output.spacing.at(axis);
    if (options.size && !options.spacing) spacing = extent / static_cast<double>(output.size.at(axis));
    if (options.spacing && !options.size) {
      require(extent / spacing < 0x1p31,
              fmt::format("resample: the size along {} for a spacing of {}", axis_name(axis), spacing),
              extent / spacing, "below 2^31");
      output.size.at(axis) = std::max<std::int64_t>(std::llround(extent / spacing), 1);
    }
    first_centre.at(axis) = (spacing / like.spacing(axis) - 1) / 2;
  }
  output.start = {};
  output.origin = index_to_point(like)(first_centre);
  if (options.origin) {
    output.origin = per_axis("resample: origin", *options.origin, like.axes(), 0.0, any_finite);
  }
  return output.grid();
}

// Whether the result's grid covers the same space as the one that it is made from.
bool keeps_extent(const ResampleOptions& options) {
  return options.size.has_value() != options.spacing.has_value() && !options.origin;
}

// From the result's indices to the points that they take their values from. A pixel that is over twice as thick as the
// extent that it stands for has its centre beyond that, so it takes the middle of the extent instead.
AffineMap index_to_sampled_point(const ResampleOptions& options, const Grid& like, const Grid& output) {
  AffineMap back;
  for (int axis = 0; keeps_extent(options) && axis < output.axes(); ++axis) {
    const double covered = static_cast<double>(like.size(axis)) * like.spacing(axis) / output.spacing(axis);
    if (covered <= 0.5) back.offset.at(axis) = (covered - 1) / 2;
  }
  return index_to_point(output) * back;
}

// The image's sampler, and then those of the deformations. The positions are those that the affine parts alone give:
// the kernel holds them exactly, and needs floats only for what the deformations add.
std::vector<Sampler> samplers_for(const ResampleOptions& options, const ImageInfo& input, const Grid& output) {
  const TransformChain transform = TransformChain::of(options.transform);
  std::vector<Sampler> samplers;
  AffineMap to_point = index_to_sampled_point(options, options.like.value_or(input.grid), output);
  const auto add = [&](const AffineMap& before, const ImageInfo& source, Interpolation interpolation, bool is_bspline) {
    to_point = before * to_point;
    const AffineMap to_index = index_to_point(source.grid).inverse();
    Sampler& sampler = samplers.emplace_back(is_bspline ? control_point_sampler(source, to_index * to_point, output)
                                                        : image_sampler(source, interpolation, to_index * to_point));
    sampler.push = to_index * before;
    sampler.carry = before;
  };
  for (const Deformation& next : transform.deformations) {
    add(next.before, next.vectors.info(), Interpolation::linear, next.is_bspline);
  }
  add(transform.last, input,
      options.interpolation == Interpolation::automatic ? Interpolation::linear : options.interpolation, false);
  std::rotate(samplers.begin(), samplers.end() - 1, samplers.end());
  return samplers;
}

// The B-spline's coefficients, with a margin; `sampler` is changed to read them. The exact filter is a recursion over
// whole lines. Its response falls by 0.27 a pixel, so a few taps do as well, and let the image be cut up.
Plan coefficients_plan(Sampler& sampler, PixelType type) {
  const ImageInfo input = sampler.source;
  const PixelType real = reals_for(input.type, type);
  const int radius = real == PixelType::float64 ? 16 : 10;
  const double pole = std::sqrt(3.0) - 2;
  std::vector<double> taps{std::sqrt(3.0)};
  for (int k = 1; k <= radius; ++k) taps.push_back(taps.back() * pole);
  taps.back() /= 1 - pole;  // It stands for all the further ones too, so that the sum is 1.

  PixelMoves mirror{.boundary = Boundary::mirror, .edge_once = true};
  GridParts padded(input.grid);
  std::array<std::vector<double>, 3> filter{{{1}, {1}, {1}}};
  for (int axis = 0; axis < input.grid.axes(); ++axis) {
    if (input.grid.size(axis) > 1) filter.at(axis) = taps;
    const std::int64_t margin = std::ssize(filter.at(axis)) + 1;
    mirror.first.at(axis) = -margin;
    padded.size.at(axis) += 2 * margin;
    sampler.lift.at(axis) += static_cast<double>(margin);
  }
  padded.size[0] = round_up(padded.size[0], 2);  // GPUs then load the coefficients in pairs.
  Plan extend = moves_plan("resample", mirror, input, padded.grid());
  Plan sharpen = separable_plan("resample", {filter, extend.outputs[0], real});
  sampler.source = sharpen.outputs[0];
  return chain("resample", {std::move(extend), std::move(sharpen)});
}

// Interpolation stays within the extremes of the vectors, so these bound the shifts, and what a region needs.
void bound_shifts(std::vector<Sampler>& samplers, const std::vector<AnyImage>& inputs, const Call& call) {
  double most = 0;
  for (std::size_t i = 1; i < samplers.size(); ++i) {
    samplers[i].most_shift = most;
    double gain = 0;
    for (const Vector& row : samplers[i].carry.matrix)
      gain = std::max(gain, std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]));
    const auto [low, high] = extremes(inputs[i], call);
    most = gain * most + std::fmax(std::fmax(-low, high), 0);
  }
  samplers[0].most_shift = most;
}

// Shifts aside.
bool affine_parts_miss(Sampler sampler, const Grid& output) {
  sampler.most_shift = 0;
  return misses(sampler, output);
}

[[noreturn]] void refuse_miss(const Grid& input, const Grid& output) {
  const auto middle = [](const Grid& grid) {
    const auto half = [&](int axis) { return static_cast<double>(grid.size(axis) - 1) / 2; };
    const Vector point = index_to_point(grid)({half(0), half(1), half(2)});
    return fmt::format("({:.6g})", fmt::join(point.begin(), point.begin() + grid.axes(), ", "));
  };
  throw InvalidArgument(
      fmt::format("resample: the result's grid, around {}, does not overlap the image, around {}; give a transform "
                  "from the result's points to the image's, or turn off require_overlap",
                  middle(output), middle(input)));
}

/// The options, and what the pixels have shown of those that were left open.
struct Resampling {
  ResampleOptions options;
  bool is_mask{};
  double background{};
};

/// What takes a look at the pixels.
struct OpenQuestions {
  OpenQuestions(const ResampleOptions& options, const ImageInfo& input)
      : output(output_grid(options, input.grid)), samplers(samplers_for(options, input, output)) {
    const bool deforms = samplers.size() > 1;
    const bool scalar = input.components == 1;
    mask =
        scalar && options.interpolation == Interpolation::automatic && !is_floating(input.type) && !holds_labels(input);
    const bool own_space = keeps_extent(options) && !options.like && options.transform.axes() == 0;
    background = scalar && !options.default_value && !own_space && range_of(input.type).first < 0 &&
                 !holds_labels(input) && (deforms || reaches_outside(samplers[0], output));
    overlap = options.require_overlap && deforms && affine_parts_miss(samplers[0], output);
  }

  Grid output;
  std::vector<Sampler> samplers;
  bool mask;
  bool background;
  bool overlap;  ///< Whether the deformations make up for affine parts that miss the image.
};

Resampling with_answers(Resampling job, const AnyImage& image, const Call& call) {
  OpenQuestions open(job.options, image.info());
  if (open.overlap) {
    std::vector<AnyImage> inputs = images_of(job.options.transform);
    inputs.insert(inputs.begin(), image);
    bound_shifts(open.samplers, inputs, call);
    if (misses(open.samplers[0], open.output)) refuse_miss(image.grid(), open.output);
  }
  job.is_mask = open.mask && is_mask(image, coarsening_of(open.samplers[0], open.output), call);
  job.background = open.background ? background_of(image, call) : 0;
  return job;
}

Plan resampling_plan(const Resampling& job, const ImageInfo& input, PixelType type) {
  ResampleOptions options = job.options;
  std::vector<Notice> notices;
  if (options.interpolation == Interpolation::automatic && holds_labels(input)) {
    options.interpolation = Interpolation::nearest;
  } else if (job.is_mask && !is_floating(type)) {
    options.interpolation = Interpolation::nearest;
    notices.push_back({Notice::Level::info, "resample: the image is a mask, so each pixel takes the nearest value"});
  }
  const double background =
      std::max(is_floating(type) ? job.background : std::round(job.background), range_of(type).first);
  if (background != 0) {
    notices.push_back(
        {Notice::Level::info, fmt::format("resample: the outside gets the image's background, {:.6g}", background)});
  }
  const PixelValue outside = options.default_value.value_or(background);

  const ImageInfo output{output_grid(options, input.grid), type, input.components};
  std::vector<Sampler> samplers = samplers_for(options, input, output.grid);
  Sampler& sampler = samplers[0];
  if (options.require_overlap && samplers.size() == 1 && affine_parts_miss(sampler, output.grid))
    refuse_miss(input.grid, output.grid);
  sampler.rounds = options.rounding == Rounding::nearest;
  std::vector<Plan> before;
  const bool picks = options.interpolation == Interpolation::nearest || options.interpolation == Interpolation::label;
  if (options.antialias && !picks) before = antialiasing_plans(sampler, output.grid, reals_for(input.type, type));
  const bool moves = options.transform.axes() != 0;
  if (keeps_extent(options) || (!moves && !options.default_value)) include_faces(sampler, output.grid);
  if (options.interpolation == Interpolation::cubic) before.push_back(coefficients_plan(sampler, type));

  Plan plan = sampling_plan("resample", samplers, output, outside);
  plan.notices = std::move(notices);
  plan.outcome = picks ? Outcome::picked : Outcome::blended;
  plan.leaves_space = moves;
  if (before.empty() && samplers.size() == 1) return plan;
  std::optional<Plan> source;
  if (!before.empty()) {
    source = chain("resample", std::move(before));
    std::vector<Graph> inputs{Graph(*source, {Graph::input(0)})};
    for (int i = 1; i < std::ssize(samplers); ++i) inputs.push_back(Graph::input(i));
    plan = joined("resample", {plan, inputs});
  }
  plan.passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    std::vector<Sampler> bounded = samplers;
    bound_shifts(bounded, inputs, call);
    std::vector<Graph> sources(inputs.begin(), inputs.end());
    if (source) sources[0] = execute(*source, inputs[0].context(), {inputs[0]}, call);
    return Graph(sampling_plan("resample", bounded, output, outside), sources);
  };
  return plan;
}

Plan measuring_plan(ResampleOptions options, const ImageInfo& input, std::optional<PixelType> requested) {
  // Another image's grid may be at any scale.
  const auto spacing_in_millimetres = options.like ? position_in_millimetres : in_millimetres;
  if (options.spacing) options.spacing = spacing_in_millimetres("resample: spacing", *options.spacing, input);
  if (options.origin) options.origin = position_in_millimetres("resample: origin", *options.origin, input);
  const PixelType type = requested.value_or(input.type);
  Plan outline = resampling_plan({options}, input, type);
  const OpenQuestions open(options, input);
  if (!open.mask && !open.background && !open.overlap) return outline;
  return measuring_first(std::move(outline), [=](const AnyImage& image, const Call& call) {
    return resampling_plan(with_answers({options}, image, call), input, type);
  });
}

BoundOptions bind_resample(const ResampleOptions& given) {
  const auto held = std::make_shared<ResampleOptions>(given);
  ResampleOptions& options = *held;
  return {
      .options = {{"transform", &options.transform,
                   "From the result's points to the image's: .tfm, .txt, .mat, .h5, or an image of displacements"},
                  {"like", &options.like, "An image whose grid the result takes [the input]"},
                  {"size", &options.size, "The result's size; alone, it keeps the extent", false, at_least_1},
                  {"spacing", &options.spacing, "The result's spacing; alone, it keeps the extent", false,
                   length_in(BareUnit::millimetres, finite_above_0)},
                  {"origin", &options.origin, "The centre of the result's first pixel", false,
                   length_in(BareUnit::millimetres, any_finite)},
                  {"interpolation",
                   Choice(&options.interpolation, {"nearest", "linear", "cubic", "automatic", "sinc", "label"}),
                   "How to find values between pixels; automatic is nearest for a mask or labels, and else linear"},
                  {"default_value", &options.default_value,
                   "For points outside the image [0, or a background below 0 such as a CT's air]"},
                  rounding_option(options.rounding),
                  {"antialias", &options.antialias,
                   "Smooth first where the result's pixels are larger, unless the interpolation is nearest or label"},
                  {"require_overlap", &options.require_overlap, "Refuse a grid that lies wholly outside the image"}},
      .plan = [held](const ImageInfo& input,
                     std::optional<PixelType> type) { return measuring_plan(*held, input, type); },
      .further_inputs = [held] { return images_of(held->transform); }};
}

}  // namespace

std::vector<AnyImage> detail::images_of(const Transform& transform) {
  const TransformChain parts = TransformChain::of(transform);
  std::vector<AnyImage> images;
  images.reserve(parts.deformations.size());
  for (const Deformation& deformation : parts.deformations) images.push_back(deformation.vectors);
  return images;
}

Plan detail::resample_plan(const ResampleOptions& options, const ImageInfo& input, PixelType type) {
  return resampling_plan({.options = options}, input, type);
}

AnyImage resample(const AnyImage& image, const ResampleOptions& options, const Call& call) {
  return bind_resample(options).apply(image, call);
}

std::vector<Operation> detail::resample_operations() {
  return {{"resample", "ResampleImageFilter", "Resample onto another grid, or under a transform",
           [] { return bind_resample({}); }, "in.mha out.mha --spacing 0.5 --interpolation cubic"}};
}

}  // namespace clvox
