#include <algorithm>

#include "clvox/error.hpp"
#include "runtime/internal.hpp"
#include "runtime/memory/buffer_state.hpp"
#include "runtime/memory/memory_sources.hpp"

namespace clvox {

using namespace detail;
using Origin = BufferState::Origin;

namespace {

Buffer wrap_memory(const ContextPtr& context, Origin origin, void* data, std::uint64_t bytes,
                   std::shared_ptr<const void> owner) {
  if (data == nullptr) throw InvalidArgument("wrap: the pointer is null");
  auto state = std::make_shared<BufferState>(context, bytes, origin);
  state->host.reset(new Block{.host = data, .owner = std::move(owner)});
  state->current = Current::host;
  return Internal::make_buffer(std::move(state));
}

template <class T>
T memory_value(cl_mem memory, cl_mem_info key) {
  return query<T>("clGetMemObjectInfo", opencl().clGetMemObjectInfo, memory, key);
}

}  // namespace

Buffer BufferManager::allocate(std::uint64_t bytes, HostMemory host) const {
  auto state = std::make_shared<BufferState>(context_, bytes, Origin::pool);
  state->host_memory = host;
  return Internal::make_buffer(std::move(state));
}

Buffer detail::transient_buffer(const Context& context, std::uint64_t bytes, std::uint64_t room) {
  Buffer buffer = context.buffers().allocate(bytes);
  Internal::state(buffer)->borrowed_bytes = std::max(bytes, room);
  return buffer;
}

Buffer BufferManager::wrap(void* data, std::uint64_t bytes, std::shared_ptr<const void> owner) const {
  return wrap_memory(context_, Origin::wrapped, data, bytes, std::move(owner));
}

Buffer BufferManager::wrap(const void* data, std::uint64_t bytes, std::shared_ptr<const void> owner) const {
  return wrap_memory(context_, Origin::wrapped_read_only, const_cast<void*>(data), bytes, std::move(owner));
}

Buffer BufferManager::adopt(cl_mem buffer, const EventList& ready) const {
  if (buffer == nullptr) throw InvalidArgument("adopt: the buffer is null");
  if (memory_value<cl_context>(buffer, CL_MEM_CONTEXT) != context_->handle.get()) {
    throw InvalidArgument("adopt: the buffer belongs to another OpenCL context");
  }
  if (memory_value<cl_mem_object_type>(buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
    throw InvalidArgument("adopt: the memory object is an image, not a buffer");
  }
  auto state = std::make_shared<BufferState>(context_, memory_value<std::size_t>(buffer, CL_MEM_SIZE), Origin::adopted);
  retain(buffer);
  state->device.reset(new Block(created_block(buffer, CL_SUCCESS, "adopt")));
  state->device->hazards.writes = events_in(context_, ready);
  state->shared = context_->zero_copy;
  state->current = Current::device;
  return Internal::make_buffer(std::move(state));
}

void BufferManager::set_budget(std::uint64_t bytes) const {
  context_->device_pool.set_budget(bytes != 0 ? bytes : context_->default_budgets.device);
  for (const ContextPtr& partner : context_->partners) Internal::make_buffer_manager(partner).set_budget(bytes);
}

void BufferManager::trim() const {
  for (Pool* pool : {&context_->device_pool, &context_->host_pool, &context_->pinned_pool}) pool->trim();
  context_->staging.trim();
  for (const ContextPtr& partner : context_->partners) Internal::make_buffer_manager(partner).trim();
}

MemoryStats BufferManager::stats() const {
  const auto device = context_->device_pool.stats();
  const auto host = context_->host_pool.stats();
  const auto pinned = context_->pinned_pool.stats();
  const Crossings& crossings = context_->crossings;
  return {
      .budget = device.budget,
      .in_use = device.in_use,
      .peak_in_use = device.peak_in_use,
      .cached = device.cached,
      .allocations = device.allocations,
      .reuses = device.reuses,
      .host_bytes = host.in_use + host.cached + pinned.in_use + pinned.cached,
      .host_allocations = host.allocations + pinned.allocations,
      .staging_bytes = context_->staging.held_bytes(),
      .uploads = crossings.uploads,
      .downloads = crossings.downloads,
      .uploaded_bytes = crossings.uploaded_bytes,
      .downloaded_bytes = crossings.downloaded_bytes,
      .copied_bytes = crossings.copied_bytes,
      .host_budget = host.budget,
  };
}

void BufferManager::reset_stats() const {
  for (Pool* pool : {&context_->device_pool, &context_->host_pool, &context_->pinned_pool}) pool->reset_stats();
  Crossings& crossings = context_->crossings;
  for (auto* counter : {&crossings.uploads, &crossings.downloads, &crossings.uploaded_bytes,
                        &crossings.downloaded_bytes, &crossings.copied_bytes}) {
    *counter = 0;
  }
}

}  // namespace clvox
