#include <algorithm>

#include "filters/separable.hpp"
#include "runtime/library_kernels.hpp"

namespace clvox::detail {
namespace {

// Up to here each radius gets a kernel of its own. All larger ones share one.
constexpr int largest_unrolled_radius = 8;

// A row of the ring with its margins: whole vectors, and an odd number so that rows do not share cache sets.
std::int64_t row_values(const Separable& filter, int span) {
  return (divide_up((span + 2 * std::int64_t{filter.radius(0)}) * filter.input.components + 16, 16) | 1) * 16;
}

std::uint64_t ring_bytes(const Separable& filter, int span) {
  return (2 * std::int64_t{filter.radius(1)} + 2) * row_values(filter, span) * size_of(filter.real_type());
}

}  // namespace

std::optional<RowsShape> rows_shape(const Separable& filter, const DeviceInfo& device) {
  const Grid& grid = filter.input.grid;
  const std::int64_t longest = std::max(1024 / filter.input.components, 4 * filter.radius(0));
  auto span = static_cast<int>(divide_up(grid.size(0), divide_up(grid.size(0), std::max<std::int64_t>(longest, 16))));
  const std::uint64_t other_bytes = (2 * std::int64_t{filter.radius(1)} + 1) * sizeof(cl_int) + 1024;
  for (; ring_bytes(filter, span) + other_bytes > device.local_memory; span /= 2) {
    if (span < 64) return std::nullopt;
  }

  // Each band redoes the Z pass of 2 * radius rows, so there are only as many as it takes to occupy the cores.
  const std::int64_t others = grid.size(2) * divide_up(grid.size(0), span);
  const std::int64_t bands = divide_up(8 * device.compute_units, others);
  const std::int64_t band = std::max<std::int64_t>(divide_up(grid.size(1), bands), 4 * filter.radius(1) + 1);
  return RowsShape{.span = span, .band = static_cast<int>(std::min<std::int64_t>(band, 1 << 30))};
}

void enqueue_separable(const Separable& filter, const RowsShape& shape, Step& step) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  const Region& region = out.region();

  Defines defines = pixel_defines(in.type(), filter.real_type(), out.type());
  defines.insert(defines.end(), {{"SX", filter.sign(0)}, {"SY", filter.sign(1)}, {"SZ", filter.sign(2)}});
  if (std::max({filter.radius(0), filter.radius(1), filter.radius(2)}) <= largest_unrolled_radius) {
    defines.insert(defines.end(), {{"RX", filter.radius(0)}, {"RY", filter.radius(1)}, {"RZ", filter.radius(2)}});
  }
  const Kernel kernel = library_kernel(step.context(), "filters/separable_rows.cl", "separable_rows", defines);

  std::vector<double> all_taps;
  for (const auto& axis : filter.taps) all_taps.insert(all_taps.end(), axis.begin(), axis.end());
  const Buffer taps = real_table(step, filter.real_type(), all_taps);
  const cl_int4 tile{{shape.span, shape.band, static_cast<int>(row_values(filter, shape.span)), 0}};
  const cl_int4 radius{{filter.radius(0), filter.radius(1), filter.radius(2), 0}};
  for_each_slab(step, slices_per_launch(filter, region, step.device()), [&](const Region& slab) {
    step.launch(
        kernel, {.size = {slab.size[2], divide_up(region.size[1], shape.band), divide_up(region.size[0], shape.span)}},
        reads(in), in.window(), fills(out, slab), out.window(), slab.start[2], tile, filter.input.components,
        reads(taps), radius, local<std::byte>(ring_bytes(filter, shape.span)), local<cl_int>(2 * filter.radius(1) + 1));
  });
}

}  // namespace clvox::detail
