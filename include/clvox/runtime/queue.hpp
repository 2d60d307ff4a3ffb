#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "clvox/runtime/argument.hpp"
#include "clvox/runtime/event.hpp"

namespace clvox {

/// Commands that are not clvox's own, for Queue::external().
struct External {
  /// The buffers and images that they touch, such as `arguments(reads(a), overwrites(b))`.
  Arguments uses{};
  /// Enqueues them. `buffers` lends the memory of `uses`, in order, for this call only. They are locked
  /// meanwhile, so it should make no clvox calls.
  std::function<void(cl_command_queue queue, const std::vector<cl_mem>& buffers)> enqueue{};
  EventList after{};
  std::string name{"external"};  ///< In profiles and errors.
};

/// A sequence of commands. Work on different queues may overlap; the choice of queue never changes a result.
class CLVOX_API Queue {
 public:
  /// A new queue. The name labels it in profiles.
  explicit Queue(const Context& context, std::string name = {});

  /// Submits to an application's queue, which is retained. clvox keeps its own commands in order even if the queue
  /// is out of order. @throws InvalidArgument if it belongs to another OpenCL context or device.
  static Queue adopt(const Context& context, cl_command_queue queue, std::string name = {});

  Context context() const;

  /// Waits for everything submitted to this queue so far.
  /// @throws DeviceError if a command failed and no wait has reported it yet.
  void finish() const;

  /// Runs another library's or the application's commands in order with clvox's. They need no wait list, and
  /// return no event.
  Event external(const External& commands) const;

  /// Lends the OpenCL queue.
  cl_command_queue native() const;

 private:
  friend detail::Internal;
  Queue() = default;
  std::shared_ptr<detail::ContextState> context_;
  std::shared_ptr<detail::QueueState> state_;
};

}  // namespace clvox
