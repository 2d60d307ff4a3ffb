#include "clvox/expr/evaluate.hpp"
#include "clvox/itk/registration/field_classes.hpp"
#include "clvox/registration/transforms.hpp"
#include "engines/exact/displacements.hpp"
#include "itk/registration/spaces.hpp"

namespace clvox_itk::detail {

void describe_transform_field(Job& job, const itk::Object* transform) {
  Job::State& state = job.reals().state();
  const clvox::ImageInfo& output = state.outputs.at(0).info;
  require(output.components == output.grid.axes(), "its vectors do not have a component for each axis");
  job.compute([chain = clvox_transform(state.queue().context(), transform)](const Images&, const Images& outputs,
                                                                            const clvox::Call& call) {
    const clvox::AnyImage& out = outputs[0];
    if (out.type() == clvox::PixelType::float32) {
      displacement_field(out.context(), chain, out.grid(), call);
    } else {
      assign(out, displacement_field(out.context(), chain, out.grid(), beside(call)), beside(call));
    }
  });
}

void describe_determinants(Job& job, const Numbers& weights) {
  Job::State& state = job.vectors().reals().state();
  require_doubles(state);
  Vector padded{};
  std::ranges::copy(weights, padded.begin());
  state.function = [padded](const Images& inputs, const Images&, const clvox::Call& call) {
    exact::field_determinants(inputs[0], padded, call);
  };
}

void describe_composition(Job& job) {
  Job::State& state = job.vectors().reals().state();
  require_doubles(state);
  const exact::Space first = whole_space(state.inputs.at(1));
  const exact::Space second = whole_space(state.inputs.at(0));
  require(first.region == second.region, "its fields differ in size");
  state.function = [=](const Images& inputs, const Images&, const clvox::Call& call) {
    exact::compose_fields({inputs[1], first}, {inputs[0], second}, call);
  };
}

void describe_inversion(Job& job, double iterations, double greatest_tolerance, double mean_tolerance,
                        bool holds_faces) {
  Job::State& state = job.vectors().reals().state();
  require(residence_of(state.outputs.at(0).image()) != nullptr, "ITK's code has replaced its output");
  const exact::Space space = whole_space(state.inputs.at(0));
  require(whole_space(state.inputs.back()).is_like(space), "its first estimate is on another grid");
  require(state.outputs[0].info.type == state.inputs[0].info.type, "its output has another type");
  require_doubles(state);
  const exact::Inversion inversion{static_cast<std::int64_t>(iterations), greatest_tolerance, mean_tolerance,
                                   holds_faces};
  state.function = [=, &found = state.found](const Images& inputs, const Images& outputs, const clvox::Call& call) {
    assign(outputs[0], inputs.size() > 1 ? clvox::Expr(inputs[1]) : clvox::Expr(0), beside(call));
    const exact::InverseErrors errors = exact::invert_field({inputs[0], space}, inversion, call);
    found = {errors.greatest, errors.mean};
  };
}

}  // namespace clvox_itk::detail
