#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "engines/common/part_view.hpp"
#include "engines/rank/rank.hpp"
#include "engines/rank/structs.h"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr int page_entries = 32;
constexpr int cpu_lanes = 16;

/// How a kind of device works on a tile, and about how many cycles of a core each thing takes.
struct TileWorkers {
  int items;
  int lanes;
  int digit;
  double sorting;    ///< A pixel, in one pass.
  double comparing;  ///< A pixel's page with the window's.
  double turning;    ///< A page.

  /// A GPU's core needs a few to be busy. With more, their tiles outgrow the cache.
  int groups_per_core() const { return items == 1 ? 1 : 512 / items; }
};

constexpr TileWorkers cpu_workers{1, cpu_lanes, 8, 5, 0.07, 14};

TileWorkers workers_of(const DeviceInfo& device) {
  if (device.type == DeviceType::cpu || device.largest_group < 32) return cpu_workers;
  const auto items = std::bit_floor(std::min<std::size_t>(device.largest_group, 256));
  return {static_cast<int>(items), 1, 4, 6, 0.06, 10};
}

/// A tile of results with the margins that their windows reach into.
class RankTile {
 public:
  RankTile(const Ranking& filter, const Index& size) : filter_(&filter), size_(size) {}

  const Index& size() const { return size_; }
  std::int64_t side(int axis) const { return size_.at(axis) + 2 * filter_->window.radius().at(axis); }
  std::int64_t entries() const { return round_up(side(0) * side(1) * side(2), page_entries); }
  std::uint64_t bytes() const { return entries() * (size_of(filter_->image.type) == 8 ? 32 : 16); }
  /// Where an axis's field begins in a place; for 3, where the last one ends.
  int shift(int axis) const {
    int bits = 0;
    for (int before = 0; before < axis; ++before)
      bits += static_cast<int>(std::bit_width(static_cast<std::uint64_t>(side(before) - 1))) + 1;
    return bits;
  }
  Index counts(const Index& region) const {
    return {divide_up(region[0], size_[0]), divide_up(region[1], size_[1]), divide_up(region[2], size_[2])};
  }

  /// For a first row, it pays to halve the pages while turning a quarter of those left costs more than a count.
  int halvings(const TileWorkers& workers) const {
    const double counting = static_cast<double>(filter_->count) * workers.comparing + workers.turning;
    return std::max(0, std::ilogb(static_cast<double>(entries()) / page_entries * workers.turning / (2 * counting)));
  }

  double cycles(const TileWorkers& workers) const {
    const auto count = static_cast<double>(filter_->count);
    const auto all = static_cast<double>(entries());
    const auto height = static_cast<double>(2 * filter_->window.radius()[1] + 1);
    const double passes = 1 + 8.0 * static_cast<double>(size_of(filter_->image.type)) / workers.digit;
    // In noise the count changes by the root of the pixels that enter, and on a slope by some of a layer of the tile.
    const double moved = 0.6 * std::sqrt(count / height) * all / count + 0.2 * all / static_cast<double>(side(1));
    const double step = 2 * count / height * workers.comparing + (1 + moved / page_entries) * workers.turning;
    const double start = (halvings(workers) + 1) * count * workers.comparing;
    const auto lines = static_cast<double>(round_up(size_[0] * size_[2], workers.items));
    return all * passes * workers.sorting + lines * (start + static_cast<double>(size_[1]) * step) + 2000;
  }

 private:
  const Ranking* filter_;
  Index size_;
};

// Sides that cut an axis into even tiles.
std::vector<std::int64_t> tile_sides(std::int64_t length, std::int64_t granule) {
  std::vector<std::int64_t> sides;
  for (std::int64_t most = granule; most <= 1024; most *= 2) {
    sides.push_back(round_up(divide_up(length, divide_up(length, most)), granule));
    if (most >= length) break;
  }
  return sides;
}

/// The tile with which `cores` finish a region first, in `bytes` of scratch.
RankTile best_tile(const Ranking& filter, const Index& region, const TileWorkers& workers, int cores,
                   std::uint64_t bytes) {
  const double at_once = static_cast<double>(cores) * workers.groups_per_core();
  RankTile best(filter, {workers.lanes, 1, 1});
  double least = INFINITY;
  for (const std::int64_t z : tile_sides(region[2], 1)) {
    for (const std::int64_t y : tile_sides(region[1], 1)) {
      for (const std::int64_t x : tile_sides(region[0], workers.lanes)) {
        const RankTile tile(filter, {x, y, z});
        if (tile.shift(3) > 32 || tile.bytes() > bytes) break;
        const Index counts = tile.counts(region);
        const auto tiles = static_cast<double>(counts[0] * counts[1] * counts[2]);
        const std::uint64_t slots = bytes / tile.bytes();
        const double cost = tile.cycles(workers) * std::ceil(tiles / std::min(at_once, static_cast<double>(slots)));
        if (cost < least) least = cost, best = tile;
      }
    }
  }
  return best;
}

std::vector<cl_int2> window_columns(const Element& window, const RankTile& tile) {
  const std::int64_t rx = window.radius()[0];
  const std::int64_t ry = window.radius()[1];
  const std::int64_t rz = window.radius()[2];
  std::vector<cl_int2> columns;
  for (std::int64_t dz = -rz; dz <= rz; ++dz) {
    for (std::int64_t dx = -rx; dx <= rx; ++dx) {
      const auto at = [&](std::int64_t dy) {
        return static_cast<int>(((dz + rz) * tile.side(1) + dy + ry) * tile.side(0) + dx + rx);
      };
      if (const int reach = window.reach(1, {dx, 0, dz}); reach >= 0) columns.push_back({{at(-reach), at(reach + 1)}});
    }
  }
  return columns;
}

Kernel rank_tile_kernel(const Ranking& filter, const RankTile& tile, const TileWorkers& workers, const Step& step) {
  const bool short_counts = std::max(filter.count, tile.entries() / page_entries) <= INT16_MAX;
  Defines defines = key_defines(filter.image.type);
  defines.insert(defines.end(),
                 {{"IN_T", filter.image.type},
                  {"ITEMS", workers.items},
                  {"LANES", workers.lanes},
                  {"DIGIT", workers.digit},
                  {"COUNT_T", short_counts ? PixelType::int16 : PixelType::int32},
                  {"SHAPE", static_cast<int>(filter.window.shape())},
                  {"SQUARE_T", filter.window.limit() < 1 << 30 ? PixelType::uint32 : PixelType::uint64}});
  return library_kernel(step.context(), "engines/rank/rank_tiles.cl", "rank_in_tiles", defines);
}

RankTiles tiles_over(const Ranking& filter, const RankTile& tile, const TileWorkers& workers, const Index& counts) {
  const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
  const Element& window = filter.window;
  return {.weight_x = window.weights()[0],
          .weight_y = window.weights()[1],
          .weight_z = window.weights()[2],
          .limit = window.limit(),
          .width = narrow(tile.size()[0]),
          .height = narrow(tile.size()[1]),
          .depth = narrow(tile.size()[2]),
          .radius_x = narrow(window.radius()[0]),
          .radius_y = narrow(window.radius()[1]),
          .radius_z = narrow(window.radius()[2]),
          .across = narrow(counts[0]),
          .down = narrow(counts[1]),
          .first = 0,
          .end = 0,
          .shift_y = tile.shift(1),
          .shift_z = tile.shift(2),
          .guards = 1U << (tile.shift(1) - 1) | 1U << (tile.shift(2) - 1) | 1U << (tile.shift(3) - 1),
          .entries = narrow(tile.entries()),
          .columns = 0,
          .rank = narrow(filter.rank),
          .halvings = tile.halvings(workers),
          .unused = 0};
}

}  // namespace

std::uint64_t least_tile_bytes(const Ranking& filter) { return RankTile(filter, {cpu_lanes, 1, 1}).bytes(); }

double tile_steps(const Ranking& filter) {
  Index size = whole(filter.image.grid).size;
  for (int axis = 0; axis < 3; ++axis) size.at(axis) = std::min(size.at(axis), filter.window.radius().at(axis) + 16);
  return RankTile(filter, size).cycles(cpu_workers) / static_cast<double>(size[0] * size[1] * size[2]);
}

void enqueue_rank_tiles(const Ranking& filter, std::uint64_t bytes, Step& step) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  const TileWorkers workers = workers_of(step.device());
  const int cores = std::max(step.device().cores, 1);
  Index part_size = even_cut(out.region(), {1, 1, 1}, 1 << 30).sides;
  part_size[0] = std::min<std::int64_t>(part_size[0], 1 << 29);
  const RankTile tile = best_tile(filter, part_size, workers, cores, bytes);
  const Kernel kernel = rank_tile_kernel(filter, tile, workers, step);
  const std::vector<cl_int2> columns = window_columns(filter.window, tile);
  const Buffer table = step.table(columns);

  const Index most = tile.counts(part_size);
  const std::int64_t groups = std::min({most[0] * most[1] * most[2], static_cast<std::int64_t>(bytes / tile.bytes()),
                                        std::int64_t{cores} * (workers.items == 1 ? 4 : workers.groups_per_core())});
  const Buffer scratch = step.scratch(groups * tile.bytes());
  const auto affordable = static_cast<double>(work_per_launch(step.device(), 1 << 26)) / tile.cycles(workers);
  const std::int64_t each = round_up(static_cast<std::int64_t>(affordable) + 1, groups);

  const auto total = static_cast<double>(out.region().count() * filter.image.components);
  double done = 0;
  const auto launch_part = [&](const Region& part) {
    const Index counts = tile.counts(part.size);
    RankTiles tiles = tiles_over(filter, tile, workers, counts);
    tiles.columns = static_cast<int>(columns.size());
    for (int component = 0; component < filter.image.components; ++component) {
      const auto launch = [&](std::int64_t first, std::int64_t end) {
        tiles.first = static_cast<int>(first);
        tiles.end = static_cast<int>(end);
        step.launch(kernel, {.size = {std::min(groups, end - first) * workers.items}}, reads(in),
                    view_from(corner_before(part, filter.window.radius()), in, in.region(), component),
                    component == 0 && first == 0 ? fills(out, part) : updates(out),
                    view_from(part.start, out, part, component), tiles, reads(table), overwrites(scratch));
      };
      const double from = done / total;
      done += static_cast<double>(part.count());
      step.for_each_range(counts[0] * counts[1] * counts[2], each, launch, {from, done / total});
    }
  };
  step.for_each_part(out.region(), {part_size}, launch_part, no_share);
}

}  // namespace clvox::detail
