#include "itk/rehearsal.hpp"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/platform.hpp"
#include "clvox/itk/settings.hpp"
#include "itk/earlier_runs.hpp"
#include "itk/execution.hpp"
#include "itk/fallback.hpp"
#include "runtime/exit.hpp"

namespace clvox_itk::detail {
namespace {

struct Stage {
  std::mutex mutex;
  std::thread thread;
  std::atomic<bool> busy;
  std::atomic<bool> exiting;
  std::atomic<std::int64_t> process;  ///< The one that first started the thread, or 0.
  std::atomic<Detaching> detaching;
};

Stage& stage() {
  static auto* const one = new Stage();  // Never destroyed: a forked child has the thread's handle, but no thread.
  return *one;
}

// A driver's compiler crashes if its statics are destroyed while it runs. A thread_local is destroyed before any
// static.
struct WaitAtThreadExit {
  bool ends_process;
  ~WaitAtThreadExit() {
    if (ends_process) stage().exiting = true;
    wait_for_rehearsal();
  }
};

// The thread that loads the library is nearly always the one that calls exit().
const std::thread::id loading_thread = [] {
  thread_local const WaitAtThreadExit waiting{true};
  return std::this_thread::get_id();
}();

Piece copy_of(const Operand& input, const clvox::Context& context) {
  const Region held = buffered_region(input.image());
  const std::uint64_t bytes = clvox::detail::bytes_of(input.info, held);
  const void* const pixels = input.pixels.data(input.image());
  require(pixels != nullptr, "an input is not allocated");
  const clvox::Buffer copy = context.buffers().allocate(bytes);
  std::memcpy(copy.overwrite().data(), pixels, bytes);
  return {copy, input.info, held};
}

}  // namespace

void in_background(std::function<void()> work) {
  if (lost_rehearsal_by_fork() || clvox::detail::lost_driver_by_fork()) return;
  const std::unique_lock lock(stage().mutex, std::try_to_lock);
  if (!lock || stage().busy) return;
  if (std::this_thread::get_id() != loading_thread) {
    thread_local const WaitAtThreadExit waiting{false};
  }
  if (stage().thread.joinable()) stage().thread.join();
  stage().exiting = false;
  stage().process = clvox::detail::process_id();
  stage().busy = true;
  try {
    stage().thread = std::thread([work = std::move(work)]() mutable {
      try {
        std::exchange(work, {})();
      } catch (const std::exception&) {
        // The failure has been remembered, or a run in the foreground will meet it and say so.
      }
      stage().busy = false;
    });
  } catch (const std::system_error&) {
    stage().busy = false;  // There is no room for a thread, so ITK goes on doing the work.
  }
}

void open_in_background() {
  in_background([] { default_context(); });
}

void rehearse_in_background(const Job& job, const Region& out, const std::string& name, History& history) {
  Job::State& state = job.state();
  const clvox::Queue queue = state.queue();
  std::vector<Piece> inputs;
  for (const Operand& input : state.inputs) {
    require(buffered_region(input.image()).contains(state.needs(inputs.size(), out)), "an input is too small");
    inputs.push_back(copy_of(input, queue.context()));
  }
  if (state.prepare) state.prepare(out);

  state.is_rehearsal = true;
  // From here on nothing of ITK's is touched, since the filter and its images may be gone.
  in_background([=, &history] {
    const clvox::Context context = queue.context();
    std::vector<Piece> outputs;
    for (std::size_t i = 0; i < job.state().outputs.size(); ++i) {
      const auto [info, region] = job.state().made(i, out);
      outputs.emplace_back(context.buffers().allocate(clvox::detail::bytes_of(info, region)), info, region);
    }
    const auto goes_on = [](double) { return !stage().exiting; };
    try {
      compute(job.state(), inputs, outputs, out, {.queue = queue, .progress = goes_on, .notify = [](const auto&) {}});
      for (const Piece& output : outputs) output.buffer().ready().wait();
      note_compiled(history);
    } catch (const clvox::Cancelled&) {
      context.finish();  // A driver may compile as late as at the launch.
    } catch (const clvox::Error& failure) {
      remember_failure(context, name, failure);
      note_due(history);
    }
  });
}

void set_detaching(Detaching detaching) { stage().detaching = detaching; }

void rehearse_detached(const std::string& key, const std::function<void()>& rehearse) {
  const Detaching detaching = stage().detaching;
  // A driver does not work in a copy of the process that has opened it.
  if (detaching == nullptr || stage().process != 0 || open_device() != nullptr || !claim_compiling(key)) return;
  detaching([&] {
    default_context();
    rehearse();
    wait_for_rehearsal();
  });
}

bool is_rehearsing() { return stage().busy; }

void wait_for_rehearsal() {
  if (lost_rehearsal_by_fork()) return;
  const std::scoped_lock lock(stage().mutex);
  if (stage().thread.joinable()) stage().thread.join();
}

bool lost_rehearsal_by_fork() { return stage().process != 0 && stage().process != clvox::detail::process_id(); }

}  // namespace clvox_itk::detail
