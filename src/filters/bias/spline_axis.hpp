#pragma once

// One axis of the B-spline that N4 fits, as tables for kernels/filters/bias/n4.cl.

#include <array>
#include <vector>

#include "filters/bias/structs.h"

namespace clvox::detail {

struct SparseMatrix {
  std::vector<MatrixRow> rows{};
  std::vector<float> entries{};
};

/// The spline runs from the first pixel's centre to the last's. Every pixel has four weights, of which the last are 0
/// below the third order. Each span thus has four control points, the first of which has the span's number.
class SplineAxis {
 public:
  /// What the weights are for. The fit of Lee, Wolberg and Shin (IEEE TVCG 3, 1997) divides a sum of residuals by a
  /// sum of weights, each with its own power of the B-splines.
  enum class Use { evaluating, residuals, weights };

  SplineAxis(int pixels, int spans, int order) : pixels_(pixels), spans_(spans), order_(order) {}

  int controls() const { return spans_ + 3; }
  /// Those that have any weight, which come first.
  int used_controls() const { return pixels_ > 1 ? spans_ + order_ : 1; }
  /// Four for each pixel.
  std::vector<float> weights(Use use) const;
  std::vector<SliceRun> runs(int longest) const;
  /// Of each pixel.
  std::vector<int> spans() const;
  /// From pixels to control points.
  SparseMatrix gathering(Use use) const;
  /// For each control point, the first and the end of the runs that depend on it.
  std::vector<MatrixRow> runs_of_controls(const std::vector<SliceRun>& runs) const;
  /// The control points of the same spline as `coarse`, which has half the spans and is [outer][controls][inner].
  std::vector<float> refined(const std::vector<float>& coarse, std::size_t inner) const;

 private:
  double place(int pixel) const { return pixels_ > 1 ? 1.0 * pixel * spans_ / (pixels_ - 1) : 0; }
  int span(int pixel) const;
  std::array<double, 4> basis(int pixel) const;

  int pixels_;
  int spans_;
  int order_;
};

}  // namespace clvox::detail
