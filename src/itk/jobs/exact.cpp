#include "itk/jobs/exact.hpp"

#include <fmt/core.h>
#include <itkGaussianOperator.h>
#include <itkRecursiveGaussianImageFilter.h>

#include <algorithm>
#include <cmath>

#include "clvox/filters/labels.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/common/reals.hpp"
#include "itk/jobs/formulas.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox_itk::detail {

using clvox::ImageInfo;
using clvox::PixelType;
using clvox::detail::divide_up;
using clvox::detail::Step;

namespace {

// The pixels that a work-item takes at once, as in the kernels.
constexpr std::int64_t run_pixels = 16;
constexpr std::int64_t sampled_pixels = 64;
constexpr std::int64_t bundle_lines = 8;
// What a compute unit does in a launch. GPUs may be 64 times slower with doubles than with floats.
constexpr std::int64_t double_steps_per_unit = 1 << 24;

/// `via` is the type that ITK stores a result in before it casts it to `out`.
clvox::Kernel exact_kernel(const Step& step, const char* name, PixelType via = PixelType::float64) {
  const PixelType out = step.outputs()[0].type();
  const PixelType whole = size_of(out) < 4 ? PixelType::int32 : out == PixelType::uint32 ? PixelType::int64 : out;
  const PixelType offsets = step.inputs()[0].region().count() < (1LL << 31) ? PixelType::int32 : PixelType::int64;
  return clvox::detail::library_kernel(
      step.context(), fmt::format("itk/{}.cl", name), name,
      {{"IN_T", step.inputs()[0].type()}, {"VIA_T", via}, {"WHOLE_T", whole}, {"OUT_T", out}, {"OFFSET_T", offsets}});
}

/// Launches a work-item for each `run` pixels along the output's rows, each of which takes about `steps`.
template <class... Items>
void launch_over_runs(Step& step, const char* name, std::int64_t run, std::int64_t steps, const Items&... items) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  const auto [width, height, depth] = out.region().size;
  launch_by_id(step, exact_kernel(step, name), {.size = {divide_up(width, run) * height * depth}},
               divide_up(double_steps_per_unit, run * steps),
               clvox::arguments(reads(in.buffer()), in.window(), overwrites(out.buffer()), out.window(), items...));
}

Plan taps_plan(const ImageInfo& input, PixelType type, int axis, const Numbers& taps) {
  clvox::detail::Index radius{};
  radius.at(axis) = std::ssize(taps) / 2;
  const auto enqueue = [=](Step& step) {
    launch_over_runs(step, "sum_taps", run_pixels, std::ssize(taps), reads(step.table(taps)),
                     static_cast<int>(radius.at(axis)), axis);
  };
  return {.name = "gaussian",
          .outputs = {{input.grid, type}},
          .needs = clvox::detail::halo(radius, input.grid),
          .enqueue = enqueue};
}

Numbers itk_taps(const Gaussian& gaussian, int axis, double spacing) {
  require(gaussian.max_error[axis] > 0 && gaussian.max_error[axis] < 1, "its maximum error is not between 0 and 1");
  itk::GaussianOperator<double, 1> taps;
  taps.SetVariance(gaussian.variance[axis] / (gaussian.use_spacing ? spacing * spacing : 1));
  taps.SetMaximumKernelWidth(to_int(gaussian.max_width));
  taps.SetMaximumError(gaussian.max_error[axis]);
  taps.CreateDirectional();
  require(std::all_of(taps.Begin(), taps.End(), [](double tap) { return std::isfinite(tap); }),
          "ITK's taps are not finite");
  return {taps.Begin(), taps.End()};
}

/// ITK's filter, which shows its coefficients only to a subclass.
class Coefficients : public itk::RecursiveGaussianImageFilter<itk::Image<float, 2>> {
 public:
  /// In the order of kernels/itk/recurse_lines.cl.
  Numbers of(const Recursion& pass, double spacing) {
    SetSigma(pass.sigma);
    SetOrder(static_cast<itk::GaussianOrderEnum>(pass.order));
    SetNormalizeAcrossScale(pass.normalize_across_scale);
    SetUp(spacing);
    return {m_N0, m_N1, m_N2,  m_N3,  m_BN1, m_BN2, m_BN3, m_BN4, m_M1, m_M2,
            m_M3, m_M4, m_BM1, m_BM2, m_BM3, m_BM4, m_D1,  m_D2,  m_D3, m_D4};
  }
};

/// ITK's recursion needs four pixels along the axis.
bool can_recurse(const clvox::Grid& grid, const Recursion& pass) {
  return static_cast<int>(pass.axis) < grid.axes() && grid.size(static_cast<int>(pass.axis)) >= 4 && pass.sigma > 0;
}

/// For a kernel whose work-items take bundles of lines, each with scratch of its own. Its last arguments are the number
/// of work-items and the range of bundles. `others` gives the rest, and is told whether the launch is the first.
template <class Others>
void launch_over_bundles(Step& step, const clvox::Kernel& kernel, std::int64_t bundles, std::int64_t most_items,
                         const Others& others) {
  const bool on_cpu = step.device().type == clvox::DeviceType::cpu;
  const std::int64_t items = std::min(most_items, bundles);
  const std::int64_t each = on_cpu ? bundles : items;
  for (std::int64_t first = 0; first < bundles; first += each) {
    step.launch(kernel, {.size = {items}, .group = on_cpu ? std::vector<std::int64_t>{1} : std::vector<std::int64_t>{}},
                others(first == 0), items, first, std::min(first + each, bundles));
  }
}

Plan recursion_plan(const ImageInfo& input, PixelType via, PixelType type, const Recursion& pass,
                    const clvox::DeviceInfo& device) {
  const auto axis = static_cast<int>(pass.axis);
  const itk::SmartPointer<Coefficients> filter = new Coefficients;
  filter->UnRegister();
  const Numbers numbers = filter->of(pass, input.grid.spacing(axis));
  const std::int64_t length = input.grid.size(axis);
  const int across = axis == 0 ? 1 : 0;
  const auto bundles_in = [=](const Region& out) {
    return divide_up(out.size.at(across), bundle_lines) * out.size.at(3 - axis - across);
  };
  // Each work-item keeps the forward half of one bundle of lines at a time.
  const bool on_cpu = device.type == clvox::DeviceType::cpu;
  const std::int64_t most_items = on_cpu ? 8 * device.cores : std::max<std::int64_t>(64, (1 << 21) / length);
  const auto scratch = [=](const Region& out) {
    return std::min(most_items, bundles_in(out)) * length * bundle_lines * sizeof(double);
  };
  const auto enqueue = [=](Step& step) {
    const Piece& out = step.outputs()[0];
    const clvox::Kernel kernel = exact_kernel(step, "recurse_lines", via);
    const clvox::Buffer halves = step.scratch(scratch(out.region()));
    const clvox::Buffer table = step.table(numbers);
    launch_over_bundles(step, kernel, bundles_in(out.region()), most_items, [&](bool is_first) {
      return clvox::arguments(reads(step.inputs()[0].buffer()),
                              is_first ? overwrites(out.buffer()) : updates(out.buffer()), out.window(), axis,
                              reads(table), overwrites(halves));
    });
  };
  return {.name = "recursive_gaussian",
          .outputs = {{input.grid, type}},
          .needs = [](int, const Region& out) { return out; },
          .widen = [=](const Region& out) { return out.with(axis, 0, length); },
          .scratch = scratch,
          .enqueue = enqueue};
}

/// From an image that is 0 outside, 1 inside and 2 on the contour. `ending` is as in kernels/itk/nearest_along.cl.
Plan envelopes_plan(const ImageInfo& output, bool use_spacing, int ending, const clvox::DeviceInfo& device) {
  const Region all = clvox::detail::whole(output.grid);
  const bool on_cpu = device.type == clvox::DeviceType::cpu;
  const std::int64_t most_lines = on_cpu ? 64 : 1;
  const std::int64_t pitch = std::ranges::max(all.size) | 1;  // An odd one spreads the lines over a cache's sets.
  const std::int64_t most_items = on_cpu ? 8 * device.cores : std::max<std::int64_t>(64, (1 << 23) / pitch);
  const std::uint64_t bytes = std::min(most_items, all.count()) * (2 + most_lines) * pitch * size_of(output.type);
  const auto enqueue = [=](Step& step) {
    const Piece& out = step.outputs()[0];
    const clvox::Kernel kernel = exact_kernel(step, "nearest_along");
    const clvox::Buffer copies = step.scratch(bytes);
    for (int axis = 0; axis < output.grid.axes(); ++axis) {
      // ITK rounds the spacing to the output's type for the places of the parabolas, but not for those of the samples.
      const double spacing = use_spacing ? output.grid.spacing(axis) : 1;
      const double rounded = output.type == PixelType::float32 ? static_cast<float>(spacing) : spacing;
      Numbers places;
      for (std::int64_t i = 0; i < all.size.at(axis); ++i)
        places.insert(places.end(), {static_cast<double>(i) * rounded, static_cast<double>(i) * spacing});
      const clvox::Buffer table = real_table(step, output.type, places);
      const int across = axis == 0 ? 1 : 0;
      const std::int64_t lines = axis == 0 ? 1 : most_lines;
      const std::int64_t bundles = divide_up(all.size.at(across), lines) * all.size.at(3 - axis - across);
      launch_over_bundles(step, kernel, bundles, most_items, [&](bool is_first) {
        return clvox::arguments(reads(step.inputs()[0].buffer()),
                                is_first && axis == 0 ? overwrites(out.buffer()) : updates(out.buffer()), out.window(),
                                axis, axis + 1 == output.grid.axes() ? ending : 0, reads(table), overwrites(copies),
                                static_cast<int>(lines), pitch);
      });
    }
  };
  return {.name = "distance_map",
          .outputs = {output},
          .needs = [all](int, const Region&) { return all; },
          .widen = [all](const Region&) { return all; },
          .scratch = [bytes](const Region&) { return bytes; },
          .enqueue = enqueue};
}

/// For each row of a region, where ITK samples its first pixel and how far it is from there to the pixel after its
/// last.
struct RowPlaces {
  Region region;
  Numbers places;

  void fill(const Region& out, const clvox::Grid& grid, const Mapping& mapping) {
    region = out;
    places.assign(6 * out.size[1] * out.size[2], 0);
    double* row = places.data();
    for (std::int64_t z = out.start[2]; z < out.end(2); ++z) {
      for (std::int64_t y = out.start[1]; y < out.end(1); ++y, row += 6) {
        clvox::detail::Index pixel{grid.start(0), grid.start(1) + y, grid.start(2) + z};
        mapping(pixel.data(), row);
        pixel[0] += grid.size(0);
        mapping(pixel.data(), row + 3);
        for (int axis = 0; axis < 3; ++axis) row[3 + axis] -= row[axis];
      }
    }
  }

  Numbers part(const Region& out) const {
    Numbers some;
    some.reserve(6 * out.size[1] * out.size[2]);
    for (std::int64_t z = out.start[2]; z < out.end(2); ++z) {
      const auto first = places.begin() + 6 * ((z - region.start[2]) * region.size[1] + out.start[1] - region.start[1]);
      some.insert(some.end(), first, first + 6 * out.size[1]);
    }
    return some;
  }
};

}  // namespace

void describe_gaussian(Job& job, const Gaussian& gaussian) {
  Job::State& state = job.state();
  ImageInfo image = state.inputs.at(0).info;
  if (gaussian.axes == 0 || !state.follows_itk(state.makes_integers()))
    return set_gaussian(job.run("gaussian"), gaussian);
  // The passes run from the last axis to the first, and each stores its sums in the output's type.
  std::vector<Plan> passes;
  for (int axis = std::min(image.grid.axes(), to_int(gaussian.axes)) - 1; axis >= 0; --axis) {
    passes.push_back(
        taps_plan(image, state.outputs.at(0).info.type, axis, itk_taps(gaussian, axis, image.grid.spacing(axis))));
    image = passes.back().outputs[0];
  }
  state.plan = clvox::detail::chain("gaussian", passes);
}

void describe_gradient_magnitude(Job& job, bool use_spacing) {
  Job::State& state = job.state();
  if (!state.follows_itk(state.makes_integers())) {
    job.run("gradient-magnitude").truncates().set("use_spacing", use_spacing);
    return;
  }
  const clvox::Grid& grid = state.inputs.at(0).info.grid;
  Numbers weights(3);
  for (int axis = 0; axis < grid.axes(); ++axis) weights[axis] = 0.5 * (use_spacing ? 1 / grid.spacing(axis) : 1);
  state.plan = {.name = "gradient_magnitude",
                .outputs = {state.outputs.at(0).info},
                .needs = clvox::detail::halo({1, 1, 1}, grid),
                .enqueue = [weights](Step& step) {
                  launch_over_runs(step, "slope_length", run_pixels, 30, reads(step.table(weights)));
                }};
}

void describe_recursion(Job& job, const Recursion& pass) {
  Job::State& state = job.state();
  const ImageInfo& input = state.inputs.at(0).info;
  if (can_recurse(input.grid, pass) && state.follows_itk(state.makes_integers())) {
    state.plan = recursion_plan(input, PixelType::float64, state.outputs.at(0).info.type, pass,
                                state.queue().context().device());
    return;
  }
  job.run("recursive-gaussian").truncates().set("plain", true).set("axis", pass.axis).set("order", pass.order);
  set_recursive_sigma(job.set("normalize_across_scale", pass.normalize_across_scale), {pass.sigma}, pass.axis);
}

void describe_recursive_smoothing(Job& job, const Numbers& sigma) {
  Job::State& state = job.state();
  ImageInfo image = state.inputs.at(0).info;
  // ITK begins with the last axis, and keeps floats between the passes.
  const auto axes = static_cast<unsigned>(image.grid.axes());
  std::vector<Recursion> order{{axes - 1, sigma.back()}};
  for (unsigned axis = 0; axis + 1 < axes; ++axis) order.push_back({axis, sigma.at(axis)});
  if (!std::ranges::all_of(order, [&](const Recursion& pass) { return can_recurse(image.grid, pass); }) ||
      !state.follows_itk(state.makes_integers())) {
    return set_recursive_sigma(job.run("smoothing-recursive-gaussian").truncates(), sigma);
  }
  const PixelType real = image.type == PixelType::float64 ? image.type : PixelType::float32;
  std::vector<Plan> passes;
  for (const Recursion& pass : order) {
    const PixelType type = &pass == &order.back() ? state.outputs.at(0).info.type : real;
    passes.push_back(
        recursion_plan(image, type == real ? PixelType::float64 : real, type, pass, state.queue().context().device()));
    image = passes.back().outputs[0];
  }
  state.plan = clvox::detail::chain("smoothing_recursive_gaussian", passes);
}

void describe_distance_map(Job& job, const DistanceMap& settings) {
  Job::State& state = job.reals().state();
  if (state.outputs.at(0).info.grid.axes() < 2 || !state.follows_itk(false)) {
    job.run("distance")
        .set("finite", true)
        .set("background_value", settings.background_value)
        .set("inside_is_positive", settings.inside_is_positive)
        .set("use_spacing", settings.use_spacing)
        .set("squared", settings.squared);
    return;
  }
  const int ending = (settings.squared ? 1 : 2) * (settings.inside_is_positive ? 1 : -1);
  const Plan plan =
      envelopes_plan(state.outputs.at(0).info, settings.use_spacing, ending, state.queue().context().device());
  state.function = [=](const Images& inputs, const Images& outputs, const clvox::Call& call) {
    const clvox::AnyImage inside =
        evaluate(inputs[0] != constant(settings.background_value, inputs[0].type()), beside(call));
    const clvox::AnyImage kinds =
        evaluate(clvox::cast<std::uint8_t>(inside + label_outlines(inside, {true}, beside(call))), beside(call));
    execute_pieces(plan, {Piece(kinds)}, {Piece(outputs[0])}, {.queue = call.queue, .progress = call.progress});
  };
}

void sample_as_itk(Job::State& state, bool linear, double default_value, Mapping mapping) {
  const ImageInfo input = state.inputs.at(0).info;
  const ImageInfo output = state.outputs.at(0).info;
  require(size_of(output.type) < 8 || is_floating(output.type), "its integers have 64 bits");
  // A tie may fall just beyond what the operation itself would read.
  const auto needs = [reach = std::exchange(state.bound, std::nullopt)->plan(input, output.type).needs,
                      margin = clvox::detail::halo({1, 1, 1}, input.grid)](int, const Region& out) {
    return margin(0, reach(0, out));
  };
  const auto rows = std::make_shared<RowPlaces>();
  state.prepare = [=, mapping = std::move(mapping)](const Region& out) { rows->fill(out, output.grid, mapping); };
  const auto [lowest, highest] = clvox::detail::range_of(output.type);
  const auto start = [&](int axis) { return static_cast<double>(input.grid.start(axis)); };
  const Numbers numbers{start(0), start(1), start(2), default_value, lowest, highest};
  const auto enqueue = [=](Step& step) {
    const bool on_cpu = step.context().device().type == clvox::DeviceType::cpu;
    launch_over_runs(step, "sample_rows", on_cpu ? sampled_pixels : 1, 100,
                     reads(step.table(rows->part(step.outputs()[0].region()))), reads(step.table(numbers)),
                     linear ? 1 : 0);
  };
  state.plan = {.name = "resample", .outputs = {output}, .needs = needs, .enqueue = enqueue};
}

}  // namespace clvox_itk::detail
