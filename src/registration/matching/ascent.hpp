#pragma once

// Improves linear transforms by the BFGS method.

#include <vector>

#include "registration/matching/point_metric.hpp"

namespace clvox::detail::matching {

/// One transform on its way up a metric.
class Ascent {
 public:
  /// The changes that it makes are of the stage's kind.
  Ascent(const AffineMap& start, Stage stage, const PyramidPair& images);

  const AffineMap& map() const { return map_; }
  const Fit& fit() const { return fit_; }
  int iterations() const { return iterations_; }

  /// Takes all up one metric, side by side. Each ends when its steps are below `precision`, in pixels.
  static void climb(std::vector<Ascent>& all, const PointMetric& metric, double precision, int most_iterations);

 private:
  using Parameters = std::vector<double>;

  void begin(double spacing);
  AffineMap trial() const;
  /// Takes the trial's fit, and chooses the next step.
  void learn(const Fit& fit, double spacing);
  void update_curvature(const Parameters& fall);
  void choose_step();

  Vector center_;
  /// Each parameter's change. They are orthogonal, and each moves the fixed image's points by 1 in the mean square.
  std::vector<AffineMap> generators_;
  AffineMap map_;
  Fit fit_;
  Parameters gradient_;
  std::vector<Parameters> inverse_curvature_;  ///< Empty until a step has shown its scale.
  Parameters step_;
  double reach_{};  ///< The longest step to try next.
  int iterations_{};
  int short_steps_{};
};

}  // namespace clvox::detail::matching
