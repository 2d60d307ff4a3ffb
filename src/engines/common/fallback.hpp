#pragma once

#include "engines/common/candidates.hpp"
#include "runtime/programs/first_use.hpp"

namespace clvox::detail {

/// Calls `enqueue` with the chosen variant. If the driver miscompiles that, it calls it with the other candidates until
/// one works, so each call must begin the work anew.
template <class Enqueue>
void enqueue_with_fallback(const Candidates& candidates, const Step& step, const Enqueue& enqueue) {
  try {
    enqueue(candidates.chosen(step));
  } catch (const MiscompiledKernel&) {
    for (const KernelChoice& choice : candidates.choices) {
      try {
        return enqueue(choice);
      } catch (const MiscompiledKernel&) {
        // The first refusal is the one to report.
      }
    }
    throw;
  }
}

}  // namespace clvox::detail
