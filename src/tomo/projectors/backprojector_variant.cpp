#include "tomo/projectors/backprojector_variant.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

BackprojectorVariant::Kind kind_for(const DeviceInfo& device, Tilt tilt) {
  using Kind = BackprojectorVariant::Kind;
  return device.type == DeviceType::cpu ? Kind::vectors : tilt == Tilt::none ? Kind::upright : Kind::tiled;
}

// Unset if a group of `items` cannot take the block, or if most of that would be outside a thin volume.
std::optional<std::array<double, 2>> footprint_of(const Index& block, std::int64_t items,
                                                  const VoxelProjection& projection, const DeviceInfo& device) {
  if (block[1] >= 2 * projection.volume_size()[1] || std::cmp_greater(items, device.largest_group)) return std::nullopt;
  const auto footprint = projection.largest_footprint(block);
  return footprint && std::max((*footprint)[0], (*footprint)[1]) <= 256 ? footprint : std::nullopt;
}

// The PER_ROW of backproject_upright.cl that suits the volume's middle.
int voxels_per_row(const VoxelProjection& projection) {
  const ProjectionMatrix& matrix = projection.matrices().front();
  const double rows = std::abs(matrix[1][1] / matrix[2][3]);
  return rows > 1.6 ? 0 : rows > 2 / 3.0 ? 1 : rows > 1 / 3.0 ? 2 : 4;
}

std::optional<BackprojectorVariant> upright_variant(const KernelChoice& choice, const VoxelProjection& projection,
                                                    const DeviceInfo& device) {
  constexpr std::uint64_t other_bytes = 2200;
  constexpr std::uint64_t most_bytes = 30 << 10;  // With more, too few groups would run at once.
  const Index block{choice[0], choice[1], choice[2]};
  const std::int64_t items = block[0] * block[2] / choice[3];
  const auto footprint =
      projection.tilt() == Tilt::none ? footprint_of(block, items, projection, device) : std::nullopt;
  if (!footprint) return std::nullopt;
  // The kernel widens a footprint by 1/16 of a pixel each way, starts it at a multiple of four columns, needs the
  // column and the row after the last, and for runs one more row each way.
  const int per_row = voxels_per_row(projection);
  const auto width = round_up(static_cast<std::int64_t>(std::ceil((*footprint)[0] + 0.25)) + 5, 4);
  const auto height =
      round_up(static_cast<std::int64_t>(std::ceil((*footprint)[1] + 0.25)) + (per_row == 0 ? 2 : 4), 4);
  // Rows start in different banks, so that a square of work-items reads several at once.
  std::int64_t pitch = width;
  while (pitch % 16 == 0 || pitch % 32 == 4 || pitch % 32 == 28) pitch += 4;
  const auto bytes = static_cast<std::uint64_t>(height * pitch) * sizeof(float);
  const std::uint64_t room = std::min(local_memory_for(device, items), most_bytes);
  if (width > 4 * items || bytes + other_bytes > room) return std::nullopt;
  return BackprojectorVariant{.kind = BackprojectorVariant::Kind::upright,
                              .block = block,
                              .patch_width = static_cast<int>(width),
                              .patch_height = static_cast<int>(height),
                              .patch_pitch = static_cast<int>(pitch),
                              .patches = 2 * bytes + other_bytes > room ? 1 : 2,
                              .registers = choice[4],
                              .columns = choice[3],
                              .per_row = per_row};
}

std::optional<BackprojectorVariant> default_upright_variant(const VoxelProjection& projection,
                                                            const DeviceInfo& device) {
  // Two columns share the work of copying a patch.
  const bool two = has_many_registers(device);
  for (const KernelChoice& choice : {KernelChoice{16, 32, 16, two ? 2 : 1, two ? 128 : 0},
                                     {16, 16, 16, two ? 2 : 1, two ? 96 : 0},
                                     {8, 32, 8, 1, 0},
                                     {8, 16, 8, 1, 0}}) {
    if (auto variant = upright_variant(choice, projection, device)) return variant;
  }
  return std::nullopt;
}

std::optional<BackprojectorVariant> tiled_variant(const KernelChoice& choice, const VoxelProjection& projection,
                                                  const DeviceInfo& device) {
  const Index block{choice[0], choice[1], choice[2]};
  const int patches = choice[3];
  const std::int64_t items = block[0] * block[2];
  const auto footprint = footprint_of(block, items, projection, device);
  if (!footprint) return std::nullopt;
  // The kernel widens a footprint by 1/16 of a pixel each way, and needs the column after the last too.
  const auto columns = static_cast<unsigned>(std::ceil((*footprint)[0] + 0.25)) + 2;
  const auto rows = static_cast<std::int64_t>(std::ceil((*footprint)[1] + 0.25)) + 1;
  const auto width = static_cast<std::int64_t>(std::bit_ceil(std::max(columns, 16U)));
  if (width > items) return std::nullopt;
  const std::int64_t height = round_up(rows, std::max<std::int64_t>(items / width, 8));
  // Rows that start half the banks apart let a square of work-items read two of them at once.
  const std::int64_t pitch = round_up(columns + 8, 16) - 8;
  if (patches * height * pitch * sizeof(cl_float2) + most_tiled_views * sizeof(cl_int4) >=
      local_memory_for(device, items))
    return std::nullopt;
  return BackprojectorVariant{BackprojectorVariant::Kind::tiled,
                              block,
                              static_cast<int>(width),
                              static_cast<int>(height),
                              static_cast<int>(pitch),
                              patches,
                              choice[4]};
}

std::optional<BackprojectorVariant> level_variant(const VoxelProjection& projection, const DeviceInfo& device) {
  constexpr int patch_lines = 1536;
  if (!projection.level() || device.largest_group < level_group_items) return std::nullopt;
  const Index block{64, 1, 64};
  const double footprint = projection.largest_footprint(block).value()[0];
  if (footprint > 380) return std::nullopt;
  const auto width = static_cast<int>(round_up(static_cast<std::int64_t>(footprint) + 3, 32));
  return BackprojectorVariant{BackprojectorVariant::Kind::level, block, width, patch_lines / width};
}

// Copying a patch pays only if most of its pixels are read. The upright kernel's take half the bytes.
bool is_worth_copying(const BackprojectorVariant& variant) {
  const double per_voxel = variant.kind == BackprojectorVariant::Kind::upright ? 1.7 : 1;
  return variant.patch_height * variant.patch_pitch <=
         per_voxel * static_cast<double>(Region{.size = variant.block}.count());
}

}  // namespace

std::optional<BackprojectorVariant> backprojector_variant(BackprojectorVariant::Kind kind,
                                                          const VoxelProjection& projection, const DeviceInfo& device) {
  if (kind == BackprojectorVariant::Kind::vectors) return BackprojectorVariant{kind, {64, 16, 8}};
  if (kind == BackprojectorVariant::Kind::level) return level_variant(projection, device);
  if (kind == BackprojectorVariant::Kind::upright) return default_upright_variant(projection, device);
  if (kind == BackprojectorVariant::Kind::direct) {
    const int side = device.largest_group >= 128 ? 16 : device.largest_group >= 64 ? 8 : 1;
    const std::int64_t slices = projection.volume_size()[1];
    const int height = slices == 1 ? 1 : slices <= 4 ? 4 : 8;
    // Left alone, NVIDIA's compiler takes so few registers that each load waits for the one before.
    return BackprojectorVariant{
        .kind = kind, .block = {side, height, std::min(side, 8)}, .registers = limits_registers(device) ? 64 : 0};
  }
  // Groups wait at their barriers, so it takes four at once to keep local memory busy.
  const int registers = !limits_registers(device) ? 0 : projection.tilt() == Tilt::perspective ? 80 : 64;
  for (const KernelChoice& choice : {KernelChoice{16, 32, 16, 2, registers},
                                     {16, 32, 16, 1, registers},
                                     {16, 16, 16, 2, 0},
                                     {16, 16, 16, 1, 0},
                                     {8, 32, 8, 2, 0},
                                     {8, 16, 8, 2, 0}}) {
    if (auto variant = tiled_variant(choice, projection, device)) return variant;
  }
  return std::nullopt;
}

std::optional<BackprojectorVariant> backprojector_variant(const KernelChoice& choice, const VoxelProjection& projection,
                                                          const DeviceInfo& device) {
  const BackprojectorVariant::Kind kind = kind_for(device, projection.tilt());
  if (kind == BackprojectorVariant::Kind::tiled) return tiled_variant(choice, projection, device);
  if (kind == BackprojectorVariant::Kind::upright) return upright_variant(choice, projection, device);
  return BackprojectorVariant{BackprojectorVariant::Kind::vectors, {choice[0], choice[1], choice[2]}};
}

std::string backprojection_choice(const DeviceInfo& device, Tilt tilt) {
  if (kind_for(device, tilt) == BackprojectorVariant::Kind::upright) return "backproject_upright";
  constexpr std::array stances{"upright", "tilted", "oblique"};
  return std::string(device.type == DeviceType::cpu ? "backproject_vectors, " : "backproject_tiled, ") +
         stances.at(static_cast<std::size_t>(tilt));
}

std::vector<KernelChoice> backprojection_candidates(const DeviceInfo& device, Tilt tilt) {
  if (device.type == DeviceType::cpu) return {{32, 16, 16}, {64, 32, 4}, {64, 8, 16}, {128, 16, 4}, {16, 32, 16}};
  std::vector<KernelChoice> variants{{16, 32, 16, 1, 64}, {16, 32, 16, 2, 80}, {16, 32, 16, 2, 64}, {16, 32, 16, 1, 80},
                                     {16, 16, 16, 2, 48}, {16, 32, 16, 1, 0},  {16, 16, 16, 2, 0},  {16, 32, 16, 2, 0},
                                     {16, 16, 16, 1, 0},  {32, 32, 16, 1, 0},  {32, 16, 16, 2, 0},  {16, 32, 8, 1, 0},
                                     {16, 16, 8, 2, 0},   {8, 32, 8, 1, 0},    {8, 16, 8, 2, 0}};
  if (tilt == Tilt::none) {
    variants = {{16, 32, 16, 2, 128}, {16, 32, 16, 1, 80}, {16, 16, 16, 2, 96}, {16, 32, 16, 1, 0}, {16, 32, 16, 2, 0},
                {16, 16, 16, 1, 0},   {16, 16, 16, 2, 0},  {16, 32, 8, 1, 0},   {8, 32, 8, 1, 0},   {8, 16, 8, 1, 0}};
  }
  std::erase_if(variants, [&](const KernelChoice& variant) {
    return std::cmp_greater(variant[0] * variant[2], device.largest_group) ||
           (variant[4] != 0 && !limits_registers(device));
  });
  return variants;
}

BackprojectorVariant best_backprojector_variant(const Context& context, const VoxelProjection& projection,
                                                const DeviceInfo& device) {
  const auto choice = Tuning::of(context).find(backprojection_choice(device, projection.tilt()),
                                               backprojection_candidates(device, projection.tilt()));
  using Kind = BackprojectorVariant::Kind;
  auto variant = device.type == DeviceType::cpu ? std::nullopt : level_variant(projection, device);
  if (!variant && choice) variant = backprojector_variant(*choice, projection, device);
  if (variant) return *variant;
  variant = backprojector_variant(kind_for(device, projection.tilt()), projection, device);
  return variant && is_worth_copying(*variant) ? *variant : *backprojector_variant(Kind::direct, projection, device);
}

}  // namespace clvox::detail
