#include "engines/rank/rank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engines/common/pixel_range.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

// Enough for all the bit planes of the region, or for a few tiles around each of its pixels.
std::uint64_t rank_scratch(const Ranking& filter, const Region& out) {
  constexpr double most_bytes = 512 << 20;
  auto bytes = static_cast<double>(32 * size_of(filter.image.type));
  for (int axis = 0; axis < 3; ++axis)
    bytes *= static_cast<double>(out.size.at(axis) + 2 * filter.window.radius().at(axis));
  return std::max(static_cast<std::uint64_t>(std::min(bytes, most_bytes)), least_tile_bytes(filter));
}

// A work-item needs up to two registers for each word. Wide pixels have many planes, and in a plane their tiles sort
// quickly.
std::int64_t most_plane_words(const Ranking& filter, const DeviceInfo& device) {
  if (device.type == DeviceType::cpu) return 0;
  if (!has_many_registers(device)) return 40;
  if (size_of(filter.image.type) == 1 && filter.window.radius()[2] > 0) return 208;
  return size_of(filter.image.type) > 2 && filter.window.radius()[2] == 0 ? 80 : 128;
}

void enqueue_rank(const Ranking& filter, Step& step) {
  if (suits_histograms(filter, step.device())) return enqueue_rank_histograms(filter, step);
  const std::uint64_t bytes = rank_scratch(filter, step.outputs()[0].region());
  if (const auto blocks = bit_blocks(filter.window.radius(), most_plane_words(filter, step.device()))) {
    enqueue_rank_planes(filter, *blocks, bytes, step);
  } else {
    enqueue_rank_tiles(filter, bytes, step);
  }
}

}  // namespace

Defines key_defines(PixelType type) {
  return {{"KEY_T", unsigned_type(type)},
          {"BITS", 8 * size_of(type)},
          {"IS_SIGNED", range_of(type).first < 0},
          {"IS_FLOATING", is_floating(type)}};
}

Plan rank_plan(std::string name, const Ranking& filter) {
  const Index& radius = filter.window.radius();
  return {.name = std::move(name),
          .outputs = {filter.image},
          .needs = halo(radius, filter.image.grid),
          .scratch = [filter](const Region& out) { return rank_scratch(filter, out); },
          .enqueue = [filter](Step& step) { enqueue_rank(filter, step); },
          .workload = {static_cast<double>(filter.image.values()) * tile_steps(filter),
                       fmt::format("its window has radii of {}, {} and {} pixels: lower the radius", radius[0],
                                   radius[1], radius[2])}};
}

}  // namespace clvox::detail
