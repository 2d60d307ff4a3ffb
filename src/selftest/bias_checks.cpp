// Bias correction.

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "base/host_fft.hpp"
#include "clvox/filters/n4.hpp"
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

/// How far each bin lies above the mean of the true values that could have given it, in bins. `width` is the blur's.
Values sharpened(const detail::HostFft::Values& histogram, double width, double noise) {
  const std::size_t padded = histogram.size();
  const detail::HostFft fft(padded);
  detail::HostFft::Values blur(padded);
  for (std::size_t i = 0; i < padded; ++i) {
    const double widths = static_cast<double>(std::min(i, padded - i)) / width;
    blur[i] = 2 * std::sqrt(std::numbers::ln2 / std::numbers::pi) / width * std::exp2(-4 * widths * widths);
  }
  const auto gains = fft.forward(blur);
  auto sharp = fft.forward(histogram);
  for (std::size_t k = 0; k < padded; ++k) sharp[k] *= gains[k].real() / (std::norm(gains[k]) + noise);
  sharp = fft.inverse(sharp);
  Values residuals(padded);
  for (std::size_t i = 0; i < padded; ++i) {
    double total = 0;
    for (std::size_t j = 0; j < padded; ++j) {
      const double weight = std::max(sharp[j].real(), 0.0) * blur[(padded + i - j) % padded].real();
      total += weight;
      residuals[i] += weight * (static_cast<double>(i) - static_cast<double>(j));
    }
    residuals[i] = total > 0 ? residuals[i] / total : 0;
  }
  return residuals;
}

Field residuals_of(const Field& logs, const N4Options& options) {
  const auto extremes = std::ranges::minmax(logs.values);
  const double bin_width = (extremes.max - extremes.min) / (options.bins - 1);
  const int padded = 2 * static_cast<int>(std::bit_ceil(static_cast<unsigned>(options.bins)));
  const int margin = (padded - options.bins) / 2;
  const auto place_of = [&](double value) { return margin + (value - extremes.min) / bin_width; };
  detail::HostFft::Values histogram(padded);
  for (const double value : logs.values) {
    const auto bin = static_cast<std::size_t>(place_of(value));
    const double beyond = place_of(value) - static_cast<double>(bin);
    histogram[bin] += 1 - beyond;
    histogram[bin + 1] += beyond;
  }
  const Values by_bin = sharpened(histogram, options.fwhm / bin_width, options.wiener_noise);
  const Field table(Grid({padded}), [&](const Index& bin) { return by_bin[bin[0]] * bin_width; });
  return logs.map([&](const Index& p) { return table.between({place_of(logs(p)), 0, 0}); });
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
