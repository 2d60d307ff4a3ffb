#pragma once

// Contents that lie outside memory.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "clvox/runtime/context.hpp"

namespace clvox::detail {

/// Bytes in a file, or behind a decoder. Several threads call it at once, on ranges that do not overlap if they write.
class Store {
 public:
  virtual ~Store() = default;

  virtual void read(std::uint64_t offset, std::span<std::byte> bytes) = 0;
  virtual void write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;

  // Other processes, or an earlier run, may do part of the work of filling it. All go through the same tiles in turn.

  /// Where the bytes end up, for a store that passes them on.
  virtual const Store* destination() const { return this; }
  virtual int processes() const { return 1; }
  /// The size of the tiles that everyone uses. None is larger than what anyone proposes.
  virtual std::array<std::int64_t, 3> agree(const std::array<std::int64_t, 3>& tile) { return tile; }
  /// Whether the tile is for this process to compute.
  virtual bool claim(std::int64_t /*tile*/) { return true; }
  /// All of a claimed tile has been written.
  virtual void finished(std::int64_t /*tile*/) {}
};

/// A buffer whose contents stay in `source` until they are needed whole. Writing the buffer leaves the source alone.
CLVOX_PRIVATE_API Buffer buffer_from(const Context& context, std::uint64_t bytes, std::shared_ptr<Store> source);

/// A buffer with no contents yet. An operation that fills it writes its tiles to `sink`.
CLVOX_PRIVATE_API Buffer buffer_into(const Context& context, std::uint64_t bytes, std::shared_ptr<Store> sink);

/// Gives a buffer what `wrap` makes of the sink that it has, which may be null.
void replace_sink(const Buffer& buffer,
                  const std::function<std::shared_ptr<Store>(const std::shared_ptr<Store>&)>& wrap);

/// Copies all of one buffer into another of its size, with neither on the device.
void copy_on_host(const Buffer& from, const Buffer& to);

/// Writes a buffer's contents to `store`, unless they are in the buffer's sink and that leads to the same place.
CLVOX_PRIVATE_API void drain(const Buffer& buffer, Store& store);

}  // namespace clvox::detail
