#include "tomo/backprojector.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/library_kernels.hpp"

namespace clvox::detail {
namespace {

using Kind = BackprojectorShape::Kind;

constexpr int most_tiled_views = 128;
constexpr int most_cpu_views = 64;  // The rows under a layer of blocks then stay in the shared cache.
constexpr std::int64_t updates_per_unit_and_launch = 1 << 28;

/// It mirrors Batch in kernels/tomo/projection.cl.
struct Batch {
  int first_view, views;
  int accumulate;
  int x, y, z;
};

BackprojectorShape best_shape(const VoxelProjection& projection, const DeviceInfo& device) {
  const auto tuned =
      backprojector_shape(device.type == DeviceType::cpu ? Kind::vectors : Kind::tiled, projection, device);
  return tuned ? *tuned : *backprojector_shape(Kind::direct, projection, device);
}

Kernel kernel_for(const Context& context, const BackprojectorShape& shape, Tilt tilt) {
  Defines defines{{"BLOCK_X", shape.block[0]}, {"BLOCK_Y", shape.block[1]}, {"BLOCK_Z", shape.block[2]}};
  if (shape.kind == Kind::direct)
    return library_kernel(context, "tomo/backproject_direct.cl", "backproject_direct", defines);
  defines.emplace_back("TILT", static_cast<int>(tilt));
  if (shape.kind == Kind::vectors)
    return library_kernel(context, "tomo/backproject_vectors.cl", "backproject_vectors", defines);
  defines.insert(defines.end(), {{"PATCH_WIDTH", shape.patch_width},
                                 {"PATCH_HEIGHT", shape.patch_height},
                                 {"PITCH", shape.patch_pitch},
                                 {"MOST_VIEWS", most_tiled_views}});
  return library_kernel(context, "tomo/backproject_tiled.cl", "backproject_tiled", defines);
}

std::vector<std::int64_t> launch_size(const BackprojectorShape& shape, const Index& blocks) {
  const auto [x, y, z] = shape.block;
  switch (shape.kind) {
    case Kind::tiled: return {blocks[0] * x * z, blocks[2], blocks[1]};
    case Kind::direct: return {blocks[0] * x, blocks[2] * z, blocks[1]};
    case Kind::vectors: break;
  }
  return {blocks[0], blocks[2], blocks[1]};
}

}  // namespace

std::optional<BackprojectorShape> tiled_shape(const Index& block, const VoxelProjection& projection,
                                              const DeviceInfo& device) {
  const std::int64_t items = block[0] * block[2];
  const auto footprint = projection.largest_footprint(block);
  if (!footprint || std::max((*footprint)[0], (*footprint)[1]) > 256 ||
      static_cast<std::size_t>(items) > device.largest_group) {
    return std::nullopt;
  }
  // The kernel widens a footprint by 1/16 of a pixel each way, and needs the column after the last too.
  const auto columns = static_cast<unsigned>(std::ceil((*footprint)[0] + 0.25)) + 2;
  const auto rows = static_cast<std::int64_t>(std::ceil((*footprint)[1] + 0.25)) + 1;
  const auto width = static_cast<std::int64_t>(std::bit_ceil(std::max(columns, 16U)));
  if (width > items) return std::nullopt;
  const std::int64_t height = round_up(rows, std::max<std::int64_t>(items / width, 8));
  // Rows that start half the banks apart let a square of work-items read two of them at once.
  const std::int64_t pitch = round_up(columns + 8, 16) - 8;
  if (2 * height * pitch * sizeof(cl_float2) + most_tiled_views * sizeof(cl_int4) >= device.local_memory)
    return std::nullopt;
  return BackprojectorShape{Kind::tiled, block, static_cast<int>(width), static_cast<int>(height),
                            static_cast<int>(pitch)};
}

std::optional<BackprojectorShape> backprojector_shape(Kind kind, const VoxelProjection& projection,
                                                      const DeviceInfo& device) {
  if (kind == Kind::vectors) return BackprojectorShape{kind, {64, 16, 8}};
  if (kind == Kind::direct)
    return BackprojectorShape{kind, device.largest_group >= 64 ? Index{16, 4, 4} : Index{1, 4, 1}};
  for (const Index& block : {Index{16, 32, 16}, {16, 16, 16}, {8, 32, 8}, {8, 16, 8}}) {
    if (block[1] >= 2 * projection.volume_size()[1]) continue;  // Most of it would be outside a thin volume.
    if (auto shape = tiled_shape(block, projection, device)) return shape;
  }
  return std::nullopt;
}

double backprojection_effort(const Region& out, std::size_t views) {
  constexpr double bus_bytes_per_update = 0.02;
  constexpr Index block{16, 32, 16};
  double voxels = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t length = out.size[axis];
    voxels *= static_cast<double>(length % block[axis] == 0 ? length : length + block[axis] - 1);
  }
  return voxels * static_cast<double>(views) * bus_bytes_per_update;
}

Backprojector::Backprojector(Step& step, const VoxelProjection& projection,
                             const std::optional<BackprojectorShape>& shape)
    : step_(step),
      shape_(shape ? *shape : best_shape(projection, step.device())),
      kernel_(kernel_for(step.context(), shape_, projection.tilt())),
      geometry_(step.table(projection.table())) {}

int Backprojector::most_views() const { return shape_.kind == Kind::vectors ? most_cpu_views : most_tiled_views; }

void Backprojector::enqueue(const FilteredViews& views, const std::function<void(double)>& reached) const {
  const Piece& out = step_.outputs()[0];
  Index first{};
  Index blocks{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t side = shape_.block.at(axis);
    first.at(axis) = out.region().start.at(axis) / side * side;
    blocks.at(axis) = divide_up(out.region().end(axis) - first.at(axis), side);
  }

  const bool adds =
      step_.adds() || views.first_view != (step_.inputs().empty() ? 0 : step_.inputs()[0].region().start[2]);
  // Launches share out the layers along y and not the views, so that the volume is read and written once a batch.
  const std::int64_t layers = blocks[1];
  const std::int64_t per_layer = out.region().size[0] * out.region().size[2] * shape_.block[1] * views.count;
  const std::int64_t launches =
      divide_up(layers * per_layer, updates_per_unit_and_launch * step_.device().compute_units);
  const std::int64_t each = divide_up(layers, launches);
  for (std::int64_t layer = 0; layer < layers; layer += each) {
    blocks[1] = std::min(each, layers - layer);
    const Batch batch{views.first_view,
                      views.count,
                      adds ? 1 : 0,
                      static_cast<int>(first[0]),
                      static_cast<int>(first[1] + layer * shape_.block[1]),
                      static_cast<int>(first[2])};
    step_.launch(kernel_, {.size = launch_size(shape_, blocks)}, reads(views.buffer), views.layout, reads(geometry_),
                 batch, !adds && layer == 0 ? overwrites(out) : updates(out), out.window());
    reached(static_cast<double>(layer + blocks[1]) / static_cast<double>(layers));
  }
}

}  // namespace clvox::detail
