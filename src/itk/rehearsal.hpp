#pragma once

// Preparing the device on a thread of its own, while ITK's code does the work.

#include <functional>
#include <string>

#include "itk/cost.hpp"
#include "itk/job_state.hpp"

namespace clvox_itk::detail {

// One thing is prepared at a time. These three do nothing if the thread is busy.

void in_background(std::function<void()> work);
void open_in_background();
/// Runs the job on copies of its inputs and drops the result, which compiles just the kernels that it takes. `out` is
/// what is computed of the first output, and `name` is the filter's.
void rehearse_in_background(const Job& job, const Region& out, const std::string& name, History& history);

/// A way to run work in a copy of the process. The plug-in sets one, since its programs are often too short to wait for
/// the compiler.
using Detaching = void (*)(const std::function<void()>& work);
void set_detaching(Detaching detaching);
/// Lets such a copy open the device and call `rehearse`, which fills the cache for later processes. `key` is a
/// History's.
void rehearse_detached(const std::string& key, const std::function<void()>& rehearse);

bool is_rehearsing();
void wait_for_rehearsal();

/// Whether this process was forked from one that had started the thread, which may have held any of the driver's locks.
bool lost_rehearsal_by_fork();

}  // namespace clvox_itk::detail
