#include "filters/resample.hpp"

#include <algorithm>
#include <cmath>

#include "filters/operations.hpp"
#include "filters/pixel_moves.hpp"
#include "filters/reduction.hpp"
#include "filters/separable.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

Grid output_grid(const ResampleOptions& options, const Grid& input) {
  const Grid& like = options.like ? *options.like : input;
  if (!options.size && !options.spacing && !options.origin) return like;
  GridParts output(like);
  if (options.size) output.size = amounts_per_axis("resample: size", *options.size, like, 1);
  if (options.spacing) {
    output.spacing = per_axis(
        "resample: spacing", *options.spacing, like.axes(), 1.0, [](double s) { return std::isfinite(s) && s > 0; },
        "finite and above 0");
  }
  Vector3 first_centre{};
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
    output.origin = per_axis(
        "resample: origin", *options.origin, like.axes(), 0.0, [](double x) { return std::isfinite(x); }, "finite");
  }
  return output.grid();
}

// The image's sampler, and then those of the deformations. The positions are those that the affine parts alone give:
// the kernel holds them exactly, and needs floats only for what the deformations add.
std::vector<Sampler> samplers_for(const ResampleOptions& options, const ImageInfo& input, const Grid& output) {
  const TransformChain transform = TransformChain::of(options.transform);
  std::vector<Sampler> samplers;
  AffineMap to_point = index_to_point(output);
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
  add(transform.last, input, options.interpolation, false);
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
  // Truncating would turn a flat area of integers into noise, since the spline meets them only to within rounding.
  sampler.rounds = true;
  return chain("resample", {std::move(extend), std::move(sharpen)});
}

// As chain(), but `second` has further inputs.
Plan on_first_input(const Plan& first, const Plan& second) {
  Plan both = second;
  both.needs = [first, second](int input, const Region& out) {
    return input == 0 ? first.needs(0, second.needs(0, out)) : second.needs(input, out);
  };
  both.scratch = [first, second](const Region& out) {
    const Region between = second.needs(0, out);
    return bytes_of(first.outputs[0], between) + std::max(first.scratch(between), second.scratch(out));
  };
  both.enqueue = [first, second](Step& step) {
    std::vector<Piece> inputs = step.inputs();
    inputs[0] = step.scratch(first.outputs[0], second.needs(0, step.outputs()[0].region()));
    step.run(first, {step.inputs()[0]}, {inputs[0]}, 0, 0.3);
    step.run(second, inputs, step.outputs(), 0.3, 1);
  };
  return both;
}

// Interpolation stays within the extremes of the vectors, so these bound the shifts, and what a region needs.
void bound_shifts(std::vector<Sampler>& samplers, const std::vector<AnyImage>& inputs, const Call& call) {
  double most = 0;
  for (std::size_t i = 1; i < samplers.size(); ++i) {
    samplers[i].most_shift = most;
    double gain = 0;
    for (const Vector3& row : samplers[i].carry.matrix)
      gain = std::max(gain, std::abs(row[0]) + std::abs(row[1]) + std::abs(row[2]));
    const auto [low, high] = extremes(inputs[i], call);
    most = gain * most + std::fmax(std::fmax(-low, high), 0);
  }
  samplers[0].most_shift = most;
}

void require_axes(std::string_view what, int axes, const Grid& input) {
  if (axes != input.axes()) {
    throw InvalidArgument(fmt::format("resample: the image has {} axes but the {} has {}", input.axes(), what, axes));
  }
}

Settings resample_settings() {
  const auto options = std::make_shared<ResampleOptions>();
  return {.fields = {{"transform", &options->transform,
                      "From the result's points to the image's: .tfm, .txt, .mat, .h5, or an image of displacements"},
                     {"like", &options->like, "An image whose grid the result takes [the input]"},
                     {"size", &options->size, "The result's size; alone, it keeps the extent"},
                     {"spacing", &options->spacing, "The result's spacing; alone, it keeps the extent"},
                     {"origin", &options->origin, "The centre of the result's first pixel"},
                     {"interpolation", Choice(&options->interpolation, {"nearest", "linear", "cubic"}),
                      "How to find values between pixels"},
                     {"default_value", &options->default_value, "For points outside the image"}},
          .plan =
              [options](const ImageInfo& input, std::optional<PixelType> type) {
                return resample_plan(*options, input, type.value_or(input.type));
              },
          .further_inputs = [options] { return images_of(options->transform); }};
}

}  // namespace

std::vector<AnyImage> detail::images_of(const Transform& transform) {
  const TransformChain parts = TransformChain::of(transform);
  std::vector<AnyImage> images;
  images.reserve(parts.deformations.size());
  for (const Deformation& deformation : parts.deformations) images.push_back(deformation.vectors);
  return images;
}

Plan detail::resample_plan(const ResampleOptions& options, const ImageInfo& input, PixelType type,
                           const std::optional<SamplingShape>& shape) {
  if (options.like) require_axes("result's grid", options.like->axes(), input.grid);
  if (options.transform.axes() != 0) require_axes("transform", options.transform.axes(), input.grid);
  const ImageInfo output{output_grid(options, input.grid), type, input.components};
  std::vector<Sampler> samplers = samplers_for(options, input, output.grid);
  std::optional<Plan> coefficients;
  if (options.interpolation == Interpolation::cubic) coefficients = coefficients_plan(samplers[0], type);
  Plan sample = sampling_plan("resample", samplers, output, options.default_value, shape);
  if (!coefficients && samplers.size() == 1) return sample;
  Plan plan = coefficients ? on_first_input(*coefficients, sample) : std::move(sample);
  plan.passes = [=, outside = options.default_value](const std::vector<AnyImage>& inputs, const Call& call) {
    std::vector<Sampler> bounded = samplers;
    bound_shifts(bounded, inputs, call);
    std::vector<Recipe> sources(inputs.begin(), inputs.end());
    if (coefficients) sources[0] = execute(*coefficients, inputs[0].context(), {inputs[0]}, call);
    return Recipe(sampling_plan("resample", bounded, output, outside, shape), sources);
  };
  return plan;
}

AnyImage resample(const AnyImage& image, const ResampleOptions& options, const Call& call) {
  std::vector<AnyImage> inputs = images_of(options.transform);
  inputs.insert(inputs.begin(), image);
  return execute(resample_plan(options, image.info(), result_type(call, image.type())), image.context(), inputs, call);
}

std::vector<Operation> detail::resample_operations() {
  return {{"resample", "ResampleImageFilter", "Resample onto another grid, or under a transform", resample_settings}};
}

}  // namespace clvox
