#pragma once

#include <cstdint>
#include <memory>

#include "clvox/runtime/buffer.hpp"

namespace clvox {

/// The kind of memory behind a buffer's host side.
enum class HostMemory {
  ordinary,
  pinned,  ///< Transfers run at the bus's full rate, with no help from the calling thread. Scarce, and slow to get.
};

struct MemoryStats {
  std::uint64_t budget{};
  std::uint64_t in_use{};            ///< Device bytes in live buffers and textures. Adopted memory does not count.
  std::uint64_t peak_in_use{};       ///< The most that `in_use` has been.
  std::uint64_t cached{};            ///< Device bytes that the pool keeps for reuse.
  std::uint64_t allocations{};       ///< Device blocks taken from the driver or the allocator.
  std::uint64_t reuses{};            ///< Device blocks taken from the pool instead.
  std::uint64_t host_bytes{};        ///< Host memory of clvox's own, live or cached, without the staging ring.
  std::uint64_t host_allocations{};  ///< Host blocks taken from the system.
  std::uint64_t staging_bytes{};     ///< What the staging ring holds now.
  std::uint64_t uploads{};           ///< Times that contents passed from host to device, copied or not.
  std::uint64_t downloads{};
  std::uint64_t uploaded_bytes{};
  std::uint64_t downloaded_bytes{};
  std::uint64_t copied_bytes{};  ///< The part of both that was copied: 0 where host and device share memory.
  std::uint64_t host_budget{};   ///< For ordinary host memory.
};

/// An application's source of device memory, for the pool to draw on. Several threads may call it at once.
class CLVOX_API Allocator {
 public:
  virtual ~Allocator() = default;
  /// A read-write buffer of at least `bytes`, or null if there is no room; the pool then frees its cache and retries.
  virtual cl_mem allocate(cl_context context, std::uint64_t bytes) = 0;
  /// Takes a buffer back. All of clvox's commands on it have ended.
  virtual void release(cl_mem buffer, std::uint64_t bytes) noexcept = 0;
};

/// A context's memory. Blocks outlive their buffers in a pool, so work that repeats allocates nothing.
class CLVOX_API BufferManager {
 public:
  /// A buffer with no contents yet. Memory is taken at its first use, which is where OutOfMemory is thrown.
  Buffer allocate(std::uint64_t bytes, HostMemory host = HostMemory::ordinary) const;

  /// A buffer whose host side is the caller's memory, which is not copied. `owner` is held while the memory is needed.
  ///
  /// While the buffer lives, touch the memory only through its views. When the last handle goes, it waits for the
  /// device and leaves the current contents in the memory.
  Buffer wrap(void* data, std::uint64_t bytes, std::shared_ptr<const void> owner = {}) const;
  /// The same for memory that must not change: anything that would write the buffer throws.
  Buffer wrap(const void* data, std::uint64_t bytes, std::shared_ptr<const void> owner = {}) const;

  /// A buffer whose device side is an application's, which is retained. Its contents are current after `ready`.
  /// @throws InvalidArgument if it is no buffer of this OpenCL context.
  Buffer adopt(cl_mem buffer, const EventList& ready = {}) const;

  /// Caps device memory, live and cached together. 0 restores the default, all that the device has.
  void set_budget(std::uint64_t bytes) const;
  /// Frees everything cached, after the commands that still use it.
  void trim() const;
  MemoryStats stats() const;
  /// Sets the counters to zero, and the peak to what is in use.
  void reset_stats() const;

 private:
  friend detail::Internal;
  BufferManager() = default;
  std::shared_ptr<detail::ContextState> context_;
};

}  // namespace clvox
