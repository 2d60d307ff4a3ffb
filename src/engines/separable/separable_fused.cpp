#include <algorithm>

#include "engines/separable/separable.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

// Beyond this radius the sums no longer fit in registers, and the tile's margin costs more than a pass through memory.
constexpr int largest_radius = 8;

std::uint64_t local_bytes(const Separable& filter, const FusedVariant& variant) {
  const std::int64_t rows = variant.tile_y + 2 * filter.radius(1);
  const std::int64_t row = 2 * (variant.tile_x + round_up(filter.radius(0), 4));
  return variant.buffers * rows * row * sizeof(float);
}

// Narrow pixels in a vector of their own would be unpacked as soon as they were asked for, which stalls.
std::string_view four_pixels(PixelType type) {
  return size_of(type) == 1 ? "uint" : size_of(type) == 2 ? "uint2" : size_of(type) == 4 ? "uint4" : "ulong4";
}

void launch_fused(const Separable& filter, const FusedVariant& variant, const Piece& in, const Piece& out,
                  const Region& region, Step& step) {
  // The two ways of loading feed the same arithmetic, so the choice may depend on the piece.
  const bool aligned =
      size_of(in.type()) <= 4 && in.region().size[0] % 4 == 0 && (region.start[0] - in.region().start[0]) % 4 == 0;

  Defines defines = pixel_defines(in.type(), PixelType::float32, out.type());
  defines.insert(defines.end(), {{"RX", filter.radius(0)},
                                 {"RY", filter.radius(1)},
                                 {"RZ", filter.radius(2)},
                                 {"SX", filter.sign(0)},
                                 {"SY", filter.sign(1)},
                                 {"SZ", filter.sign(2)},
                                 {"TX", variant.tile_x},
                                 {"TY", variant.tile_y},
                                 {"PER", variant.rows_each},
                                 {"BUFFERS", variant.buffers},
                                 {"FOUR_T", four_pixels(in.type())}});
  if (can_double_registers(step.device()) && std::ranges::max(filter.radii()) > fused_radius_in_few_registers) {
    defines.emplace_back("CLVOX_REGISTERS", 256);
  }
  const Kernel kernel = library_kernel(step.context(), "engines/separable/separable_fused.cl",
                                       aligned ? "separable_fused_aligned" : "separable_fused_any", defines);

  std::vector<float> taps;
  for (const auto& axis : filter.taps) taps.insert(taps.end(), axis.begin(), axis.end());
  const std::int64_t tiles = divide_up(region.size[0], variant.tile_x) * divide_up(region.size[1], variant.tile_y);
  const std::int64_t items = variant.tile_x * variant.tile_y / variant.rows_each;
  const std::int64_t slices = region.size[2];
  const std::int64_t each =
      marching_length(slices, filter.radius(2), tiles, step.device().cores * variant.groups_per_unit);
  const auto first = static_cast<int>(region.start[2] - out.region().start[2]);
  const cl_int4 range{{first, first + static_cast<int>(slices), static_cast<int>(each), 0}};
  step.launch(kernel, {.size = {tiles * items, divide_up(slices, each)}}, reads(in), in.window(), fills(out, region),
              out.window(), range, Argument::value(taps.data(), taps.size() * sizeof(float)));
}

}  // namespace

std::vector<FusedVariant> fused_variants(const Separable& filter, const DeviceInfo& device) {
  if (!filter.suits_unrolled_kernels(largest_radius)) return {};
  std::vector<FusedVariant> variants{{64, 32, 8},      {64, 32, 8, 1},   {32, 32, 4},       {32, 32, 4, 1},
                                     {128, 16, 8, 1},  {64, 16, 4},      {32, 32, 8, 2, 4}, {32, 16, 4, 2, 4},
                                     {32, 8, 4, 2, 8}, {32, 16, 8, 2, 8}};
  std::erase_if(variants, [&](const FusedVariant& variant) {
    // A work-item keeps 2 * radius sums for each of its rows, and more than 64 cost too many registers.
    const auto items = static_cast<std::size_t>(variant.tile_x * variant.tile_y / variant.rows_each);
    return items > device.largest_group || 2 * filter.radius(2) * variant.rows_each > 64 ||
           local_bytes(filter, variant) >= local_memory_for(device, static_cast<std::int64_t>(items));
  });
  return variants;
}

void enqueue_separable(const Separable& filter, const FusedVariant& variant, Step& step) {
  const Piece& out = step.outputs()[0];
  const LaunchCut slabs = slab_cut(out.region(), slices_per_launch(filter, out.region(), step.device()));
  step.for_each_part(out.region(), slabs,
                     [&](const Region& slab) { launch_fused(filter, variant, step.inputs()[0], out, slab, step); });
}

}  // namespace clvox::detail
