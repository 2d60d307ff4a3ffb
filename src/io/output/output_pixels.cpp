#include "io/output/output_pixels.hpp"

#include <algorithm>
#include <utility>

#include "base/raw_file.hpp"
#include "base/text.hpp"
#include "io/output/laid_out_files.hpp"
#include "io/volume_reader.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

// How much of a large volume is in memory at once, unless one slice is larger.
constexpr std::uint64_t appended_slab_bytes = 64 << 20;

// Waiting for the disk after each of many small volumes would take longer than writing them.
constexpr std::chrono::seconds between_records{2};
// So would waiting for gigabytes, which the system takes several times as fast as the disk.
constexpr std::uint64_t largest_synced_by_tile = 1 << 30;
constexpr std::chrono::seconds between_large_records{15};

}  // namespace

WriteRequest OutputPixels::listening(WriteRequest request) {
  request.notify = [this](const Notice& notice) {
    const std::scoped_lock lock(notices_mutex_);
    notices_.push_back(notice);
  };
  return request;
}

std::vector<Notice> OutputPixels::take_notices() {
  const std::scoped_lock lock(notices_mutex_);
  return std::exchange(notices_, {});
}

OutputPixels::OutputPixels(WriteRequest request, const std::string& job, bool resume)
    : output_(listening(std::move(request)), !job.empty()) {
  if (!job.empty()) journal_.emplace(output_.folder());
  if (journal_ && resume && take_up(journal_->resume(job))) return;

  output_.keep(false);
  if (journal_) journal_->begin(job, {});
  const PixelOffsets offsets = start_afresh();
  const std::int64_t volumes = output_.request().volumes();
  if (spools_ && volumes > 1) journal_.reset();
  if (journal_) journal_->begin(job, offsets);
  if (journal_ && volumes > 1) journal_->agree({1, 1, 1}, {1, 1, volumes});
}

bool OutputPixels::take_up(const PixelOffsets& offsets) {
  const WriteRequest& whole = request();
  if (offsets.empty()) return false;
  if (fs::exists(spool_path())) {
    output_.clear();  // The run may have ended while it was packing the spool.
    spools_ = true;
    chunks_ = std::make_shared<LaidOutFiles>(Paths{spool_path()}, PixelOffsets{0}, whole.info.bytes());
    return true;
  }
  const Paths files = output_.pixel_files();
  const auto exists = [](const fs::path& file) { return fs::exists(file); };
  const bool fits = offsets.size() == 1 || std::ssize(offsets) == whole.info.grid.size(2) * whole.volumes();
  if (!fits || !std::all_of(files.begin(), files.end(), exists)) return false;
  chunks_ = output_.begin_chunks();
  if (!chunks_) chunks_ = std::make_shared<LaidOutFiles>(files, offsets, whole.info.bytes() * whole.volumes());
  return true;
}

PixelOffsets OutputPixels::start_afresh() {
  fs::remove(spool_path());
  output_.clear();
  chunks_ = output_.begin_chunks();
  if (chunks_) return {0};
  const std::uint64_t bytes = request().info.bytes() * request().volumes();
  if (output_.is_raw()) require_room(bytes);
  PixelOffsets offsets = output_.lay_out();
  spools_ = offsets.empty();
  if (spools_) return {0};
  chunks_ = std::make_shared<LaidOutFiles>(output_.pixel_files(), offsets, bytes);
  return offsets;
}

// Raw files begin as holes, so a small disk would otherwise show only hours into the work.
void OutputPixels::require_room(std::uint64_t bytes) const {
  if (const std::uint64_t free = fs::space(output_.folder()).available; free < bytes)
    throw FileFault("it takes {}, and the disk has {} free", readable_bytes(bytes), readable_bytes(free));
}

std::pair<ChunkWriter*, std::uint64_t> OutputPixels::place_of(std::int64_t volume) {
  const std::uint64_t bytes = request().info.bytes();
  if (!spools_) return {chunks_.get(), volume * bytes};
  const std::scoped_lock lock(mutex_);
  if (!chunks_) {
    require_room(bytes);
    const RawFile made(spool_path(), RawFile::Mode::create);
    fs::resize_file(spool_path(), bytes);
    chunks_ = std::make_shared<LaidOutFiles>(Paths{spool_path()}, PixelOffsets{0}, bytes);
  }
  return {chunks_.get(), 0};
}

void OutputPixels::append_slices(std::span<const std::byte> slices) {
  if (!slices_) slices_ = output_.begin_slices();
  slices_->append(slices);
}

void OutputPixels::append_slabs(const PixelReader& read) {
  const ImageInfo& info = request().info;
  const std::uint64_t slice = info.bytes() / info.grid.size(2);
  const std::uint64_t step = std::max<std::uint64_t>(appended_slab_bytes / slice, 1) * slice;
  std::vector<std::byte> slab;
  for (std::uint64_t done = 0; done < info.bytes(); done += step) {
    slab.resize(std::min(step, info.bytes() - done));
    read(done, slab);
    append_slices(slab);
  }
}

void OutputPixels::put(std::int64_t volume, const Buffer& pixels, Store& sink, bool in_tiles) {
  if (spools_ && !in_tiles) {
    if (is_streamed(pixels.context(), pixels.bytes())) {
      return append_slabs([&](std::uint64_t offset, std::span<std::byte> slab) {
        read_box(pixels, {.offset = offset, .run = slab.size()}, slab);
      });
    }
    const auto view = pixels.read();
    return append_slices({view.data(), view.size()});
  }
  drain(pixels, sink);
  if (spools_) return append_slabs([&](std::uint64_t offset, std::span<std::byte> slab) { sink.read(offset, slab); });
  if (request().volumes() > 1) record(volume);
}

void OutputPixels::record(std::int64_t finished) {
  if (!journal_) return;
  const std::scoped_lock in_turn(mutex_);  // Another tile's thread may be syncing this one's files.
  unrecorded_.push_back(finished);
  const bool is_large = request().info.bytes() > largest_synced_by_tile;
  const auto pause = is_large                  ? between_large_records
                     : request().volumes() > 1 ? between_records
                                               : std::chrono::seconds();
  if (is_large && !recorded_at_) recorded_at_ = begun_at_;
  if (recorded_at_ && std::chrono::steady_clock::now() - *recorded_at_ < pause) return;
  if (chunks_) chunks_->sync();
  output_.keep(true);
  for (const std::int64_t number : std::exchange(unrecorded_, {})) journal_->add(number);
  recorded_at_ = std::chrono::steady_clock::now();
}

void OutputPixels::commit() {
  spools_ ? std::exchange(slices_, nullptr)->finish() : chunks_->finish();
  output_.commit();
}

}  // namespace clvox::detail
