#include "itk/cost.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>
#include <typeindex>

#include "base/platform.hpp"
#include "clvox/version.hpp"
#include "itk/rates.hpp"
#include "runtime/internal.hpp"

namespace clvox_itk::detail {

/// The least seconds per unit of work so far.
struct Timings {
  std::optional<double> itk{};
  std::optional<double> device{};
  bool device_has_run{};  ///< Its first run may compile and allocate, and is not counted.
};

struct History {
  std::string key{};  ///< All that the kernels depend on, as far as that is known with no device open.
  std::atomic<bool> ready{};
  std::optional<bool> cached{};  ///< Whether an earlier process has compiled the kernels. Looked up when it matters.
  double missed{};               ///< The seconds that the device would have saved so far.
  std::map<int, Timings> by_size{};
};

namespace {

// In seconds: to open a driver, and to compile a program or to load it from the cache.
constexpr double opening_time = 0.15;
constexpr double compiling_time = 1.2;
constexpr double loading_time = 0.05;
// To describe a job, and to launch a kernel and wait for it.
constexpr double describing_time = 150e-6;
constexpr double launching_time = 100e-6;
constexpr double bus_bytes_per_second = 5e9;
// So many of a GPU's lanes are taken to do the work of one core with its vector instructions.
constexpr double lanes_per_core = 128;
// The device must be expected to be this much faster, since all of these are estimates.
constexpr double safety_factor = 1.25;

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

std::filesystem::path usual_cache() {
  const std::filesystem::path folder = clvox::detail::user_cache_directory();
  return folder.empty() ? folder : folder / "clvox";
}

/// An empty file, which says that the cache has the kernels.
std::filesystem::path marker_of(const History& history) {
  const auto variable = [](const char* name) { return clvox::detail::environment(name).value_or(""); };
  const std::string key =
      fmt::format("{} {} {} {}", CLVOX_VERSION, variable("CLVOX_DEVICE"), variable("POCL_CACHE_DIR"), history.key);
  return usual_cache() / "itk" / fmt::format("{:016x}", std::hash<std::string>()(key));
}

double setup_time(History& history, int kernels) {
  if (!history.cached) {
    std::error_code ignored;
    history.cached = !usual_cache().empty() && std::filesystem::exists(marker_of(history), ignored);
  }
  return (open_device() == nullptr ? opening_time : 0) + kernels * (*history.cached ? loading_time : compiling_time);
}

double saving_of(const Run& run, const Rates& rates, const Timings& timings, double work) {
  const clvox::DeviceInfo* device = open_device();
  const double per_byte = device == nullptr || device->shares_host_memory ? 0 : 1 / bus_bytes_per_second;
  // A plane takes fewer passes, each over fewer neighbours. The taps show that already.
  const Pace pace{rates.itk.fixed * run.axes * run.axes / 9, rates.itk.per_tap};
  const double by_itk =
      work * timings.itk.value_or(1e-9 * pace.at(run.effort.taps) / (rates.itk_is_serial ? 1 : run.threads));
  const double by_device = timings.device ? work * *timings.device
                                          : describing_time + launching_time * rates.kernels * run.effort.repeats +
                                                work * 1e-9 * rates.device.at(run.effort.taps) / cores_of(device);
  // An image that is on the device is copied to ITK's memory even where the two share it.
  return by_itk + run.bytes_on_device / bus_bytes_per_second -
         safety_factor * (by_device + run.bytes_on_host * per_byte);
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
  Advice advice{.history = &history, .timings = &history.by_size[std::ilogb(run.pixels)], .work = work};
  advice.saving = std::max(0.0, saving_of(run, rates, *advice.timings, work));
  if (advice.saving == 0) {
    advice.against = too_cheap;
  } else if (!history.ready) {
    // A program may end at any time, and its exit waits for the compiler. So the compiler starts only when this run
    // alone pays for it, or in the background when all the runs so far would have.
    const double setup = setup_time(history, rates.kernels);
    if (advice.saving < setup) advice.against = "preparing the device would take longer than this run saves";
    advice.rehearse = advice.against != nullptr && history.missed + advice.saving >= setup;
  }
  return advice;
}

void note_itk_run(const Advice& advice, double seconds) {
  if (advice.history == nullptr) return;
  const std::scoped_lock lock(histories().mutex);
  advice.history->missed += advice.saving;
  keep_least(advice.timings->itk, seconds / advice.work);
}

void note_device_run(const Advice& advice, double seconds, const clvox::Context& context) {
  if (advice.history == nullptr) return;
  note_compiled(*advice.history, context);
  const std::scoped_lock lock(histories().mutex);
  if (std::exchange(advice.timings->device_has_run, true)) keep_least(advice.timings->device, seconds / advice.work);
}

void note_compiled(History& history, const clvox::Context& context) {
  if (history.ready.exchange(true)) return;
  const std::filesystem::path& cache = clvox::detail::Internal::state(context)->cache_directory;
  if (cache.empty() || cache != usual_cache()) return;
  // Whatever goes wrong here only makes the next process expect to compile.
  const std::filesystem::path marker = marker_of(history);
  std::error_code ignored;
  std::filesystem::create_directories(marker.parent_path(), ignored);
  std::ofstream(marker).close();
}

void note_due(History& history) { history.ready = true; }

}  // namespace clvox_itk::detail
