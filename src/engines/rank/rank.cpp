#include "engines/rank/rank.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "engines/common/knob.hpp"
#include "engines/common/pixel_range.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

// Enough for all the bit planes of the region, or for a few tiles around each of its pixels.
std::uint64_t rank_scratch(const Ranking& filter, const Region& out) {
  const double most_bytes = knob("RANK_MIB", 512) * 0x1p20;
  auto bytes = static_cast<double>(32 * size_of(filter.image.type));
  for (int axis = 0; axis < 3; ++axis)
    bytes *= static_cast<double>(out.size.at(axis) + 2 * filter.window.radius().at(axis));
  return std::max(static_cast<std::uint64_t>(std::min(bytes, most_bytes)), least_tile_bytes(filter));
}

// The planes take two registers for each word.
std::int64_t most_plane_words(const DeviceInfo& device) {
  if (device.type == DeviceType::cpu) return 0;
  return has_many_registers(device) ? 128 : 40;
}

void enqueue_rank(const Ranking& filter, Step& step) {
  const std::uint64_t bytes = rank_scratch(filter, step.outputs()[0].region());
  const std::int64_t words = knob("RANK_WORDS", static_cast<int>(most_plane_words(step.device())));
  if (const auto blocks = bit_blocks(filter.window.radius(), words)) {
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
