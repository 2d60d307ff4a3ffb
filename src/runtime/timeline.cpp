#include "runtime/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "clvox/error.hpp"

namespace clvox::detail {
namespace {

// Retries a call whose failure would be taken to mean that the device is lost and its commands have stopped. A passing
// lack of memory must not be mistaken for that, or memory that is still in use would be handed on.
template <class Call>
cl_int insist_on(const Call& call) {
  cl_int status = call();
  for (int retries = 0; status != CL_SUCCESS && retries < 3; ++retries) status = call();
  return status;
}

cl_int status_of(const EventState& event) {
  cl_int status = CL_COMPLETE;
  const cl_int result = insist_on([&] {
    return opencl().clGetEventInfo(event.handle.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                                   nullptr);
  });
  return result == CL_SUCCESS ? status : result;
}

std::optional<cl_ulong> time_of(const EventState& event, cl_profiling_info moment) {
  cl_ulong nanoseconds = 0;
  if (opencl().clGetEventProfilingInfo(event.handle.get(), moment, sizeof nanoseconds, &nanoseconds, nullptr) !=
      CL_SUCCESS) {
    return std::nullopt;  // An adopted queue may have been made without profiling.
  }
  return nanoseconds;
}

thread_local const Timeline* batching = nullptr;  // That of this thread's innermost batch.

}  // namespace

Timeline::Batch::Batch(Timeline& timeline) : timeline_(timeline), outer_(std::exchange(batching, &timeline)) {}

Timeline::Batch::~Batch() {
  batching = outer_;
  if (outer_ != &timeline_) timeline_.flush();
}

// A failure is left to the next wait, which flushes too.
void Timeline::flush() {
  if (!flushes_stall_) return;
  const std::scoped_lock lock(mutex_);
  flush_held();
}

cl_int Timeline::flush_held() {
  if (unflushed_.get() == nullptr) return CL_SUCCESS;
  const cl_int status = insist_on([&] { return opencl().clFlush(unflushed_.get()); });
  if (status == CL_SUCCESS) unflushed_ = {};
  return status;
}

EventPtr Timeline::submit(const QueueState& queue, const Command& command, const Enqueue& enqueue) {
  auto event = std::make_shared<EventState>();
  event->queue = queue.id;
  event->record.name = command.name;
  if (profiling_ && command.kind) {
    event->record.kind = *command.kind;
    event->record.queue = queue.name;
    event->record.bytes = command.bytes;
    event->begun_by = command.begun_by;
  }
  cl_int status = try_submit(queue, command, enqueue, event);
  if (is_out_of_memory(status) || status == CL_OUT_OF_RESOURCES) {  // Drivers allocate at first use.
    relieve_();
    status = try_submit(queue, command, enqueue, event);
  }
  if (status != CL_SUCCESS) check(status, fmt::format("{}: {}", command.name, command.call));
  return event;
}

EventPtr Timeline::mark(const QueueState& queue, Command command) {
  command.call = "clEnqueueBarrierWithWaitList";
  return submit(queue, command, [](cl_command_queue native, WaitList list, cl_event* event) {
    return opencl().clEnqueueBarrierWithWaitList(native, list.count, list.events, event);
  });
}

void Timeline::defer(const QueueState& queue, std::string message, Hazards* spoilt) {
  const auto event = std::make_shared<EventState>();
  event->queue = queue.id;
  event->ended = true;
  event->failure = std::make_shared<Failure>();
  event->failure->message = std::move(message);
  const std::scoped_lock lock(mutex_);
  note_failure(*event);
  if (spoilt != nullptr) spoilt->writes.push_back(event);
}

cl_int Timeline::try_submit(const QueueState& queue, const Command& command, const Enqueue& enqueue,
                            const EventPtr& event) {
  const std::scoped_lock lock(mutex_);
  // Asking the driver costs time, so most calls look only at their own queue.
  if (++submitted_ % 64 == 0) reap_all();
  reap(queue.id);

  std::vector<cl_event> list;
  event->sources.clear();
  for (const EventPtr& earlier : command.after) follow(earlier, true, *event, list);
  for (const Use& use : command.uses) {
    for (const EventPtr& write : use.hazards->writes) follow(write, use.access != Access::overwrite, *event, list);
    if (use.access == Access::read) continue;
    for (const EventPtr& read : use.hazards->reads) follow(read, false, *event, list);
  }

  if (event->failure) {
    event->ended = true;
    event->sources.clear();
    note_failure(*event);
    // The failed command spoils its outputs. Earlier commands that are still running on them stay on record.
    for (const Use& use : command.uses) {
      if (use.access == Access::read) continue;
      std::erase_if(use.hazards->writes, [&](const EventPtr& write) { return settled(*write); });
      use.hazards->writes.push_back(event);
    }
    return CL_SUCCESS;
  }

  if (unflushed_.get() != queue.handle.get()) check(flush_held(), "clFlush");
  auto& running = running_[queue.id];
  if (!queue.in_order && !running.empty()) list.push_back(running.back()->handle.get());
  cl_event handle = nullptr;
  const WaitList waits{static_cast<cl_uint>(list.size()), list.empty() ? nullptr : list.data()};
  if (const cl_int status = enqueue(queue.handle.get(), waits, &handle); status != CL_SUCCESS) return status;
  event->handle = Owned(handle);
  running.push_back(event);
  record(command, event);
  if (flushes_stall_ && batching == this) {
    if (unflushed_.get() == nullptr) unflushed_ = Owned<cl_command_queue>::retained(queue.handle.get());
    return CL_SUCCESS;
  }
  // Without a flush the command need not start, and another queue that waits for it may hang.
  check(insist_on([&] { return opencl().clFlush(queue.handle.get()); }), "clFlush");
  unflushed_ = {};
  return CL_SUCCESS;
}

void Timeline::follow(const EventPtr& earlier, bool needed, EventState& later, std::vector<cl_event>& list) {
  const bool implied = earlier->queue == later.queue;
  // An event that has ended stays out of the list: a failed one there hangs some drivers.
  if (implied ? earlier->ended : poll(*earlier)) {
    if (!earlier->failure) return;
    if (needed) later.failure = earlier->failure;
    for (const Source& source : std::vector(earlier->sources)) follow(source.event, false, later, list);
    return;
  }
  later.sources.push_back({earlier, needed});
  if (!implied && std::find(list.begin(), list.end(), earlier->handle.get()) == list.end()) {
    list.push_back(earlier->handle.get());
  }
}

void Timeline::record(const Command& command, const EventPtr& event) {
  for (const Use& use : command.uses) {
    Hazards& hazards = *use.hazards;
    if (use.access == Access::read) {
      std::erase_if(hazards.reads,
                    [&](const EventPtr& read) { return read->ended ? settled(*read) : read->queue == event->queue; });
      hazards.reads.push_back(event);
    } else {
      hazards.reads.clear();
      hazards.writes.assign(1, event);
    }
  }
}

bool Timeline::poll(EventState& event) {
  if (event.ended) return true;
  if (event.queue != 0) {
    reap(event.queue, &event);
    if (!event.ended) reap_early_failure(event);
  } else if (const cl_int status = status_of(event); status <= CL_COMPLETE) {
    conclude(event, status);
  }
  return event.ended;
}

// Whether the command has ended, and so have the commands that it waited for.
bool Timeline::settled(EventState& event) {
  if (!poll(event)) return false;
  std::erase_if(event.sources, [&](const Source& source) { return settled(*source.event); });
  return event.sources.empty();
}

// Concludes a queue's ended commands in order, up to `last`. A command's sources are older than it is, so the
// recursion through conclude() is no deeper than there are queues.
void Timeline::reap(std::uint64_t queue, const EventState* last) {
  const auto found = running_.find(queue);
  if (found == running_.end()) return;
  auto& running = found->second;
  while (!running.empty()) {
    const cl_int status = status_of(*running.front());
    if (status > CL_COMPLETE) return;
    const EventPtr event = std::move(running.front());
    running.pop_front();
    conclude(*event, status);
    if (event.get() == last) return;
  }
}

// Notes a command that has failed while older ones on its queue still run, so that it gets into no wait list.
void Timeline::reap_early_failure(const EventState& last) {
  auto& running = running_[last.queue];
  if (running.front().get() == &last || status_of(last) > CL_COMPLETE) return;
  for (const EventPtr& event : Events(running.begin(), running.end())) {
    if (const cl_int status = event->ended ? CL_RUNNING : status_of(*event); status <= CL_COMPLETE) {
      const auto place = std::find(running.begin(), running.end(), event);
      if (place != running.begin()) event->sources.push_back({*std::prev(place), false});
      running.erase(place);
      conclude(*event, status);
    }
    if (event.get() == &last) return;
  }
}

void Timeline::reap_all() {
  for (const auto& entry : running_) reap(entry.first);
  std::erase_if(running_, [](const auto& entry) { return entry.second.empty(); });
}

void Timeline::conclude(EventState& event, cl_int status) {
  event.ended = true;
  // When one in its wait list fails, some drivers run a command all the same, and Intel's calls it complete at once.
  for (const Source& source : event.sources) {
    const bool matters = source.needed || source.event->queue != event.queue;
    if (matters && poll(*source.event) && source.event->failure) event.failure = source.event->failure;
  }
  if (status == CL_COMPLETE && !event.failure) {
    event.sources.clear();
  } else {
    keep_running_sources(event);
  }
  if (!event.failure && status < 0) {
    event.failure = std::make_shared<Failure>();
    event.failure->message = fmt::format("{} failed on the device with {}", event.record.name, status_name(status));
  }
  if (event.failure) {
    note_failure(event);
  } else if (!event.record.queue.empty()) {
    const auto start = event.begun_by ? time_of(*event.begun_by, CL_PROFILING_COMMAND_END)
                                      : time_of(event, CL_PROFILING_COMMAND_START);
    const auto end = time_of(event, CL_PROFILING_COMMAND_END);
    if (!start || !end || *end < *start) return;
    records_.emplace_back(*start, event.record).second.seconds = static_cast<double>(*end - *start) * 1e-9;
  }
}

// Leaves a failed command with only the sources that have not ended, so that no long chain of failures builds up.
void Timeline::keep_running_sources(EventState& event) {
  std::vector<Source> unvisited = std::exchange(event.sources, {});
  while (!unvisited.empty()) {
    const EventPtr source = std::move(unvisited.back().event);
    unvisited.pop_back();
    const auto is_same = [&](const Source& kept) { return kept.event == source; };
    if (poll(*source)) {
      unvisited.insert(unvisited.end(), source->sources.begin(), source->sources.end());
    } else if (std::none_of(event.sources.begin(), event.sources.end(), is_same)) {
      event.sources.push_back({source, false});
    }
  }
}

void Timeline::note_failure(const EventState& event) {
  if (event.queue == 0) return;
  std::erase_if(unreported_, [&](const auto& entry) {
    return entry.second->reported || entry == std::pair(event.queue, event.failure);
  });
  unreported_.emplace_back(event.queue, event.failure);
}

EventPtr Timeline::adopt(cl_event event) {
  auto state = std::make_shared<EventState>();
  state->handle = Owned<cl_event>::retained(event);
  state->record.name = "an adopted event's command";
  const std::scoped_lock lock(mutex_);
  std::erase_if(adopted_, [](const auto& weak) { return weak.expired(); });
  adopted_.push_back(state);
  return state;
}

bool Timeline::awaits_application() {
  const std::scoped_lock lock(mutex_);
  return has_open_adopted();
}

bool Timeline::busy() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return true;
  flush_held();
  reap_all();
  return !running_.empty() && !has_open_adopted();
}

bool Timeline::has_open_adopted() {
  std::erase_if(adopted_, [&](const auto& weak) {
    const EventPtr event = weak.lock();
    return !event || poll(*event);
  });
  return !adopted_.empty();
}

Events Timeline::conflicts(const Hazards& hazards, Access access) {
  const std::scoped_lock lock(mutex_);
  Events events = hazards.writes;
  if (access != Access::read) events.insert(events.end(), hazards.reads.begin(), hazards.reads.end());
  return events;
}

void Timeline::forget(Hazards& hazards) {
  const std::scoped_lock lock(mutex_);
  hazards = {};
}

bool Timeline::ended(const Events& events) {
  const std::scoped_lock lock(mutex_);
  return std::all_of(events.begin(), events.end(), [&](const EventPtr& event) { return settled(*event); });
}

bool Timeline::failed(const Events& events) {
  const std::scoped_lock lock(mutex_);
  return std::any_of(events.begin(), events.end(), [](const EventPtr& event) { return event->failure != nullptr; });
}

void Timeline::outlast(const Events& events) {
  if (!events.empty()) flush();
  for (const EventPtr& event : events) {
    std::unique_lock lock(mutex_);
    // One wait is nearly always enough. But a command may fail while older ones still run.
    for (bool first = true; !settled(*event); first = false) {
      EventPtr awaited = event;
      while (awaited->ended) awaited = awaited->sources.front().event;
      if (!first && awaited->queue != 0) awaited = running_[awaited->queue].front();
      cl_event handle = awaited->handle.get();
      lock.unlock();
      const cl_int status = insist_on([&] { return opencl().clWaitForEvents(1, &handle); });
      lock.lock();
      if (status != CL_SUCCESS && !poll(*awaited) && status_of(*awaited) > CL_COMPLETE) {
        // The wait itself broke, as it does when the device is lost: the command will never say how it ended.
        if (awaited->queue != 0) std::erase(running_[awaited->queue], awaited);
        conclude(*awaited, status);
      }
    }
  }
}

void Timeline::wait(const Events& events) {
  outlast(events);
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Failure> first;
  for (const EventPtr& event : events) {
    if (!event->failure) continue;
    event->failure->reported = true;
    if (!first) first = event->failure;
  }
  if (first) throw DeviceError(first->message);
}

void Timeline::finish(std::optional<std::uint64_t> queue) {
  Events newest;
  std::unique_lock lock(mutex_);
  for (const auto& [id, running] : running_) {
    if (!running.empty() && queue.value_or(id) == id) newest.push_back(running.back());
  }
  lock.unlock();
  outlast(newest);
  lock.lock();
  std::shared_ptr<Failure> first;
  for (const auto& [id, failure] : unreported_) {
    if (failure->reported || queue.value_or(id) != id) continue;
    failure->reported = true;
    if (!first) first = failure;
  }
  if (first) throw DeviceError(first->message);
}

Profile Timeline::take_profile() {
  const std::scoped_lock lock(mutex_);
  std::stable_sort(records_.begin(), records_.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  Profile profile;
  for (auto& [start, record] : records_) {
    record.start = static_cast<double>(start - records_.front().first) * 1e-9;
    profile.records.push_back(std::move(record));
  }
  records_.clear();
  return profile;
}

}  // namespace clvox::detail
