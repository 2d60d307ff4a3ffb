#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "clvox/error.hpp"
#include "runtime/device_query.hpp"
#include "runtime/exit.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/memory_sources.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr auto no_budget = std::numeric_limits<std::uint64_t>::max();

Pool::Source device_source(cl_context context, const DeviceInfo& device, const ContextOptions& options) {
  // On AMD's integrated GPUs, other buffers come from a pool that may be far smaller than DeviceInfo::memory.
  const bool on_host = device.shares_host_memory && (options.zero_copy || device.driver_kind == DriverKind::amd);
  return [context, device, on_host, allocator = options.allocator](std::uint64_t bytes) -> Block {
    if (allocator) return allocator_block(allocator, context, bytes);
    if (const auto left = free_card_memory(device); left && bytes > *left) {
      return {.refusal = fmt::format(" (its driver has {} free)", readable_bytes(*left))};
    }
    return device_block(context, CL_MEM_READ_WRITE | (on_host ? CL_MEM_ALLOC_HOST_PTR : 0), bytes);
  };
}

Pool::Source pinned_source(cl_context context, cl_command_queue queue) {
  return [=](std::uint64_t bytes) { return pinned_host_block(context, queue, bytes); };
}

/// Makes a folder's path absolute, so that a later change of the working directory does not move it.
std::filesystem::path anchored(const std::filesystem::path& folder) {
  return folder.empty() ? folder : std::filesystem::absolute(folder);
}

std::filesystem::path cache_directory_of(const ContextOptions& options) {
  if (options.cache_directory) return *options.cache_directory;
  const auto folder = user_cache_directory();
  return folder.empty() ? folder : folder / "clvox";
}

// PoCL keeps what it compiles in the user's cache folder too, and to hand over a binary it compiles everything again.
bool driver_keeps_kernels(const DeviceInfo& device, const ContextOptions& options) {
  return !options.cache_directory && device.driver_kind == DriverKind::pocl &&
         environment("POCL_KERNEL_CACHE").value_or("1") != "0";
}

ContextPtr new_state(Owned<cl_context> context, DeviceInfo device, const ContextOptions& options) {
  auto state = std::make_shared<ContextState>(std::move(context), std::move(device), options);
  drain_at_exit(state);
  return state;
}

ContextPtr open_device(DeviceInfo device, const ContextOptions& options) {
  auto* const platform =
      query<cl_platform_id>("clGetDeviceInfo", opencl().clGetDeviceInfo, device.id, CL_DEVICE_PLATFORM);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  Owned context(opencl().clCreateContext(properties.data(), 1, &device.id, nullptr, nullptr, &status));
  check(status, fmt::format("opening {}: clCreateContext", device.name));
  return new_state(std::move(context), std::move(device), options);
}

ContextPtr open_devices(const ContextOptions& options) {
  ContextPtr first;
  for (DeviceInfo& device : find_devices(options.device)) {
    (first ? first->partners.emplace_back() : first) = open_device(std::move(device), options);
  }
  return first;
}

}  // namespace

ContextState::ContextState(Owned<cl_context> context, DeviceInfo info, const ContextOptions& options)
    : handle(std::move(context)),
      device(std::move(info)),
      zero_copy(options.zero_copy && device.shares_host_memory),
      poisons(environment("CLVOX_POISON").value_or("0") != "0"),
      default_budgets(detail::default_budgets(device)),
      // At each flush, ROCm's thread waits until the GPU is idle. Other drivers start nothing without one, or would
      // join the launches that were cut for the watchdog.
      timeline(options.profiling, is_rocm(device), [this] { device_pool.trim(); }),
      default_queue(new_queue("default")),
      upload_queue(new_queue("uploads")),
      download_queue(new_queue("downloads")),
      map_queue(new_queue("host views")),
      device_pool(timeline, device.name, options.memory_budget != 0 ? options.memory_budget : default_budgets.device,
                  device_source(handle.get(), device, options)),
      host_pool(timeline, "the host",
                options.host_memory_budget != 0 ? options.host_memory_budget : default_budgets.host,
                ordinary_host_block),
      pinned_pool(timeline, "the host", no_budget, pinned_source(handle.get(), map_queue->handle.get())),
      staging(timeline, options.staging_bytes, pinned_source(handle.get(), map_queue->handle.get())),
      scratch_directory(anchored(options.scratch_directory)),
      time_limit(options.time_limit),
      cache_directory(anchored(cache_directory_of(options))),
      programs(handle.get(), device, driver_keeps_kernels(device, options) ? "" : cache_directory) {}

ContextState::~ContextState() {
  try {
    timeline.finish();
  } catch (const std::exception&) {
    // A failure no longer matters, since no handle is left that could read the results.
  }
}

std::shared_ptr<QueueState> ContextState::new_queue(std::string name) {
  cl_int status = CL_SUCCESS;
  Owned queue(opencl().clCreateCommandQueue(handle.get(), device.id,
                                            timeline.profiling() ? CL_QUEUE_PROFILING_ENABLE : 0, &status));
  check(status, "clCreateCommandQueue");
  return own_queue(std::move(queue), std::move(name));
}

std::shared_ptr<QueueState> ContextState::own_queue(Owned<cl_command_queue> queue, std::string name) {
  const auto properties = query<cl_command_queue_properties>("clGetCommandQueueInfo", opencl().clGetCommandQueueInfo,
                                                             queue.get(), CL_QUEUE_PROPERTIES);
  auto state = std::make_shared<QueueState>();
  state->handle = std::move(queue);
  state->id = ++queue_count;
  state->name = name.empty() ? fmt::format("queue {}", state->id) : std::move(name);
  state->in_order = (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
  return state;
}

Context::Context(const ContextOptions& options) : state_(open_devices(options)) {}

Context Context::adopt(cl_context context, cl_device_id device, const ContextOptions& options) {
  if (context == nullptr) throw InvalidArgument("Context::adopt: the context is null");
  require_opencl();
  const auto devices =
      query_list<cl_device_id>("clGetContextInfo", opencl().clGetContextInfo, context, CL_CONTEXT_DEVICES);
  if (std::find(devices.begin(), devices.end(), device) == devices.end()) {
    throw InvalidArgument("Context::adopt: the device is not one of the context's");
  }
  return {new_state(Owned<cl_context>::retained(context), describe_device(device), options), nullptr};
}

Context Context::shared() {
  // The shared context is held only weakly: the driver may be gone by the time that statics are destroyed.
  static std::mutex mutex;
  static std::weak_ptr<ContextState> current;
  const std::scoped_lock lock(mutex);
  ContextPtr state = current.lock();
  if (!state) current = state = open_devices({});
  return {std::move(state), nullptr};
}

const DeviceInfo& Context::device() const { return state_->device; }

std::vector<DeviceInfo> Context::devices() const {
  std::vector<DeviceInfo> all{device()};
  for (const ContextPtr& partner : state_->partners) all.push_back(partner->device);
  return all;
}

Queue Context::queue() const { return Internal::make<Queue>(state_, state_->default_queue); }

BufferManager Context::buffers() const { return Internal::make_buffer_manager(state_); }

void Context::finish() const { state_->timeline.finish(); }

Profile Context::take_profile() const {
  if (!state_->timeline.profiling()) {
    throw InvalidArgument("take_profile: the context was made without ContextOptions::profiling");
  }
  finish();
  return state_->timeline.take_profile();
}

cl_context Context::native() const { return state_->handle.get(); }

}  // namespace clvox
