#include "runtime/memory/host_access.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/internal.hpp"

namespace clvox::detail {
namespace {

constexpr std::uint64_t longest_pitch = std::uint64_t{1} << 30;  // NVIDIA's limit is 2^31 - 1.

/// Readies the device side of a piece, which the caller has locked.
Transfer transfer_of(CommandKind direction, BufferState& piece) {
  const bool up = direction == CommandKind::upload;
  piece.prepare_device(up ? Access::overwrite : Access::read);
  return {
      direction, up ? *piece.context->upload_queue : *piece.context->download_queue, *piece.device, piece.bytes, {}};
}

void count_transfer(CommandKind direction, BufferState& piece) {
  piece.count_crossing(direction);
  piece.current = Current::device;  // The piece has no host side.
}

}  // namespace

HostAccess::HostAccess(const Buffer& buffer, Access access) : buffer_(Internal::state(buffer)) {
  BufferState& state = *buffer_;
  const std::scoped_lock lock(state.mutex);
  state.check_access(access, "host view");
  if (access == Access::overwrite && !state.exposed() && state.origin == BufferState::Origin::pool) {
    state.current = Current::neither;  // The old contents are dropped, so that leaving the device downloads nothing.
    state.source = nullptr;
  }
  state.leave_device();
  filling_sink_ = access == Access::overwrite && state.sink;
  if (filling_sink_) {
    state.source = state.sink;
    state.current = Current::host;
    ++state.version;
  }
  if (state.source && access != Access::update) {
    store_ = state.source;
    return;
  }
  if (!state.shared) state.allocate_apart();
  view_ = state.open_view(access);
  if (!view_->mapped) store_ = state.host->file;
}

HostAccess::~HostAccess() {
  const std::scoped_lock lock(buffer_->mutex);
  if (filling_sink_ && std::uncaught_exceptions() > exceptions_) {  // Half a file must not pass for a whole one.
    buffer_->source = nullptr;
    buffer_->current = Current::neither;
  }
  if (view_) buffer_->close_view(*view_);
}

void HostAccess::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  if (store_) return store_->read(offset, bytes);
  std::memcpy(bytes.data(), static_cast<const std::byte*>(view_->data) + offset, bytes.size());
}

void HostAccess::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  if (store_) return store_->write(offset, bytes);
  std::memcpy(static_cast<std::byte*>(view_->data) + offset, bytes.data(), bytes.size());
}

// Copies between a part of the box and `bytes`. The part begins at the box's byte number `first`.
void HostAccess::move_part(CommandKind direction, const Box& box, std::uint64_t first,
                           std::span<std::byte> bytes) const {
  const bool up = direction == CommandKind::upload;
  if (store_) return up ? store_->read_runs(box, first, bytes) : store_->write_runs(box, first, bytes);
  box.for_each_run(first, bytes.size(), [&](std::uint64_t offset, std::uint64_t done, std::uint64_t length) {
    up ? read(offset, bytes.subspan(done, length)) : write(offset, bytes.subspan(done, length));
  });
}

void HostAccess::read_box(const Box& box, std::span<std::byte> bytes) const {
  if (in_chunks()) return store_->read_box(box, bytes);
  in_parallel_chunks(bytes.size(), [&](std::uint64_t first, std::uint64_t count) {
    move_part(CommandKind::upload, box.merged(), first, bytes.subspan(first, count));
  });
}

// Transfers a box of pinned memory directly, with no staging. Returns null if its memory or layout does not allow that.
EventPtr HostAccess::move_pinned(CommandKind direction, const Box& box, BufferState& piece) const {
  if (store_ || !buffer_->pinned || buffer_->context != piece.context) return nullptr;
  if (box.rows > 1 || (box.slices > 1 && box.slice_stride > longest_pitch)) return nullptr;
  const std::scoped_lock lock(piece.mutex);
  const Transfer transfer = transfer_of(direction, piece);
  EventPtr event = transfer_directly(piece.context->timeline, transfer, *buffer_->host,
                                     {box.offset, 0, box.run, box.slices, box.slice_stride});
  count_transfer(direction, piece);
  return event;
}

void HostAccess::move_box(CommandKind direction, const Box& box, const Buffer& piece) const {
  const ChunkMover mover = [&](std::uint64_t first, std::span<std::byte> chunk) {
    move_part(direction, box, first, chunk);
  };
  BufferState& state = *Internal::state(piece);
  const std::scoped_lock lock(state.mutex);
  const Transfer transfer = transfer_of(direction, state);
  if (!state.shared && state.context->staging.stream(transfer, mover)) return count_transfer(direction, state);
  const auto move_all = [&](const auto& view) {
    auto* const data = const_cast<std::byte*>(view.data());
    in_parallel_chunks(state.bytes, [&](std::uint64_t first, std::uint64_t count) {
      mover(first, {data + first, count});
    });
  };
  direction == CommandKind::upload ? move_all(piece.overwrite()) : move_all(piece.read());
  // A store is read or written in place, but another image's memory is copied although the device shares it.
  if (state.shared && !store_) state.context->crossings.copied_bytes += state.bytes;
}

void HostAccess::load(const Box& box, const Buffer& piece) const {
  if (in_chunks()) {
    const auto view = piece.overwrite();
    return store_->read_box(box, {view.data(), box.bytes()});
  }
  if (!move_pinned(CommandKind::upload, box.merged(), *Internal::state(piece)))
    move_box(CommandKind::upload, box.merged(), piece);
}

std::function<void()> HostAccess::save(const Buffer& piece, const Box& box) const {
  const EventPtr started = move_pinned(CommandKind::download, box.merged(), *Internal::state(piece));
  return [=, this] {
    if (started) return Internal::state(piece)->context->timeline.wait({started});
    piece.ready().wait();  // The long wait comes before the piece is locked.
    if (!in_chunks()) return move_box(CommandKind::download, box.merged(), piece);
    const auto view = piece.read();
    store_->write_box(box, {view.data(), box.bytes()});
  };
}

std::shared_ptr<Store> store_of(const Buffer& buffer) {
  BufferState& state = *Internal::state(buffer);
  const std::scoped_lock lock(state.mutex);
  state.check_access(Access::read, "host view");
  if (state.source) return state.source;
  return state.current == Current::host && state.host ? state.host->file : nullptr;
}

void read_in_chunks(const Buffer& buffer, const std::function<void(std::uint64_t, std::span<const std::byte>)>& take) {
  const auto store = store_of(buffer);
  if (!store) {
    const auto view = buffer.read();
    return take(0, {view.data(), view.size()});
  }
  in_parallel_chunks(buffer.bytes(), [&](std::uint64_t offset, std::uint64_t count) {
    std::vector<std::byte> chunk(count);
    store->read(offset, chunk);
    take(offset, chunk);
  });
}

}  // namespace clvox::detail
