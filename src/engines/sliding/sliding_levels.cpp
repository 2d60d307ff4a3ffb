// Large balls of three dimensions, on GPUs.

#include <algorithm>
#include <vector>

#include "engines/common/knob.hpp"
#include "engines/common/part_view.hpp"
#include "engines/sliding/sliding.hpp"
#include "engines/sliding/structs.h"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

/// The results of a group, and the longest side of a patch of the element.
struct LevelTile {
  int width, height, slices, patch;
};

// A work-item holds at most 32 of the tile's values, and the tile takes 24 KiB or less.
LevelTile level_tile(std::size_t pixel_bytes, int items) {
  if (items < 256 || pixel_bytes == 8) return {32, items / 8, pixel_bytes < 4 ? 2 : 1, items < 256 ? 17 : 25};
  return {knob("LEVEL_TX", 64), knob("LEVEL_TY", 32), pixel_bytes < 4 ? 2 : 1, knob("LEVEL_PATCH", 33)};
}

struct LevelTable {
  std::vector<SlidingLevel> levels;
  std::vector<cl_int> places;
};

/// Adds the runs of a box of offsets in the plane.
void add_patch(LevelTable& table, const Element& element, const Region& patch, const LevelTile& tile) {
  std::vector<std::vector<cl_int>> by_reach;
  for (int j = 0; j < patch.size[1]; ++j) {
    for (int i = 0; i < patch.size[0]; ++i) {
      const int reach = element.reach(2, {patch.start[0] + i, patch.start[1] + j, 0});
      if (reach >= std::ssize(by_reach)) by_reach.resize(reach + 1);
      if (reach >= 0) by_reach[reach].push_back(j * (tile.width + tile.patch - 1) + i);
    }
  }
  int reach = 0;
  for (const std::vector<cl_int>& places : by_reach) {
    table.places.insert(table.places.end(), places.begin(), places.end());
    if (places.size() % 2 == 1) table.places.push_back(places.back());
    table.levels.push_back({static_cast<int>(patch.start[0]), static_cast<int>(patch.start[1]),
                            tile.width + static_cast<int>(patch.size[0]) - 1,
                            tile.height + static_cast<int>(patch.size[1]) - 1, reach++,
                            static_cast<int>(table.places.size() / 2)});
  }
}

LevelTable level_table(const Element& element, const LevelTile& tile) {
  const Index& r = element.radius();
  const auto even_side = [&](int axis) {
    return divide_up(2 * r.at(axis) + 1, divide_up(2 * r.at(axis) + 1, tile.patch));
  };
  LevelTable table;
  for (std::int64_t dy = -r[1]; dy <= r[1]; dy += even_side(1)) {
    for (std::int64_t dx = -r[0]; dx <= r[0]; dx += even_side(0)) {
      const Index size{std::min(even_side(0), r[0] + 1 - dx), std::min(even_side(1), r[1] + 1 - dy), 1};
      add_patch(table, element, {{dx, dy, 0}, size}, tile);
    }
  }
  return table;
}

}  // namespace

void enqueue_levels(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step) {
  const LevelTile tile = level_tile(size_of(filter.input.type), variant.items);
  Defines defines = sliding_defines(filter, filter.input.type, variant, task, 1);
  defines.insert(defines.end(),
                 {{"TX", tile.width}, {"TY", tile.height}, {"SLICES", tile.slices}, {"PATCH", tile.patch}});
  const Kernel kernel = library_kernel(step.context(), "engines/sliding/sliding_levels.cl", "sliding_levels", defines);
  const LevelTable table = level_table(filter.window(), tile);
  const Buffer levels = step.table(table.levels);
  const Buffer places = step.table(table.places);
  const auto launch_part = [&](const Region& part) {
    const std::int64_t across = divide_up(part.size[0], tile.width);
    step.launch(
        kernel,
        {.size = {across * variant.items, divide_up(part.size[1], tile.height), divide_up(part.size[2], tile.slices)}},
        reads(task.in), view_from(part.start, task.in, task.in.region()), fills(task.out, part),
        view_from(part.start, task.out, part), SlidingRule(filter), reads(levels),
        static_cast<int>(table.levels.size()), reads(places));
  };
  LaunchCut cut = sliding_cut(task, variant, (std::ssize(table.places) + 16 * std::ssize(table.levels)) / 4);
  cut.sides[0] = round_up(cut.sides[0], tile.width);
  cut.sides[1] = round_up(cut.sides[1], tile.height);
  cut.sides[2] = round_up(cut.sides[2], tile.slices);
  step.for_each_part(task.region, cut, launch_part, task.share);
}

}  // namespace clvox::detail
