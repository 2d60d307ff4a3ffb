#include "clvox/filters/diffusion.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "filters/neighbourhood.hpp"
#include "filters/pointwise.hpp"
#include "filters/reals.hpp"
#include "filters/reduction.hpp"
#include "image/checks.hpp"
#include "runtime/library_kernels.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr std::string_view diffusion_file = "filters/diffusion.cl";

using Iteration = std::function<void(Step&, const Piece& from, const Piece& to, double done, double then)>;

void require_amount(std::string_view caller, std::string_view name, double value) {
  require(std::isfinite(value) && value >= 0, fmt::format("{}: {}", caller, name), value, "finite and at least 0");
}

/// Each iteration reads one pixel further, so each makes a smaller region than the one before.
Plan iterated(const std::string& name, int iterations, const ImageInfo& input, std::optional<PixelType> asked,
              Iteration iteration) {
  require_scalar(name, input);
  require(iterations >= 0, name + ": iterations", iterations, "at least 0");
  const PixelType type = asked.value_or(reals_for(input.type));
  if (iterations == 0) return pointwise_plan(name, {input}, type, [](const auto& in) { return in[0]; });

  const ImageInfo reals{input.grid, reals_for(input.type, type)};
  const auto made_by = [iterations, all = whole(input.grid)](int turn, const Region& out) {
    const std::int64_t later = iterations - 1 - turn;
    return grown(out, {later, later, later}, all);
  };
  // Where it can, the output takes its turn at holding the steps between.
  const auto scratch_count = [=](const Region& out) {
    return std::min(iterations - 1, type == reals.type && made_by(0, out) == out ? 1 : 2);
  };
  const auto enqueue = [=, iteration = std::move(iteration)](Step& step) {
    const Piece& out = step.outputs()[0];
    std::vector<Buffer> between(2, out.buffer());
    for (int i = 0; i < scratch_count(out.region()); ++i)
      between[i] = step.scratch(bytes_of(reals, made_by(0, out.region())));
    Piece from = step.inputs()[0];
    for (int turn = 0; turn < iterations; ++turn) {
      const int later = iterations - 1 - turn;
      const Piece to = later == 0 ? out : Piece(between[(later - 1) % 2], reals, made_by(turn, out.region()));
      iteration(step, from, to, 1.0 * turn / iterations, (turn + 1.0) / iterations);
      from = to;
    }
  };
  return {.name = name,
          .outputs = {{input.grid, type}},
          .needs = halo({iterations, iterations, iterations}, input.grid),
          .scratch = [=](const Region& out) { return scratch_count(out) * bytes_of(reals, made_by(0, out)); },
          .enqueue = enqueue};
}

// It stays on the device, so the iterations never wait for the host.
Buffer measure_exponent(Step& step, const Piece& image, std::vector<double> scales, double factor, PixelType real,
                        double done) {
  const Grid& grid = image.info().grid;
  for (double& scale : scales) scale /= std::sqrt(static_cast<double>(grid.count()));
  const Neighbourhood filter = stencil(diffusion_file, "mean_gradient", grid, {scales});
  const ImageInfo reals{grid, real};
  const std::int64_t count = count_blocks(filter, image.info(), reals, step.device());
  const Buffer parts = step.scratch(count * size_of(real));
  step.run(neighbourhood_plan("mean_gradient", filter, image.info(), reals), {image}, {{parts, reals, whole(grid)}},
           done, done);

  const int items = step.device().type == DeviceType::cpu ? 1 : step.device().largest_group >= 256 ? 256 : 64;
  Defines defines = pixel_defines(real, real, real);
  defines.insert(defines.end(), {{"EDGE_EXPONENT", 1},
                                 {"ITEMS", items},
                                 {"LANES", 1},
                                 {"VALUE_T", real},
                                 {"AXES", 1},
                                 {"CELL", 1},
                                 {"TILED", 0},
                                 {"ANY_BOUNDARY", 0}});
  Buffer exponent = step.scratch(size_of(real));
  step.launch(library_kernel(step.context(), diffusion_file, "edge_exponent", defines), {.size = {items}}, reads(parts),
              count, real_argument(real, {factor}), overwrites(exponent));
  return exponent;
}

// Without a `gradient` each iteration measures it, on the whole image.
Plan diffusion_steps(std::string_view name, int iterations, const std::vector<double>& scales, double time,
                     double conductance, std::optional<double> gradient, const ImageInfo& input,
                     std::optional<PixelType> type) {
  const double factor = -std::numbers::log2e / (2 * conductance * conductance);
  const auto iteration = [=](Step& step, const Piece& from, const Piece& to, double done, double then) {
    const PixelType real = reals_for(from.type(), to.type());
    const Buffer exponent = gradient ? real_table(step, real, {factor / std::pow(*gradient, 2)})
                                     : measure_exponent(step, from, scales, factor, real, done);
    const Neighbourhood filter = stencil(diffusion_file, name, input.grid, {scales, {time, 0, 0, 0}}, reads(exponent));
    step.run(neighbourhood_plan(std::string(name), filter, from.info(), to.info()), {from}, {to}, done, then);
  };
  Plan plan = iterated(std::string(name), iterations, input, type, iteration);
  if (gradient || iterations == 0) return plan;

  const ImageInfo reals{input.grid, reals_for(input.type, plan.outputs[0].type)};
  plan.widen = widen_to_whole(input.grid);
  // No block of measure_exponent() is smaller than 16 pixels of a row.
  const std::uint64_t parts = bytes_of(reals, whole(input.grid).with(0, 0, divide_up(input.grid.size(0), 16))) + 8;
  plan.scratch = [of_steps = plan.scratch, parts](const Region& out) { return of_steps(out) + parts; };
  plan.passes = [=, result = plan.outputs[0].type](const std::vector<AnyImage>& inputs, const Call& call) {
    const Context context = inputs[0].context();
    const auto step_from = [&](const AnyImage& image, PixelType into) {
      const Neighbourhood length = stencil("filters/derivatives.cl", "gradient_magnitude", input.grid, {scales});
      const Recipe lengths(neighbourhood_plan(std::string(name), length, image.info(), reals), {image});
      const double measured = std::sqrt(mean_square(lengths, context, call));
      return Recipe(diffusion_steps(name, 1, scales, time, conductance, measured, image.info(), into), {image});
    };
    AnyImage image = inputs[0];
    for (int turn = 1; turn < iterations; ++turn) image = execute(step_from(image, reals.type), context, call);
    return step_from(image, result);
  };
  return plan;
}

Plan diffusion_plan(std::string_view name, const DiffusionOptions& options, const ImageInfo& input,
                    std::optional<PixelType> type) {
  const std::vector<double> scales = inverse_spacing(input.grid, options.use_spacing);
  const double usual = std::ldexp(0.5, -input.grid.axes());
  const double stable = usual / *std::max_element(scales.begin(), scales.end());
  const double time = options.time_step.value_or(std::min(usual, stable));
  require_amount(name, "time_step", time);
  require_amount(name, "conductance", options.conductance);
  require_amount(name, "fixed_gradient", options.fixed_gradient.value_or(0));

  Plan plan =
      diffusion_steps(name, options.iterations, scales, time, options.conductance, options.fixed_gradient, input, type);
  if (time > stable) {
    plan.notices.push_back({Notice::Level::warning,
                            fmt::format("{}: a time step of {:g} may be unstable; {:g} is safe", name, time, stable)});
  }
  return plan;
}

Plan gradient_diffusion_plan(const DiffusionOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  return diffusion_plan("gradient_diffusion", options, input, type);
}

Plan curvature_diffusion_plan(const DiffusionOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  return diffusion_plan("curvature_diffusion", options, input, type);
}

Plan curvature_flow_plan(const CurvatureFlowOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  require_amount("curvature_flow", "time_step", options.time_step);
  const Neighbourhood filter =
      stencil(diffusion_file, "curvature_flow", input.grid,
              {inverse_spacing(input.grid, options.use_spacing), {options.time_step, 0, 0, 0}});
  return iterated("curvature_flow", options.iterations, input, type,
                  [filter](Step& step, const Piece& from, const Piece& to, double done, double then) {
                    step.run(neighbourhood_plan("curvature_flow", filter, from.info(), to.info()), {from}, {to}, done,
                             then);
                  });
}

std::vector<Field> diffusion_fields(DiffusionOptions& options) {
  return {{"iterations", &options.iterations, "How many steps to take"},
          {"conductance", &options.conductance, "Gradients above this many times the RMS gradient are edges"},
          {"time_step", &options.time_step, "The length of a step [a stable one]"},
          {"use_spacing", &options.use_spacing, "Whether gradients are physical; otherwise they are per pixel"},
          {"fixed_gradient", &options.fixed_gradient, "Takes the place of the RMS gradient"}};
}

std::vector<Field> flow_fields(CurvatureFlowOptions& options) {
  return {{"iterations", &options.iterations, "How many steps to take"},
          {"time_step", &options.time_step, "The length of a step"},
          {"use_spacing", &options.use_spacing, "Whether curvatures are physical; otherwise they are per pixel"}};
}

}  // namespace

AnyImage gradient_diffusion(const AnyImage& image, const DiffusionOptions& options, const Call& call) {
  return execute(gradient_diffusion_plan(options, image.info(), asked_type(call)), image.context(), {image}, call);
}

AnyImage curvature_diffusion(const AnyImage& image, const DiffusionOptions& options, const Call& call) {
  return execute(curvature_diffusion_plan(options, image.info(), asked_type(call)), image.context(), {image}, call);
}

AnyImage curvature_flow(const AnyImage& image, const CurvatureFlowOptions& options, const Call& call) {
  return execute(curvature_flow_plan(options, image.info(), asked_type(call)), image.context(), {image}, call);
}

std::vector<Operation> detail::diffusion_operations() {
  return {{"gradient-diffusion", "GradientAnisotropicDiffusionImageFilter", "Smooth, but not across strong gradients",
           [] { return settings_for(gradient_diffusion_plan, diffusion_fields); }},
          {"curvature-diffusion", "CurvatureAnisotropicDiffusionImageFilter", "The same, without sharpening the edges",
           [] { return settings_for(curvature_diffusion_plan, diffusion_fields); }},
          {"curvature-flow", "CurvatureFlowImageFilter", "Move each level set by its curvature",
           [] { return settings_for(curvature_flow_plan, flow_fields); }}};
}

}  // namespace clvox
