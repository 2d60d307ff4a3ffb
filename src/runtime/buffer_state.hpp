#pragma once

// Which side of a buffer is current, and what it takes to make the other so.

#include <mutex>
#include <string_view>

#include "runtime/context_state.hpp"

namespace clvox::detail {

/// Callers hold `mutex`. It is taken before the timeline's and the pools'.
struct BufferState {
  enum class Origin { pool, wrapped, wrapped_read_only, adopted };

  BufferState(ContextPtr home, std::uint64_t size, Origin source);
  BufferState(const BufferState&) = delete;
  BufferState& operator=(const BufferState&) = delete;
  ~BufferState();

  /// @throws InvalidArgument, in the name of `caller`, if open views or the contents forbid the access.
  void check_access(Access access, std::string_view caller) const;

  /// @throws OutOfMemory if the device has no buffer this large.
  void check_fits_device() const;

  /// Whether the application holds the device side, and may read or write it without telling.
  bool exposed() const;

  /// Allocates the device side, and uploads if the access needs the contents.
  void prepare_device(Access access);
  /// After a command that writes the device side has been enqueued.
  void written_on_device();

  /// Null if there was nothing to copy.
  EventPtr upload(const QueueState& queue, const Events& after);
  EventPtr download(const QueueState& queue, const Events& after);

  /// Makes the host side current, waits, and returns it. Pass the same to close_view().
  struct View {
    void* data;
    Access access;
    bool mapped;
  };
  View open_view(Access access);
  void close_view(const View& view);

  const ContextPtr context;
  const std::uint64_t bytes;
  const Origin origin;
  HostMemory host_memory{HostMemory::ordinary};

  std::recursive_mutex mutex;
  BlockPtr host;
  BlockPtr device;
  bool shared{};  ///< The device block is the host's memory too, and views map it.
  Current current{Current::neither};
  std::uint64_t version{};  ///< Counts writes.
  int reading_views{};
  bool writing_view{};

 private:
  void allocate_device();
  void allocate_host();
  EventPtr transfer(CommandKind direction, const QueueState& queue, const Events& after);
  void count_crossing(CommandKind direction);
  void drop_failed_copy();
  void await(Block& block, Access access);
  void* map(Access access);
  void unmap(const View& view);

  bool pinned_{};
};

}  // namespace clvox::detail
