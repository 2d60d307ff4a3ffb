// Large balls and crosses of three dimensions, on GPUs.

#include <algorithm>
#include <vector>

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

// The side of the even patches that an axis of the element is cut into.
std::int64_t even_side(std::int64_t radius, int longest) {
  return divide_up(2 * radius + 1, divide_up(2 * radius + 1, longest));
}

// A work-item holds at most 32 of the tile's values, and the tile takes 25 KiB or less. Patches come in few sizes,
// since each is compiled anew.
LevelTile level_tile(const Sliding& filter, int items) {
  const std::size_t bytes = size_of(filter.input.type);
  const int longest = items < 256 ? 17 : bytes == 8 ? 25 : 49;
  const std::int64_t side = std::max(even_side(filter.radius[0], longest), even_side(filter.radius[1], longest));
  const int patch = static_cast<int>(round_up(std::max<std::int64_t>(side, 17) - 1, 8)) + 1;
  return {items == 256 && bytes < 8 && patch <= 25 ? 64 : 32, items / 8, bytes < 4 ? 2 : 1, patch};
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
  const std::int64_t width = even_side(r[0], tile.patch);
  const std::int64_t height = even_side(r[1], tile.patch);
  LevelTable table;
  for (std::int64_t dy = -r[1]; dy <= r[1]; dy += height) {
    for (std::int64_t dx = -r[0]; dx <= r[0]; dx += width)
      add_patch(table, element, {{dx, dy, 0}, {std::min(width, r[0] + 1 - dx), std::min(height, r[1] + 1 - dy), 1}},
                tile);
  }
  return table;
}

}  // namespace

void enqueue_levels(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step) {
  const LevelTile tile = level_tile(filter, variant.items);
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
