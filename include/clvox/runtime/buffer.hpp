#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "clvox/runtime/event.hpp"
#include "clvox/runtime/host_view.hpp"

namespace clvox {

class Queue;

/// What a command or a view does to a buffer.
enum class Access {
  read,
  overwrite,  ///< Writes every value that will be read later; the old contents are not fetched.
  update,     ///< Reads and writes, or writes only some values.
};

/// Where a buffer's current contents are.
enum class Current { neither, host, device, both };

/// Bytes that live on the host, on the device or on both, and move only when the other side needs them.
///
/// Each side is allocated at its first use. A read waits for the last write, and a write for that and for the reads
/// since, on whichever queues they ran. Any number of kernel managers may use one buffer.
class CLVOX_API Buffer {
 public:
  Context context() const;
  std::uint64_t bytes() const;
  Current current() const;

  /// Host views. Each waits for the device work that it depends on.
  /// @throws InvalidArgument if an open view conflicts, or on reading what was never written; DeviceError if the
  /// command that wrote the contents failed.
  template <class T = std::byte>
  HostView<const T> read() const {
    return {open(Access::read), static_cast<std::size_t>(bytes() / sizeof(T))};
  }
  /// Shows the current contents, and lets the host change them.
  template <class T = std::byte>
  HostView<T> write() const {
    return {open(Access::update), static_cast<std::size_t>(bytes() / sizeof(T))};
  }
  /// Like write(), but the old contents are dropped instead of downloaded.
  template <class T = std::byte>
  HostView<T> overwrite() const {
    return {open(Access::overwrite), static_cast<std::size_t>(bytes() / sizeof(T))};
  }

  /// Starts the transfer that the next use on the other side would need, on the context's own upload or download
  /// queue unless one is given. With pinned or shared memory these return at once. Ordinary memory passes through
  /// the staging ring on the calling thread.
  Event upload(const EventList& after = {}) const;
  Event upload(const Queue& queue, const EventList& after = {}) const;
  Event download(const EventList& after = {}) const;
  Event download(const Queue& queue, const EventList& after = {}) const;

  /// Copies all of `source`, which has the same size, on the device.
  Event copy_from(const Buffer& source, const EventList& after = {}) const;
  Event copy_from(const Buffer& source, const Queue& queue, const EventList& after = {}) const;

  /// What a command from outside clvox must wait for before it accesses the device side in that way. Ask after
  /// native(), which may start an upload.
  EventList ready(Access access = Access::read) const;

  /// Makes the device side current and lends it. Since the application may write or retain it, every later host view
  /// downloads it and the memory is never recycled. Queue::external() does the ordering too, and costs neither.
  cl_mem native() const;

  friend bool operator==(const Buffer& a, const Buffer& b) { return a.state_ == b.state_; }
  friend bool operator!=(const Buffer& a, const Buffer& b) { return a.state_ != b.state_; }

 private:
  friend detail::Internal;
  Buffer() = default;
  std::shared_ptr<void> open(Access access) const;
  std::shared_ptr<detail::BufferState> state_;
};

}  // namespace clvox
