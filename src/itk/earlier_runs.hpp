#pragma once

// What the cost model keeps for later processes, in a small file beside the kernel cache. Like the cache it is
// disposable: whatever goes wrong with it means that nothing is known.

#include <string>

namespace clvox_itk::detail {

struct EarlierRuns {
  bool compiled{};  ///< Whether the cache has the kernels.
  double missed{};  ///< The seconds that those processes would have saved if it had.
  int size{-1};     ///< The binary logarithm of the pixels of the last run by ITK,
  double itk{};     ///< and its seconds per unit of work.
};

/// `key` is all that the kernels depend on, as far as that is known with no device open. Nothing is kept for a default
/// context with a cache folder of its own.
EarlierRuns load_earlier_runs(const std::string& key);
void store_earlier_runs(const std::string& key, const EarlierRuns& runs);

}  // namespace clvox_itk::detail
