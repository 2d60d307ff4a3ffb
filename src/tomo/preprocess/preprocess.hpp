#pragma once

#include "clvox/tomo/preprocess.hpp"
#include "plan/graph.hpp"
#include "tomo/preprocess/sinogram.hpp"

namespace clvox::detail {

struct PreparedScan {
  Graph lines;
  Geometry geometry;
  /// A few rows of line integrals, the middle one first, for checks of the orbit. None if the options say `as_is`.
  std::vector<Sinogram> rows{};
  /// The lines before Paganin's filter, if they have been through it. They show the axis as well, at less cost.
  std::optional<Graph> unfiltered{};
  bool changed{};  ///< Whether `lines` differ from the frames in more than rays that are not finite.
};

/// preprocess() up to its last pass. It checks the scan, and measures the flats, the air and the stripes.
PreparedScan prepare_scan(const AnyImage& given, const Geometry& geometry, const PreprocessOptions& options,
                          const Call& call);

/// The grid of preprocess()'s result, for frames that are on their own grid.
Grid preprocessed_grid(const Grid& frames, const PreprocessOptions& options);

/// Paganin's phase retrieval, which filters whole views of line integrals.
Plan paganin_plan(const ImageInfo& views, const Geometry& geometry, const PaganinOptions& options);

/// The same pixels on the grid that the geometry takes them to have, and the geometry for that grid.
CLVOX_PRIVATE_API Projections on_own_grid(const AnyImage& frames, const Geometry& geometry);

/// The call for the passes before an operation's last, which do not make its result.
inline Call without_result(const Call& call) {
  return {.queue = call.queue, .after = call.after, .notify = call.notify};
}

}  // namespace clvox::detail
