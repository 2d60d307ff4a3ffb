#pragma once

#include <cstdint>
#include <memory>

#include "clvox/image/call.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox {

namespace detail {
struct AccumulatorState;
}  // namespace detail

/// What the ramp is multiplied by, from the sharpest to the smoothest.
enum class RampWindow { ram_lak, shepp_logan, cosine, hamming, hann };

/// Both weightings apply only to scans that need them, and a notice says when they do.
struct FdkOptions {
  bool short_scan_weights{true};          ///< Parker's, if the views leave a gap of 20° or more.
  bool displaced_detector_weights{true};  ///< If the axis is well off the detector's middle.
  RampWindow window{};
  double cutoff{1};  ///< Where the window ends, as a part of the highest frequency.
  /// For an object that is wider than the detector: the part of a row's width, 0 to 1, over which it fades at each end.
  double truncation_padding{};
  bool mask{};  ///< Sets voxels outside the field of view to 0.
};

/// Reconstructs attenuation per unit length on `volume` by filtered backprojection, as RTK's FDK does. With parallel
/// rays, or one row, that is plain FBP.
///
/// `projections` holds line integrals of any pixel type: u and v along its first two axes, in physical coordinates,
/// and one view per slice. The result is float32.
/// @throws InvalidArgument if the numbers of views differ, the orbit is no circle about y, the detector is cylindrical,
/// or the axis misses it.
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

/// The centred grid that covers the scan's field of view at the detector's resolution.
CLVOX_API Grid field_of_view(const Grid& projections, const Geometry& geometry);

}  // namespace clvox
