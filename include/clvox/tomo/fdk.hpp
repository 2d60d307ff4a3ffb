#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "clvox/image/call.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox {

namespace detail {
struct AccumulatorState;
}  // namespace detail

/// What the ramp is multiplied by, from the sharpest to the smoothest.
enum class RampWindow { ram_lak, shepp_logan, cosine, hamming, hann };

/// How the filtered views are summed.
enum class FdkMethod {
  automatic,  ///< The faster of the two. It is `direct` with FdkOptions::plain, and in an FdkAccumulator.
  direct,     ///< Each voxel adds up its value in each view.
  fourier,    ///< By Fourier transforms, for parallel rays that lie in the volume's slices across y.
};

struct FdkOptions {
  bool short_scan_weights{true};          ///< False: the views of a cone beam count as going all the way round.
  bool displaced_detector_weights{true};  ///< False: the detector counts as reaching equally far to both sides.
  RampWindow window{};
  double cutoff{1};  ///< Where the window ends, as a part of the highest frequency.
  /// RTK's padding for an object that is wider than the detector: the part of a row's width, 0 to 1, over which it
  /// fades at each end. Unset: a row that does not end in air is continued to where the object seems to end.
  std::optional<double> truncation_padding{};
  /// Sets the voxels to 0 whose rays were not measured from all sides. Unset: it does.
  std::optional<bool> mask{};
  /// Gives RTK's numbers: Parker's weights from a gap of 20°, those for a displaced detector from a tenth of its width,
  /// voxels that are points, RTK's scale for a tilted axis, and no padding or mask unless they are set above.
  bool plain{};
  bool line_integrals{};  ///< The views are line integrals, even if they are integers or look like a detector's counts.
  FdkMethod method{};     ///< Large scans with parallel rays are many times as fast by FdkMethod::fourier.
};

/// Reconstructs attenuation per unit length on `volume` by Feldkamp, Davis and Kress's filtered backprojection. With
/// parallel rays, or one row, that is plain FBP.
///
/// `projections` holds line integrals: u and v along its first two axes, in physical coordinates, and one view per
/// slice. Each ray is weighted by how often it was measured, so the views may have any arc from half a turn, and gaps,
/// and the detector may be off the axis. A voxel that is larger than the pixels is the mean over its extent, and a ray
/// that is not finite the mean of its neighbours in the row. The result is float32.
/// @throws InvalidArgument if the numbers of views differ, the orbit is no circle about y or leaves out over 10° of
/// half a turn, the detector is cylindrical, the axis misses it, the volume is outside the field of view, or the views
/// look like counts.
CLVOX_API AnyImage fdk(const AnyImage& projections, const Geometry& geometry, const Grid& volume,
                       const FdkOptions& options = {}, const Call& call = {});

/// fdk() for views that arrive in batches. The geometry is that of the whole scan, since each view's weight depends on
/// the others' angles.
class CLVOX_API FdkAccumulator {
 public:
  /// `detector` is the grid of a view, or of a stack of them. @throws InvalidArgument as fdk() does.
  FdkAccumulator(const Context& context, const Grid& detector, const Geometry& geometry, const Grid& volume,
                 const FdkOptions& options = {});

  /// Adds the views from number `first_view` on, one per slice. Batches may come in any order. After a cancelled call
  /// the volume is undefined.
  /// @throws InvalidArgument if they have another size than the detector, or one has been added before.
  void add(const AnyImage& views, std::int64_t first_view, const Call& call = {});

  std::int64_t missing_views() const;
  /// The sum so far. Later batches write to the same pixels.
  const AnyImage& volume() const;

 private:
  std::shared_ptr<detail::AccumulatorState> state_;
};

/// The grid that covers the scan's field of view at the detector's resolution. It is centred on the axis, and along
/// the axis on the detector's rows.
CLVOX_API Grid field_of_view(const Grid& projections, const Geometry& geometry);
/// The same, but with `options.plain` it is centred on the isocentre, and reaches equally far up and down.
CLVOX_API Grid field_of_view(const Grid& projections, const Geometry& geometry, const FdkOptions& options);

}  // namespace clvox
