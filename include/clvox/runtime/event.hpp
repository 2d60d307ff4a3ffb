#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <vector>

#include "clvox/export.hpp"
#include "clvox/runtime/handle.hpp"
#include "clvox/runtime/opencl.hpp"

namespace clvox {

class Context;

/// The end of one command. A default-made event has already ended.
///
/// Commands that share a buffer are ordered without events. Events order the rest, and tie clvox to other OpenCL code.
class CLVOX_API Event {
 public:
  Event() = default;

  /// Takes in an application's event, which is retained. Flush the queue that it came from.
  /// @throws InvalidArgument if it belongs to another OpenCL context.
  static Event adopt(const Context& context, cl_event event);

  /// @throws DeviceError if the command failed, or one whose result it needed.
  void wait() const;
  /// Whether the command has ended, well or not. Never waits.
  bool done() const;
  /// Lends the OpenCL event. Null if no command was enqueued for it.
  cl_event native() const;

 private:
  friend detail::Internal;
  std::shared_ptr<detail::ContextState> context_;
  std::shared_ptr<detail::EventState> state_;
};

/// Events to wait for together: on the host with wait(), or on the device as the `after` of any operation.
class CLVOX_API EventList {
 public:
  EventList() = default;
  EventList(const Event& event) : events_{event} {}
  EventList(std::initializer_list<Event> events) : events_(events) {}

  EventList& append(const EventList& events);
  void clear() { events_.clear(); }

  /// Waits for all of them, then throws DeviceError if any failed.
  void wait() const;
  bool done() const;
  /// Lends the OpenCL events, as a wait list for the application's own commands.
  /// @throws DeviceError if one is known to have failed.
  std::vector<cl_event> native() const;

  std::size_t size() const { return events_.size(); }
  bool empty() const { return events_.empty(); }
  std::vector<Event>::const_iterator begin() const { return events_.begin(); }
  std::vector<Event>::const_iterator end() const { return events_.end(); }

 private:
  std::vector<Event> events_;
};

}  // namespace clvox
