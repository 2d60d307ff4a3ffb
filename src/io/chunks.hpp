#pragma once

// Images that a file keeps in chunks, each of which has to be unpacked whole.

#include "io/formats.hpp"

namespace clvox::detail {

/// Of one chunk, unpacked.
constexpr std::uint64_t largest_chunk_bytes = std::uint64_t{1} << 32U;

/// Fills `pixels` with the chunk whose first pixel is `start`: x fastest, components together, in the host's byte
/// order. `pixels` always has room for a whole chunk. What lies beyond the image's edges may be left as it is. Several
/// threads call it at once, for different chunks. It throws FileFault if the chunk is damaged.
using ChunkDecoder = std::function<void(const Index& start, std::span<std::byte> pixels)>;

/// An image whose `read` unpacks only the chunks that it needs, on all cores. Recent chunks are kept in a ChunkCache,
/// so that reading slice by slice, or in tiles that overlap, does not unpack them again.
/// @throws FileFault if `chunk_size`, which is in pixels, is empty or beyond the limit.
StoredImage stored_by_chunks(const ImageInfo& info, const Index& chunk_size, ChunkDecoder decode);

/// The `read` of an image that is in a store which takes boxes.
PixelReader reader_of(std::shared_ptr<Store> store);

/// The store behind the `read` of such an image, which also takes boxes. Null for any other reader.
std::shared_ptr<Store> chunk_store_of(const PixelReader& read);

}  // namespace clvox::detail
