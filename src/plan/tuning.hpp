#pragma once

// Kernel shapes that `clvox tune` chooses by trying them.

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "clvox/image/image.hpp"

namespace clvox::detail {

/// The numbers that make up one kernel shape. Only the operation knows what they mean.
using Choice = std::vector<int>;

/// The choices in force on one context.
class Tuning {
 public:
  static Tuning& of(const Context& context);

  /// It may come from a file, so the caller checks that it is one of its candidates for the work at hand.
  std::optional<Choice> find(const std::string& name) const;
  /// Unset: back to the default.
  void set(const std::string& name, const std::optional<Choice>& choice);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Choice> choices_;
};

/// Work that is typical of a choice, made once for all the candidates.
struct TuningTrial {
  std::function<AnyImage()> run;
  /// Compares some of a result's pixels with a plain loop on the host.
  std::function<bool(const AnyImage&)> is_right;
};

struct Tunable {
  std::string name;  ///< As Tuning::find() takes it. A choice whose numbers change their meaning takes a new name.
  std::vector<Choice> candidates;  ///< The likeliest first.
  std::function<TuningTrial(const Context&)> trial;
};

/// What there is to choose on a device, the most rewarding first.
std::vector<Tunable> filter_tunables(const DeviceInfo& device);
std::vector<Tunable> tomo_tunables(const DeviceInfo& device);

}  // namespace clvox::detail
