#include "tomo/projectors/backprojector.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "image/checks.hpp"
#include "plan/launches.hpp"
#include "plan/tuning.hpp"
#include "runtime/programs/library_kernels.hpp"
#include "tomo/projectors/structs.h"

namespace clvox::detail {
namespace {

using Kind = BackprojectorVariant::Kind;

constexpr int most_cpu_views = 64;  // The rows under a layer of blocks then stay in the shared cache.
constexpr std::int64_t updates_per_unit_and_launch = 1 << 28;

std::int64_t items_of(const BackprojectorVariant& variant) {
  if (variant.kind == Kind::vectors) return 1;
  return variant.kind == Kind::level ? level_group_items : variant.block[0] * variant.block[2] / variant.columns;
}

Kernel kernel_for(const Context& context, const BackprojectorVariant& variant, Tilt tilt) {
  constexpr std::array kinds{"tiled", "vectors", "direct", "level", "upright"};  // In the order of Kind.
  const std::string name = std::string("backproject_") + kinds.at(static_cast<std::size_t>(variant.kind));
  const Defines defines{
      {"BLOCK_X", variant.block[0]},    {"BLOCK_Y", variant.block[1]},        {"BLOCK_Z", variant.block[2]},
      {"TILT", static_cast<int>(tilt)}, {"PATCH_WIDTH", variant.patch_width}, {"PATCH_HEIGHT", variant.patch_height},
      {"PITCH", variant.patch_pitch},   {"PATCHES", variant.patches},         {"MOST_VIEWS", most_tiled_views},
      {"COLUMNS", variant.columns},     {"PER_ROW", variant.per_row}};
  return kernel_in_registers(context, "tomo/projectors/" + name + ".cl", name, defines, variant.registers,
                             items_of(variant));
}

Launch launch_of(const BackprojectorVariant& variant, const Index& voxels) {
  const auto [x, y, z] = variant.block;
  const std::int64_t items = items_of(variant);
  return {.size = {voxels[0] / x * items, voxels[2] / z, voxels[1] / y}, .group = {items, 1, 1}};
}

std::vector<float> floats_of(const std::vector<HalfSpace>& field) {
  std::vector<float> numbers;
  for (const HalfSpace& limit : field) numbers.insert(numbers.end(), limit.begin(), limit.end());
  return numbers;
}

BackprojectorVariant chosen_variant(const Step& step, const VoxelProjection& projection) {
  const auto pick = Tuning::of(step.context()).forced<BackprojectorPicker>();
  return pick ? (*pick)(projection) : best_backprojector_variant(step.context(), projection, step.device());
}

}  // namespace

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

Workload backprojection_workload(const Grid& volume, std::size_t views) {
  constexpr double steps_per_update = 4;
  return {steps_per_update * static_cast<double>(volume.count()) * static_cast<double>(views),
          fmt::format("it adds {} views to {} voxels: use fewer or larger voxels", views, describe_size(volume))};
}

Backprojector::Backprojector(Step& step, const VoxelProjection& projection, const std::vector<HalfSpace>& field)
    : step_(step),
      variant_(chosen_variant(step, projection)),
      kernel_(kernel_for(step.context(), variant_, projection.tilt())),
      geometry_(step.table(projection.table())),
      limits_(static_cast<int>(field.size())),
      field_(field.empty() ? geometry_ : step.table(floats_of(field))) {}

int Backprojector::batch_size(std::int64_t all, std::uint64_t fitting) const {
  const int most = variant_.kind == Kind::vectors ? most_cpu_views : most_tiled_views;
  const auto each = static_cast<std::int64_t>(std::clamp<std::uint64_t>(fitting, 1, most));
  return static_cast<int>(divide_up(all, divide_up(all, each)));
}

void Backprojector::enqueue(const FilteredViews& views, Share share) const {
  const Piece& out = step_.outputs()[0];
  Region covered;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t side = variant_.block.at(axis);
    const std::int64_t first = out.region().start.at(axis) / side * side;
    covered = covered.with(axis, first, round_up(out.region().end(axis) - first, side));
  }

  const bool adds =
      step_.adds() || views.first_view != (step_.inputs().empty() ? 0 : step_.inputs()[0].region().start[2]);
  // Launches share out the voxels and not the views, so that the volume is read and written once a batch.
  const std::int64_t updates_at_once =
      work_per_launch(step_.device(), updates_per_unit_and_launch) / (variant_.kind == Kind::direct ? 2 : 1);
  const auto launch = [&](const Region& part) {
    const ViewBatch batch{views.first_view,
                          views.count,
                          adds ? 1 : 0,
                          static_cast<int>(part.start[0]),
                          static_cast<int>(part.start[1]),
                          static_cast<int>(part.start[2]),
                          limits_};
    step_.launch(kernel_, launch_of(variant_, part.size), reads(views.buffer), views.layout, reads(geometry_), batch,
                 reads(field_), !adds && part.start == covered.start ? overwrites(out) : updates(out), out.window());
  };
  step_.for_each_part(covered, even_cut(covered, variant_.block, updates_at_once / views.count), launch, share);
}

}  // namespace clvox::detail
