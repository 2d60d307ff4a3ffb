#pragma once

// Voxel-driven backprojection with FDK's distance weight.

#include <functional>

#include "plan/step.hpp"
#include "plan/workload.hpp"
#include "tomo/projectors/backprojector_variant.hpp"
#include "tomo/projectors/filtered_views.hpp"

namespace clvox::detail {

/// The Plan::effort of backprojecting into a region. A block that a region only touches costs as much as one that it
/// fills.
double backprojection_effort(const Region& out, std::size_t views);

/// The Plan::workload of backprojecting that many views into a volume.
Workload backprojection_workload(const Grid& volume, std::size_t views);

/// Picks the backprojector's variant for a scan. Tests force one of these, since a variant suits only some scans.
using BackprojectorPicker = std::function<BackprojectorVariant(const VoxelProjection&)>;

/// Backprojects batches of views into a step's output.
class Backprojector {
 public:
  /// Voxels outside any half space of `field`, by their indices, may be left without the views.
  Backprojector(Step& step, const VoxelProjection& projection, const std::vector<HalfSpace>& field = {});

  /// The views of each batch, so that `all` make even batches of at most `fitting`, or of one.
  int batch_size(std::int64_t all, std::uint64_t fitting) const;

  /// The scan's first views overwrite the volume, and later ones add to it.
  void enqueue(const FilteredViews& views, Share share) const;

 private:
  Step& step_;
  BackprojectorVariant variant_;
  Kernel kernel_;
  Buffer geometry_;
  int limits_;
  Buffer field_;
};

}  // namespace clvox::detail
