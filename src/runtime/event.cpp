#include <algorithm>
#include <exception>

#include "clvox/error.hpp"
#include "runtime/internal.hpp"

namespace clvox {

using namespace detail;

Events detail::events_in(const ContextPtr& context, const EventList& list) {
  Events events;
  for (const Event& event : list) {
    const ContextPtr& home = Internal::context(event);
    if (!home) continue;
    if (home == context) {
      events.push_back(Internal::state(event));
    } else if (home->handle.get() == context->handle.get() && !event.done()) {
      events.push_back(context->timeline.adopt(event.native()));
    } else {
      event.wait();
    }
  }
  return events;
}

EventList detail::event_list(const ContextPtr& context, const Events& events) {
  EventList list;
  for (const EventPtr& event : events) list.append(Internal::make<Event>(context, event));
  return list;
}

Event Event::adopt(const Context& context, cl_event event) {
  if (event == nullptr) throw InvalidArgument("Event::adopt: the event is null");
  if (query<cl_context>("clGetEventInfo", opencl().clGetEventInfo, event, CL_EVENT_CONTEXT) != context.native()) {
    throw InvalidArgument("Event::adopt: the event belongs to another OpenCL context");
  }
  const ContextPtr& state = Internal::state(context);
  return Internal::make<Event>(state, state->timeline.adopt(event));
}

void Event::wait() const {
  if (state_) context_->timeline.wait({state_});
}

bool Event::done() const {
  if (!state_) return true;
  context_->timeline.flush();
  return context_->timeline.ended({state_});
}

cl_event Event::native() const {
  if (!state_) return nullptr;
  context_->timeline.flush();  // The application's own queues may wait for it.
  return state_->handle.get();
}

EventList& EventList::append(const EventList& events) {
  // By index, since a list may be appended to itself.
  const std::size_t count = events.size();
  for (std::size_t i = 0; i < count; ++i) events_.push_back(events.events_[i]);
  return *this;
}

void EventList::wait() const {
  std::exception_ptr first;
  for (const Event& event : events_) {
    try {
      event.wait();
    } catch (const DeviceError&) {
      if (!first) first = std::current_exception();
    }
  }
  if (first) std::rethrow_exception(first);
}

bool EventList::done() const {
  return std::all_of(events_.begin(), events_.end(), [](const Event& event) { return event.done(); });
}

std::vector<cl_event> EventList::native() const {
  std::vector<cl_event> handles;
  for (const Event& event : events_) {
    if (event.done()) event.wait();  // A failure must not be passed on: in a wait list it hangs some drivers.
    if (event.native() != nullptr) handles.push_back(event.native());
  }
  return handles;
}

}  // namespace clvox
