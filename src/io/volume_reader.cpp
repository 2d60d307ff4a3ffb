#include "io/volume_reader.hpp"

#include <algorithm>

#include "io/frames.hpp"
#include "io/picking.hpp"
#include "runtime/memory/shareable.hpp"

namespace clvox::detail {

namespace fs = std::filesystem;

namespace {

// From this size on, overlapping the disk with the device tile by tile pays even if all would fit.
constexpr std::uint64_t always_streamed = 1 << 30;

// Beside the time that more takes to unpack, that for making a context does not matter.
constexpr std::uint64_t most_read_early = 64 << 20;

}  // namespace

bool is_streamed(const Context& context, std::uint64_t bytes) {
  const MemoryStats memory = context.buffers().stats();
  return bytes >
         std::min({memory.budget / 4, memory.host_budget / 4, context.device().largest_buffer, always_streamed});
}

Pick first_volume(const ImageReadOptions& options) {
  return {options.channel, options.time, options.series, false, options.axes, true};
}

VolumeReader::VolumeReader(const fs::path& path, const StoredImage& first, const ImageReadOptions& picking,
                           ImageReadOptions rest)
    : path_(path),
      open_in_file_(first.volume),
      first_(first_volume(picking)),
      rest_(std::move(rest)),
      contents_(first.contents),
      current_{0, held_to(rest_, first, path)},
      info_{current_.stored.info, picking.channel ? 1 : first.contents.channels,
            picking.time ? 1 : first.contents.times} {
  rest_.notify = [](const Notice& /*told_with_the_first*/) {};
  contents_.set.clear();
  if (!open_in_file_) {
    open_in_file_ = [pick = first_, full = absolute_name(path)](std::int64_t channel, std::int64_t time) {
      return open_volume(full, {channel, time, pick.series, false, pick.axes});
    };
  }
  const std::vector<std::string>& names = metadata_of(first.info).channel_names;
  if (info_.channels > 1 && std::ssize(names) == info_.channels) info_.channel_names = names;
  if (first.contents.channels == 1) first_.channel = 0;  // The options may pick a component.
  if (first.contents.times == 1) first_.time = 0;
  keep_channel_name(current_.stored.info, first_.channel.value_or(0), first.contents.channels);
  info_.volume = current_.stored.info;
}

VolumeReader::VolumeReader(const fs::path& path, const ImageReadOptions& options)
    : VolumeReader(path, open_volume(path, first_volume(options)), options, options) {}

std::int64_t VolumeReader::number_of(std::int64_t channel, std::int64_t time) const {
  return (info_.times > 1 ? time * info_.channels : 0) + (info_.channels > 1 ? channel : 0);
}

VolumeReader::Volume VolumeReader::open(std::int64_t number) const {
  const std::int64_t channel = first_.channel.value_or(0) + number % info_.channels;
  const std::int64_t time = first_.time.value_or(0) + number / info_.channels;
  return naming_file("read", path_, [&] {
    StoredImage stored = open_in_file_(channel, time);
    keep_channel_name(stored.info, channel, contents_.channels);
    stored.contents = contents_;
    stored = held_to(rest_, std::move(stored), path_);
    if (!is_alike(stored.info, info_.volume))
      throw FileFault("its volume at channel {} and time {} has another size or type than the first", channel, time);
    return Volume{number, std::move(stored)};
  });
}

void VolumeReader::move_to(std::int64_t number) {
  if (number == current_.number) return;
  std::future<Volume> next = std::move(next_);
  if (worker_) worker_->await(0);
  current_.image.reset();
  current_ = next.valid() && number == next_number_ ? next.get() : open(number);
}

StoredImage VolumeReader::stored(std::int64_t number) {
  move_to(number);
  return current_.stored;
}

void VolumeReader::start_reading() {
  const std::uint64_t bytes = current_.stored.info.bytes();
  if (current_.stored.in_parts || current_.image || current_.early_pixels.valid() || bytes > most_read_early) return;
  current_.early_pixels = std::async(std::launch::async, [read = current_.stored.read, bytes] {
    std::shared_ptr<std::byte> pixels = allocate_shareable(bytes);
    read(0, {pixels.get(), bytes});
    return pixels;
  });
}

AnyImage VolumeReader::image(const Context& context, std::int64_t number, bool streamed) {
  move_to(number);
  if (current_.early_pixels.valid()) {
    const auto pixels = naming_file("read", path_, [&] { return current_.early_pixels.get(); });
    const ImageInfo& info = current_.stored.info;
    current_.image = AnyImage(wrap_shareable(context, pixels, info.bytes()), info);
  }
  if (!current_.image) current_.image = (streamed ? open_stored : read_stored)(context, current_.stored, path_);
  if (!streamed && !next_.valid() && number + 1 < info_.volumes()) {
    next_number_ = number + 1;
    const auto task = std::make_shared<std::packaged_task<Volume()>>([this, context] {
      Volume next = open(next_number_);
      next.image = read_stored(context, next.stored, path_);
      return next;
    });
    next_ = task->get_future();
    if (!worker_) worker_.emplace();
    worker_->add([task] { (*task)(); });
  }
  return *current_.image;
}

AnyImage VolumeReader::take(const Context& context, std::int64_t number, bool streamed) {
  AnyImage taken = image(context, number, streamed);
  current_.image.reset();
  return taken;
}

}  // namespace clvox::detail
