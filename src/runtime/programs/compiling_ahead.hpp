#pragma once

#include <list>
#include <string_view>

#include "base/worker_thread.hpp"
#include "clvox/runtime/context.hpp"
#include "clvox/runtime/kernel_manager.hpp"

namespace clvox::detail {

/// Compiles the programs that some work is about to need side by side, so that a first call waits only for the slowest.
/// library_kernel() then finds each ready, or waits for it, and reports its errors. The destructor waits for all.
class CompilingAhead {
 public:
  explicit CompilingAhead(Context context) : context_(std::move(context)) {}

  /// Starts on an embedded file, unless the context has it already.
  void add(std::string_view file, const Defines& defines = {});

 private:
  Context context_;
  std::list<WorkerThread> threads_;
};

}  // namespace clvox::detail
