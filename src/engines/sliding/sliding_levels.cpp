// Large balls and crosses of three dimensions, on GPUs.

#include <algorithm>
#include <map>
#include <vector>

#include "engines/common/knob.hpp"
#include "engines/common/part_view.hpp"
#include "engines/sliding/sliding.hpp"
#include "engines/sliding/structs.h"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr int level_tile_width = 64;

struct LevelTable {
  std::vector<SlidingLevel> levels;
  std::vector<cl_int> places;
};

/// Adds the runs of the offsets from `first` on, `size` of them along x and y.
void add_patch(LevelTable& table, const Element& element, const Index& first, const Index& size, int pitch,
               int height) {
  std::map<int, std::vector<cl_int>> by_reach;
  for (int j = 0; j < size[1]; ++j) {
    for (int i = 0; i < size[0]; ++i) {
      if (const int reach = element.reach(2, {first[0] + i, first[1] + j, 0}); reach >= 0)
        by_reach[reach].push_back(j * pitch + i);
    }
  }
  int done = -1;
  for (const auto& [reach, places] : by_reach) {
    table.places.insert(table.places.end(), places.begin(), places.end());
    if (places.size() % 2 == 1) table.places.push_back(places.back());
    table.levels.push_back({static_cast<int>(first[0]), static_cast<int>(first[1]),
                            level_tile_width + static_cast<int>(size[0]) - 1, height + static_cast<int>(size[1]) - 1,
                            done + 1, reach, static_cast<int>(table.places.size() / 2), 0});
    done = reach;
  }
}

LevelTable level_table(const Element& element, int patch, int height) {
  const Index& r = element.radius();
  const auto even_side = [&](int axis) { return divide_up(2 * r.at(axis) + 1, divide_up(2 * r.at(axis) + 1, patch)); };
  LevelTable table;
  for (std::int64_t dy = -r[1]; dy <= r[1]; dy += even_side(1)) {
    for (std::int64_t dx = -r[0]; dx <= r[0]; dx += even_side(0)) {
      const Index size{std::min(even_side(0), r[0] + 1 - dx), std::min(even_side(1), r[1] + 1 - dy), 1};
      add_patch(table, element, {dx, dy, 0}, size, level_tile_width + patch - 1, height);
    }
  }
  return table;
}

}  // namespace

void enqueue_levels(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step) {
  const auto bytes = static_cast<int>(size_of(filter.input.type));
  const int height = knob("LEVEL_TY", std::min(variant.items / (bytes < 4 ? 4 : 2 * bytes), 64));
  const auto room =
      static_cast<int>(std::min<std::uint64_t>(step.device().local_memory - 1024, knob("LEVEL_KIB", 31) << 10));
  int patch = knob("LEVEL_PATCH", 65);
  while ((level_tile_width + patch - 1) * (height + patch - 1) * bytes > room) patch -= 2;

  Defines defines = sliding_defines(filter, filter.input.type, variant, task, 1);
  defines.insert(defines.end(), {{"TY", height}, {"PATCH", patch}, {"IS_NARROW", bytes < 4}});
  const Kernel kernel = library_kernel(step.context(), "engines/sliding/sliding_levels.cl", "sliding_levels", defines);
  const LevelTable table = level_table(filter.window(), patch, height);
  const Buffer levels = step.table(table.levels);
  const Buffer places = step.table(table.places);
  const auto launch_part = [&](const Region& part) {
    const std::int64_t across = divide_up(part.size[0], level_tile_width);
    step.launch(kernel, {.size = {across * variant.items, divide_up(part.size[1], height), part.size[2]}},
                reads(task.in), view_from(part.start, task.in, task.in.region()), fills(task.out, part),
                view_from(part.start, task.out, part), SlidingRule(filter), reads(levels),
                static_cast<int>(table.levels.size()), reads(places));
  };
  LaunchCut cut = sliding_cut(task, variant, std::ssize(table.places) + 16 * std::ssize(table.levels));
  cut.sides[0] = round_up(cut.sides[0], level_tile_width);
  cut.sides[1] = round_up(cut.sides[1], height);
  step.for_each_part(task.region, cut, launch_part, task.share);
}

}  // namespace clvox::detail
