// What holds for every entry of the table of operations, whatever it takes and gives.

#include <fmt/core.h>

#include "clvox/tomo/projector.hpp"
#include "operations/operations.hpp"
#include "support/support.hpp"

using namespace clvox;
using detail::ValueType;

namespace {

/// A value for each input, from a small scan of a ball.
detail::InputValues sample_inputs(const detail::Operation& operation) {
  const Context& context = test::test_context();
  const Phantom ball{{.center = {1, 0, 0}, .semi_axes = {4, 4, 4}}};
  const Geometry orbit = Geometry::circle(36, {.source_to_isocenter = 200, .source_to_detector = 400});
  const Grid detector = Grid::centered({16, 16}, 2.0);
  const Grid volume = Grid::centered({12, 12, 12}, 1.0);
  const AnyImage object = draw_phantom(context, ball, volume);
  const AnyImage views = project_phantom(context, ball, orbit, detector);
  detail::InputValues inputs;
  for (const auto& [name, type, help] : operation.inputs) {
    if (type == ValueType::image || type == ValueType::volume) inputs.emplace_back(object);
    if (type == ValueType::images) inputs.emplace_back(std::vector{object, object});
    if (type == ValueType::projections) inputs.emplace_back(views);
    if (type == ValueType::context) inputs.emplace_back(context);
    if (type == ValueType::geometry) inputs.emplace_back(orbit);
    if (type == ValueType::grid)
      inputs.emplace_back(name == "detector" ? detector : Grid::centered({12, name == "slice" ? 1 : 12, 12}, 1.0));
    if (type == ValueType::field_of_view) inputs.emplace_back(std::optional(volume));
    if (type == ValueType::transform) inputs.emplace_back(Transform());
    if (type == ValueType::phantom) inputs.emplace_back(ball);
    if (type == ValueType::system) inputs.emplace_back(std::make_shared<Projector>(orbit, views.grid(), volume));
    if (type == ValueType::monitor) inputs.emplace_back(detail::SolverMonitor());
    if (type == ValueType::preprocess_options) inputs.emplace_back(PreprocessOptions());
    if (type == ValueType::fdk_options) inputs.emplace_back(FdkOptions());
  }
  REQUIRE(inputs.size() == operation.inputs.size());
  return inputs;
}

/// The operation with a value for each required image and list.
detail::BoundOptions bind_with_samples(const detail::Operation& operation, const ImageInfo& info) {
  detail::BoundOptions bound = operation.bind();
  for (const detail::Option& option : bound.options) {
    if (!option.required) continue;
    if (const auto* image = std::get_if<std::optional<AnyImage>*>(&option.value))
      (*image)->emplace(test::test_context(), info);
    if (const auto* list = std::get_if<std::vector<double>*>(&option.value)) **list = {7.5};
  }
  return bound;
}

bool has_type(const detail::ResultValue& result, ValueType type) {
  switch (type) {
    case ValueType::images: return std::holds_alternative<std::vector<AnyImage>>(result);
    case ValueType::geometry: return std::holds_alternative<Geometry>(result);
    case ValueType::transform: return std::holds_alternative<Transform>(result);
    case ValueType::axis: return std::holds_alternative<RotationAxis>(result);
    case ValueType::table:
      return std::holds_alternative<LabelTable>(result) || std::holds_alternative<AnyImage>(result);
    case ValueType::flag: return std::holds_alternative<bool>(result);
    case ValueType::integer: return std::holds_alternative<std::int64_t>(result);
    case ValueType::number: return std::holds_alternative<double>(result);
    case ValueType::integers: return std::holds_alternative<std::vector<std::int64_t>>(result);
    case ValueType::numbers: return std::holds_alternative<std::vector<double>>(result);
    default: return is_one_image(type) && std::holds_alternative<AnyImage>(result);
  }
}

}  // namespace

TEST_CASE("every operation that is no filter gives the results that it declares, from the inputs that it declares") {
  for (const detail::Operation& operation : detail::operations().subspan(detail::filters().size())) {
    INFO(function_name(operation));
    const detail::InputValues inputs = sample_inputs(operation);
    const detail::BoundOptions bound = bind_with_samples(operation, {Grid({8, 8, 8})});
    const detail::ResultValues results = bound.run(inputs, {.notify = [](const Notice&) {}});
    REQUIRE(results.size() == operation.results.size());
    for (std::size_t i = 0; i < results.size(); ++i) CHECK(has_type(results[i], operation.results[i].type));
    CHECK(operation.function.result.empty() == (results.size() == 1));
    if (!bound.plan_of_run) continue;
    const AnyImage planned =
        execute(bound.plan_of_run(inputs), test::test_context(), {std::get<AnyImage>(inputs[0])}, {});
    CHECK(test::values_of(planned) == test::values_of(std::get<AnyImage>(results[0])));
  }
}

TEST_CASE("every operation refuses a value just outside the range that its help and its docs state") {
  const ImageInfo info{Grid({8, 8, 8})};
  int refusals = 0;
  for (const detail::Operation& operation : detail::operations()) {
    const std::size_t count = operation.bind().options.size();
    for (std::size_t i = 0; i < 2 * count; ++i) {
      const detail::BoundOptions bound = bind_with_samples(operation, info);
      const detail::Option& option = bound.options[i / 2];
      const detail::ValueRange& range = option.range;
      const double outside =
          i % 2 == 0 ? range.lowest - (range.without_lowest ? 0 : 1) : range.highest + (range.without_highest ? 0 : 1);
      if (range.contains(outside)) continue;
      set_numbers(option, {outside});
      // A solver passes over the options of the others.
      if (operation.name == "solve")
        std::get<detail::Choice>(bound.options[0].value).set(option.name == "smoothing" ? 3 : 1);
      const std::string message = test::thrown<InvalidArgument>(
          [&] { bound.run ? void(bound.run(sample_inputs(operation), {})) : void(bound.plan(info, {})); });
      INFO(function_name(operation), ": ", option.name, " = ", outside, ": ", message);
      CHECK(message.find(fmt::format("{} is ", option.name)) != std::string::npos);
      CHECK(message.find(fmt::format("it must be {}", range.words)) != std::string::npos);
      ++refusals;
    }
  }
  CHECK(refusals > 100);
}
