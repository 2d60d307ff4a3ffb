#include "plan/tuning.hpp"

#include <algorithm>

#include "plan/tuning_file.hpp"
#include "runtime/internal.hpp"

namespace clvox::detail {

Tuning& Tuning::of(const Context& context) {
  auto& tuning = Internal::state(context)->attachment<Tuning>();
  std::call_once(tuning.loaded_, [&] { tuning.choices_ = load_choices(context); });
  return tuning;
}

std::optional<KernelChoice> Tuning::find(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = choices_.find(name);
  return found == choices_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<KernelChoice> Tuning::find(const std::string& name, const std::vector<KernelChoice>& candidates) const {
  const auto choice = find(name);
  return choice && std::ranges::find(candidates, *choice) != candidates.end() ? choice : std::nullopt;
}

KernelChoices Tuning::all() const {
  const std::scoped_lock lock(mutex_);
  return choices_;
}

void Tuning::set(const std::string& name, const std::optional<KernelChoice>& choice) {
  const std::scoped_lock lock(mutex_);
  if (choice) {
    choices_[name] = *choice;
  } else {
    choices_.erase(name);
  }
}

}  // namespace clvox::detail
