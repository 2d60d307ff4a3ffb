#include <fmt/core.h>

#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/memory_sources.hpp"
#include "runtime/programs/binding.hpp"

namespace clvox {

using namespace detail;

namespace {

// Enqueues a command whose only use is its time stamp, for profiling. NVIDIA's barriers have none.
EventPtr tick(ContextState& context, const QueueState& queue, Command command) {
  if (!context.timeline.profiling()) return nullptr;
  struct Clock {
    std::once_flag made;
    Block block;
  };
  auto& clock = context.attachment<Clock>();
  std::call_once(clock.made, [&] { clock.block = device_block(context.handle.get(), CL_MEM_READ_WRITE, 8); });
  if (!clock.block.owner) return nullptr;
  command.call = "clEnqueueCopyBuffer";
  return context.timeline.submit(queue, command, [&](cl_command_queue on, WaitList list, cl_event* end) {
    return opencl().clEnqueueCopyBuffer(on, clock.block.memory, clock.block.memory, 0, 4, 4, list.count, list.events,
                                        end);
  });
}

}  // namespace

const QueueState& detail::queue_in(const ContextPtr& context, const Queue& queue, std::string_view caller) {
  const ContextPtr& home = Internal::context(queue);
  if (home != context) {
    throw InvalidArgument(fmt::format("{}: runs in a context on {}, but the queue belongs to another, on {}", caller,
                                      context->device.name, home->device.name));
  }
  return *Internal::state(queue);
}

Queue::Queue(const Context& context, std::string name)
    : context_(Internal::state(context)), state_(context_->new_queue(std::move(name))) {}

Queue Queue::adopt(const Context& context, cl_command_queue queue, std::string name) {
  if (queue == nullptr) throw InvalidArgument("Queue::adopt: the queue is null");
  constexpr std::string_view call = "clGetCommandQueueInfo";
  if (query<cl_context>(call, opencl().clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT) != context.native() ||
      query<cl_device_id>(call, opencl().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE) != context.device().id) {
    throw InvalidArgument("Queue::adopt: the queue belongs to another OpenCL context or device");
  }
  const ContextPtr& state = Internal::state(context);
  return Internal::make<Queue>(state, state->own_queue(Owned<cl_command_queue>::retained(queue), std::move(name)));
}

Context Queue::context() const { return Internal::make_context(context_); }

void Queue::finish() const { context_->timeline.finish(state_->id); }

Event Queue::external(const External& commands) const {
  if (!commands.enqueue) throw InvalidArgument(fmt::format("{}: there is no function to call", commands.name));
  Timeline& timeline = context_->timeline;
  Command command{.name = commands.name, .after = events_in(context_, commands.after)};
  Binding::refresh_textures(commands.uses, context_, *state_, command);
  const auto claims = Binding::claims(commands.uses);
  const DeviceAccess access(context_, claims, commands.name);
  command.uses = access.uses();

  EventPtr event = timeline.mark(*state_, command);
  access.commit();
  if (timeline.failed({event})) return Internal::make<Event>(context_, event);

  const EventPtr begun = tick(*context_, *state_, {.name = commands.name});

  // With no wait list a barrier follows all that is in the queue, even an out-of-order one.
  const auto close = [&] {
    const Command end{
        .name = commands.name, .call = "clEnqueueBarrierWithWaitList", .uses = command.uses, .after = {event}};
    EventPtr ended = timeline.submit(*state_, end, [](cl_command_queue queue, WaitList, cl_event* made) {
      return opencl().clEnqueueBarrierWithWaitList(queue, 0, nullptr, made);
    });
    tick(*context_, *state_, {.name = commands.name, .kind = CommandKind::external, .begun_by = begun});
    return ended;
  };
  std::vector<cl_mem> buffers;
  buffers.reserve(claims.size());
  for (const auto& claim : claims) buffers.push_back(claim.buffer->device->memory);
  try {
    commands.enqueue(native(), buffers);
  } catch (...) {
    close();  // Some of the commands may have been enqueued before the failure.
    throw;
  }
  return Internal::make<Event>(context_, close());
}

cl_command_queue Queue::native() const { return state_->handle.get(); }

}  // namespace clvox
