#pragma once

// Which backprojection kernel serves a scan on a device, and in what blocks.

#include <optional>

#include "plan/tuning.hpp"
#include "tomo/projectors/voxel_projection.hpp"

namespace clvox::detail {

/// The most views of one launch of a kernel that copies patches.
constexpr int most_tiled_views = 256;
/// ITEMS in kernels/tomo/projectors/backproject_level.cl.
constexpr int level_group_items = 256;

struct BackprojectorVariant {
  enum class Kind {
    tiled,    ///< For GPUs, if the detector under a block fits in local memory.
    vectors,  ///< For CPUs.
    direct,   ///< For anything.
    level,    ///< For GPUs, if the projection is level().
    upright,  ///< As `tiled`, but only without any tilt.
  };
  Kind kind{};
  Index block{};  ///< The voxels of one work-group.
  // For the kernels that copy patches.
  int patch_width{};
  int patch_height{};
  int patch_pitch{};
  int patches{};    ///< With two a view takes one barrier, and with one it takes two.
  int registers{};  ///< See kernels/tomo/projectors/group.cl.
  int columns{1};   ///< Of voxels, for each work-item.
  int per_row{};    ///< See kernels/tomo/projectors/backproject_upright.cl.
};

/// The backprojector's variant of that kind for the device, if it can run there.
std::optional<BackprojectorVariant> backprojector_variant(BackprojectorVariant::Kind kind,
                                                          const VoxelProjection& projection, const DeviceInfo& device);
/// The variant that one of backprojection_candidates() stands for, if its patches fit.
std::optional<BackprojectorVariant> backprojector_variant(const KernelChoice& choice, const VoxelProjection& projection,
                                                          const DeviceInfo& device);

/// The name under which `clvox tune` chooses a block, and on a GPU then the patches or the columns, and the registers.
std::string backprojection_choice(const DeviceInfo& device, Tilt tilt);
std::vector<KernelChoice> backprojection_candidates(const DeviceInfo& device, Tilt tilt);

/// The tuned variant if it serves this scan, else the device's default.
BackprojectorVariant best_backprojector_variant(const Context& context, const VoxelProjection& projection,
                                                const DeviceInfo& device);

}  // namespace clvox::detail
