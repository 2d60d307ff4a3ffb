#include <fmt/core.h>

#include <algorithm>

#include "clvox/itk/detail/translations.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/common/reals.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/sampling/pixel_moves.hpp"
#include "image/checks.hpp"
#include "itk/job_state.hpp"

namespace clvox_itk::detail {
namespace {

/// `plan`, and then the part of its result that has the indices of `grid`.
Plan cropped_to(const Plan& plan, const clvox::Grid& grid) {
  const clvox::ImageInfo& all = plan.outputs[0];
  clvox::detail::PixelMoves moves;
  for (int axis = 0; axis < 3; ++axis) moves.first.at(axis) = grid.start(axis) - all.grid.start(axis);
  return clvox::detail::chain(plan.name, {plan, moves_plan(plan.name, moves, all, grid)});
}

}  // namespace

void require(bool supported, const char* reason) {
  if (!supported) throw clvox::InvalidArgument(reason);
}

int to_int(double value) {
  require(std::abs(value) <= std::numeric_limits<int>::max(), "a setting is above 2^31");
  return static_cast<int>(value);
}

Job& Job::input(const Pixels& image, const char* option) {
  const Operand& added = state_->inputs.emplace_back(Operand{image, info_of(image)});
  if (option != nullptr) {
    // An image takes memory only when it is used, so this one can stand in while there are no pixels.
    std::get<std::optional<clvox::AnyImage>*>(state_->option(option).value)
        ->emplace(state_->queue().context(), added.info);
  }
  return *this;
}

Job& Job::output(const Pixels& image) {
  state_->outputs.push_back({image, info_of(image)});
  return *this;
}

Job& Job::run(const char* operation) {
  require(!state_->inputs.empty(), "its first input is a constant");
  for (const clvox::detail::Operation& candidate : clvox::detail::filters()) {
    if (candidate.name == operation) state_->bound = candidate.bind();
  }
  if (!state_->bound) throw clvox::Error(fmt::format("there is no operation {}", operation));
  return *this;
}

Job& Job::set_numbers(const char* option, const Numbers& values) {
  using clvox::detail::OptionNumbers;
  const auto form = clvox::detail::numbers_of(state_->option(option));
  if (!form) throw clvox::Error(fmt::format("the option {} takes no numbers", option));
  require(form->count != OptionNumbers::Count::one || values.size() == 1, "a setting is no single number");
  std::vector<clvox::PixelValue> numbers;
  numbers.reserve(values.size());
  for (const double value : values)
    numbers.emplace_back(form->kind == OptionNumbers::Kind::integer ? to_int(value) : value);
  clvox::detail::set_numbers(state_->option(option), numbers);
  return *this;
}

Job& Job::choose(const char* option, const char* enumerator) {
  const auto& choice = std::get<clvox::detail::Choice>(state_->option(option).value);
  const auto found = std::find(choice.names.begin(), choice.names.end(), enumerator);
  if (found == choice.names.end()) throw clvox::Error(fmt::format("the option {} cannot be {}", option, enumerator));
  choice.set(found - choice.names.begin());
  return *this;
}

Job& Job::then(std::function<void(const Numbers&)> publish) {
  state_->publish = std::move(publish);
  return *this;
}

Job& Job::compute(Function function) {
  state_->function = std::move(function);
  state_->borrows = true;
  return *this;
}

Job& Job::vectors() {
  state_->vectors = true;
  return *this;
}

Job& Job::copies() {
  const clvox::PixelType from = state_->inputs.at(0).info.type;
  const clvox::PixelType to = state_->outputs.at(0).info.type;
  const auto [lowest, highest] = clvox::detail::range_of(from);
  const auto [least, most] = clvox::detail::range_of(to);
  require(is_floating(from) || (least <= lowest && highest <= most), "its output's type cannot hold its input's");
  return *this;
}

Job& Job::reals() {
  require(is_floating(state_->outputs.at(0).info.type), "its output's type is an integer");
  return *this;
}

Job& Job::truncates() {
  if (!state_->makes_integers()) return *this;
  state_->differs();
  state_->truncates = !rounding_allowed();
  return *this;
}

Job& Job::sums() {
  const clvox::PixelType from = state_->inputs.at(0).info.type;
  if (state_->makes_integers() && size_of(from) > 2) state_->differs();
  return *this;
}

const clvox::Queue& Job::State::queue() {
  if (!known_queue) known_queue = find_queue();
  return *known_queue;
}

bool Job::State::follows_itk(bool decides) {
  if (rounding_allowed() || !(decides || is_override)) return false;
  if (queue().context().device().has_doubles) return true;
  if (decides) differs();
  return false;
}

void Job::State::differs() const {
  require(!is_override || rounding_allowed(), "its pixels could differ from ITK's, and allow_rounding() is off");
}

Job& Job::cropped() {
  state_->cropped = true;
  return *this;
}

const clvox::detail::Option& Job::State::option(std::string_view name) const {
  for (const clvox::detail::Option& candidate : bound.value().options) {
    if (candidate.name == name) return candidate;
  }
  throw clvox::Error(fmt::format("the operation has no option {}", name));
}

void Job::State::complete() {
  for (const Operand& input : inputs) require(vectors || input.info.components == 1, "its pixels are no scalars");
  for (const std::vector<Operand>* side : {&inputs, &outputs}) {
    for (const Operand& operand : *side) clvox::detail::require_support("clvox", queue().context(), operand.info.type);
  }
  if (function) return;

  const Operand& output = outputs.at(0);
  if (bound && truncates) {
    const clvox::ImageInfo& input = inputs.at(0).info;
    plan = converted(bound->plan(input, clvox::detail::reals_for(input.type)), output.info.type);
  } else if (bound) {
    plan = bound->plan(inputs.at(0).info, output.info.type);
  }
  plan->workload = {};  // A refusal would leave the work to ITK, which takes longer still.
  const auto has_size = [&] { return clvox::detail::whole(plan->outputs[0].grid) == output.whole(); };
  if (cropped && !has_size()) plan = cropped_to(*plan, output.info.grid);
  const clvox::ImageInfo& result = plan->outputs[0];
  require(has_size() && result.type == output.info.type && result.components == output.info.components,
          "its output has another shape than clvox's");
}

std::pair<clvox::ImageInfo, Region> Job::State::made(std::size_t output, const Region& out) const {
  return function ? std::pair(outputs.at(output).info, outputs[output].whole()) : std::pair(plan->outputs[0], out);
}

Region Job::State::widened(const Region& requested) const {
  if (function) return outputs.at(0).whole();
  return plan->widened(requested);
}

Region Job::State::needs(std::size_t input, const Region& out) const {
  return function ? inputs[input].whole() : plan->needs(static_cast<int>(input), out);
}

}  // namespace clvox_itk::detail
