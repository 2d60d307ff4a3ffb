// Describes the table of operations to write_filters.py, and applies an operation for the functions that it writes.

#include "operations/operations.hpp"

#include <map>

#include "files.hpp"
#include "image/lengths.hpp"
#include "invocation.hpp"
#include "tomo/family.hpp"

namespace clvox::python {
namespace {

using namespace nb::literals;
using detail::ValueType;

template <class T>
bool holds(const detail::Option& option) {
  return std::holds_alternative<std::optional<T>*>(option.value);
}

/// An option's annotation, and its default.
std::pair<std::string, nb::object> type_and_default(const detail::Option& option) {
  if (const auto* choice = std::get_if<detail::Choice>(&option.value)) {
    return {std::string("Literal") + nb::repr(nb::cast(choice->names)).c_str(),
            nb::cast(choice->names.at(choice->get()))};
  }
  const auto numbers = numbers_of(option);
  if (!numbers) {
    return {holds<AnyImage>(option)         ? "ImageLike | None"
            : holds<Grid>(option)           ? "Grid | ImageLike | None"
            : holds<DetectorBox>(option)    ? "DetectorBox | None"
            : holds<PaganinOptions>(option) ? "PaganinOptions | None"
                                            : "Transform | None",
            nb::none()};
  }
  using enum detail::OptionNumbers::Kind;
  using enum detail::OptionNumbers::Count;
  const nb::object make = nb::builtins()[numbers->kind == flag ? "bool" : numbers->kind == integer ? "int" : "float"];
  nb::list values;
  for (const double value : numbers->values) values.append(make(value));
  std::string type = numbers->kind == integer ? "Integers" : "Numbers";
  if (numbers->count == one) type = nb::cast<std::string>(make.attr("__name__"));
  if (option.range.unit != detail::BareUnit::no_length) type += " | Lengths";
  if (numbers->optional) type += " | None";
  if (numbers->optional && values.empty()) return {type, nb::none()};
  return {type, numbers->count != list && values.size() == 1 ? nb::object(values[0]) : nb::tuple(values)};
}

nb::list describe_values(const std::vector<detail::ValueSpec>& values) {
  nb::list all;
  for (const auto& [name, type, help] : values) all.append(nb::make_tuple(name, value_type_name(type), help));
  return all;
}

nb::list describe_operations() {
  nb::list all;
  for (const detail::Operation& operation : detail::operations()) {
    const detail::BoundOptions bound = operation.bind();
    nb::list options;
    for (const detail::Option& option : bound.options) {
      const auto [type, usual] = type_and_default(option);
      options.append(nb::make_tuple(option.name, type, usual, detail::meaning_of(option),
                                    detail::worded_default(option), worded_range(option), option.required));
    }
    const detail::FunctionNames& function = operation.function;
    all.append(nb::make_tuple(function_name(operation), operation.itk_name, operation.summary, operation.details,
                              !bound.run, function.generated, function.second_input, function.options, function.result,
                              describe_values(operation.inputs), options, describe_values(operation.results)));
  }
  return all;
}

template <class Options>
Options read_options(Invocation& invocation, std::vector<detail::Option> (*list)(Options&), nb::handle given) {
  Options options;
  invocation.read(list(options), nb::cast<nb::dict>(given));
  return options;
}

detail::InputValue take_input(Invocation& invocation, ValueType type, nb::handle given) {
  switch (type) {
    case ValueType::images: {
      std::vector<AnyImage> images;
      for (const nb::handle image : given) images.push_back(invocation.input(nb::cast<const Pixels&>(image)));
      return images;
    }
    case ValueType::context: return *nb::cast<const Kept<Context>&>(given);
    case ValueType::geometry: return nb::cast<Geometry>(given);
    case ValueType::grid: return nb::cast<Grid>(given);
    case ValueType::field_of_view: return nb::cast<std::optional<Grid>>(given);
    case ValueType::transform: return *nb::cast<const Kept<Transform>&>(given);
    case ValueType::phantom: return phantom_from(given);
    case ValueType::system: return operator_from(given);
    case ValueType::monitor: return monitor_from(given);
    case ValueType::preprocess_options: return read_options(invocation, detail::preprocess_options, given);
    case ValueType::fdk_options: return read_options(invocation, detail::fdk_options, given);
    default: return invocation.input(nb::cast<const Pixels&>(given));
  }
}

template <class T>
nb::object python_result(const T& result) {
  return nb::cast(result);
}
nb::object python_result(const AnyImage& image) { return nb::cast(Invocation::deliver(image)); }
nb::object python_result(const Transform& transform) { return nb::cast(Kept(transform)); }
nb::object python_result(const RotationAxis& axis) { return nb::make_tuple(axis.center, axis.tilt); }

nb::object python_result(const std::vector<AnyImage>& images) {
  nb::list all;
  for (const AnyImage& image : images) all.append(python_result(image));
  return all;
}

/// About how often the call visits a pixel: once in each iteration, and for each view of a scan.
double visits_of(const detail::InputValues& inputs, const std::vector<detail::Option>& options) {
  const int* const iterations = detail::find_value<int>(options, "iterations");
  double rounds = iterations != nullptr ? *iterations : 1;
  std::int64_t pixels = 0;
  for (const detail::InputValue& input : inputs) {
    if (const auto* image = std::get_if<AnyImage>(&input))
      pixels = std::max<std::int64_t>(pixels, image->info().values());
    if (const auto* grid = std::get_if<Grid>(&input)) pixels = std::max(pixels, grid->count());
    if (const auto* field = std::get_if<std::optional<Grid>>(&input); field != nullptr && *field)
      pixels = (*field)->count();
    if (const auto* geometry = std::get_if<Geometry>(&input)) rounds *= static_cast<double>(geometry->size());
    if (std::holds_alternative<detail::SharedOperator>(input)) return detail::ValueRange::infinity;
  }
  return rounds * static_cast<double>(pixels);
}

/// Of two operations with one name, the later is the form that Python has.
const detail::Operation& operation_of(const std::string& function) {
  static const auto by_name = [] {
    std::map<std::string, const detail::Operation*> all;
    for (const detail::Operation& operation : detail::operations()) all[function_name(operation)] = &operation;
    return all;
  }();
  return *by_name.at(function);
}

nb::list apply_operation(const std::string& function, const nb::tuple& given, const nb::dict& options,
                         const CallOptions& call_options, std::string_view caller, PendingOutput* out) {
  const detail::Operation& operation = operation_of(function);
  const detail::BoundOptions bound = operation.bind();
  Invocation invocation(caller.empty() ? function : caller, call_options);
  invocation.read(bound.options, options);
  if (given.size() != operation.inputs.size()) throw nb::index_error();
  detail::InputValues inputs;
  for (std::size_t i = 0; i < given.size(); ++i)
    inputs.push_back(take_input(invocation, operation.inputs[i].type, given[i]));
  invocation.expect(visits_of(inputs, bound.options));
  const ValueType last = operation.results.back().type;
  // The host waits for numbers and for files anyway.
  if ((!is_one_image(last) && last != ValueType::images && last != ValueType::table) || out != nullptr)
    invocation.watch();

  detail::ResultValues results = invocation.run([&](const Call& call) {
    if (out != nullptr) return detail::ResultValues{out->append_result(bound, std::get<AnyImage>(inputs[0]), call)};
    auto made =
        bound.run ? bound.run(inputs, call) : detail::ResultValues{bound.apply(std::get<AnyImage>(inputs[0]), call)};
    if (const auto* image = std::get_if<AnyImage>(&made.front())) limit_backlog(*image);
    return made;
  });
  nb::list all;
  for (detail::ResultValue& result : results)
    all.append(std::visit([](auto& value) { return python_result(value); }, result));
  return all;
}

}  // namespace

void bind_operations(nb::module_& module) {
  module.def("millimetres",
             [](const std::vector<std::string>& words) { return detail::parse_millimetres(words).values(); });
  module.def("operations", describe_operations);
  module.def("apply", apply_operation, "function"_a, "inputs"_a, "options"_a, "call_options"_a, "caller"_a = "",
             "out"_a.none() = nb::none());
}

}  // namespace clvox::python
