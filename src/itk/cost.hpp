#pragma once

// The cost model, which says whether an override is to go to the device.

#include <filesystem>
#include <string>
#include <string_view>
#include <typeinfo>

#include "clvox/itk/detail/driver.hpp"
#include "clvox/runtime/context.hpp"

namespace clvox_itk::detail {

/// One run of a filter, as far as its time depends on it.
struct Run {
  const std::type_info* type{};
  std::string_view name{};  ///< As GetNameOfClass() gives it.
  Effort effort{};
  double pixels{};
  int axes{3};
  double bytes_on_host{};    ///< Of the inputs, and of the outputs that cannot stay: the device would transfer them.
  double bytes_on_device{};  ///< Of the inputs that are there already: ITK would download them.
  int threads{1};            ///< ITK's.
};

/// What this process has seen of one class with one number of taps, and of its runs of about one size.
struct History;
struct Timings;

struct Advice {
  const char* against{};  ///< Why ITK's code is to run. Null: the device is to.
  bool rehearse{};        ///< Whether to prepare the device meanwhile.
  const std::string*
      unbuilt{};       ///< The history's key, if later processes would gain from kernels that the cache lacks.
  History* history{};  ///< Null if the model was not asked.
  Timings* timings{};
  int size{};               ///< The binary logarithm of the pixels.
  double work{};            ///< Pixels times repeats.
  double device_seconds{};  ///< What the device would take if it were ready, with the transfers and a margin.
  double saving{};          ///< What that would save.
  double loading{};         ///< What a new process takes to get it ready, if the kernels are cached.
};

Advice advise(const Run& run);

/// The model learns from the runs that it has advised on. The device's time is without the transfers.
void note_itk_run(const Advice& advice, double seconds);
void note_device_run(const Advice& advice, double seconds);
/// The kernels have been compiled, so they are ready in this process and cached for the next. Any thread may call it.
void note_compiled(History& history);
/// They cannot be compiled in the background, so the next run is to do that.
void note_due(History& history);

struct OpenDevice : clvox::DeviceInfo {
  std::filesystem::path cache_directory;
};
/// That of default_context(). Null until that is open. It never waits.
const OpenDevice* open_device();

}  // namespace clvox_itk::detail
