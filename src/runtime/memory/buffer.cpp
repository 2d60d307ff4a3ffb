#include <fmt/core.h>

#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/device_access.hpp"

namespace clvox {

using namespace detail;

namespace {

Event start_transfer(BufferState& buffer, CommandKind direction, const QueueState& queue, const EventList& after) {
  const bool up = direction == CommandKind::upload;
  const std::string_view name = up ? "upload" : "download";
  const Events events = events_in(buffer.context, after);
  const std::scoped_lock lock(buffer.mutex);
  buffer.check_access(Access::read, name);
  EventPtr event = up ? buffer.upload(queue, events) : buffer.download(queue, events);
  if (!event) {  // Nothing to copy, but the event still says when the contents are there.
    Block& side = up || buffer.shared ? *buffer.device : *buffer.host;
    event =
        buffer.context->timeline.mark(queue, {.name = name, .uses = {{&side.hazards, Access::read}}, .after = events});
  }
  return Internal::make<Event>(buffer.context, event);
}

}  // namespace

Context Buffer::context() const { return Internal::make_context(state_->context); }

std::uint64_t Buffer::bytes() const { return state_->bytes; }

Current Buffer::current() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->current;
}

std::shared_ptr<void> Buffer::open(Access access) const {
  // The long wait comes before the lock, so that other threads can go on using the buffer.
  if (access != Access::overwrite) state_->context->timeline.outlast(events_in(state_->context, ready()));
  const std::scoped_lock lock(state_->mutex);
  state_->check_access(access, "host view");
  const auto view = state_->open_view(access);
  return {view.data, [state = state_, view](void*) {
            const std::scoped_lock closing(state->mutex);
            state->close_view(view);
          }};
}

Event Buffer::upload(const EventList& after) const {
  return start_transfer(*state_, CommandKind::upload, *state_->context->upload_queue, after);
}

Event Buffer::upload(const Queue& queue, const EventList& after) const {
  return start_transfer(*state_, CommandKind::upload, queue_in(state_->context, queue, "upload"), after);
}

Event Buffer::download(const EventList& after) const {
  return start_transfer(*state_, CommandKind::download, *state_->context->download_queue, after);
}

Event Buffer::download(const Queue& queue, const EventList& after) const {
  return start_transfer(*state_, CommandKind::download, queue_in(state_->context, queue, "download"), after);
}

Event Buffer::copy_from(const Buffer& source, const EventList& after) const {
  return copy_from(source, context().queue(), after);
}

Event Buffer::copy_from(const Buffer& source, const Queue& queue, const EventList& after) const {
  if (source.bytes() != bytes()) {
    throw InvalidArgument(fmt::format("copy: the source holds {} bytes but the target {}", source.bytes(), bytes()));
  }
  if (source == *this) return upload(queue, after);
  const ContextPtr& context = state_->context;
  const QueueState& target_queue = queue_in(context, queue, "copy");
  Command command{.name = "copy",
                  .call = "clEnqueueCopyBuffer",
                  .kind = CommandKind::copy,
                  .bytes = bytes(),
                  .after = events_in(context, after)};
  const DeviceAccess access(context, {{source.state_.get(), Access::read}, {state_.get(), Access::overwrite}}, "copy");
  command.uses = access.uses();
  const auto event =
      context->timeline.submit(target_queue, command, [&](cl_command_queue on, WaitList list, cl_event* end) {
        return opencl().clEnqueueCopyBuffer(on, source.state_->device->memory, state_->device->memory, 0, 0, bytes(),
                                            list.count, list.events, end);
      });
  access.commit();
  return Internal::make<Event>(context, event);
}

EventList Buffer::ready(Access access) const {
  const std::scoped_lock lock(state_->mutex);
  if (!state_->device) return {};
  // If the device side is stale, a reader will not see its last write, and so need not wait for it.
  if (access == Access::read && (state_->current == Current::host || state_->current == Current::neither)) return {};
  return event_list(state_->context, state_->context->timeline.conflicts(state_->device->hazards, access));
}

cl_mem Buffer::native() const {
  const std::scoped_lock lock(state_->mutex);
  const bool writable = state_->origin != BufferState::Origin::wrapped_read_only;
  const DeviceAccess access(state_->context, {{state_.get(), writable ? Access::update : Access::read}}, "native");
  access.commit();
  state_->device->reusable = false;
  return state_->device->memory;
}

}  // namespace clvox
