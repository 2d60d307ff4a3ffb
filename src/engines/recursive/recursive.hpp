#pragma once

// Filters that apply recursive Gaussians along each axis to get a few terms per pixel, and then combine these.

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "engines/common/candidates.hpp"
#include "engines/common/reals.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

/// A Gaussian or a derivative of it, along one axis. The default leaves the axis as it is.
struct Response {
  double sigma{};  ///< In pixels.
  int order{};
  double scale{1};  ///< Of the result, which is otherwise per pixel.

  friend bool operator==(const Response&, const Response&) = default;
};

/// The responses along x, y and z.
using Term = std::array<Response, 3>;

/// What becomes of a pixel's terms. The kinds mirror kernels/engines/recursive/recursive_formulas.cl.
struct Combination {
  enum Kind {
    each,         ///< A component per term.
    linear,       ///< The numbers are the terms' weights, component by component.
    magnitude,    ///< The root of the sum of squares.
    unsharp,      ///< The numbers are the amount and the threshold.
    eigenvalues,  ///< The number is whether to order them by magnitude.
    /// The numbers are the dimension, 1 / 2α² or 0, 1 / 2β², 1 / √2γ or 0, 1 for bright objects or -1 for dark, and
    /// whether to multiply by the largest magnitude.
    objectness,
  };
  Kind kind{each};
  int components{1};
  std::vector<double> numbers{0};
};

/// Which kernels run, and their sizes. All counts are powers of two.
struct RecursiveVariant {
  bool vectors{};                ///< recursive_vectors.cl, else recursive_groups.cl.
  std::uint64_t local_memory{};  ///< The most to use.
  int least_lines{8};            ///< The fewest lines of a group along y and z, however long they are.
  int most_lines{256};           ///< The most lines of a work-item with vectors.
  int items_across{128};
  int chunk_across{32};
  int items_along{64};
  int chunk_along{16};
  std::int64_t pixels_per_launch{};
};

/// The variants to choose among for the pass along x, or for the other passes.
Candidates recursive_candidates(bool along_x, const DeviceInfo& device);

/// The default variant of a device, and the variant that a step uses, which may be tuned.
RecursiveVariant recursive_variant(const DeviceInfo& device);
RecursiveVariant recursive_variant(const Step& step);

struct Recursive {
  ImageInfo input;
  PixelType output_type;
  std::vector<Term> terms;  ///< Up to six.
  Combination combination{};

  /// The type that the filter computes in.
  PixelType real_type() const { return reals_for(input.type, output_type); }
};

/// The plan of a recursive filter. @throws InvalidArgument if the input has components or a side above 2^30.
Plan recursive_plan(const std::string& name, const Recursive& filter);

/// The terms of the Gaussian's derivatives per physical unit.
class Scale {
 public:
  /// `what` is such as "hessian: sigma". `normalize` multiplies each derivative by sigma. An unset one is
  /// default_length(). @throws InvalidArgument if a sigma is out of range.
  Scale(std::string_view what, const PerAxis<double>& sigma, const Grid& grid, bool normalize = false);

  /// Differentiates once along each of these axes.
  Term derivative(const std::vector<int>& axes) const;
  Term smoothing() const { return derivative({}); }
  /// About the greatest second derivative that a contrast of 1 can have at this scale.
  double sharpest_bend() const { return sharpest_bend_; }

 private:
  std::array<double, 3> pixels_{};
  std::array<double, 3> factors_{};
  double sharpest_bend_{};
};

/// The Filter of kernels/engines/recursive/recursive_core.cl for each response.
std::vector<double> filter_table(const std::vector<Response>& responses, PixelType real, int chunk);

/// One trip through memory. Along y and z one source gives up to three targets of one type and region, with responses
/// of one sigma. Along x each term has a source, all of one type and region, and the combination fills one target.
struct RecursivePass {
  int axis{};
  std::vector<Piece> sources{};  ///< They hold whole lines. One may be a target.
  std::vector<Response> responses{};
  std::vector<Piece> targets{};
  Region made{};  ///< What to write.
};

/// The scratch that launch_pass() takes with `variant`. Without one, it is the most that any variant takes.
std::uint64_t pass_scratch(const Recursive& filter, const std::optional<RecursiveVariant>& variant, int axis,
                           const Region& made);

/// Launches one pass, which makes up the step's progress between two fractions.
void launch_pass(const Recursive& filter, const RecursiveVariant& variant, const RecursivePass& pass, Step& step,
                 double from, double to);

}  // namespace clvox::detail
