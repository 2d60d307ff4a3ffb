#include "registration/matching/ascent.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace clvox::detail::matching {
namespace {

double inner(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// a + factor · b, entry by entry.
AffineMap plus(AffineMap a, const AffineMap& b, double factor) {
  for (std::size_t row = 0; row < 3; ++row) a.matrix[row] = moved(a.matrix[row], b.matrix[row], factor);
  a.offset = moved(a.offset, b.offset, factor);
  return a;
}

/// The mean product of the displacements that two changes give to points of that covariance.
double mean_product(const AffineMap& a, const AffineMap& b, const Matrix3& covariance) {
  double sum = dot(a.offset, b.offset);
  for (std::size_t row = 0; row < 3; ++row) sum += dot(a.matrix[row], AffineMap{covariance}(b.matrix[row]));
  return sum;
}

std::vector<AffineMap> generators_of(Stage stage, std::size_t axes, const Matrix3& covariance) {
  const AffineMap none{.matrix = {}};
  std::vector<AffineMap> all;
  AffineMap growth = none;
  for (std::size_t i = 0; i < axes; ++i) {
    all.emplace_back(none).offset[i] = 1;
    growth.matrix[i][i] = 1;
    for (std::size_t j = 0; j < axes && stage != Stage::translation; ++j) {
      if (stage != Stage::affine && j >= i) continue;
      AffineMap& change = all.emplace_back(none);
      if (stage != Stage::affine) change.matrix[j][i] = -1;
      change.matrix[i][j] = 1;
    }
  }
  if (stage == Stage::similarity) all.push_back(growth);
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) all[i] = plus(all[i], all[j], -mean_product(all[i], all[j], covariance));
    all[i] = plus(none, all[i], 1 / std::sqrt(mean_product(all[i], all[i], covariance)));
  }
  return all;
}

/// The exponential, which makes a rotation from its generator.
AffineMap exponential(const AffineMap& change) {
  AffineMap sum = plus({}, change, 1);
  AffineMap term = change;
  for (int power = 2; power < 18; ++power) {
    term = plus({.matrix = {}}, AffineMap{change.matrix} * term, 1.0 / power);
    sum = plus(sum, term, 1);
    if (mean_product({term.matrix}, {term.matrix}, AffineMap().matrix) < 1e-32) break;
  }
  return sum;
}

}  // namespace

Ascent::Ascent(const AffineMap& start, Stage stage, const PyramidPair& images)
    : center_(images.fixed.survey().extent.center),
      generators_(
          generators_of(stage, static_cast<std::size_t>(images.axes()), images.fixed.survey().extent.covariance)),
      map_(start) {}

void Ascent::begin(double spacing) {
  iterations_ = short_steps_ = 0;
  reach_ = spacing / 2;
  step_.assign(generators_.size(), 0);
  // The peak of a finer level is sharper.
  for (Parameters& row : inverse_curvature_) {
    for (double& entry : row) entry /= 2;
  }
}

AffineMap Ascent::trial() const {
  AffineMap change{.matrix = {}};
  for (std::size_t i = 0; i < step_.size(); ++i) change = plus(change, generators_[i], step_[i]);
  return map_ * AffineMap{.offset = center_} * exponential(change) * AffineMap{.offset = scaled(center_, -1)};
}

void Ascent::update_curvature(const Parameters& fall) {
  const std::size_t count = step_.size();
  const double along = inner(step_, fall);
  if (!(along > 0)) {  // The metric is no peak here, so the steps may grow.
    for (Parameters& row : inverse_curvature_) {
      for (double& entry : row) entry *= 2;
    }
    return;
  }
  if (inverse_curvature_.empty()) {
    inverse_curvature_.assign(count, Parameters(count));
    for (std::size_t i = 0; i < count; ++i) inverse_curvature_[i][i] = 1.5 * inner(step_, step_) / along;
  }
  Parameters expected(count);
  for (std::size_t i = 0; i < count; ++i) expected[i] = inner(inverse_curvature_[i], fall);
  const double weight = 1 + inner(fall, expected) / along;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < count; ++j) {
      inverse_curvature_[i][j] += (step_[i] * (weight * step_[j] - expected[j]) - expected[i] * step_[j]) / along;
    }
  }
}

void Ascent::choose_step() {
  step_ = gradient_;
  for (std::size_t i = 0; i < inverse_curvature_.size(); ++i) step_[i] = inner(inverse_curvature_[i], gradient_);
  const double length = std::sqrt(inner(step_, step_));
  if (!(length > 0 && std::isfinite(length))) return step_.assign(step_.size(), 0);
  if (length < reach_ && !inverse_curvature_.empty()) return;
  for (double& value : step_) value *= reach_ / length;
}

void Ascent::learn(const Fit& fit, double spacing) {
  Parameters gradient;
  for (const AffineMap& generator : generators_)
    gradient.push_back(mean_product(generator, fit.slope, AffineMap().matrix));
  bool is_better = true;
  if (iterations_++ > 0) {
    const double length = std::sqrt(inner(step_, step_));
    // Points that enter and leave the overlap make the score jump, so the slopes judge a short step.
    is_better = length < spacing / 4 ? inner(gradient, step_) + inner(gradient_, step_) > 0 : fit.score > fit_.score;
    is_better &= fit.overlap > fit_.overlap / 2;
    reach_ = is_better ? std::min(std::max(reach_, 2 * length), 2 * spacing) : length / 2;
    Parameters fall(gradient.size());
    std::ranges::transform(gradient_, gradient, fall.begin(), std::minus());
    update_curvature(fall);
  }
  if (is_better) {
    map_ = trial();
    fit_ = fit;
    gradient_ = gradient;
  }
  choose_step();
}

void Ascent::climb(std::vector<Ascent>& all, const PointMetric& metric, double precision, int most_iterations) {
  std::vector<Ascent*> active;
  for (Ascent& one : all) active.emplace_back(&one)->begin(metric.spacing());
  while (!active.empty()) {
    std::vector<AffineMap> trials(active.size());
    std::ranges::transform(active, trials.begin(), &Ascent::trial);
    const std::vector<Fit> fits = metric.fits(trials);
    for (std::size_t i = 0; i < active.size(); ++i) {
      Ascent& one = *active[i];
      one.learn(fits[i], metric.spacing());
      const bool is_short = std::sqrt(inner(one.step_, one.step_)) < precision * metric.spacing();
      one.short_steps_ = is_short ? one.short_steps_ + 1 : 0;
    }
    // One short step may only mean that the curvature along a flat direction is still to be learnt.
    std::erase_if(active,
                  [&](const Ascent* one) { return one->short_steps_ >= 3 || one->iterations_ >= most_iterations; });
  }
}

}  // namespace clvox::detail::matching
