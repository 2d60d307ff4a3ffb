// Three methods that need no scratch memory: tiles, rows and runs.

#include <algorithm>
#include <bit>
#include <cmath>

#include "engines/common/part_view.hpp"
#include "engines/separable/separable.hpp"
#include "engines/sliding/sliding.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr std::uint64_t most_local_memory = 32 << 10;

std::uint64_t local_memory(const DeviceInfo& device) { return std::min(device.local_memory, most_local_memory); }

Window window_of(const Region& part) { return {part.start, part.size, {}}; }

// GPUs have no narrower registers, and would spend instructions on pretending.
PixelType tile_type(const Sliding& filter) {
  return size_of(filter.working_type()) < 4 ? PixelType::int32 : filter.working_type();
}

std::int64_t tile_height(const SlidingVariant& variant) {
  return variant.items / variant.tile_width * variant.rows_each;
}

// The window's runs along x, from the longest to the shortest, and then an end mark.
std::vector<cl_int4> runs_of(const Sliding& filter, int ry, int rz) {
  const Element window = filter.window();
  std::vector<std::vector<cl_int4>> by_reach(filter.radius[0] + 1);
  for (int dz = -rz; dz <= rz; ++dz) {
    for (int dy = -ry; dy <= ry; ++dy) {
      if (const int reach = window.reach(0, {0, dy, dz}); reach >= 0) by_reach[reach].push_back({{dy, dz, reach, 0}});
    }
  }
  std::vector<cl_int4> runs;
  for (const auto& same : by_reach) runs.insert(runs.begin(), same.begin(), same.end());
  runs.push_back({{0, 0, -1, 0}});
  return runs;
}

}  // namespace

void add_tiles(Candidates& all, const Sliding& filter, const DeviceInfo& device) {
  // Beyond these a box is faster in passes, a ball in a volume as fast in bands, and the unfinished results of the
  // others no longer fit in registers.
  const bool solid_ball = filter.element == StructuringElement::ball && filter.radius[1] > 0 && filter.radius[2] > 0;
  const int most = filter.element == StructuringElement::box ? 5 : solid_ball ? 8 : 16;
  const std::int64_t largest = std::ranges::max(filter.radius);
  const Index& size = filter.bounds.size;
  if (largest > most || filter.input.components > 1 ||
      (size[0] + 2 * largest) * (size[1] + 2 * largest) > largest_sliding_index || size[2] > largest_sliding_index) {
    return;
  }
  const std::size_t bytes = size_of(tile_type(filter));
  const int most_rows = filter.radius[2] * bytes <= 16 ? 8 : filter.radius[2] * bytes <= 32 ? 4 : 2;
  std::array groups{std::pair(256, 64), std::pair(256, 32), std::pair(128, 32), std::pair(64, 32), std::pair(256, 128)};
  if (filter.element == StructuringElement::box) std::swap(groups[0], groups[2]);
  for (const int rows : {most_rows, most_rows / 2}) {
    for (const auto& [items, width] : groups) {
      const SlidingVariant variant{.items = items, .tile_width = width, .rows_each = rows};
      const std::int64_t held = (width + 2 * filter.radius[0]) * (tile_height(variant) + 2 * filter.radius[1]);
      const bool fits = 2 * round_up(held, items) * bytes < local_memory(device) && held <= 32 * items;
      if (fits && static_cast<std::size_t>(items) <= device.largest_group) {
        all.add({static_cast<int>(SlidingMethod::tiles), items, width, rows});
      }
    }
    if (all.choices.empty()) return;
  }
}

void enqueue_tiles(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step) {
  const auto [rx, ry, rz] = filter.radius;
  std::string reaches;
  for (std::int64_t dz = 0; dz <= rz; ++dz) {
    for (std::int64_t dy = 0; dy <= ry; ++dy) reaches += std::to_string(filter.window().reach(0, {0, dy, dz})) + ",";
  }
  Defines defines = sliding_defines(filter, tile_type(filter), variant, task, 1);
  defines.insert(defines.end(),
                 {{"RX", rx},
                  {"RY", ry},
                  {"RZ", rz},
                  {"REACHES", reaches},
                  {"MANY_LOADS", filter.element == StructuringElement::ball && std::min({rx, ry, rz}) > 7},
                  {"TX", variant.tile_width},
                  {"PER", variant.rows_each}});
  const Kernel kernel = library_kernel(step.context(), "engines/sliding/sliding_tiles.cl", "sliding_tiles", defines);
  const auto launch_part = [&](const Region& part) {
    const std::int64_t across = divide_up(part.size[0], variant.tile_width);
    const std::int64_t down = divide_up(part.size[1], tile_height(variant));
    const std::int64_t at_once = std::int64_t{step.device().cores} * 512 / variant.items;
    const std::int64_t slices =
        marching_length(part.size[2], static_cast<int>(filter.radius[2]), across * down, at_once);
    step.launch(kernel, {.size = {across * variant.items, down, divide_up(part.size[2], slices)}}, reads(task.in),
                task.in.window(), fills(task.out, part), task.out.window(), window_of(part), SlidingRule(filter),
                static_cast<int>(slices));
  };
  step.for_each_part(task.region, sliding_cut(task, variant, 16 + 2 * (ry + 1) * (rz + 1)), launch_part, task.share);
}

void enqueue_rows(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, Step& step) {
  const Index& r = filter.radius;
  const auto bytes = static_cast<std::int64_t>(size_of(filter.working_type()));
  const auto ring_rows = r[2] == 0 ? 0 : static_cast<int>(std::bit_ceil(static_cast<unsigned>(2 * r[1] + 1)));
  const auto room = static_cast<std::int64_t>(local_memory(step.device()) - 1024) / ((ring_rows + 1) * bytes) - 80;
  const std::int64_t longest = std::clamp<std::int64_t>(room, 32, variant.span);
  // A block's slices stay in the cache while it needs them.
  const int height = r[2] == 0 ? 64 : 32 + 4 * static_cast<int>(r[1]);
  const int depth = r[2] == 0 ? 1 : 16;

  const auto launch_part = [&](const Region& part) {
    const std::int64_t spans = divide_up(part.size[0], longest);
    const std::int64_t pitch = round_up(divide_up(part.size[0], spans) + 2 * r[0], 64);
    const std::int64_t row = std::min(part.size[0] / spans, task.in.region().size[0]);
    Defines defines = sliding_defines(filter, filter.working_type(), variant, task, row, true);
    defines.emplace_back("TAPS", 2 * largest_rows_radius + 1);
    step.launch(library_kernel(step.context(), "engines/sliding/sliding_rows.cl", "sliding_rows", defines),
                {.size = {spans, divide_up(part.size[1], height), divide_up(part.size[2], depth)}}, reads(task.in),
                view_from(part.start, task.in, task.in.region()), fills(task.out, part),
                view_from(part.start, task.out, part), cl_long4{{part.start[0], part.start[1], part.start[2], 0}},
                SlidingRule(filter), cl_int4{{height, depth, static_cast<int>(pitch), ring_rows}},
                local<std::byte>((ring_rows + 1) * pitch * bytes));
  };
  step.for_each_part(task.region, sliding_cut(task, variant, 2 + r[0] + r[1] + r[2]), launch_part, task.share);
}

void enqueue_runs(const Sliding& filter, const SlidingVariant& variant, const SlidingTask& task, bool along_x,
                  Step& step) {
  const std::vector<cl_int4> runs =
      along_x ? runs_of(filter, 0, 0)
              : runs_of(filter, static_cast<int>(filter.radius[1]), static_cast<int>(filter.radius[2]));
  const Buffer table = step.table(runs);
  const int shortest = 2 * runs[runs.size() - 2].s[2] + 1;
  const int piece = shortest < 12 ? 1 : static_cast<int>(std::sqrt(shortest));
  const std::int64_t margin = round_up(filter.radius[0], 16);
  const auto bytes = static_cast<std::int64_t>(size_of(filter.working_type()));
  const auto room = static_cast<std::int64_t>(local_memory(step.device()) - 1024) / (2 * bytes) - 2 * margin - 80;
  const std::int64_t longest = std::clamp<std::int64_t>(room, 32, variant.span);

  const auto launch_part = [&](const Region& part) {
    const std::int64_t spans = divide_up(part.size[0], longest);
    const std::int64_t pitch = round_up(divide_up(part.size[0], spans), 16) + 2 * margin + 64;
    const std::int64_t row = std::min(part.size[0] / spans, task.in.region().size[0]);
    step.launch(library_kernel(step.context(), "engines/sliding/sliding_runs.cl", "sliding_runs",
                               sliding_defines(filter, filter.working_type(), variant, task, row, true)),
                {.size = {spans * variant.items, part.size[1], part.size[2]}}, reads(task.in), task.in.window(),
                fills(task.out, part), task.out.window(), window_of(part), SlidingRule(filter), reads(table),
                cl_int4{{static_cast<int>(pitch), static_cast<int>(margin), piece, 0}},
                local<std::byte>(2 * pitch * bytes));
  };
  step.for_each_part(task.region, sliding_cut(task, variant, std::ssize(runs) + 4 * filter.radius[0] + 16), launch_part,
                     task.share);
}

}  // namespace clvox::detail
