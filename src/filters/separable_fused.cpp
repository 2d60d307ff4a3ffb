#include <algorithm>
#include <limits>

#include "filters/separable.hpp"
#include "runtime/library_kernels.hpp"

namespace clvox::detail {
namespace {

// Beyond these the sums no longer fit in registers, and the tile's margin costs more than a pass through memory.
constexpr int largest_radius = 10;

std::uint64_t local_bytes(const Separable& filter, const FusedShape& shape) {
  const std::int64_t rows = shape.tile_y + 2 * filter.radius(1);
  return 2 * rows * (2 * shape.tile_x + 2 * round_up(filter.radius(0), 4)) * sizeof(float);
}

// Each group first runs through 2 * radius + 1 slices that it does not write, so z is cut only as often as it pays.
std::int64_t slices_per_group(std::int64_t slices, int radius, std::int64_t tiles, std::int64_t groups_at_once) {
  std::int64_t best = slices;
  std::int64_t least_turns = std::numeric_limits<std::int64_t>::max();
  for (std::int64_t cuts = 1; cuts <= std::min(slices, 4 * groups_at_once / tiles + 4); ++cuts) {
    const std::int64_t each = divide_up(slices, cuts);
    const std::int64_t turns = divide_up(tiles * divide_up(slices, each), groups_at_once) * (each + 2 * radius + 2);
    if (turns < least_turns) {
      least_turns = turns;
      best = each;
    }
  }
  return best;
}

}  // namespace

std::optional<FusedShape> fused_shape(const Separable& filter, const DeviceInfo& device) {
  const Grid& grid = filter.input.grid;
  constexpr std::int64_t largest_index = 1 << 30;  // The kernel counts within a slice, and counts slices, in 32 bits.
  if (filter.input.components != 1 || filter.real_type() != PixelType::float32 || grid.axes() == 1 ||
      grid.size(0) * grid.size(1) > largest_index || grid.size(2) > largest_index ||
      std::max({filter.radius(0), filter.radius(1), filter.radius(2)}) > largest_radius) {
    return std::nullopt;
  }
  const int rows_each = filter.radius(2) <= 8 ? 8 : 4;
  for (const auto& [tile_x, tile_y] : {std::pair(64, 32), {32, 32}, {32, 16}}) {
    const FusedShape shape{.tile_x = tile_x, .tile_y = tile_y, .rows_each = rows_each};
    const auto items = static_cast<std::size_t>(tile_x * tile_y / rows_each);
    if (items <= std::min<std::size_t>(device.largest_group, 256) && local_bytes(filter, shape) < device.local_memory) {
      return shape;
    }
  }
  return std::nullopt;
}

void enqueue_separable(const Separable& filter, const FusedShape& shape, Step& step) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  const Region& region = out.region();
  // The two ways of loading feed the same arithmetic, so the choice may depend on the piece.
  const bool aligned = in.region().size[0] % 4 == 0 && (region.start[0] - in.region().start[0]) % 4 == 0;

  Defines defines = pixel_defines(in.type(), PixelType::float32, out.type());
  defines.insert(defines.end(), {{"RX", filter.radius(0)},
                                 {"RY", filter.radius(1)},
                                 {"RZ", filter.radius(2)},
                                 {"TX", shape.tile_x},
                                 {"TY", shape.tile_y},
                                 {"PER", shape.rows_each},
                                 {"LANES", aligned && shape.wide_loads ? 4 : 1}});
  const Kernel kernel = library_kernel(step.context(), "filters/separable_fused.cl", "separable_fused", defines);

  std::vector<float> taps;
  for (const auto& axis : filter.taps) taps.insert(taps.end(), axis.begin(), axis.end());
  const std::int64_t tiles = divide_up(region.size[0], shape.tile_x) * divide_up(region.size[1], shape.tile_y);
  const std::int64_t items = shape.tile_x * shape.tile_y / shape.rows_each;
  const std::int64_t depth = region.size[2];
  const std::int64_t slab = slices_per_launch(filter, region, step.device());
  for (std::int64_t first = 0; first < depth; first += slab) {
    const std::int64_t slices = std::min(slab, depth - first);
    const std::int64_t each =
        slices_per_group(slices, filter.radius(2), tiles, step.device().compute_units * shape.groups_per_unit);
    const cl_int4 range{{static_cast<int>(first), static_cast<int>(first + slices), static_cast<int>(each), 0}};
    step.launch(kernel, {.size = {tiles * items, divide_up(slices, each)}}, reads(in), in.window(),
                first == 0 ? overwrites(out) : updates(out), out.window(), range,
                Argument::value(taps.data(), taps.size() * sizeof(float)));
    step.reached(static_cast<double>(first + slices) / static_cast<double>(depth));
  }
}

}  // namespace clvox::detail
