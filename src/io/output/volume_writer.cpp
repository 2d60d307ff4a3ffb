#include "io/output/volume_writer.hpp"

#include <algorithm>

#include "image/checks.hpp"
#include "io/output/output_pixels.hpp"
#include "io/picking.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

/// The pixels of one volume of an output.
class VolumeSink : public Store, public TileSharing {
 public:
  VolumeSink(std::shared_ptr<OutputPixels> pixels, std::int64_t volume)
      : pixels_(std::move(pixels)),
        volume_(volume),
        tiles_(pixels_->request().volumes() == 1 ? pixels_->journal() : nullptr) {}

  void read(std::uint64_t offset, std::span<std::byte> bytes) override {
    in_place("read", [&](Store& store, std::uint64_t start) { store.read(start + offset, bytes); });
  }
  void write(std::uint64_t offset, std::span<const std::byte> bytes) override {
    in_place("write", [&](Store& store, std::uint64_t start) { store.write(start + offset, bytes); });
  }
  void read_box(const Box& box, std::span<std::byte> bytes) override {
    in_place("read", [&](Store& store, std::uint64_t start) { store.read_box(moved(box, start), bytes); });
  }
  void write_box(const Box& box, std::span<const std::byte> bytes) override {
    in_place("write", [&](Store& store, std::uint64_t start) { store.write_box(moved(box, start), bytes); });
  }
  std::optional<Chunking> chunking() const override {
    return pixels_->spools() ? std::nullopt : pixels_->place_of(volume_).first->chunking();
  }

  TileSharing* sharing() override { return this; }
  TileJournal::Tile agree(const TileJournal::Tile& tile) override {
    if (tiles_ == nullptr) return tile;
    const Grid& grid = pixels_->request().info.grid;
    return naming_file("write", pixels_->request().path, [&] {
      return tiles_->agree(tile, {grid.size(0), grid.size(1), grid.size(2)});
    });
  }
  bool claim(std::int64_t tile) override {
    const TileJournal* journal = pixels_->journal();
    return journal == nullptr || !journal->has(tiles_ != nullptr ? tile : volume_);
  }
  void finished(std::int64_t tile) override {
    if (tiles_ != nullptr) naming_file("write", pixels_->request().path, [&] { pixels_->record(tile); });
  }

 private:
  static Box moved(Box box, std::uint64_t start) {
    box.offset += start;
    return box;
  }

  void in_place(std::string_view verb, const std::function<void(Store&, std::uint64_t)>& move) {
    naming_file(verb, pixels_->request().path, [&] {
      const auto [store, start] = pixels_->place_of(volume_);
      move(*store, start);
    });
  }

  std::shared_ptr<OutputPixels> pixels_;
  std::int64_t volume_;
  TileJournal* tiles_;  ///< Null unless the journal counts this volume's tiles.
};

std::shared_ptr<OutputPixels> pixels_for(const WriteRequest& request, const ImageWriterOptions& options) {
  std::string job = options.job;
  if (!job.empty() && request.compress) job += "\ncompressed";
  if (!job.empty() && request.keep_patient) job += "\nwith the patient's data";
  if (!job.empty() && request.zarr_format != ImageWriterOptions().zarr_format) job += "\nZarr's older format";
  return naming_file("write", request.path, [&] {
    check_request(request);
    return std::make_shared<OutputPixels>(request, job, options.resume);
  });
}

}  // namespace

WriteRequest write_request_of(const SeriesInfo& info, const fs::path& path, const ImageWriterOptions& options) {
  const auto named = std::ssize(info.channel_names);
  if (info.channels < 1 || info.times < 1 || (named != 0 && named != info.channels)) {
    throw InvalidArgument(
        fmt::format("a series of {} times and {} channels with {} names: each count must be at least 1, and all "
                    "channels or none must have a name",
                    info.times, info.channels, named));
  }
  ImageInfo volume = info.volume;
  const Grid& grid = info.volume.grid;
  const auto start = [&](int axis) { return static_cast<double>(grid.start(axis)); };
  const auto first = grid.point({start(0), start(1), start(2)});
  GridOptions placed = grid.options();
  placed.origin = std::vector(first.begin(), first.begin() + grid.axes());
  placed.start = 0;
  volume.grid = Grid(grid.sizes(), placed);
  if (info.channels > 1 || named != 0) {
    Metadata metadata = metadata_of(volume);
    metadata.channel_names = info.channel_names;
    volume = with_metadata(volume, std::move(metadata));
  }
  std::string comment = options.comment;
  std::replace_if(
      comment.begin(), comment.end(), [](unsigned char letter) { return letter < ' '; }, ' ');
  return {.info = volume,
          .path = path,
          .comment = std::move(comment),
          .notify = options.notify,
          .replacing = options.force ? Replacing::anything : Replacing::earlier_output,
          .rescale = options.rescale,
          .patient_position = options.patient_position,
          .compress = options.compress,
          .keep_patient = options.keep_patient,
          .channels = info.channels,
          .times = info.times,
          .zarr_format = options.zarr_format};
}

ImageWriterOptions without_job(ImageWriterOptions options) {
  options.job.clear();
  return options;
}

VolumeWriter::VolumeWriter(const SeriesInfo& info, const fs::path& path, const ImageWriterOptions& options)
    : info_(info),
      notify_(options.notify),
      pixels_(pixels_for(write_request_of(info, path, options), options)),
      resumed_(pixels_->journal() != nullptr ? pixels_->journal()->count() : 0) {}

bool VolumeWriter::skip_finished() {
  const TileJournal* journal = pixels_->journal();
  if (info_.volumes() == 1 || journal == nullptr || !journal->has(appended_)) return false;
  ++appended_;
  return true;
}

bool VolumeWriter::spools() const { return pixels_->spools(); }

AnyImage VolumeWriter::tiled_image(const Context& context) {
  if (spools()) wait();  // The volume before may still be in the spool.
  tile_sink_ = std::make_shared<VolumeSink>(pixels_, appended_);
  return {buffer_into(context, info_.volume.bytes(), tile_sink_), info_.volume};
}

void VolumeWriter::append(const AnyImage& volume) {
  const fs::path& path = pixels_->request().path;
  if (appended_ == info_.volumes())
    throw InvalidArgument(fmt::format("cannot write {}: it has all of its {} volumes", path.string(), appended_));
  if (!is_alike(volume.info(), info_.volume)) {
    throw InvalidArgument(fmt::format("cannot write {}: volume {} has {}, but the series has {}", path.string(),
                                      appended_, describe_pixels(volume.info()), describe_pixels(info_.volume)));
  }
  wait();
  const bool in_tiles = tile_sink_ != nullptr;
  auto sink = in_tiles ? std::exchange(tile_sink_, nullptr) : std::make_shared<VolumeSink>(pixels_, appended_);
  const auto put = [pixels = pixels_, number = appended_++, buffer = volume.buffer(), sink = std::move(sink),
                    in_tiles] {
    naming_file("write", pixels->request().path, [&] { pixels->put(number, buffer, *sink, in_tiles); });
  };
  if (appended_ < info_.volumes()) {
    if (!worker_) worker_.emplace();
    return worker_->add(put);
  }
  closed_ = true;
  put();
  closed_ = false;
}

void VolumeWriter::wait() {
  if (closed_) {
    throw InvalidArgument(
        fmt::format("cannot write {}: it has been committed already, or has failed", pixels_->request().path.string()));
  }
  closed_ = true;
  if (worker_) worker_->await(0);
  closed_ = false;
  for (const Notice& notice : pixels_->take_notices()) announce(notice, {.notify = notify_});
}

void VolumeWriter::commit() {
  wait();
  const fs::path& path = pixels_->request().path;
  if (appended_ != info_.volumes()) {
    throw InvalidArgument(
        fmt::format("cannot write {}: it has only {} of its {} volumes", path.string(), appended_, info_.volumes()));
  }
  closed_ = true;
  naming_file("write", path, [&] { pixels_->commit(); });
  for (const Notice& notice : pixels_->take_notices()) announce(notice, {.notify = notify_});
}

}  // namespace clvox::detail
