#include <algorithm>

#include "filters/pixel_moves.hpp"
#include "filters/pointwise.hpp"
#include "runtime/library_kernels.hpp"
#include "tomo/joseph.hpp"

namespace clvox::detail {
namespace {

constexpr std::int64_t samples_per_unit_and_launch = 1 << 28;
constexpr std::int64_t most_views_in_launch = 4096;

/// It mirrors Tiles in kernels/tomo/joseph_slices.cl.
struct Tiles {
  int first_row, first_view;
  int adds;
};

struct ForwardShape {
  Kernel kernel;
  std::int64_t tile;
  std::int64_t group_width;  ///< Of the work-items that take a tile.
  std::int64_t group_height;
};

ForwardShape forward_shape(const Step& step, const Region& voxels, bool long_offsets) {
  long_offsets = long_offsets || voxels.count() > std::int64_t{1} << 32;
  const DeviceInfo& device = step.device();
  if (device.type == DeviceType::cpu && !long_offsets && voxels.size[0] > 1 && voxels.size[2] > 1) {
    constexpr int tile = 32;
    const Defines defines{{"OFFSET", "uint"}, {"TILE", tile}};
    return {library_kernel(step.context(), "tomo/joseph_vectors.cl", "joseph_vectors", defines), tile, 1, 1};
  }
  const int tile = device.largest_group >= 16 ? 16 : 1;
  const int rows = device.largest_group >= 128 ? 8 : device.largest_group >= 64 ? 4 : 1;
  const Defines defines{{"OFFSET", long_offsets ? "ulong" : "uint"}, {"TILE", tile}, {"ROWS", rows}};
  return {library_kernel(step.context(), "tomo/joseph_rays.cl", "joseph_rays", defines), tile, tile, rows};
}

Buffer turned_copy(Step& step, const std::string& name, const Piece& voxels) {
  const Plan plan = turned_plan(name, voxels.region().size);
  const Piece turned(AnyImage(step.context(), plan.outputs[0]));
  step.run(plan, {on_its_own(voxels)}, {turned}, 0, 0);
  return turned.buffer();
}

struct ForwardProjection {
  std::shared_ptr<const JosephScan> scan;
  ForwardTuning tuning;
  std::vector<cl_float4> table;

  void enqueue(Step& step) const {
    const Piece voxels = as_floats(step, scan->name(), step.inputs()[0]);
    const Piece& out = step.outputs()[0];
    const Region& pixels = out.region();
    const Buffer turned = tuning.turned                   ? *tuning.turned
                          : scan->may_run_along_x(pixels) ? turned_copy(step, scan->name(), voxels)
                                                          : voxels.buffer();
    const auto [kernel, tile, group_width, group_height] = forward_shape(step, voxels.region(), tuning.long_offsets);
    const Buffer rays = step.table(table);

    // A launch takes the same rows of many views, which read the same slab of the volume.
    const Index& size = voxels.region().size;
    const std::int64_t per_band = pixels.size[0] * tile * std::max({size[0], size[1], size[2]});
    const std::int64_t bands = divide_up(samples_per_unit_and_launch * step.device().compute_units, per_band);
    const std::int64_t views = std::min({bands, pixels.size[2], most_views_in_launch});
    const std::int64_t rows = bands / views * tile;
    std::int64_t done = 0;
    for (std::int64_t row = pixels.start[1]; row < pixels.end(1); row += rows) {
      for (std::int64_t view = pixels.start[2]; view < pixels.end(2); view += views) {
        const Region part = pixels.with(1, row, std::min(rows, pixels.end(1) - row))
                                .with(2, view, std::min(views, pixels.end(2) - view));
        const Tiles tiles{static_cast<int>(row), static_cast<int>(view), step.adds() ? 1 : 0};
        step.launch(kernel,
                    {.size = {divide_up(part.size[0], tile) * group_width, part.size[2],
                              divide_up(part.size[1], tile) * group_height}},
                    reads(voxels), reads(turned), voxels.window(), scan->frame(), reads(rays), tiles,
                    step.adds() ? updates(out) : fills(out, part), out.window());
        done += part.count();
        step.reached(static_cast<double>(done) / static_cast<double>(pixels.count()));
      }
    }
  }
};

}  // namespace

Piece as_floats(Step& step, const std::string& name, const Piece& piece) {
  if (piece.type() == PixelType::float32) return piece;
  const Plan cast = pointwise_plan(name, {piece.info()}, PixelType::float32, [](const auto& in) { return in[0]; });
  Piece floats = step.scratch(cast.outputs[0], piece.region());
  step.run(cast, {piece}, {floats}, 0, 0);
  return floats;
}

Plan turned_plan(const std::string& name, const Index& size) {
  return moves_plan(name, {.from = {2, 1, 0}}, {Grid({size[0], size[1], size[2]})}, Grid({size[2], size[1], size[0]}));
}

Plan forward_plan(std::shared_ptr<const JosephScan> scan, PixelType type, const ForwardTuning& tuning) {
  const auto work = std::make_shared<const ForwardProjection>(ForwardProjection{scan, tuning, scan->rays().table()});
  Plan plan{.name = scan->name(),
            .outputs = {{scan->projections()}},
            .needs = needs_whole(scan->volume()),
            .notices = scan->notices(),
            .enqueue = [work](Step& step) { work->enqueue(step); }};
  if (tuning.turned) return plan;
  plan.needs = [scan](int, const Region& out) { return scan->voxels_behind(out); };
  return summed_along(1, std::move(plan), [scan = std::move(scan), type](const Region& out, const Region& voxels) {
    const int copies = (type == PixelType::float32 ? 0 : 1) + (scan->may_run_along_x(out) ? 1 : 0);
    return copies * bytes_of({scan->volume()}, voxels);
  });
}

}  // namespace clvox::detail
