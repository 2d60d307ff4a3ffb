// The measures of ITK's v4 metrics.

#include <algorithm>
#include <cmath>

#include "engines/similarity/similarity.hpp"
#include "selftest/check.hpp"

namespace clvox::selftest {
namespace {

namespace similarity = detail::similarity;

double cubic_basis(double x) {
  const auto cube = [](double y) { return std::pow(std::max(y, 0.0), 3); };
  return (cube(2 - std::abs(x)) - 4 * cube(1 - std::abs(x))) / 6;
}

/// Two images of noise on one grid, whose indices are its points. The moving one is a little larger, and is shifted.
struct ShiftedPair {
  explicit ShiftedPair(const Trial& trial)
      : queue(trial.context.queue()),
        fixed(whole_noise(trial.grid({75, 21, 9}, {11, 5, 4}), 2, 7)),
        moving(uniform_noise(Grid({fixed.size[0] + 4, fixed.size[1] + 4, fixed.size[2] + 4}), 0, 1, 2)),
        pixels(moving.values.begin(), moving.values.end()),
        samples{.grid = {.size = fixed.size}, .values = fixed.values},
        image{.space = {.region = {.size = moving.size}}, .pixels = pixels.data()},
        motion{.maps = {{.offset = {1.3, 1.6, 1.8}}}} {}

  Field warped() const {
    return fixed.map([&](const Index& p) { return moving.between(motion.maps[0](point_at(p))); });
  }
  /// The value and the sum of the forces, for a gradient that is 1 everywhere.
  Values value_and_force(const similarity::Measure& measure) {
    const Values ones(3 * pixels.size(), 1);
    image.gradients = ones.data();
    const similarity::Evaluation found = similarity::Comparer(queue, measure, samples, image).evaluate(motion, true);
    return {found.value, found.force[2]};
  }

  Queue queue;
  Field fixed;
  Field moving;
  std::vector<float> pixels;
  similarity::Samples samples;
  similarity::MovingImage image;
  similarity::Motion motion;
};

// One cell of a spline spans the image, and a mask leaves out the moving image's third slice.
Comparison squares_under_spline(const Trial& trial) {
  ShiftedPair pair(trial);
  const Field lattice = uniform_noise(Grid({4, 4, 4}), -0.2, 0.2, 3);
  const double side = 128;
  pair.samples.spline = {
      {.size = lattice.size}, {-side, -side, -side}, {{{1 / side, 0, 0}, {0, 1 / side, 0}, {0, 0, 1 / side}}}};
  pair.samples.cells.resize(pair.fixed.values.size());
  for (const double control : lattice.values) pair.motion.controls.push_back({control, -control, control});
  const Field inside = pair.moving.map([](const Index& p) { return p[2] == 2 ? 0 : 1; });
  pair.image.mask = {.space = pair.image.space, .inside = {inside.values.begin(), inside.values.end()}};
  const similarity::Evaluation found =
      similarity::Comparer(pair.queue, {}, pair.samples, pair.image).evaluate(pair.motion, true);

  // The value is scaled to about the size of the forces.
  Values actual{found.value / 1000};
  for (const detail::Vector& force : found.by_control) actual.push_back(force[1]);
  Values expected(actual.size());
  const auto count = static_cast<double>(pair.fixed.size[0] * pair.fixed.size[1] * (pair.fixed.size[2] - 1));
  for_each_pixel(pair.fixed.grid, [&](const Index& p) {
    if (p[2] == 0) return;
    const Point at = point_at(p);
    const Field weights = lattice.map([&](const Index& control) {
      const Point apart = detail::moved(point_at(control), at, -1 / side);
      return cubic_basis(apart[0] - 1) * cubic_basis(apart[1] - 1) * cubic_basis(apart[2] - 1);
    });
    double shift = 0;
    for (std::size_t i = 0; i < weights.values.size(); ++i) shift += weights.values[i] * lattice.values[i];
    const auto value = [&](double along_y) {
      return pair.moving.between(pair.motion.maps[0](detail::moved(at, {shift, along_y - shift, shift})));
    };
    const double difference = pair.fixed(p) - value(0);
    const double force = 2 * difference * (value(0.5) - value(-0.5)) / count;
    expected[0] += difference * difference / count / 1000;
    for (std::size_t i = 0; i < weights.values.size(); ++i) expected[1 + i] += weights.values[i] * force;
  });
  return {actual, expected};
}

Comparison binned_information(const Trial& trial) {
  constexpr int bins = 10;
  constexpr double bin_size = 1.0 / (bins - 4);
  ShiftedPair pair(trial);
  const Field warped = pair.warped();
  pair.samples.values = warped.map([&](const Index& p) { return warped(p) > 0.5 ? pair.fixed(p) : 2; }).values;
  const auto information = [&](double brighter) {
    Values joint(bins * bins);
    Values rows(bins);
    Values columns(bins);
    for (std::size_t i = 0; i < warped.values.size(); ++i) {
      const auto row = static_cast<int>(pair.samples.values[i]);
      for (int column = 0; column < bins; ++column) {
        const double weight = cubic_basis((warped.values[i] + brighter) / bin_size + 2 - column);
        for (double* sum : {&joint[row * bins + column], &rows[row], &columns[column]})
          *sum += weight / static_cast<double>(warped.values.size());
      }
    }
    double sum = 0;
    for (int i = 0; i < bins * bins; ++i)
      sum += joint[i] > 0 ? joint[i] * std::log(joint[i] / rows[i / bins] / columns[i % bins]) : 0;
    return sum;
  };
  return {pair.value_and_force({.kind = similarity::Kind::mutual_information,
                                .bins = bins,
                                .bin_size = bin_size,
                                .bin_shift = -2,
                                .most = 1}),
          {-information(0), (information(1e-6) - information(-1e-6)) / 2e-6}};
}

Comparison correlated_windows(const Trial& trial) {
  const Index radius{2, 1, 1};
  ShiftedPair pair(trial);
  const Field warped = pair.warped();
  pair.samples.weights.assign(warped.values.size(), 1);
  Values expected(2);
  for_each_pixel(warped.grid, [&](const Index& p) {
    std::vector<Index> window;
    for (const Index& offset : box_offsets(radius)) {
      if (warped.contains(p + offset)) window.push_back(p + offset);
    }
    const auto mean = [&](const Formula& term) {
      double sum = 0;
      for (const Index& q : window) sum += term(q);
      return sum / static_cast<double>(window.size());
    };
    const auto f = [&, middle = mean(std::cref(pair.fixed))](const Index& q) { return pair.fixed(q) - middle; };
    const auto m = [&, middle = mean(std::cref(warped))](const Index& q) { return warped(q) - middle; };
    const double ff = mean([&](const Index& q) { return f(q) * f(q); });
    const double mm = mean([&](const Index& q) { return m(q) * m(q); });
    const double fm = mean([&](const Index& q) { return f(q) * m(q); });
    const double share = fm / (ff * mm * static_cast<double>(warped.values.size()));
    expected[0] -= fm * share;
    expected[1] += 2 * share * (f(p) - fm / mm * m(p)) / static_cast<double>(window.size());
  });
  return {pair.value_and_force({.kind = similarity::Kind::local_correlation, .radius = radius}), expected};
}

}  // namespace

Checks similarity_checks() {
  return {{"similarity/squares-under-spline", 1e-5, squares_under_spline, Needs::doubles},
          {"similarity/information", 1e-5, binned_information, Needs::doubles},
          {"similarity/windows", 1e-5, correlated_windows, Needs::doubles}};
}

}  // namespace clvox::selftest
