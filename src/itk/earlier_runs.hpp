#pragma once

// What the cost model keeps for later processes, in a small file beside the kernel cache. Like the cache it is
// disposable: whatever goes wrong with it means that nothing is known.

#include <string>

namespace clvox_itk::detail {

struct EarlierRuns {
  bool compiled{};  ///< Whether the cache has the kernels.
  double gain{};    ///< The seconds that the device saved the last process in all its runs, or would have if ready.
  int size{-1};     ///< The binary logarithm of the pixels of the first of those runs,
  double itk{};     ///< and ITK's seconds per unit of work.
};

/// `key` is all that the kernels depend on, as far as that is known with no device open. Nothing is kept for a default
/// context with a cache folder of its own.
EarlierRuns load_earlier_runs(const std::string& key);
void store_earlier_runs(const std::string& key, const EarlierRuns& runs);

/// Whether this process is to compile for the later ones. It is true for only one in ten minutes, however that ends.
bool claim_compiling(const std::string& key);

}  // namespace clvox_itk::detail
