// Runs a kernel's check at its first use, and keeps the verdict for the process and in the cache on disk.

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>

#include "base/fnv_hash.hpp"
#include "clvox/version.hpp"
#include "plan/tuning.hpp"
#include "runtime/internal.hpp"
#include "runtime/programs/disk_cache.hpp"
#include "runtime/programs/sources.hpp"
#include "selftest/check.hpp"
#include "selftest/guards.hpp"

namespace clvox::selftest {
namespace {

using detail::KernelUse;

// A verdict is one of these lines, and then a line for each kernel that the check used.
constexpr std::string_view passed_line = "passed\n";
constexpr std::string_view failed_line = "failed\n";

std::string kernel_line(const Guard& guard, const KernelUse& use) {
  return fmt::format("[{}|{}] {}\n", guard.source, guard.only, use.name);
}

std::string verdict_key(const DeviceInfo& device, const Check& check) {
  static const std::uint64_t kernels = [] {
    std::string texts;
    for (const detail::EmbeddedFile& file : detail::embedded_files()) texts += file.text;
    return detail::fnv_hash(texts);
  }();
  return fmt::format("verdict 1\n{}\n{}\n{}\n{} {} {} {}\n{} {:016x}\n{}", device.platform, device.name, device.driver,
                     name_of(device.type), device.largest_group, device.local_memory, device.has_doubles, CLVOX_VERSION,
                     kernels, check.name);
}

/// A context of its own keeps a check out of the user's queues, budget and profile. The tuner has checked the variants
/// that it chose, so this one takes the defaults.
Context trial_context(const Context& context) {
  const detail::ContextState& state = *detail::Internal::state(context);
  ContextOptions options{.zero_copy = state.zero_copy, .staging_bytes = 0};
  if (state.programs.cached_on_disk() || state.cache_directory.empty()) options.cache_directory = state.cache_directory;
  Context trial = Context::adopt(context.native(), context.device().id, options);
  detail::Tuning& tuning = detail::Tuning::of(trial);
  for (const auto& choice : tuning.all()) tuning.set(choice.first, std::nullopt);
  return trial;
}

// A lack of memory or a lost device says nothing about the compiler, and goes to the caller. Any other refusal of the
// check's data comes from a wrong measurement of it.
std::string fresh_verdict(const Context& context, const Check& check) {
  std::string kernels;
  const Trial trial{trial_context(context)};
  detail::observe_kernels(trial.context, [&](const KernelUse& use) {
    const Guard* guard = guard_of(use);
    const std::string line = guard != nullptr ? kernel_line(*guard, use) : "";
    if (kernels.find(line) == std::string::npos) kernels += line;
  });
  bool passed = false;
  try {
    passed = check.run(trial).error() <= check.tolerance;
  } catch (const InvalidArgument&) {
  } catch (const std::logic_error&) {
  }
  return std::string(passed ? passed_line : failed_line) + kernels;
}

std::string verdict_on(const Context& context, const Check& check) {
  struct Known {
    std::mutex mutex;  ///< Held during a check, so that threads do not repeat it.
    std::map<std::string, std::string> verdicts;
  };
  static auto* const known = new Known;  // Never destroyed, so that a static's destructor may run a filter.
  const std::string key = verdict_key(context.device(), check);
  const detail::DiskCache disk(detail::Internal::state(context)->cache_directory);
  const std::scoped_lock lock(known->mutex);
  std::string& verdict = known->verdicts[key];
  if (!verdict.empty()) return verdict;
  if (const auto stored = disk.load(key)) return verdict.assign(stored->binary.begin(), stored->binary.end());
  verdict = fresh_verdict(context, check);
  disk.store(key, {.binary = {verdict.begin(), verdict.end()}, .signatures = {}});
  return verdict;
}

}  // namespace
}  // namespace clvox::selftest

std::optional<std::string> clvox::detail::failed_check_of(const Context& context, const KernelUse& use) {
  using namespace selftest;
  const Guard* guard = guard_of(use);
  if (guard == nullptr) return std::nullopt;
  const Checks checks = all_checks();
  // If no check uses this very kernel, any failure among its relatives counts against it.
  std::optional<std::string> failed;
  for (const std::string_view name : guard->checks) {
    const auto check = std::ranges::find(checks, name, &Check::name);
    if (check == checks.end() || !lacking(context.device(), check->needs).empty()) continue;
    const std::string verdict = verdict_on(context, *check);
    const bool decides = verdict.find(kernel_line(*guard, use)) != std::string::npos;
    if (decides) failed.reset();
    if (!verdict.starts_with(passed_line)) failed = check->name;
    if (decides) break;
  }
  return failed;
}
