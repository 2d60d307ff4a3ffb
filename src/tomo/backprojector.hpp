#pragma once

// Voxel-driven backprojection with FDK's distance weight.

#include <functional>
#include <optional>

#include "plan/step.hpp"
#include "tomo/filtered_views.hpp"
#include "tomo/voxel_projection.hpp"

namespace clvox::detail {

struct BackprojectorShape {
  enum class Kind {
    tiled,    ///< For GPUs, if the detector under a block fits in local memory.
    vectors,  ///< For CPUs.
    direct,   ///< For anything.
  };
  Kind kind{};
  Index block{};  ///< The voxels of one work-group.
  // For the tiled kernel only.
  int patch_width{};
  int patch_height{};
  int patch_pitch{};
};

/// The shape of that kind for the device, if it can run there.
std::optional<BackprojectorShape> backprojector_shape(BackprojectorShape::Kind kind, const VoxelProjection& projection,
                                                      const DeviceInfo& device);
/// The tiled shape with these blocks, if their patches fit.
std::optional<BackprojectorShape> tiled_shape(const Index& block, const VoxelProjection& projection,
                                              const DeviceInfo& device);

/// For Plan::effort. A block that a region only touches costs as much as one that it fills.
double backprojection_effort(const Region& out, std::size_t views);

/// Backprojects batches of views into a step's output.
class Backprojector {
 public:
  /// Without `shape` the device decides.
  Backprojector(Step& step, const VoxelProjection& projection, const std::optional<BackprojectorShape>& shape = {});

  /// The most that a batch may have.
  int most_views() const;

  /// The scan's first views overwrite the volume, and later ones add to it. `reached` is told the fraction of the batch
  /// that has been enqueued.
  void enqueue(const FilteredViews& views, const std::function<void(double)>& reached) const;

 private:
  Step& step_;
  BackprojectorShape shape_;
  Kernel kernel_;
  Buffer geometry_;
};

}  // namespace clvox::detail
