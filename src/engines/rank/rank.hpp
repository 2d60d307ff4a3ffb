#pragma once

// The value of a given rank among those under a window around each pixel: what medians and percentiles are made of.

#include <cstdint>
#include <optional>
#include <string>

#include "clvox/runtime/kernel_manager.hpp"
#include "engines/common/element.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

/// The most pixels in a window's box. With them a place in a tile still fits in 32 bits.
constexpr double largest_rank_box = 0x1p24;

struct Ranking {
  Element window;
  std::int64_t count;  ///< Of the window's pixels.
  std::int64_t rank;   ///< From 0, for the least.
  ImageInfo image;
};

/// Edge pixels repeat, and each component is filtered alone.
Plan rank_plan(std::string name, const Ranking& filter);

/// The macros of kernels/engines/rank/keys.cl, but for IN_T.
Defines key_defines(PixelType type);

/// How blocks of up to 32 pixels cover a window, in kernels/engines/rank/rank_planes.cl.
struct BitBlocks {
  Index side;
  Index count;
  Index step;       ///< Of the lattice that they begin on.
  int together{1};  ///< How many blocks of a row are loaded at once. If 2, their side along x is 1.
};

/// The cheapest cover, unless it has more than `most_words` blocks.
std::optional<BitBlocks> bit_blocks(const Index& radius, std::int64_t most_words);

/// Whether the window is a box of 8-bit pixels, and the device a CPU.
bool suits_histograms(const Ranking& filter, const DeviceInfo& device);

/// The three methods. Each takes at most `bytes` of scratch.
void enqueue_rank_histograms(const Ranking& filter, Step& step);
void enqueue_rank_planes(const Ranking& filter, const BitBlocks& blocks, std::uint64_t bytes, Step& step);
void enqueue_rank_tiles(const Ranking& filter, std::uint64_t bytes, Step& step);

/// The scratch that the smallest tile takes.
std::uint64_t least_tile_bytes(const Ranking& filter);
/// About how many steps a pixel takes in tiles, as Workload counts them.
double tile_steps(const Ranking& filter);

}  // namespace clvox::detail
