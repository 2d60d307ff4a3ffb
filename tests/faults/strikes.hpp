#pragma once

// Fails the n-th OpenCL call of a pipeline, for every n.

#include <functional>
#include <set>
#include <string>

#include "faults/pipelines.hpp"
#include "support/layer.hpp"

namespace clvox::test {

using Pipeline = bool (*)(const Context&);
using Calls = std::set<std::string>;

/// Calls `attempt` under a fault at every `stride`-th call, and `afterwards` once the fault is over. An attempt must
/// return true, or throw an error that names the call. Returns the functions that were struck.
Calls strike_each_call(layer::Fault fault, int stride, const std::function<bool()>& attempt,
                       const std::function<void()>& afterwards);

void check_struck(const Calls& struck, const Calls& expected);

}  // namespace clvox::test
