#pragma once

// Iterative solvers for Ax = b. For a scan: cgls(Projector(geometry, views.grid(), volume), views).
//
// `data` is b, of any pixel type, on the operator's range. The result is float32 on its domain, and no image comes to
// the host meanwhile. All throw InvalidArgument for an image on another grid, or an option that makes no sense. Data
// that are not finite are left out.
//
// With a Projector, the volume may be any part of the object. If the views show matter outside it that its rays cross,
// the solver adds voxels for that matter, and returns the volume that was asked for. `start` and `mask` then go on
// outwards with their edge values, and rows of the detector whose rays all miss that volume are left out, also of the
// residual. A volume that no ray crosses is refused.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "clvox/tomo/linear_operator.hpp"

namespace clvox {

/// The state after an iteration.
struct Iteration {
  int number;       ///< From 1.
  double residual;  ///< The root of the sum of weight · (b − Ax)².
  AnyImage image;   ///< x. Do not write it, and clone() it to keep it.
};

/// A file in which a solver keeps its state, so that a run that was killed can go on. The caller removes it.
struct SolverCheckpoint {
  std::filesystem::path path{};
  std::string job{};   ///< All that the result depends on, in any words. Another job's state is refused.
  bool resume{};       ///< Goes on from the file, if there is one.
  double seconds{30};  ///< The least time between two saves. It is longer if saving would take a tenth of the time.
};

struct SolverOptions {
  /// Unset: 100 for sirt(), 10 for os_sart(), 20 for cgls(), 60 for TV; five times that with a `tolerance`.
  std::optional<int> iterations{};
  /// The first x. Unset: zeros, or a rough solution for an object that is longer or wider than the cone. It is left as
  /// it is, unless it is `call.out`.
  std::optional<AnyImage> start{};
  /// How much each value of the data counts, on their grid. Where it is not above 0 the data may even be NaN.
  std::optional<AnyImage> weights{};
  /// On the grid of x. Where it is 0, x keeps its start.
  std::optional<AnyImage> mask{};
  bool nonnegative{};
  /// Called after each iteration. Returning false ends the solver with the image that it has.
  std::function<bool(const Iteration&)> monitor{};

  double relaxation{1};  ///< For sirt() and os_sart(): the share of each correction that is made, above 0 and below 2.
  int subsets{};         ///< For os_sart(). 0: one for each ten views.
  /// For tv_least_squares(): the weight of the total variation, in units of the largest value of Aᵀ(weight · b) over
  /// the pixels along x's longest side. So it need not change with the scan's units or size. Raise it for more noise.
  double smoothing{0.15};

  /// Solves for a Projector's volume alone, as RTK does. Matter outside it then piles up at its faces.
  bool plain{};
  /// A Projector's data are line integrals, even if they are integers or look like a detector's counts.
  bool line_integrals{};
  /// Stops once three iterations in a row have each changed the residual by less than this share. 0: never.
  double tolerance{};
  std::optional<SolverCheckpoint> checkpoint{};  ///< Unset: the state is not saved.
};

/// The simultaneous iterative reconstruction technique, for operators with no negative entries. Each iteration adds the
/// backprojected residual, over the operator's row sums and its column sums.
CLVOX_API AnyImage sirt(const LinearOperator& system, const AnyImage& data, const SolverOptions& options = {},
                        const Call& call = {});

/// sirt() on one subset of the views after another. An iteration takes each once, and gets about as far as that many of
/// SIRT's. @throws InvalidArgument also if the operator has no subsets.
CLVOX_API AnyImage os_sart(const LinearOperator& system, const AnyImage& data, const SolverOptions& options = {},
                           const Call& call = {});

/// Conjugate gradients for the least sum of weight · (b − Ax)².
CLVOX_API AnyImage cgls(const LinearOperator& system, const AnyImage& data, const SolverOptions& options = {},
                        const Call& call = {});

/// Minimises half that sum plus a multiple of x's total variation, by Chambolle and Pock's method. It keeps edges and
/// removes noise and streaks.
CLVOX_API AnyImage tv_least_squares(const LinearOperator& system, const AnyImage& data,
                                    const SolverOptions& options = {}, const Call& call = {});

}  // namespace clvox
