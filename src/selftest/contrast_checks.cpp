// What prepares an image for a threshold.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "clvox/filters/diffusion.hpp"
#include "clvox/filters/intensity.hpp"
#include "selftest/segmentation_checks.hpp"

namespace clvox::selftest {
namespace {

Comparison sorted_percentiles(const Trial& trial) {
  const Field u = uniform_noise(trial.grid(), -1, 3);
  Values sorted = u.values;
  std::ranges::sort(sorted);
  return {percentiles(trial.upload(u), {{0, 50, 100}}),
          {sorted.front(), (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2, sorted.back()}};
}

Comparison matched_to_its_squares(const Trial& trial) {
  const Field u = whole_noise(trial.grid(), 0, 15);
  const Field squares = u.map([&](const Index& p) { return u(p) * u(p); });
  return {match_histogram(trial.upload(u, PixelType::uint8), trial.upload(squares, PixelType::uint8)), squares};
}

// Two tiles along x, and no clipping.
Comparison equalized_halves(const Trial& trial) {
  const Field u = whole_noise(trial.grid({74, 45, 21}, {34, 9, 7}), 0, 255);
  const std::int64_t half = u.size[0] / 2;
  std::array<Values, 2> shares{Values(256), Values(256)};
  for_each_pixel(u.grid, [&](const Index& p) {
    shares.at(p[0] / half).at(std::llround(u(p))) += 2 / static_cast<double>(u.values.size());
  });
  for (Values& each : shares) std::partial_sum(each.begin(), each.end(), each.begin());
  return {clahe(trial.upload(u, PixelType::uint8), {256, {2, 1, 1}}, {.type = PixelType::float32}),
          u.map([&](const Index& p) {
            const double share =
                std::clamp((static_cast<double>(p[0]) + 0.5) / static_cast<double>(half) - 0.5, 0.0, 1.0);
            return std::lerp(shares[0].at(std::llround(u(p))), shares[1].at(std::llround(u(p))), share);
          })};
}

Comparison under_a_ball(const Trial& trial) {
  const Field u = uniform_noise(trial.grid(), 0, 4);
  const std::vector<Index> offsets = box_offsets({2, 2, 1});
  return {rolling_ball(trial.upload(u), {{2, 2, 1}}), u.map([&](const Index& p) {
            double least = u(p);
            for (const Index& d : offsets) {
              const auto rest = static_cast<double>(4 - d[0] * d[0] - d[1] * d[1] - 4 * d[2] * d[2]);
              if (rest >= 0) least = std::min(least, u(p + d) + 2 - std::sqrt(rest));
            }
            return least;
          })};
}

Comparison means_of_like_patches(const Trial& trial) {
  const Field u = uniform_noise(trial.grid({75, 20, 9}, {35, 9, 7}), 0, 1);
  const std::vector<Index> patch = box_offsets({1, 0, 1});
  const std::vector<Index> search = box_offsets({1, 1, 0});
  return {non_local_means(trial.upload(u), {0.1, 0.3, {1, 0, 1}, {1, 1, 0}}), u.map([&](const Index& p) {
            double sum = 0;
            double total = 0;
            for (const Index& d : search) {
              double square = 0;
              for (const Index& e : patch) square += std::pow(u(p + e) - u(p + d + e), 2) / 9;
              const double weight = std::exp(-std::max(square - 0.02, 0.0) / 0.09);
              sum += weight * u(p + d);
              total += weight;
            }
            return sum / total;
          })};
}

}  // namespace

Checks contrast_checks() {
  return {{"contrast/percentiles", 1e-15, sorted_percentiles},
          {"contrast/match-histogram", 1e-6, matched_to_its_squares},
          {"contrast/clahe", 1e-5, equalized_halves},
          {"contrast/rolling-ball", 1e-6, under_a_ball},
          {"contrast/non-local-means", 1e-5, means_of_like_patches}};
}

}  // namespace clvox::selftest
