#pragma once

// From a scan as its files and the user describe it, to line integrals with the geometry that the views bear out.

#include "clvox/tomo/align.hpp"
#include "tomo/preprocess/preprocess.hpp"

namespace clvox::detail {

/// What neither the user nor the files have said of an orbit, so that the views may contradict it.
struct Assumed {
  bool whole_turn{};
  bool without_end{};  ///< That the last view is a step before the turn's end.
  bool sense{};
  bool frames_upright{};  ///< That they are not mirrored, so that a wrong sense of rotation can be put right.
};

struct OpenScan {
  /// The frames, on the grid that the geometry is for.
  Projections frames;
  PreprocessOptions steps;
  Assumed assumed{};
  AlignOptions unknown{};
  bool must_find{};     ///< The user has asked for the axis, so a scan that cannot give it is an error.
  bool needs_floats{};  ///< The lines must be finite float32, even if the frames are line integrals.
};

/// Measures what preprocessing needs, holds what was assumed of the orbit against the views, and finds and reports what
/// is unknown of the geometry. The lines are the frames themselves if there is nothing to do to them.
PreparedScan set_up(const OpenScan& scan, const Call& call);

/// The same, and computes the lines.
CLVOX_PRIVATE_API Projections set_up_and_preprocess(OpenScan scan, const Call& call);

}  // namespace clvox::detail
