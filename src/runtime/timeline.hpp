#pragma once

// The order of a context's commands: derives wait lists, and follows each command to its end.

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "clvox/runtime/buffer.hpp"
#include "clvox/runtime/profile.hpp"
#include "runtime/opencl_calls.hpp"

namespace clvox::detail {

struct QueueState {
  Owned<cl_command_queue> handle;
  std::uint64_t id{};  ///< Never 0, and never reused in its context.
  std::string name;
  bool in_order{true};
};

/// Why a command failed. The commands that needed its result share it.
struct Failure {
  std::string message;
  bool reported{};
};

using EventPtr = std::shared_ptr<EventState>;
using Events = std::vector<EventPtr>;

/// An earlier command that a later one waits for.
struct Source {
  EventPtr event;
  bool needed;  ///< Its failure would spoil the later one.
};

struct EventState {
  Owned<cl_event> handle;  ///< Null for a command that was dropped because its input had failed.
  std::uint64_t queue{};   ///< 0 for an adopted event.
  ProfileRecord record;
  EventPtr begun_by;
  // The timeline's mutex guards the rest.
  bool ended{};
  std::shared_ptr<Failure> failure;
  /// Until it ends. A failed command may end before these do, and then stands for those that still run.
  std::vector<Source> sources;
};

/// The commands that may still be using a block of memory. The timeline's mutex guards it.
struct Hazards {
  Events writes;  ///< The last write; several only for adopted memory.
  Events reads;   ///< Since then, the last on each queue.
};

struct Use {
  Hazards* hazards;
  Access access;
};

struct WaitList {
  cl_uint count;
  const cl_event* events;
};

struct Command {
  std::string_view name;
  std::string_view call{};            ///< The OpenCL function, for errors.
  std::optional<CommandKind> kind{};  ///< Unset for bookkeeping that profiles leave out.
  std::uint64_t bytes{};
  std::vector<Use> uses{};
  Events after{};
  EventPtr begun_by{};  ///< For a profile: the work began when this ended.
};

using Enqueue = std::function<cl_int(cl_command_queue, WaitList, cl_event*)>;

class Timeline {
 public:
  /// `relieve` frees what memory it can. It is called when the driver runs out, before the one retry.
  Timeline(bool profiling, bool flushes_stall, std::function<void()> relieve)
      : profiling_(profiling), flushes_stall_(flushes_stall), relieve_(std::move(relieve)) {}

  /// Every command is flushed at once, unless that would stall the device. Then this thread's commands wait for the end
  /// of its outermost batch, or until another queue or the host may wait for them.
  class Batch {
   public:
    explicit Batch(Timeline& timeline);
    Batch(const Batch&) = delete;
    Batch& operator=(const Batch&) = delete;
    ~Batch();

   private:
    Timeline& timeline_;
    const Timeline* outer_;
  };
  /// Hands the driver what a batch has held back.
  void flush();

  /// Calls `enqueue` under the mutex with the wait list that the command's uses imply, and records it in them. If a
  /// command that it needs is known to have failed, nothing is enqueued and the returned event has failed too.
  EventPtr submit(const QueueState& queue, const Command& command, const Enqueue& enqueue);
  /// The same for a command that only waits.
  EventPtr mark(const QueueState& queue, Command command);
  /// Leaves an error that a destructor cannot throw to the next finish(), and to whatever reads the `spoilt` memory.
  void defer(const QueueState& queue, std::string message, Hazards* spoilt = nullptr);

  EventPtr adopt(cl_event event);
  /// Whether any adopted event is still open. What waits for one may not end until this thread goes on.
  bool awaits_application();

  /// What an access must wait for.
  Events conflicts(const Hazards& hazards, Access access);
  /// After the host has waited for them and rewritten the memory.
  void forget(Hazards& hazards);

  bool ended(const Events& events);
  /// Whether any is known to have failed.
  bool failed(const Events& events);
  /// Waits, whether they succeed or not.
  void outlast(const Events& events);
  /// Waits, and throws DeviceError if any failed.
  void wait(const Events& events);
  /// Waits for one queue, or for all, and throws a failure that no wait has reported yet.
  void finish(std::optional<std::uint64_t> queue = {});

  /// Whether commands still run that can end without the application. It waits for nothing, not even the mutex.
  bool busy();

  bool profiling() const { return profiling_; }
  Profile take_profile();

 private:
  cl_int try_submit(const QueueState& queue, const Command& command, const Enqueue& enqueue, const EventPtr& event);
  cl_int flush_held();
  void record(const Command& command, const EventPtr& event);
  void follow(const EventPtr& earlier, bool needed, EventState& later, std::vector<cl_event>& list);
  bool has_open_adopted();
  bool poll(EventState& event);
  bool settled(EventState& event);
  void reap(std::uint64_t queue, const EventState* last = nullptr);
  void reap_early_failure(const EventState& last);
  void reap_all();
  void conclude(EventState& event, cl_int status);
  void keep_running_sources(EventState& event);
  void note_failure(const EventState& event);

  const bool profiling_;
  const bool flushes_stall_;
  const std::function<void()> relieve_;
  std::mutex mutex_;
  Owned<cl_command_queue> unflushed_;  ///< The one queue that has commands which were not flushed, if any.
  std::uint64_t submitted_{};
  std::map<std::uint64_t, std::deque<EventPtr>> running_;  ///< Per queue, oldest first.
  std::vector<std::weak_ptr<EventState>> adopted_;
  std::vector<std::pair<std::uint64_t, std::shared_ptr<Failure>>> unreported_;
  std::vector<std::pair<cl_ulong, ProfileRecord>> records_;  ///< With their start on the device's clock.
};

}  // namespace clvox::detail
