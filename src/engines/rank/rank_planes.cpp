#include <algorithm>
#include <cmath>
#include <vector>

#include "engines/common/part_view.hpp"
#include "engines/rank/rank.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr std::int64_t most_plane_bytes = 128 << 20;

std::int64_t product_of(const Index& index) { return index[0] * index[1] * index[2]; }

/// The place of the `number`th pixel in a box with these sides.
Index place_in(const Index& sides, std::int64_t number) {
  return {number % sides[0], number / sides[0] % sides[1], number / sides[0] / sides[1]};
}

// The lattice is as coarse as the blocks' overhang allows, and has every block's corner on it.
BitBlocks cover_with(const Index& side, const Index& radius) {
  BitBlocks blocks{side, {}, {}};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t width = 2 * radius.at(axis) + 1;
    const std::int64_t count = divide_up(width, side.at(axis));
    std::int64_t step = count * side.at(axis) - width + 1;
    while (count > 1 && side.at(axis) % step != 0) --step;
    blocks.count.at(axis) = count;
    blocks.step.at(axis) = step;
  }
  return blocks;
}

// For each place between the lattice's points, and each block, the bits of the pixels under the window.
std::vector<cl_uint> window_masks(const Element& window, const BitBlocks& blocks) {
  std::vector<cl_uint> masks;
  const Index phases{blocks.step[0] * blocks.together, blocks.step[1], blocks.step[2]};
  for (std::int64_t phase = 0; phase < product_of(phases); ++phase) {
    for (std::int64_t word = 0; word < product_of(blocks.count); ++word) {
      const Index pixel = place_in(phases, phase);
      const Index block = place_in(blocks.count, word);
      cl_uint mask = 0;
      for (std::int64_t bit = 0; bit < product_of(blocks.side); ++bit) {
        Index offset = place_in(blocks.side, bit);
        for (int axis = 0; axis < 3; ++axis)
          offset.at(axis) += block.at(axis) * blocks.side.at(axis) - pixel.at(axis) - window.radius().at(axis);
        if (window.holds(offset)) mask |= 1U << bit;
      }
      masks.push_back(mask);
    }
  }
  return masks;
}

Index lattice_for(const Index& size, const BitBlocks& blocks) {
  Index points{};
  for (int axis = 0; axis < 3; ++axis) {
    points.at(axis) =
        divide_up(size.at(axis) + (blocks.count.at(axis) - 1) * blocks.side.at(axis), blocks.step.at(axis));
  }
  points[0] = round_up(points[0], blocks.together);
  return points;
}

// Parts keep long rows.
Index plane_part(Index size, const BitBlocks& blocks, std::int64_t most_points, std::int64_t most_pixels) {
  while (product_of(size) > 1 &&
         (product_of(lattice_for(size, blocks)) > most_points || product_of(size) > most_pixels)) {
    const int across = size[2] >= size[1] ? 2 : 1;
    std::int64_t& side = size.at(size[0] > 64 * size.at(across) || size.at(across) == 1 ? 0 : across);
    side = divide_up(side, 2);
  }
  return size;
}

Defines plane_defines(PixelType type, const BitBlocks& blocks) {
  Defines defines = key_defines(type);
  defines.emplace_back("IN_T", type);
  defines.emplace_back("TOGETHER", blocks.together);
  for (int axis = 0; axis < 3; ++axis) {
    defines.emplace_back(std::string{'B', "XYZ"[axis]}, blocks.side.at(axis));
    defines.emplace_back(std::string{'N', "XYZ"[axis]}, blocks.count.at(axis));
    defines.emplace_back(std::string{'G', "XYZ"[axis]}, blocks.step.at(axis));
  }
  return defines;
}

}  // namespace

std::optional<BitBlocks> bit_blocks(const Index& radius, std::int64_t most_words) {
  // Writing a word of a plane and reading it back costs as much as counting in this many.
  constexpr double making = 10;
  std::optional<BitBlocks> best;
  double least = INFINITY;
  for (std::int64_t z = 1; z <= (radius[2] > 0 ? 32 : 1); ++z) {
    for (std::int64_t y = 1; y <= (radius[1] > 0 ? 32 / z : 1); ++y) {
      for (std::int64_t x = 1; x <= 32 / (y * z); ++x) {
        const BitBlocks blocks = cover_with({x, y, z}, radius);
        const std::int64_t words = product_of(blocks.count);
        // Words in one row share their address and their lines of the cache.
        const double cost = static_cast<double>(words) + 0.25 * static_cast<double>(blocks.count[1] * blocks.count[2]) +
                            making / static_cast<double>(product_of(blocks.step));
        if (words <= most_words && cost < least) least = cost, best = blocks;
      }
    }
  }
  // A long row of single columns has an odd number of them. With one more, it can be loaded in aligned pairs.
  if (best && best->side[0] == 1 && best->count[0] >= 15 &&
      product_of(best->count) / best->count[0] * (best->count[0] + 1) <= most_words) {
    best->together = 2;
    ++best->count[0];
  }
  return best;
}

void enqueue_rank_planes(const Ranking& filter, const BitBlocks& blocks, std::uint64_t bytes, Step& step) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  const Defines defines = plane_defines(in.type(), blocks);
  const Kernel make = library_kernel(step.context(), "engines/rank/rank_planes.cl", "make_planes", defines);
  const Kernel find = library_kernel(step.context(), "engines/rank/rank_planes.cl", "rank_by_planes", defines);
  const Buffer masks = step.table(window_masks(filter.window, blocks));

  const auto bits = static_cast<std::int64_t>(8 * size_of(in.type()));
  const std::int64_t room = std::min<std::int64_t>(static_cast<std::int64_t>(bytes), most_plane_bytes);
  const std::int64_t most_pixels = work_per_launch(step.device(), 1 << 28) / (bits * product_of(blocks.count));
  const Index size =
      plane_part(out.region().size, blocks, room / (4 * bits), std::min<std::int64_t>(most_pixels, 1 << 30));
  const Buffer planes = step.scratch(product_of(lattice_for(size, blocks)) * 4 * bits);
  step.for_each_part(out.region(), {size}, [&](const Region& part) {
    const Index lattice = lattice_for(part.size, blocks);
    const cl_int4 points{{static_cast<int>(lattice[0]), static_cast<int>(lattice[1]), static_cast<int>(lattice[2]),
                          static_cast<int>(product_of(lattice))}};
    for (int component = 0; component < filter.image.components; ++component) {
      step.launch(make, {.size = {product_of(lattice)}}, reads(in),
                  view_from(corner_before(part, filter.window.radius()), in, in.region(), component),
                  overwrites(planes), points);
      step.launch(find, {.size = {product_of(part.size)}}, reads(planes), points, reads(masks),
                  static_cast<int>(filter.count - 1 - filter.rank), component == 0 ? fills(out, part) : updates(out),
                  view_from(part.start, out, part, component));
    }
  });
}

}  // namespace clvox::detail
