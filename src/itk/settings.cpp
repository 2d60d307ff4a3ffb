#include "clvox/itk/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <list>
#include <mutex>
#include <optional>

#include "clvox/error.hpp"
#include "clvox/itk/detail/pixels.hpp"
#include "clvox/itk/device_filter.hpp"
#include "itk/cost.hpp"
#include "itk/fallback.hpp"
#include "runtime/internal.hpp"

namespace clvox_itk {
namespace {

struct Defaults {
  std::mutex mutex;
  std::optional<clvox::Context> context;
  std::exception_ptr failure;  ///< Why there is no context. Looking for a device again would only take time.
  std::atomic<const detail::OpenDevice*> device;  ///< The context's. It is one of `devices`.
  std::list<detail::OpenDevice> devices;          ///< None is dropped, since a reader takes no lock.
  std::atomic<bool> resident;
  std::atomic<bool> always{detail::environment_says("always")};
  std::atomic<bool> rounding{detail::environment_says("rounding")};

  void set(const clvox::Context& chosen) {
    context = chosen;
    const std::filesystem::path& cache = clvox::detail::Internal::state(chosen)->cache_directory;
    const auto known = std::ranges::find_if(
        devices, [&](const auto& open) { return open.id == chosen.device().id && open.cache_directory == cache; });
    device = known != devices.end() ? &*known : &devices.emplace_back(detail::OpenDevice{chosen.device(), cache});
  }
};

// Never destroyed: the driver may be gone by the time that statics are.
Defaults& defaults() {
  static auto* const one = new Defaults();
  return *one;
}

}  // namespace

clvox::Context default_context() {
  const std::scoped_lock lock(defaults().mutex);
  if (!defaults().context && !defaults().failure) {
    try {
      detail::with_itk_errors("clvox", [] { defaults().set(clvox::Context::shared()); });
    } catch (const itk::ExceptionObject&) {
      defaults().failure = std::current_exception();
    }
  }
  if (!defaults().context) std::rethrow_exception(defaults().failure);
  return *defaults().context;
}

void set_default_context(const clvox::Context& context) {
  const std::scoped_lock lock(defaults().mutex);
  defaults().set(context);
}

void set_resident(bool resident) { defaults().resident = resident; }

bool resident() { return defaults().resident; }

void set_always_on_device(bool always) { defaults().always = always; }

bool always_on_device() { return defaults().always; }

void allow_rounding(bool allowed) { defaults().rounding = allowed; }

bool rounding_allowed() { return defaults().rounding; }

const detail::OpenDevice* detail::open_device() { return defaults().device; }

void DeviceFilter::SetContext(const clvox::Context& context) { SetQueue(context.queue()); }

clvox::Context DeviceFilter::GetContext() const { return GetQueue().context(); }

void DeviceFilter::SetQueue(const clvox::Queue& queue) {
  if (queue_ && queue_->context() == queue.context() && queue_->native() == queue.native()) return;
  queue_ = std::make_shared<clvox::Queue>(queue);
  process_.Modified();
}

clvox::Queue DeviceFilter::GetQueue() const { return queue_ ? *queue_ : default_context().queue(); }

void detail::with_itk_errors(const char* caller, const std::function<void()>& action) {
  try {
    action();
  } catch (const clvox::Cancelled&) {
    throw itk::ProcessAborted(__FILE__, __LINE__);
  } catch (const clvox::OutOfMemory& error) {
    throw itk::MemoryAllocationError(__FILE__, __LINE__, fmt::format("{}: {}", caller, error.what()), caller);
  } catch (const clvox::Error& error) {
    throw itk::ExceptionObject(__FILE__, __LINE__, fmt::format("{}: {}", caller, error.what()), caller);
  }
}

}  // namespace clvox_itk
