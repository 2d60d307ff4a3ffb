#include "clvox/itk/tomography.hpp"

#include "engines/pointwise/pointwise.hpp"
#include "itk/job_state.hpp"
#include "tomo/fbp/fdk.hpp"
#include "tomo/projectors/joseph.hpp"

namespace clvox_itk::detail {
namespace {

/// `plan` reads the filter's last input. If there is another before that, the result is added to it.
void set_projection_plan(Job::State& state, const Plan& plan) {
  const clvox::PixelType type = state.outputs.at(0).info.type;
  if (state.inputs.size() == 1) {
    state.plan = converted(plan, type);
    return;
  }
  const clvox::ImageInfo made = plan.outputs.at(0);
  const Plan sum = clvox::detail::pointwise_plan(plan.name, {state.inputs[0].info, made}, type,
                                                 [](const auto& in) { return in[0] + in[1]; });
  const auto scratch = [=](const Region& out) {
    return clvox::detail::bytes_of(made, out) + (plan.part_scratch ? plan.part_scratch(out, plan.needs(0, out))
                                                 : plan.scratch    ? plan.scratch(out)
                                                                   : 0);
  };
  const auto enqueue = [=](clvox::detail::Step& step) {
    const Piece part = step.scratch(made, step.outputs()[0].region());
    step.run(plan, {step.inputs()[1]}, {part}, 0, 0.99);
    step.run(sum, {step.inputs()[0], part}, step.outputs(), 0.99, 1);
  };
  state.plan = {.name = plan.name,
                .outputs = sum.outputs,
                .needs = [plan](int input, const Region& out) { return input == 0 ? out : plan.needs(0, out); },
                .widen = plan.widen,
                .scratch = scratch,
                .notices = plan.notices,
                .enqueue = enqueue,
                .workload = plan.workload};
}

}  // namespace

void describe_fdk(Job& job, const clvox::Geometry& geometry, const clvox::FdkOptions& options) {
  Job::State& state = job.state();
  clvox::FdkOptions plain = options;
  plain.plain = true;
  set_projection_plan(state, clvox::detail::fdk_plan(state.inputs.back().info, geometry, state.outputs[0].info.grid,
                                                     plain, clvox::detail::fdk_tuning_for(state.queue().context())));
}

void describe_joseph(Job& job, const clvox::Geometry& geometry) {
  Job::State& state = job.state();
  const clvox::ImageInfo& volume = state.inputs.back().info;
  const auto scan =
      std::make_shared<clvox::detail::JosephScan>("forward_project", geometry, state.outputs[0].info.grid, volume.grid);
  set_projection_plan(state, clvox::detail::forward_plan(scan, volume.type));
}

}  // namespace clvox_itk::detail
