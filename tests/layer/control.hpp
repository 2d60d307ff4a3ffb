#pragma once

// How a test drives the layer, whose library exports `Control* clvox_layer_control()`.

#include "clvox/runtime/opencl.hpp"

#include <cstdint>
#include <string>

namespace clvox::test::layer {

enum class FaultKind {
  once,   ///< The call fails.
  twice,  ///< So does the next call of that function, which is likely to be a retry.
  late,   ///< A command is accepted and then fails on the device. Only calls that return an event count.
  lost,   ///< The device stops: that call and all later ones fail.
};

struct Fault {
  FaultKind kind{};
  std::int64_t call{};  ///< From 0. Retains and releases do not count.
  cl_int status{};
};

class Control {
 public:
  virtual ~Control() = default;

  virtual void arm(const Fault& fault) = 0;
  /// Ends the fault, and returns the function that it struck first: none if there were too few calls.
  virtual std::string disarm() = 0;

  /// Kernels enqueued so far.
  virtual std::int64_t launches() = 0;
  /// Contexts, queues, memory objects, samplers, programs, kernels and events that the program holds.
  virtual std::int64_t live_objects() = 0;
  /// The size of the buffers among them.
  virtual std::int64_t live_bytes() = 0;
};

}  // namespace clvox::test::layer
