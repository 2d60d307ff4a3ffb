#pragma once

// Between public handles and the state behind them.

#include <string_view>

#include "clvox/runtime/context.hpp"
#include "clvox/runtime/kernel_manager.hpp"
#include "runtime/context_state.hpp"

namespace clvox::detail {

struct Internal {
  template <class Handle>
  static const auto& state(const Handle& handle) {
    return handle.state_;
  }
  template <class Handle>
  static const ContextPtr& context(const Handle& handle) {
    return handle.context_;
  }

  template <class Handle, class State>
  static Handle make(const ContextPtr& context, std::shared_ptr<State> state) {
    Handle handle;
    handle.context_ = context;
    handle.state_ = std::move(state);
    return handle;
  }
  static Context make_context(ContextPtr state) { return {std::move(state), nullptr}; }
  static Buffer make_buffer(std::shared_ptr<BufferState> state) {
    Buffer buffer;
    buffer.state_ = std::move(state);
    return buffer;
  }
  static BufferManager make_buffer_manager(ContextPtr context) {
    BufferManager manager;
    manager.context_ = std::move(context);
    return manager;
  }
};

/// A buffer that will soon be let go. It may take a cached block that is somewhat too large, so that pieces of slightly
/// different sizes share their memory. For pieces that differ more, `room` is the size of the largest.
Buffer transient_buffer(const Context& context, std::uint64_t bytes, std::uint64_t room = 0);

/// `list` as events of `context`. Those of an unrelated OpenCL context cannot be in a wait list, and are waited for.
Events events_in(const ContextPtr& context, const EventList& list);
EventList event_list(const ContextPtr& context, const Events& events);

/// @throws InvalidArgument, in the name of `caller`, if the queue is another context's.
const QueueState& queue_in(const ContextPtr& context, const Queue& queue, std::string_view caller);

}  // namespace clvox::detail
