#include "plan/tuning.hpp"

#include "runtime/context_state.hpp"
#include "runtime/internal.hpp"

namespace clvox::detail {

Tuning& Tuning::of(const Context& context) { return Internal::state(context)->attachment<Tuning>(); }

std::optional<Choice> Tuning::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = choices_.find(name);
  return found == choices_.end() ? std::nullopt : std::optional(found->second);
}

void Tuning::set(const std::string& name, const std::optional<Choice>& choice) {
  const std::scoped_lock lock(mutex_);
  if (choice) {
    choices_[name] = *choice;
  } else {
    choices_.erase(name);
  }
}

}  // namespace clvox::detail
