#include "runtime/memory/buffer_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/platform.hpp"
#include "base/text.hpp"
#include "clvox/error.hpp"
#include "runtime/memory/memory_sources.hpp"

namespace clvox::detail {
namespace {

// How much of a host block the device must be given to work on its first `bytes` in place, or 0 if it cannot. A driver
// accepts other memory too, but then keeps a copy that no budget or statistic counts.
std::uint64_t shared_bytes(const DeviceInfo& device, const Block& block, std::uint64_t bytes) {
  const std::uint64_t padded = (bytes + device.sharing_granule - 1) / device.sharing_granule * device.sharing_granule;
  const bool aligned = reinterpret_cast<std::uintptr_t>(block.host) % device.sharing_alignment == 0;
  return aligned && padded <= std::max(bytes, block.bytes) ? padded : 0;
}

// Bytes of 255 are NaN in both floating types, and far out of range as an index.
void poison(ContextState& context, Block& block) {
  constexpr cl_uchar pattern = 255;
  Timeline& timeline = context.timeline;
  if (block.host != nullptr) {
    timeline.outlast(timeline.conflicts(block.hazards, Access::overwrite));
    std::memset(block.host, pattern, block.bytes);
    return;
  }
  const Command fill{.name = "poison", .call = "clEnqueueFillBuffer", .uses = {{&block.hazards, Access::overwrite}}};
  timeline.submit(*context.upload_queue, fill, [&](cl_command_queue queue, WaitList list, cl_event* event) {
    return opencl().clEnqueueFillBuffer(queue, block.memory, &pattern, 1, 0, block.bytes, list.count, list.events,
                                        event);
  });
}

}  // namespace

BufferState::BufferState(ContextPtr home, std::uint64_t size, Origin source)
    : context(std::move(home)), bytes(size), origin(source) {
  if (bytes == 0) throw InvalidArgument("a buffer must hold at least one byte");
}

BufferState::~BufferState() {
  Timeline& timeline = context->timeline;
  if (origin != Origin::wrapped && origin != Origin::wrapped_read_only) {
    if (host && host->file) timeline.outlast(timeline.conflicts(host->hazards, Access::update));
    free_device();
    return;
  }
  try {
    // A driver may keep its own copy of shared memory, and brings the original up to date only for a map.
    if (origin == Origin::wrapped && (current == Current::device || (shared && current == Current::both))) {
      // A failed write is left unreported, for the next wait to find.
      const Events writes = timeline.conflicts(device->hazards, Access::read);
      timeline.outlast(writes);
      if (!timeline.failed(writes)) close_view(open_view(Access::read));
    }
  } catch (const std::exception& error) {
    timeline.defer(*context->default_queue, fmt::format("wrapped memory did not get its contents: {}", error.what()));
  }
  // The memory goes back to its owner now, so nothing may still be using it.
  for (const BlockPtr* side : {&host, &device}) {
    if (*side) timeline.outlast(timeline.conflicts((*side)->hazards, Access::update));
  }
  free_device();
}

void BufferState::check_access(Access access, std::string_view caller) const {
  const auto refuse = [&](std::string_view reason) { throw InvalidArgument(fmt::format("{}: {}", caller, reason)); };
  if (writing_view) refuse("a host view is writing the buffer; close the view first");
  if (access == Access::read) {
    if (current == Current::neither) refuse("the buffer is read, but nothing has been written to it");
    return;
  }
  if (reading_views != 0) refuse("the buffer would be written while a host view reads it; close the view first");
  if (origin == Origin::wrapped_read_only) refuse("the buffer would be written, but it wraps const memory");
}

bool BufferState::exposed() const {
  return origin == Origin::adopted || (origin != Origin::wrapped_read_only && device && !device->reusable);
}

void BufferState::check_fits_device() const {
  if (bytes > context->device.largest_buffer) {
    throw OutOfMemory(fmt::format("{} is needed in one piece, but the largest buffer on {} is {}",
                                  readable_bytes(bytes), context->device.name,
                                  readable_bytes(context->device.largest_buffer)));
  }
}

void BufferState::allocate_device() {
  if (device) return;
  check_fits_device();
  const bool wraps = context->zero_copy && host && origin != Origin::pool;
  if (const std::uint64_t size = wraps ? shared_bytes(context->device, *host, bytes) : 0; size != 0) {
    const cl_mem_flags rights = origin == Origin::wrapped ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    if (Block block = device_block(context->handle.get(), rights | CL_MEM_USE_HOST_PTR, size, host->host);
        block.owner) {
      device.reset(new Block(std::move(block)));
      shared = true;
      return;
    }
  }
  BlockPtr block = borrowed_bytes != 0 ? context->device_pool.borrow(borrowed_bytes) : context->device_pool.take(bytes);
  if (context->poisons) poison(*context, *block);
  device = std::move(block);
  shared = context->zero_copy && !host;
  const std::scoped_lock lock(context->residents.mutex);
  residence_ = context->residents.buffers.insert(context->residents.buffers.end(), weak_from_this());
}

void BufferState::free_device() {
  device.reset();
  shared = false;
  if (!residence_) return;
  const std::scoped_lock lock(context->residents.mutex);
  context->residents.buffers.erase(*std::exchange(residence_, std::nullopt));
}

void BufferState::allocate_host() {
  if (host || shared) return;
  try {
    if (context->zero_copy && !device) return allocate_device();
  } catch (const OutOfMemory&) {
    // An image that does not fit the device's budget still gets memory on the host.
  }
  allocate_apart();
}

void BufferState::allocate_apart() {
  if (host) return;
  for (Pool* pool : {&context->pinned_pool, &context->host_pool}) {
    pinned = pool == &context->pinned_pool;
    if (pinned && (host_memory != HostMemory::pinned || context->zero_copy)) continue;
    try {
      host = pool->take(bytes);
      if (context->poisons) poison(*context, *host);
      return;
    } catch (const OutOfMemory&) {
      // The next kind of memory is slower but works too: pinned, then ordinary, then a scratch file.
    }
  }
  host.reset(new Block(disk_block(context->scratch_directory, bytes)));
}

void BufferState::leave_device() {
  if (!device || exposed() || reading_views != 0 || writing_view) return;
  if (current != Current::neither && !source) {
    const bool apart = shared && !host;
    if (!shared) allocate_apart();
    const View view = open_view(Access::read);
    const auto close = [&](void*) { close_view(view); };
    const std::unique_ptr<void, decltype(close)> closing(view.data, close);
    if (apart) {
      allocate_apart();
      await(*host, Access::overwrite);
      std::memcpy(host->host, view.data, bytes);
      context->crossings.copied_bytes += bytes;
    }
    current = Current::host;
  }
  // A block returns to the pool with its running commands on record. One that lies in the caller's memory is not
  // pooled, so its commands must end first.
  if (!residence_) context->timeline.outlast(context->timeline.conflicts(device->hazards, Access::update));
  free_device();
}

void BufferState::fetch() {
  if (!source) return;
  const auto stored = std::exchange(source, nullptr);
  const std::uint64_t same_contents = version;
  try {
    const View view = open_view(Access::overwrite);
    const auto close = [&](void*) { close_view(view); };
    const std::unique_ptr<void, decltype(close)> closing(view.data, close);
    const auto read = [&](std::uint64_t offset, std::uint64_t count) {
      stored->read(offset, {static_cast<std::byte*>(view.data) + offset, count});
    };
    stored->chunking() ? read(0, bytes) : in_parallel_chunks(bytes, read);
  } catch (...) {
    source = stored;
    throw;
  }
  version = same_contents;
}

void BufferState::count_crossing(CommandKind direction) {
  Crossings& crossings = context->crossings;
  const bool up = direction == CommandKind::upload;
  ++(up ? crossings.uploads : crossings.downloads);
  (up ? crossings.uploaded_bytes : crossings.downloaded_bytes) += bytes;
  if (!shared) crossings.copied_bytes += bytes;
  current = Current::both;
}

EventPtr BufferState::transfer(CommandKind direction, const QueueState& queue, const Events& after) {
  const Transfer whole{direction, queue, *device, bytes, after};
  EventPtr event;
  // The staging ring blocks this thread, which may be the one that has yet to complete an adopted event.
  if (!pinned && !context->zero_copy && !context->timeline.awaits_application()) {
    event = context->staging.transfer(whole, *host);
  }
  if (!event) event = transfer_directly(context->timeline, whole, *host, {0, 0, bytes});
  count_crossing(direction);
  return event;
}

// A transfer that failed leaves its source as the only current side.
void BufferState::drop_failed_copy() {
  if (current != Current::both || shared) return;
  Timeline& timeline = context->timeline;
  if (timeline.failed(timeline.conflicts(host->hazards, Access::read))) {
    current = Current::device;
  } else if (timeline.failed(timeline.conflicts(device->hazards, Access::read))) {
    current = Current::host;
  }
}

EventPtr BufferState::upload(const QueueState& queue, const Events& after) {
  allocate_device();
  fetch();
  drop_failed_copy();
  if (current != Current::host) return nullptr;
  if (!shared) return transfer(CommandKind::upload, queue, after);
  count_crossing(CommandKind::upload);
  return nullptr;
}

EventPtr BufferState::download(const QueueState& queue, const Events& after) {
  allocate_host();
  fetch();
  drop_failed_copy();
  if (current != Current::device) return nullptr;
  if (!shared) return transfer(CommandKind::download, queue, after);
  count_crossing(CommandKind::download);
  return nullptr;
}

void BufferState::prepare_device(Access access) {
  allocate_device();
  if (access != Access::overwrite) upload(*context->upload_queue, {});
}

void BufferState::written_on_device() {
  current = Current::device;
  source = nullptr;
  ++version;
}

void BufferState::await(Block& block, Access access) {
  Timeline& timeline = context->timeline;
  if (access != Access::overwrite) timeline.wait(timeline.conflicts(block.hazards, Access::read));
  if (access == Access::read) return;
  timeline.outlast(timeline.conflicts(block.hazards, access));
  timeline.forget(block.hazards);
}

void* BufferState::map(Access access) {
  if (device->host != nullptr) return device->host;
  const cl_map_flags flags = access == Access::read        ? CL_MAP_READ
                             : access == Access::overwrite ? CL_MAP_WRITE_INVALIDATE_REGION
                                                           : CL_MAP_READ | CL_MAP_WRITE;
  void* data = nullptr;
  const auto enqueue = [&](cl_command_queue queue, WaitList list, cl_event* event) {
    cl_int status = CL_SUCCESS;
    data = opencl().clEnqueueMapBuffer(queue, device->memory, CL_FALSE, flags, 0, bytes, list.count, list.events, event,
                                       &status);
    return status;
  };
  Timeline& timeline = context->timeline;
  timeline.wait({timeline.submit(*context->map_queue, {.name = "host view", .call = "clEnqueueMapBuffer"}, enqueue)});
  // PoCL's CPU device works in the memory that it maps, and each command costs as much as filtering a small image. So a
  // block of the pool is mapped only once, to learn its address.
  if (residence_ && context->device.driver_kind == DriverKind::pocl && context->device.type == DeviceType::cpu) {
    unmap({data, access, true});
    device->host = data;
  }
  return data;
}

void BufferState::unmap(const View& view) {
  if (device->host != nullptr) return;
  const Command command{
      .name = "host view", .call = "clEnqueueUnmapMemObject", .uses = {{&device->hazards, view.access}}};
  context->timeline.submit(*context->map_queue, command, [&](cl_command_queue queue, WaitList list, cl_event* event) {
    return opencl().clEnqueueUnmapMemObject(queue, device->memory, view.data, list.count, list.events, event);
  });
}

BufferState::View BufferState::open_view(Access access) {
  if (current == Current::neither) access = Access::overwrite;
  allocate_host();
  if (access != Access::overwrite) download(*context->download_queue, {});
  await(shared ? *device : *host, access);
  const View view{shared ? map(access) : host->host, access, shared};
  if (access == Access::read) {
    ++reading_views;
  } else {
    writing_view = true;
    source = nullptr;
    current = Current::host;
    ++version;
  }
  return view;
}

void BufferState::close_view(const View& view) {
  if (view.access == Access::read) {
    --reading_views;
  } else {
    writing_view = false;
  }
  try {
    if (view.mapped) unmap(view);
    if (host && host->file) release_pages(host->host, bytes);
    if (!exposed() || reading_views != 0) return;
    // The application can reach the device side. So that side must be current, and the host side can no longer be
    // trusted.
    upload(*context->upload_queue, {});
    current = Current::device;
  } catch (const std::exception& error) {
    const bool lost = view.mapped && view.access != Access::read;
    context->timeline.defer(*context->default_queue, error.what(), lost ? &device->hazards : nullptr);
  }
}

void make_room(const ContextPtr& context, std::uint64_t bytes, const std::vector<const BufferState*>& staying) {
  std::unique_lock listing(context->residents.mutex);
  const auto candidates = context->residents.buffers;
  listing.unlock();
  for (const auto& candidate : candidates) {
    if (const auto pool = context->device_pool.stats(); pool.in_use + bytes <= pool.budget) return;
    const auto buffer = candidate.lock();
    if (!buffer || std::find(staying.begin(), staying.end(), buffer.get()) != staying.end()) continue;
    // A buffer that another thread has locked is in use, and would only come back to the device.
    if (const std::unique_lock lock(buffer->mutex, std::try_to_lock); lock) buffer->leave_device();
  }
}

}  // namespace clvox::detail
