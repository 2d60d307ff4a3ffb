// The operations that exist only to behave as ITK's classes do.

#include "clvox/itk/custom_filter.hpp"
#include "clvox/itk/detail/translations.hpp"
#include "engines/common/reals.hpp"
#include "filters/features/objectness.hpp"
#include "itk/execution.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox_itk::detail {

using clvox::PixelType;
using clvox::detail::Combination;
using clvox::detail::Step;

namespace {

void describe_tensors(Job& job, const Combination& combination) {
  Job::State& state = job.vectors().state();
  const clvox::ImageInfo& input = state.inputs.at(0).info;
  const int axes = input.grid.axes();
  require(input.components == axes * (axes + 1) / 2, "its pixels are no symmetric tensors of the image's dimension");
  const PixelType type = state.outputs.at(0).info.type;
  const PixelType real = clvox::detail::reals_for(input.type, type);
  clvox::Defines defines = clvox::detail::pixel_defines(input.type, real, type);
  defines.insert(defines.end(), {{"LANES", 1}, {"AXES", axes}, {"FORMULA", +combination.kind}});
  const auto enqueue = [=](Step& step) {
    const auto kernel = clvox::detail::library_kernel(step.context(), "itk/tensors.cl", "of_tensors", defines);
    const std::int64_t pixels = step.outputs()[0].region().count();
    launch_for_each(step, kernel, pixels, reads(step.inputs()[0].buffer()), overwrites(step.outputs()[0].buffer()),
                    reads(real_table(step, real, combination.numbers)), pixels);
  };
  state.plan = {.name = "eigenvalues",
                .outputs = {{input.grid, type, combination.components}},
                .needs = clvox::detail::halo({}, input.grid),
                .enqueue = enqueue};
}

}  // namespace

void describe_eigenvalues(Job& job, bool by_magnitude) {
  const int axes = job.reals().state().inputs.at(0).info.grid.axes();
  describe_tensors(job, {Combination::eigenvalues, axes, {by_magnitude ? 1.0 : 0.0}});
}

void describe_objectness(Job& job, unsigned dimension, bool bright, const Numbers& alpha_beta_gamma,
                         bool scale_by_eigenvalue) {
  const clvox::ObjectnessOptions options{.object_dimension = to_int(dimension),
                                         .bright_object = bright,
                                         .alpha = alpha_beta_gamma[0],
                                         .beta = alpha_beta_gamma[1],
                                         .gamma = alpha_beta_gamma[2],
                                         .scale_by_eigenvalue = scale_by_eigenvalue};
  describe_tensors(job, clvox::detail::objectness_combination(options, job.state().inputs.at(0).info.grid.axes()));
}

void describe_custom(Job& job, const std::optional<Numbers>& reach, Enqueue enqueue) {
  Job::State& state = job.vectors().state();
  state.borrows = true;
  if (!reach) {
    job.compute([enqueue = std::move(enqueue)](const Images& inputs, const Images& outputs, const clvox::Call& call) {
      enqueue(inputs, outputs[0], *call.queue);
    });
    return;
  }
  const Operand& output = state.outputs.at(0);
  for (const Operand& input : state.inputs) {
    require(input.whole() == output.whole(), "it has a reach, but its images differ in size");
  }
  clvox::detail::Index radius{};
  std::copy(reach->begin(), reach->end(), radius.begin());
  const auto needs = clvox::detail::halo(radius, output.info.grid);
  const auto scratch = [needs, info = output.info](const Region& out) {
    return needs(0, out) == out ? 0 : clvox::detail::bytes_of(info, needs(0, out));
  };
  // The user's kernel fills the margin too, wrongly where it is cut, and that is then dropped.
  const auto on_chunk = [enqueue = std::move(enqueue), queue = state.queue()](Step& step) {
    const Piece& out = step.outputs()[0];
    const Region& held = step.inputs()[0].region();
    const Piece all = held == out.region() ? out : step.scratch(out.info(), held);
    enqueue(images_of(step.inputs()), image_of(all),
            step.context() == queue.context() ? queue : step.context().queue());
    if (held != out.region()) step.run(identity_plan(out.info()), {all}, {out}, 0, 1);
  };
  state.plan = {.name = "Enqueue", .outputs = {output.info}, .needs = needs, .scratch = scratch, .enqueue = on_chunk};
}

}  // namespace clvox_itk::detail
