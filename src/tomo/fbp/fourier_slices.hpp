#pragma once

// Backprojection of parallel rays in N² log N steps a slice, where direct sums take N³.
//
// A view adds to a slice a function that changes along one direction only. Its spectrum lies on a line through the
// origin, a spoke. Each cell of a grid gathers the samples of the spokes near it through a smooth window. The grid's
// inverse transform, divided by the window's, is then the sum of all views. The samples include the spectrum of linear
// interpolation, so the result is that of direct sums, but for the faint part of it that lies beyond the last bin used.

#include <array>
#include <cstdint>
#include <string_view>

#include "plan/step.hpp"
#include "tomo/fbp/structs.h"
#include "tomo/projectors/filtered_views.hpp"
#include "tomo/projectors/voxel_projection.hpp"

namespace clvox::detail {

/// The sizes that the method works in, for a projection whose rays are in_slices().
struct FourierSizes {
  explicit FourierSizes(const VoxelProjection& projection);

  /// The time that a slice takes, as the voxels and views that direct sums would do in it.
  double cost() const;
  /// The two buffers for that many slices at once.
  std::array<std::uint64_t, 2> buffer_bytes(std::int64_t slices) const;
  std::uint64_t bytes(std::int64_t slices) const { return buffer_bytes(slices)[0] + buffer_bytes(slices)[1]; }
  /// How many of `slices` to take at once in about that much memory. At least two.
  std::int64_t slices_in(std::uint64_t room, std::int64_t slices) const;

  std::int64_t views;
  std::int64_t depth;   ///< Of the volume.
  std::int64_t length;  ///< Of a view's line, so that none of its repetitions lands on the volume.
  std::int64_t reach;   ///< The last bin that is used.
  std::int64_t cells_x;
  std::int64_t cells_z;
};

/// Backprojects the views of a step's first input into its output, a slab of slices across y at a time.
class FourierSlices {
 public:
  FourierSlices(Step& step, const VoxelProjection& projection, const FourierSizes& sizes, std::int64_t most_slices);

  /// Takes from a batch of views what the slab needs.
  void take(const FilteredViews& views, const Region& slab) const;
  /// Fills the slab, after all views have been taken.
  void finish(const Region& slab, Share share) const;

 private:
  SliceSlab described(const Region& slab) const;
  Kernel kernel_named(std::string_view name) const;
  void gather(const SliceSlab& slab, Share share) const;

  Step& step_;
  FourierSizes sizes_;
  int pairs_;
  int first_view_;
  int views_;
  Buffer first_;   ///< The views' lines, and then the grids.
  Buffer second_;  ///< The samples, and then the turned grids.
  Buffer geometry_;
  Buffer gains_;
  Buffer along_x_;
  Buffer along_z_;

  struct Spokes {
    Buffer sorted, firsts;
    int bins;
    cl_float4 farthest;
  };
  Spokes spokes_of(const VoxelProjection& projection) const;
  Spokes spokes_;
};

}  // namespace clvox::detail
