#include "io/chunks.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "io/chunk_cache.hpp"
#include "io/region_store.hpp"

namespace clvox::detail {
namespace {

/// Three layers of chunks, which is what a tile of one layer reaches into with its halo.
std::uint64_t most_cached(const Chunking& chunking) {
  const Index image = image_in_bytes(chunking);
  const Index chunk = chunk_in_bytes(chunking);
  const double layer = static_cast<double>(round_up(image[0], chunk[0])) *
                       static_cast<double>(round_up(image[1], chunk[1])) *
                       static_cast<double>(std::max<std::int64_t>(chunk[2], 16));  // Halos reach across thin chunks.
  return static_cast<std::uint64_t>(std::min(3 * layer, most_pixels));
}

/// Whether the region ends only at the borders of the image, or of chunks too thick for a halo to end there by chance.
/// Whoever reads such regions needs no chunk twice.
bool is_in_whole_chunks(const Region& region, const Chunking& chunking) {
  constexpr std::int64_t least_thickness = 32;
  const Index image = image_in_bytes(chunking);
  const Index chunk = chunk_in_bytes(chunking);
  for (int axis = 0; axis < 3; ++axis) {
    for (const std::int64_t end : {region.start.at(axis), region.end(axis)}) {
      if (end == 0 || end == image.at(axis)) continue;
      if (end % chunk.at(axis) != 0 || chunking.chunk.at(axis) < least_thickness) return false;
    }
  }
  return true;
}

class ChunkSource : public RegionStore {
 public:
  ChunkSource(const Chunking& chunking, ChunkDecoder decode)
      : RegionStore(chunking), layout_(chunking), decode_(std::move(decode)), cache_(most_cached(chunking)) {}

 private:
  void read_region(std::int64_t /*volume*/, const Region& region, std::span<std::byte> bytes) override {
    const Region all{.size = image_in_bytes(layout_)};
    const bool may_overlap_others = !is_in_whole_chunks(region, layout_);
    for_each_chunk(region, chunk_in_bytes(layout_), [&](const Region& chunk) {
      const Index start{chunk.start[0] / layout_.pixel_bytes, chunk.start[1], chunk.start[2]};
      const auto unpack = [&](std::span<std::byte> pixels) { decode_(start, pixels); };
      if (may_overlap_others) {
        const auto kept = cache_.get(all.offset(chunk.start), chunk.count(), unpack);
        return copy_overlap(chunk, kept->data(), region, bytes.data());
      }
      const bool is_one_run =
          chunk.size[0] == region.size[0] && (chunk.size[1] == region.size[1] || chunk.size[2] == 1);
      if (is_one_run && region.contains(chunk)) return unpack(bytes.subspan(region.offset(chunk.start), chunk.count()));
      const ChunkBytes pixels(chunk.count());
      unpack(pixels.span());
      copy_overlap(chunk, pixels.data(), region, bytes.data());
    });
  }

  Chunking layout_;
  ChunkDecoder decode_;
  ChunkCache cache_;
};

/// A PixelReader whose store can be had back. A reader that wraps it has none, and so is never bypassed.
struct ChunkSourceReader {
  std::shared_ptr<Store> store;

  void operator()(std::uint64_t offset, std::span<std::byte> pixels) const { store->read(offset, pixels); }
};

}  // namespace

StoredImage stored_by_chunks(const ImageInfo& info, const Index& chunk_size, ChunkDecoder decode) {
  const auto pixel_bytes = static_cast<std::int64_t>(size_of(info.type)) * info.components;
  auto bytes = static_cast<double>(pixel_bytes);
  for (const std::int64_t length : chunk_size) bytes *= static_cast<double>(std::max<std::int64_t>(length, 0));
  if (bytes == 0 || bytes > static_cast<double>(largest_chunk_bytes)) {
    throw FileFault("its chunks are {} x {} x {} pixels, but must not be empty or take more than {}", chunk_size[0],
                    chunk_size[1], chunk_size[2], readable_bytes(largest_chunk_bytes));
  }
  const Chunking chunking{whole(info.grid).size, chunk_size, pixel_bytes};
  return {.info = info,
          .read = ChunkSourceReader{std::make_shared<ChunkSource>(chunking, std::move(decode))},
          .in_parts = true};
}

PixelReader reader_of(std::shared_ptr<Store> store) { return ChunkSourceReader{std::move(store)}; }

std::shared_ptr<Store> chunk_store_of(const PixelReader& read) {
  const auto* const reader = read.target<ChunkSourceReader>();
  return reader != nullptr ? reader->store : nullptr;
}

}  // namespace clvox::detail
