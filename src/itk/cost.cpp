#include "itk/cost.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <typeindex>
#include <utility>

#include "itk/earlier_runs.hpp"
#include "itk/ledger.hpp"
#include "itk/rates.hpp"

namespace clvox_itk::detail {

/// The least seconds per unit of work so far.
struct Timings {
  std::optional<double> itk{};
  std::optional<double> device{};
  int itk_runs{};
  bool device_has_run{};  ///< Its first run may compile and allocate, and is not counted.
};

struct History {
  std::string key{};
  std::atomic<bool> ready{};
  std::atomic<bool> compiled{};
  std::optional<EarlierRuns> earlier{};  ///< Loaded when it first matters.
  EarlierRuns own{};                     ///< What this process has to tell the next,
  std::optional<double> told{};          ///< and the gain that it has last stored.
  std::map<int, Timings> by_size{};
};

namespace {

// In seconds: to open a driver, and to compile a program or to load it from the cache.
constexpr double opening_time = 0.15;
constexpr double compiling_time = 1;
constexpr double loading_time = 0.05;
// To describe a job, and to launch a kernel and wait for it.
constexpr double describing_time = 150e-6;
constexpr double launching_time = 100e-6;
constexpr double bus_bytes_per_second = 5e9;
// So many of a GPU's lanes are taken to do the work of one core with its vector instructions.
constexpr double lanes_per_core = 128;
// The device must be expected to be faster by this factor and by these seconds, since all of these are estimates.
constexpr double least_saving = 1e-3;
constexpr double safety_factor = 1.25;
// A short run's time is mostly that of waking threads, and varies much. ITK gets several before the device gets any.
constexpr double short_run = 0.02;
constexpr int short_runs_to_time = 8;
// Of the time for which the program has run.
constexpr double unnoticed_share = 0.05;

const Stopwatch since_start;

struct Histories {
  std::mutex mutex;
  std::map<std::pair<std::type_index, double>, History> all;
};

Histories& histories() {
  static auto* const one = new Histories;  // Never destroyed, since a static's destructor may run a filter.
  return *one;
}

/// A device that is not open yet is taken to be the processor, which is the slowest that it may turn out to be.
double cores_of(const clvox::DeviceInfo* device) {
  static const unsigned processors = std::thread::hardware_concurrency();
  if (device == nullptr) return std::max(1U, processors);
  if (device->type == clvox::DeviceType::cpu) return std::max(1, device->cores);
  return std::max(1.0, device->cores * device->core_lanes / lanes_per_core);
}

/// Fills in the two times that follow from the rates, or from the runs that have been timed.
void estimate(const Run& run, const Rates& rates, Advice& advice) {
  const clvox::DeviceInfo* device = open_device();
  const Timings& timings = *advice.timings;
  const double per_byte = device == nullptr || device->shares_host_memory ? 0 : 1 / bus_bytes_per_second;
  const double computing = timings.device
                               ? advice.work * *timings.device
                               : describing_time + launching_time * rates.kernels * run.effort.repeats +
                                     advice.work * 1e-9 * rates.device.at(run.effort.taps) / cores_of(device);
  advice.device_seconds = least_saving + safety_factor * (computing + run.bytes_on_host * per_byte);

  // A plane takes fewer passes, each over fewer neighbours. The taps show that already.
  const Pace pace{rates.itk.fixed * run.axes * run.axes / 9, rates.itk.per_tap};
  const double by_itk =
      advice.work * timings.itk.value_or(1e-9 * pace.at(run.effort.taps) / (rates.itk_is_serial ? 1 : run.threads));
  // An image that is on the device is copied to ITK's memory even where the two share it.
  advice.saving = std::max(0.0, by_itk + run.bytes_on_device / bus_bytes_per_second - advice.device_seconds);
}

/// A program may end at any time, and its exit waits for the compiler. So the compiler starts only if the program is
/// expected to gain by it, from this run or from as many as the last process had, or if it will not notice.
void weigh_setup(const Run& run, const Rates& rates, Advice& advice) {
  History& history = *advice.history;
  // Another process may be compiling the kernels.
  if (!history.earlier || (history.own.gain > advice.loading && !history.earlier->compiled))
    history.earlier = load_earlier_runs(history.key);
  const EarlierRuns& earlier = *history.earlier;
  if (!advice.timings->itk && earlier.size == advice.size && earlier.itk > 0) {
    advice.timings->itk = earlier.itk;
    estimate(run, rates, advice);
  }
  const double each = earlier.compiled ? loading_time : compiling_time;
  const double setup = (open_device() == nullptr ? opening_time : 0) + rates.kernels * each;
  const bool repeats_earlier = history.own.size < 0 && earlier.size == advice.size && advice.saving > 0;
  if (std::max(advice.saving, repeats_earlier ? earlier.gain : 0) >= setup) return;
  advice.against = "preparing the device would take longer than this run saves";
  // In the background it takes one core from ITK, and on average the exit waits for half a kernel.
  const double delay = std::max(setup / cores_of(nullptr), each / 2);
  const double age = std::max(since_start.seconds(), history.own.gain);
  advice.rehearse = history.own.gain + advice.saving >= setup && delay <= unnoticed_share * age;
  if (!earlier.compiled && history.own.gain + advice.saving > advice.loading) advice.unbuilt = &history.key;
}

/// Adds what the device has saved, or would have. `by_itk` is the time of ITK's code for the run.
void add_gain(const Advice& advice, double gain, double by_itk) {
  History& history = *advice.history;
  EarlierRuns& own = history.own;
  if (own.size < 0) own = {.size = advice.size, .itk = by_itk / advice.work};
  own.gain += gain;
  // A process that has used the device always corrects the record, since it may have followed a wrong one.
  const bool is_news = own.gain > std::max(advice.loading, 1.1 * history.told.value_or(0));
  if (!history.earlier || !(is_news || (history.compiled && !history.told))) return;
  own.compiled = history.compiled || load_earlier_runs(history.key).compiled;
  history.told = own.gain;
  store_earlier_runs(history.key, own);
}

void keep_least(std::optional<double>& least, double value) { least = std::min(value, least.value_or(value)); }

}  // namespace

Advice advise(const Run& run) {
  const char* const too_cheap = "the device would be no faster at this size";
  const double work = run.pixels * run.effort.repeats;
  if (!(work >= 1) || !std::isfinite(run.effort.taps)) return {.against = too_cheap};

  const Rates rates = rates_of(run.name);
  const std::scoped_lock lock(histories().mutex);
  History& history = histories().all[{*run.type, run.effort.taps}];
  if (history.key.empty()) history.key = fmt::format("{} {}", run.type->name(), run.effort.taps);
  const int size = std::ilogb(run.pixels);
  Advice advice{.history = &history,
                .timings = &history.by_size[size],
                .size = size,
                .work = work,
                .loading = opening_time + rates.kernels * loading_time};
  estimate(run, rates, advice);
  if (advice.saving == 0) {
    advice.against = too_cheap;
  } else if (!history.ready) {
    weigh_setup(run, rates, advice);
  } else if (advice.saving < short_run && run.bytes_on_device == 0 && advice.timings->itk_runs < short_runs_to_time) {
    advice.against = "the device may be no faster at this size";
  }
  return advice;
}

void note_itk_run(const Advice& advice, double seconds) {
  if (advice.history == nullptr) return;
  const std::scoped_lock lock(histories().mutex);
  advice.timings->itk_runs = std::min(advice.timings->itk_runs + 1, short_runs_to_time);
  keep_least(advice.timings->itk, seconds / advice.work);
  const double missed = seconds - advice.device_seconds;
  if (advice.against != nullptr && missed > 0) add_gain(advice, missed, seconds);
}

void note_device_run(const Advice& advice, double seconds) {
  if (advice.history == nullptr) return;
  note_compiled(*advice.history);
  const std::scoped_lock lock(histories().mutex);
  if (std::exchange(advice.timings->device_has_run, true)) keep_least(advice.timings->device, seconds / advice.work);
  add_gain(advice, advice.saving, advice.saving + advice.device_seconds);
}

// It takes no lock, which a child that is forked meanwhile would find held for ever.
void note_compiled(History& history) {
  history.ready = true;
  if (history.compiled.exchange(true)) return;
  EarlierRuns runs = load_earlier_runs(history.key);
  if (!std::exchange(runs.compiled, true)) store_earlier_runs(history.key, runs);
}

void note_due(History& history) { history.ready = true; }

}  // namespace clvox_itk::detail
