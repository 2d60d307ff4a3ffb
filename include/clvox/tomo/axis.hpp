#pragma once

// Setting up a scan: where its axis of rotation lies on the detector.

#include <optional>
#include <vector>

#include "clvox/tomo/fdk.hpp"
#include "clvox/tomo/preprocess.hpp"

namespace clvox {

struct RotationAxis {
  double center{};  ///< The column, counted from 0, where it crosses the detector's middle row.
  double tilt{};    ///< In degrees: RTK's in-plane angle, but for half a turn if the detector is upside down.
};

/// Where the geometry has it, on average over the views. @throws InvalidArgument unless it has_parameters().
CLVOX_API RotationAxis axis_of(const Geometry& geometry, const Grid& projections);

/// The geometry with its detector shifted along the rows and turned in its plane, to put the axis there.
CLVOX_API Geometry with_axis(const Geometry& geometry, const Grid& projections, const RotationAxis& axis);

struct FindAxisOptions {
  bool center{true};  ///< Or else the geometry's stays.
  bool tilt{true};    ///< Up to 5° from the geometry's, which also stays if the data say too little.
};

struct AxisEstimate {
  RotationAxis axis{};
  bool doubtful{};  ///< The centre may be half a pixel off, or more. A warning says so.
};

/// Finds the axis about which rays agree best with their opposites. `projections` holds line integrals.
/// @throws InvalidArgument if the views span too little of half a turn to have opposites.
CLVOX_API AxisEstimate find_axis(const AnyImage& projections, const Geometry& geometry,
                                 const FindAxisOptions& options = {}, const Call& call = {});

enum class SweptParameter {
  center,
  tilt,
  hardening,  ///< The coefficient of p² in PreprocessOptions::hardening.
};

struct SweepOptions {
  SweptParameter parameter{};
  std::vector<double> values{};
  PreprocessOptions preprocessing{};
  FdkOptions fdk{};
};

/// Reconstructs `slice`, a grid of one voxel along y, for each value. The result has its x and z, and a slice per
/// value. Of an image that is in a file, it reads only the rows that are needed.
/// @throws InvalidArgument as preprocess() and fdk() do, or if there are no values.
CLVOX_API AnyImage sweep(const AnyImage& frames, const Geometry& geometry, const Grid& slice,
                         const SweepOptions& options, const Call& call = {});

}  // namespace clvox
