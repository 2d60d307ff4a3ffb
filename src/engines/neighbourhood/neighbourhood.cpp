#include "engines/neighbourhood/neighbourhood.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "engines/common/boundary.hpp"
#include "engines/common/reals.hpp"
#include "engines/neighbourhood/structs.h"
#include "image/checks.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

constexpr int most_cpu_tile_bytes = 1 << 19;

struct BlockVariant {
  int lanes;
  int items;
  Index cell;
  Index side;
  std::int64_t tile;  ///< Values in local memory. 0: the kernel reads the image directly.
};

double neighbours(const Index& radius) {
  double count = 1;
  for (const std::int64_t each : radius) count *= 2 * static_cast<double>(each) + 1;
  return count;
}

// The cost of a variant for each pixel: filling the tile, whose short rows are dear, and computing, with some
// work-items perhaps left idle.
double cost_of(const Neighbourhood& filter, const BlockVariant& variant) {
  const Index& side = variant.side;
  const Index& r = filter.radius;
  const std::int64_t pixels = side[0] * side[1] * side[2];
  const std::int64_t cells = pixels / (variant.lanes * variant.cell[1] * variant.cell[2]);
  const std::int64_t rows = side[1] + 2 * r[1];
  const std::int64_t plane =
      round_up((side[0] + 2 * r[0]) * rows, variant.items) + (variant.lanes > 1 ? 128 : 16) * rows;
  return 16 * static_cast<double>(plane * (side[2] + 2 * r[2])) / static_cast<double>(pixels) +
         filter.work * neighbours(r) * static_cast<double>(round_up(cells, variant.items)) / static_cast<double>(cells);
}

BlockVariant variant_for(const Neighbourhood& filter, const ImageInfo& input, PixelType value, const DeviceInfo& device,
                         const KernelChoice& choice) {
  const bool cpu = device.type == DeviceType::cpu;
  const int axes = input.grid.axes();
  const int items = choice[0];
  const Index cell{1, axes == 2 ? choice[1] : 1, axes == 3 ? choice[1] : 1};
  const std::int64_t most_pixels = choice[2];
  const auto most_bytes =
      static_cast<std::int64_t>(std::min<std::uint64_t>(device.local_memory, cpu ? most_cpu_tile_bytes : 1 << 15));
  const auto modest_bytes = static_cast<std::int64_t>(local_memory_for(device, items));

  // Without a tile, a vector near an edge is gathered by a loop, which unrolled code would repeat too often.
  BlockVariant best{
      cpu && !filter.unrolled ? 16 : 1, items, cell, {axes == 1 ? 256 : 32, axes == 1 ? 1 : 8 * cell[1], cell[2]}, 0};
  double least = INFINITY;
  for (std::int64_t x = 16; x <= most_pixels; x *= 2) {
    for (std::int64_t y = cell[1]; y <= (axes > 1 ? 64 : 1); y *= 2) {
      for (std::int64_t z = cell[2]; z <= (axes > 2 ? 64 : 1) && x * y * z <= most_pixels; z *= 2) {
        const Index& r = filter.radius;
        const std::int64_t own = filter.own_values ? filter.own_values({x, y, z}) : 0;
        const BlockVariant variant{
            cpu ? 16 : 1, items, cell, {x, y, z}, (x + 2 * r[0]) * (y + 2 * r[1]) * (z + 2 * r[2]) + own};
        // Filters may have a kilobyte of their own.
        const std::int64_t bytes = variant.tile * static_cast<std::int64_t>(size_of(value)) + 1024;
        if (bytes > most_bytes) continue;
        // A tile that crowds out other groups is still better than none.
        const double cost = cost_of(filter, variant) * (bytes > modest_bytes ? 2 : 1);
        if (cost < least) least = cost, best = variant;
      }
    }
  }
  return best;
}

Index blocks_along(const BlockVariant& variant, const Region& out) {
  Index counts{};
  for (int axis = 0; axis < 3; ++axis) {
    counts.at(axis) = divide_up(out.start.at(axis) % variant.cell.at(axis) + out.size.at(axis), variant.side.at(axis));
  }
  return counts;
}

Kernel neighbourhood_kernel(const Neighbourhood& filter, const BlockVariant& variant, const Step& step,
                            PixelType real) {
  const Piece& in = step.inputs()[0];
  Defines defines = pixel_defines(in.type(), real, step.outputs()[0].type());
  defines.insert(defines.end(), {{"AXES", in.info().grid.axes()},
                                 {"VALUE_T", filter.value.value_or(real)},
                                 {"REAL_BITS", 8 * size_of(real)},
                                 {"LANES", variant.lanes},
                                 {"ITEMS", variant.items},
                                 {"TILED", variant.tile > 0},
                                 {"CELL", variant.cell[1] * variant.cell[2]},
                                 {"ANY_BOUNDARY", filter.boundary != Boundary::zero_flux}});
  for (int axis = 0; filter.unrolled && axis < 3; ++axis) {
    defines.emplace_back(std::string{'R', "XYZ"[axis]}, filter.radius.at(axis));
    defines.emplace_back(std::string{'B', "XYZ"[axis]}, variant.side.at(axis));
  }
  defines.insert(defines.end(), filter.defines.begin(), filter.defines.end());
  if (filter.cell_define) defines.push_back(filter.cell_define(static_cast<int>(variant.cell[1] * variant.cell[2])));
  return library_kernel(step.context(), filter.file, filter.kernel, defines);
}

std::array<int, 3> narrowed(const Index& index) {
  return {static_cast<int>(index[0]), static_cast<int>(index[1]), static_cast<int>(index[2])};
}

void enqueue(const Neighbourhood& filter, Step& step) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  const PixelType real = reals_for(in.type(), out.type());
  const PixelType value = filter.value.value_or(real);
  const KernelChoice choice = neighbourhood_candidates(filter, step.device()).chosen(step);
  const BlockVariant variant = variant_for(filter, in.info(), value, step.device(), choice);
  const Kernel kernel = neighbourhood_kernel(filter, variant, step, real);
  const Arguments own = filter.arguments ? filter.arguments(step, real) : Arguments();
  const std::uint64_t zero = 0;
  const Argument beyond =
      value == real ? real_argument(real, {filter.constant}) : Argument::value(&zero, size_of(value), value);

  // Launches of a bounded length let a slow device yield and report in good time.
  const Index counts = blocks_along(variant, out.region());
  const std::int64_t count = counts[0] * counts[1] * counts[2];
  const double block_work = static_cast<double>(variant.side[0] * variant.side[1] * variant.side[2]) *
                            (filter.work * neighbours(filter.radius) + 16);
  const auto rounds = static_cast<std::int64_t>(std::clamp(0x1p31 / block_work, 1.0, 0x1p16));
  const std::int64_t each = divide_up(count, divide_up(count, work_per_launch(step.device(), rounds)));

  NeighbourhoodBlocks blocks{in.window(),
                             out.window(),
                             0,
                             static_cast<int>(counts[0]),
                             static_cast<int>(counts[1]),
                             narrowed(filter.radius),
                             narrowed(variant.side),
                             static_cast<int>(filter.boundary),
                             in.info().components,
                             out.info().components,
                             0};
  const auto launch = [&](std::int64_t first, std::int64_t end) {
    blocks.first = first;
    const bool fresh = blocks.component == 0 && first == 0 && !filter.updates_output;
    step.launch(kernel, {.size = {(end - first) * variant.items}}, reads(in), fresh ? overwrites(out) : updates(out),
                blocks, beyond, Argument::local(std::max<std::size_t>(variant.tile * size_of(value), 16), value), own);
  };
  const double components = blocks.in_components;
  for (; blocks.component < blocks.in_components; ++blocks.component) {
    step.for_each_range(count, each, launch, {blocks.component / components, (blocks.component + 1) / components});
  }
}

// A box that outgrows local memory is read from the image, which is slower.
Workload workload_of(const Neighbourhood& filter, const ImageInfo& input) {
  const double count = neighbours(filter.radius);
  const double bytes = count * static_cast<double>(size_of(filter.value.value_or(reals_for(input.type))));
  const double each = filter.work / 4 * (bytes > most_cpu_tile_bytes ? 2 : 1);
  return {static_cast<double>(input.values()) * count * each,
          fmt::format("its box has radii of {}, {} and {} pixels: {}", filter.radius[0], filter.radius[1],
                      filter.radius[2], filter.remedy)};
}

}  // namespace

Candidates neighbourhood_candidates(const Neighbourhood& filter, const DeviceInfo& device) {
  const bool cpu = device.type == DeviceType::cpu;
  const int items = cpu ? 1 : static_cast<int>(std::bit_floor(std::min<std::size_t>(device.largest_group, 256)));
  const int fewer = std::max(items / 2, 1);
  const int pixels = cpu ? 1 << 15 : 16 * items;
  Candidates all{std::string(filter.tunable)};
  if (filter.fills_registers && has_many_registers(device)) all.add({fewer, filter.largest_cell, pixels});
  if (filter.fills_registers && cpu) all.add({items, std::min(filter.largest_cell, 4), pixels});
  all.add({items, filter.cell, pixels});
  if (filter.tunable.empty()) return all;
  for (int cell = std::min(filter.largest_cell, 2 * filter.cell); cell > 1; cell /= 2) all.add({items, cell, pixels});
  all.add({items, filter.cell, pixels / 2});
  all.add({fewer, filter.cell, cpu ? 2 * pixels : pixels});
  return all;
}

Plan neighbourhood_plan(std::string name, Neighbourhood filter, const ImageInfo& input, const ImageInfo& output) {
  Workload workload = workload_of(filter, input);
  if (neighbours(filter.radius) > 0x1p30)
    throw InvalidArgument(fmt::format("{}: takes at most 2^30 neighbours, but {}", name, workload.advice));
  const auto needs = [radius = filter.radius, boundary = filter.boundary, grid = input.grid](int, Region wanted) {
    for (int axis = 0; axis < 3; ++axis) {
      wanted = wanted.with(axis, wanted.start.at(axis) - radius.at(axis), wanted.size.at(axis) + 2 * radius.at(axis));
    }
    return pixels_for(wanted, grid, boundary);
  };
  return {.name = std::move(name),
          .outputs = {output},
          .needs = needs,
          .enqueue = [filter = std::move(filter)](Step& step) { enqueue(filter, step); },
          .workload = std::move(workload)};
}

std::int64_t count_blocks(const Neighbourhood& filter, const ImageInfo& input, const ImageInfo& output,
                          const DeviceInfo& device) {
  const BlockVariant variant = variant_for(filter, input, filter.value.value_or(reals_for(input.type, output.type)),
                                           device, neighbourhood_candidates(filter, device).choices[0]);
  const Index counts = blocks_along(variant, whole(output.grid));
  return counts[0] * counts[1] * counts[2];
}

Neighbourhood stencil(std::string_view file, std::string_view kernel, const Grid& grid,
                      std::vector<std::vector<double>> vectors, Arguments more) {
  std::string macro(kernel);
  for (char& letter : macro) letter = letter == '_' ? letter : static_cast<char>(letter - 'a' + 'A');
  return {.file = file,
          .kernel = kernel,
          .radius = {1, grid.axes() > 1 ? 1 : 0, grid.axes() > 2 ? 1 : 0},
          .unrolled = true,
          .cell = 4,
          .defines = {{macro, 1}},
          .arguments = [vectors = std::move(vectors), more = std::move(more)](Step&, PixelType real) {
            Arguments list;
            for (const auto& vector : vectors) list.push_back(real_argument(real, vector));
            return arguments(list, more);
          }};
}

std::vector<double> inverse_spacing(const Grid& grid, bool use_spacing) {
  std::vector<double> scales(4);
  for (int axis = 0; axis < grid.axes(); ++axis) scales[axis] = use_spacing ? 1 / grid.spacing(axis) : 1;
  return scales;
}

}  // namespace clvox::detail
