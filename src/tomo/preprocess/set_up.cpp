#include "tomo/preprocess/set_up.hpp"

#include <fmt/core.h>

#include <cmath>

#include "clvox/error.hpp"
#include "tomo/preprocess/align.hpp"
#include "tomo/preprocess/axis.hpp"
#include "tomo/preprocess/orbit_check.hpp"

namespace clvox::detail {
namespace {

/// The geometry, with its end included if the views show that. Throws if they contradict what else was assumed.
Geometry checked_orbit(const PreparedScan& scan, const Assumed& assumed, const Call& call) {
  Geometry geometry = scan.geometry;
  const auto views = static_cast<double>(geometry.size());
  if (assumed.whole_turn && !scan.rows.empty()) {
    const Turn turn =
        turn_of(scan.rows, assumed.without_end ? geometry : with_turn_scaled(geometry, (views - 1) / views));
    if (turn == Turn::other) {
      throw InvalidArgument(
          "the views do not come round as those of a whole turn do; give --arc, which is 180 for half a turn, with "
          "--inclusive if the last view is at its end, or give --angles");
    }
    if (turn == Turn::whole_with_end && assumed.without_end) {
      announce({Notice::Level::info, "the last view repeats the first: --inclusive"}, call);
      geometry = with_turn_scaled(geometry, views / (views - 1));
    }
  }
  if (!turns_the_other_way(scan.rows, geometry)) return geometry;
  const std::string finding = "the views fit the other sense of rotation better";
  if (assumed.sense && assumed.frames_upright) {
    announce({Notice::Level::warning, finding + " than the scanner's, so that is taken: --reverse"}, call);
    return with_turn_scaled(geometry, -1);
  }
  // The views cannot tell the two apart, and the wrong one would give a mirror image.
  if (assumed.sense) throw InvalidArgument(finding + "; give --reverse, or --flip-u if the frames are mirrored");
  announce({Notice::Level::warning, finding + " than the one that was given"}, call);
  return geometry;
}

}  // namespace

PreparedScan set_up(const OpenScan& scan, const Call& call) {
  const AnyImage& frames = scan.frames.image;
  AlignOptions unknown = scan.unknown;
  if ((unknown.center || unknown.tilt) && !scan.must_find && !has_opposite_rays(scan.frames.geometry, frames.grid())) {
    announce({Notice::Level::warning,
              "the views span too little to find the axis, so it is taken to be in the middle; --center sets it"},
             call);
    unknown.center = unknown.tilt = false;
  }
  PreparedScan prepared = prepare_scan(frames, scan.frames.geometry, scan.steps, call);
  prepared.geometry = checked_orbit(prepared, scan.assumed, call);
  prepared.rows.clear();
  if (unknown.center || unknown.tilt || unknown.offset || unknown.drift) {
    prepared.geometry = aligned(prepared, frames.context(), frames.grid(), unknown, call);
  } else if (!prepared.changed && !scan.needs_floats) {
    prepared.lines = frames;
  }
  return prepared;
}

Projections set_up_and_preprocess(OpenScan scan, const Call& call) {
  require_float_result("preprocess", call);
  scan.needs_floats = true;
  const PreparedScan prepared = set_up(scan, without_result(call));
  return {execute(prepared.lines, scan.frames.image.context(), call), prepared.geometry};
}

}  // namespace clvox::detail
