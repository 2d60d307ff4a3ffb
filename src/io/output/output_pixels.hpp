#pragma once

// Where the pixels of one output go, and the record of those that have arrived.

#include <chrono>
#include <mutex>

#include "io/output/staged_output.hpp"
#include "io/output/tile_journal.hpp"

namespace clvox::detail {

/// A format takes pixels at any place, or else slice by slice. In the second case, a volume that comes in tiles waits
/// in a raw file, the spool, until it is whole. The functions throw what naming_file() catches.
class OutputPixels {
 public:
  OutputPixels(WriteRequest request, const std::string& job, bool resume);

  const WriteRequest& request() const { return output_.request(); }
  bool spools() const { return spools_; }

  /// What takes the pixels of that volume in any order, and at which of its bytes the volume begins.
  std::pair<ChunkWriter*, std::uint64_t> place_of(std::int64_t volume);
  /// Writes the next volume. `sink` leads to its place, and has been the buffer's sink if it has come `in_tiles`.
  void put(std::int64_t volume, const Buffer& pixels, Store& sink, bool in_tiles);
  void commit();

  /// Null without a job. It counts the tiles of a single image, and the volumes of a series.
  TileJournal* journal() { return journal_ ? &*journal_ : nullptr; }
  /// Enters a finished tile or volume in the journal, once its pixels are on the disk. That may wait for later ones.
  void record(std::int64_t finished);

  /// What the format has said since the last call.
  std::vector<Notice> take_notices();

 private:
  WriteRequest listening(WriteRequest request);
  std::filesystem::path spool_path() const { return output_.folder() / "spool"; }
  bool take_up(const PixelOffsets& offsets);
  PixelOffsets start_afresh();
  void require_room(std::uint64_t bytes) const;
  void append_slices(std::span<const std::byte> slices);
  void append_slabs(const PixelReader& read);

  std::mutex notices_mutex_;
  std::vector<Notice> notices_;
  StagedOutput output_;
  std::optional<TileJournal> journal_;
  bool spools_{};
  std::mutex mutex_;  ///< For making the spool, and for the journal.
  std::shared_ptr<ChunkWriter> chunks_;
  std::unique_ptr<SliceWriter> slices_;
  std::vector<std::int64_t> unrecorded_;
  std::chrono::steady_clock::time_point begun_at_{std::chrono::steady_clock::now()};
  std::optional<std::chrono::steady_clock::time_point> recorded_at_;
};

}  // namespace clvox::detail
