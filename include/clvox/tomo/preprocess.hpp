#pragma once

#include <array>
#include <optional>
#include <vector>

#include "clvox/image/call.hpp"
#include "clvox/tomo/geometry.hpp"

namespace clvox {

/// Pixels of the detector, counted from its first: column, then row.
struct DetectorBox {
  std::array<int, 2> first{};
  std::array<int, 2> size{};
};

/// Paganin's phase retrieval, for an object of one material. The geometry's lengths must be millimetres.
struct PaganinOptions {
  double delta_over_beta{};
  double energy{};                   ///< In keV.
  std::optional<double> distance{};  ///< From the object to the detector. Unset: the cone beam's.
};

/// docs/scans.md has the order of the steps. The projections are counts if there is a flat, a level for it, or air.
/// Otherwise they are transmissions if they are 1, or 100, in air and less behind the object, and else line integrals.
struct PreprocessOptions {
  std::optional<AnyImage> flats{};  ///< Frames of the open beam, which are averaged, but for failed ones.
  std::optional<AnyImage> darks{};
  std::optional<double> flat_level{};  ///< For where there are no such frames.
  double dark_level{};
  std::optional<DetectorBox> air{};  ///< Nothing is ever in front of it. Each view is divided by its mean there.
  /// A frame that is not 0 at pixels to replace by their neighbours' median. Those with no counts, no flat or no
  /// finite value always are.
  std::optional<AnyImage> bad_pixels{};
  /// So are pixels that differ from that median by more than this, in transmission or in line integrals. 0: only
  /// zingers.
  double outlier_threshold{};
  std::optional<DetectorBox> crop{};
  PerAxis<int> bin{1};  ///< Columns and rows that are averaged. Those that fill no bin are dropped.
  std::optional<PaganinOptions> paganin{};
  /// Removes stripes of up to this many pixels, after binning, which would become rings. 0: none.
  int stripe_width{};
  /// Against beam hardening: a line integral p becomes c[0] + c[1]·p + c[2]·p² + ...
  std::vector<double> hardening{};

  bool line_integrals{};  ///< That is what the frames are, even if they are integers or look like counts.
  /// Without an `outlier_threshold`: replaces counts that are far above those around them, in their own view and in
  /// the next, as a stray particle leaves them.
  bool remove_zingers{true};
  /// Checks nothing against the data, and keeps failed flats, darks and views, erratic columns and zingers.
  bool as_is{};

  /// For a beam that drifts: when each flat was taken, counted in views, such as -0.5 before the first. Flats of one
  /// time are averaged, and each view's flat is interpolated between those before and after it.
  std::vector<double> flat_times{};
  /// Instead, for an air scan: the gantry angle of each flat, in degrees. They are interpolated round the circle.
  std::vector<double> flat_angles{};
  /// Each view's open beam as a multiple of the flat, as a dose monitor gives it.
  std::vector<double> exposures{};
  /// Subtracts scatter from counts. A ray of primary counts P, transmission T and line integral p scatters
  /// P·T^α·p^β times each of these amplitudes, spread as a Gaussian of the matching width.
  std::vector<double> scatter{};
  std::vector<double> scatter_widths{};         ///< The Gaussians' sigmas on the detector, in the geometry's lengths.
  std::vector<double> scatter_exponents{0, 1};  ///< α and β.
};

/// Line integrals as float32, and the geometry that goes with their grid.
struct Projections {
  AnyImage image;
  Geometry geometry;
};

/// Turns what the detector gave, one view per slice, into line integrals. None is NaN or infinite.
///
/// It first looks at a few rows of every view. Views that are blank, saturated or badly exposed are interpolated from
/// their neighbours, and columns that read erratically count as bad pixels. Notices name both.
/// @throws InvalidArgument if frames differ in size, a box leaves the detector, or a value is out of range; if counts
/// come without a flat, or the flat does not fit them; or if too many views in a row have failed.
CLVOX_API Projections preprocess(const AnyImage& frames, const Geometry& geometry,
                                 const PreprocessOptions& options = {}, const Call& call = {});

}  // namespace clvox
