// Bias correction.

#include <algorithm>
#include <cmath>

#include "clvox/filters/n4.hpp"
#include "filters/bias/sharpening.hpp"
#include "selftest/check.hpp"

namespace clvox::selftest {
namespace {

constexpr int lattice_side = 4;

/// The weight of each control point of a cubic spline of one span, for one pixel.
Values spline_weights(const Field& image, const Index& pixel) {
  Values weights;
  for_each_pixel(Grid({lattice_side, lattice_side, lattice_side}), [&](const Index& control) {
    double& weight = weights.emplace_back(1);
    for (int axis = 0; axis < 3; ++axis) {
      const double place = point_at(pixel).at(axis) / static_cast<double>(image.size.at(axis) - 1);
      const double t = std::abs(place + 1 - point_at(control).at(axis));
      weight *= (std::pow(2 - t, 3) - 4 * std::pow(std::max(1 - t, 0.0), 3)) / 6;
    }
  });
  return weights;
}

Field residuals_of(const Field& logs, const N4Options& options) {
  const detail::Sharpener sharpener(options);
  const auto extremes = std::ranges::minmax(logs.values);
  const double range = extremes.max - extremes.min;
  std::vector<std::uint32_t> counts(sharpener.fine_bins());
  for (const double value : logs.values) {
    const auto bin = static_cast<std::size_t>((value - extremes.min) / range * sharpener.fine_bins());
    ++counts[std::min(bin, counts.size() - 1)];
  }
  const Values by_bin = sharpener.residuals(counts, range);
  const Field table(Grid({options.bins}), [&](const Index& bin) { return by_bin[bin[0]]; });
  return logs.map([&](const Index& p) {
    return table.between({(logs(p) - extremes.min) / range * (options.bins - 1), 0, 0});
  });
}

/// Lee, Wolberg and Shin's approximation, pixel by pixel.
Field spline_through(const Field& values) {
  Values sums(std::size_t{lattice_side} * lattice_side * lattice_side);
  Values totals(sums.size());
  for_each_pixel(values.grid, [&](const Index& p) {
    const Values weights = spline_weights(values, p);
    double squares = 0;
    for (const double weight : weights) squares += weight * weight;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      totals[i] += weights[i] * weights[i];
      sums[i] += weights[i] * weights[i] * weights[i] * values(p) / squares;
    }
  });
  return values.map([&](const Index& p) {
    const Values weights = spline_weights(values, p);
    double value = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) value += weights[i] * sums[i] / totals[i];
    return value;
  });
}

// It compares the logarithms of the field.
Comparison bias_field(const Trial& trial) {
  const Field tissues = whole_noise(trial.grid({35, 9, 37}, {19, 5, 6}), 1, 3);
  const Field image =
      tissues.map([&](const Index& p) { return tissues(p) * (64 + point_at(p)[0] + point_at(p)[2] / 2); });
  const N4Options options{.iterations = {2}, .convergence_threshold = 0};
  Field field = image.map([](const Index&) { return 0; });
  for (int done = 0; done < 2; ++done) {
    const Field logs = image.map([&](const Index& p) { return std::log(image(p)) - field(p); });
    const Field change = spline_through(residuals_of(logs, options));
    field = field.map([&](const Index& p) { return field(p) + change(p); });
  }
  Comparison found(n4(trial.upload(image), options).field, field);
  for (double& value : found.actual) value = std::log(value);
  return found;
}

}  // namespace

Checks bias_checks() { return {{"bias/n4", 1e-2, bias_field}}; }

}  // namespace clvox::selftest
