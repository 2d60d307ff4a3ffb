#include "tomo/projectors/backprojector_variant.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "engines/fft/trial.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

BackprojectorVariant::Kind kind_for(const DeviceInfo& device) {
  return device.type == DeviceType::cpu ? BackprojectorVariant::Kind::vectors : BackprojectorVariant::Kind::tiled;
}

std::optional<BackprojectorVariant> tiled_variant(const KernelChoice& choice, const VoxelProjection& projection,
                                                  const DeviceInfo& device) {
  const Index block{choice[0], choice[1], choice[2]};
  const int patches = choice[3];
  if (block[1] >= 2 * projection.volume_size()[1]) return std::nullopt;  // Most of it would be outside a thin volume.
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
  if (patches * height * pitch * sizeof(cl_float2) + most_tiled_views * sizeof(cl_int4) >= local_memory_for_two(device))
    return std::nullopt;
  return BackprojectorVariant{BackprojectorVariant::Kind::tiled,
                              block,
                              static_cast<int>(width),
                              static_cast<int>(height),
                              static_cast<int>(pitch),
                              patches,
                              choice[4]};
}

}  // namespace

std::optional<BackprojectorVariant> backprojector_variant(BackprojectorVariant::Kind kind,
                                                          const VoxelProjection& projection, const DeviceInfo& device) {
  if (kind == BackprojectorVariant::Kind::vectors) return BackprojectorVariant{kind, {64, 16, 8}};
  if (kind == BackprojectorVariant::Kind::direct) {
    const std::int64_t side = device.largest_group >= 256 ? 16 : device.largest_group >= 64 ? 8 : 1;
    const bool thin = projection.volume_size()[1] < 4;
    return BackprojectorVariant{.kind = kind,
                                .block = {trial("T_BX", static_cast<int>(side)), trial("T_BY", thin ? 1 : 8),
                                          trial("T_BZ", static_cast<int>(thin ? 2 * side : side))},
                                .registers = trial("T_REG", 0)};
  }
  if (trial("T_TX", 0) != 0) {
    return tiled_variant({trial("T_TX", 0), trial("T_TY", 0), trial("T_TZ", 0), trial("T_TP", 0), trial("T_REG", 0)},
                         projection, device);
  }
  // Groups wait at their barriers, so it takes four at once to keep local memory busy.
  const int registers = !limits_registers(device) ? 0 : projection.tilt() == Tilt::perspective ? 80 : 64;
  for (const KernelChoice& choice : {KernelChoice{16, 32, 16, 2, registers},
                                     {16, 32, 16, 1, registers},
                                     {16, 16, 16, 2, 0},
                                     {8, 32, 8, 2, 0},
                                     {8, 16, 8, 2, 0}}) {
    if (auto variant = tiled_variant(choice, projection, device)) return variant;
  }
  return std::nullopt;
}

std::optional<BackprojectorVariant> backprojector_variant(const KernelChoice& choice, const VoxelProjection& projection,
                                                          const DeviceInfo& device) {
  if (kind_for(device) == BackprojectorVariant::Kind::tiled) return tiled_variant(choice, projection, device);
  return BackprojectorVariant{BackprojectorVariant::Kind::vectors, {choice[0], choice[1], choice[2]}};
}

std::string backprojection_choice(const DeviceInfo& device, Tilt tilt) {
  constexpr std::array stances{"upright", "tilted", "oblique"};
  return std::string(device.type == DeviceType::cpu ? "backproject_vectors, " : "backproject_tiled, ") +
         stances.at(static_cast<std::size_t>(tilt));
}

std::vector<KernelChoice> backprojection_candidates(const DeviceInfo& device) {
  if (device.type == DeviceType::cpu) return {{32, 16, 16}, {64, 32, 4}, {64, 8, 16}, {128, 16, 4}, {16, 32, 16}};
  std::vector<KernelChoice> variants{{16, 32, 16, 1, 64}, {16, 32, 16, 2, 80}, {16, 32, 16, 2, 64}, {16, 32, 16, 1, 80},
                                     {16, 16, 16, 2, 48}, {16, 32, 16, 1, 0},  {16, 16, 16, 2, 0},  {16, 32, 16, 2, 0},
                                     {16, 16, 16, 1, 0},  {32, 32, 16, 1, 0},  {32, 16, 16, 2, 0},  {16, 32, 8, 1, 0},
                                     {16, 16, 8, 2, 0},   {8, 32, 8, 1, 0},    {8, 16, 8, 2, 0}};
  std::erase_if(variants, [&](const KernelChoice& variant) {
    return std::cmp_greater(variant[0] * variant[2], device.largest_group) ||
           (variant[4] != 0 && !limits_registers(device));
  });
  return variants;
}

BackprojectorVariant best_backprojector_variant(const Context& context, const VoxelProjection& projection,
                                                const DeviceInfo& device) {
  const auto choice =
      Tuning::of(context).find(backprojection_choice(device, projection.tilt()), backprojection_candidates(device));
  auto variant = choice ? backprojector_variant(*choice, projection, device) : std::nullopt;
  if (!variant && trial("T_DIRECT", 0) == 0) variant = backprojector_variant(kind_for(device), projection, device);
  return variant ? *variant : *backprojector_variant(BackprojectorVariant::Kind::direct, projection, device);
}

}  // namespace clvox::detail
