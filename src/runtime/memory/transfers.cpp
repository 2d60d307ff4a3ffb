#include "runtime/memory/transfers.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <thread>
#include <utility>

#include "base/worker_thread.hpp"
#include "clvox/error.hpp"

namespace clvox::detail {
namespace {

constexpr std::uint64_t slot_count = 16;
// Each copying thread uses two slots: it fills one while the other is being transferred.
constexpr std::uint64_t most_threads = slot_count / 2;

}  // namespace

EventPtr transfer_directly(Timeline& timeline, const Transfer& transfer, Block& host, const Stretch& stretch) {
  const std::uint64_t offset = stretch.device_offset;
  const std::uint64_t bytes = stretch.bytes;
  void* const data = static_cast<std::byte*>(host.host) + stretch.host_offset;
  const bool up = transfer.direction == CommandKind::upload;
  const Access written = offset == 0 ? Access::overwrite : Access::update;
  const Command command{
      .name = up ? "upload" : "download",
      .call = stretch.runs > 1 ? (up ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect")
                               : (up ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer"),
      .kind = transfer.direction,
      .bytes = bytes * stretch.runs,
      .uses = {{&host.hazards, up ? Access::read : Access::overwrite},
               {&transfer.device.hazards, up ? written : Access::read}},
      .after = transfer.after,
  };
  return timeline.submit(transfer.queue, command, [&](cl_command_queue queue, WaitList list, cl_event* event) {
    cl_mem memory = transfer.device.memory;
    if (stretch.runs > 1) {
      const std::array<std::size_t, 3> on_device{offset};
      const std::array<std::size_t, 3> on_host{};
      const std::array<std::size_t, 3> size{bytes, stretch.runs, 1};
      const auto call = [&](auto enqueue) {
        return enqueue(queue, memory, CL_FALSE, on_device.data(), on_host.data(), size.data(), bytes, 0,
                       stretch.host_pitch, 0, data, list.count, list.events, event);
      };
      return up ? call(opencl().clEnqueueWriteBufferRect) : call(opencl().clEnqueueReadBufferRect);
    }
    return up ? opencl().clEnqueueWriteBuffer(queue, memory, CL_FALSE, offset, bytes, data, list.count, list.events,
                                              event)
              : opencl().clEnqueueReadBuffer(queue, memory, CL_FALSE, offset, bytes, data, list.count, list.events,
                                             event);
  });
}

void in_parallel_chunks(std::uint64_t bytes, const std::function<void(std::uint64_t, std::uint64_t)>& work,
                        std::uint64_t chunk) {
  std::atomic<std::uint64_t> next = 0;
  const auto take_turns = [&] {
    try {
      for (std::uint64_t offset = 0; (offset = next.fetch_add(chunk)) < bytes;)
        work(offset, std::min(chunk, bytes - offset));
    } catch (...) {
      next = bytes;
      throw;
    }
  };
  const std::uint64_t threads =
      std::min({most_threads, std::uint64_t{std::thread::hardware_concurrency()}, bytes / chunk});
  std::vector<WorkerThread> helpers(std::max<std::uint64_t>(threads, 1) - 1);
  for (auto& helper : helpers) helper.add(take_turns);
  take_turns();
  for (auto& helper : helpers) helper.await(0);
}

/// Borrows one slot of the ring, once no command is using it.
class StagingRing::Slot {
 public:
  explicit Slot(StagingRing& ring) : ring_(ring) {
    std::unique_lock lock(ring.mutex_);
    ring.returned_.wait(lock, [&] { return !ring.idle_.empty(); });
    block_ = std::move(ring.idle_.front());
    ring.idle_.pop_front();
    lock.unlock();
    ring.timeline_.outlast(ring.timeline_.conflicts(block_->hazards, Access::update));
    ring.timeline_.forget(block_->hazards);
  }
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() {
    const std::scoped_lock lock(ring_.mutex_);
    ring_.idle_.push_back(std::move(block_));
    ring_.returned_.notify_one();
  }

  Block& block() const { return *block_; }

 private:
  StagingRing& ring_;
  std::unique_ptr<Block> block_;
};

StagingRing::StagingRing(Timeline& timeline, std::uint64_t bytes, Pool::Source pinned)
    : timeline_(timeline), slot_bytes_(bytes / slot_count / 64 * 64), pinned_(std::move(pinned)) {}

// Pins all the slots at once, so that no later transfer has to. If only some can be pinned, the ring uses those.
bool StagingRing::fill() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(filled_, true)) return slots_ != 0;
  try {
    for (; slots_ < slot_count; ++slots_) {
      Block block = pinned_(slot_bytes_);
      if (!block.owner) break;
      idle_.push_back(std::make_unique<Block>(std::move(block)));
    }
  } catch (const DeviceError&) {
    // Pinned memory only makes transfers faster, so failing to get it is no error.
  }
  return slots_ != 0;
}

EventPtr StagingRing::move_chunk(const Transfer& transfer, std::uint64_t offset, const ChunkMover& mover) {
  const Slot slot(*this);
  const std::span chunk(static_cast<std::byte*>(slot.block().host), std::min(slot_bytes_, transfer.bytes - offset));
  if (transfer.direction == CommandKind::upload) mover(offset, chunk);
  EventPtr event = transfer_directly(timeline_, transfer, slot.block(), {0, offset, chunk.size()});
  if (transfer.direction == CommandKind::download) {
    timeline_.wait({event});
    mover(offset, chunk);
  }
  return event;
}

EventPtr StagingRing::transfer(const Transfer& transfer, Block& host) {
  if (transfer.bytes < slot_bytes_ / 4 || slot_bytes_ == 0) return nullptr;
  const bool up = transfer.direction == CommandKind::upload;
  if (up) {
    timeline_.wait(timeline_.conflicts(host.hazards, Access::read));
  } else {
    timeline_.outlast(timeline_.conflicts(host.hazards, Access::overwrite));
    timeline_.forget(host.hazards);
  }
  return stream(transfer, [&](std::uint64_t offset, std::span<std::byte> chunk) {
    std::byte* const place = static_cast<std::byte*>(host.host) + offset;
    std::memcpy(up ? chunk.data() : place, up ? place : chunk.data(), chunk.size());
  });
}

EventPtr StagingRing::stream(const Transfer& transfer, const ChunkMover& mover) {
  if (slot_bytes_ == 0) return nullptr;
  const std::shared_lock using_slots(in_use_);
  if (!fill()) return nullptr;
  const bool up = transfer.direction == CommandKind::upload;
  if (!up) {
    // Waiting here keeps the slots and the queue free for other threads while the device still computes.
    timeline_.wait(transfer.after);
    timeline_.wait(timeline_.conflicts(transfer.device.hazards, Access::read));
  }

  // The first chunk goes alone, as it is the one that replaces the device block's earlier contents.
  EventPtr first = move_chunk(transfer, 0, mover);
  const auto move_later = [&](std::uint64_t offset, std::uint64_t) {
    move_chunk(transfer, slot_bytes_ + offset, mover);
  };
  in_parallel_chunks(transfer.bytes - std::min(transfer.bytes, slot_bytes_), move_later, slot_bytes_);
  return up ? timeline_.conflicts(transfer.device.hazards, Access::read).back() : first;
}

std::uint64_t StagingRing::held_bytes() {
  const std::scoped_lock lock(mutex_);
  return slots_ * slot_bytes_;
}

void StagingRing::trim() {
  std::unique_lock unused(in_use_, std::try_to_lock);
  if (!unused) return;
  std::unique_lock lock(mutex_);
  const auto freed = std::exchange(idle_, {});
  slots_ = 0;
  filled_ = false;
  lock.unlock();
  unused.unlock();
  for (const auto& block : freed) timeline_.outlast(timeline_.conflicts(block->hazards, Access::update));
}

}  // namespace clvox::detail
