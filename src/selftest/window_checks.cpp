// Means, medians and extremes of the pixels under a window.

#include <algorithm>
#include <array>
#include <cmath>

#include "clvox/filters/mean.hpp"
#include "clvox/filters/median.hpp"
#include "clvox/filters/morphology.hpp"
#include "reference/windows.hpp"
#include "selftest/check.hpp"

namespace clvox::selftest {
namespace {

/// Checks `filter` against `statistic` of the values under `element`, which is a box if the filter has no choice.
template <class Options>
decltype(Check::run) under(Edges edges, const Index& radius,
                           AnyImage (*filter)(const AnyImage&, const Options&, const Call&),
                           const std::function<double(const Values&)>& statistic,
                           const std::vector<std::int64_t>& small_size = {35, 9, 4},
                           StructuringElement element = StructuringElement::box) {
  return [=](const Trial& trial) {
    Options options{.radius = std::vector<int>(radius.begin(), radius.end())};
    if constexpr (requires { options.element; }) options.element = element;
    const std::vector<Index> offsets = element_offsets(element, radius);
    const Field u = whole_noise(trial.grid({75, 69, 9}, small_size), -32768, 32767);
    return Comparison(filter(trial.upload(u, PixelType::int16), options, {}),
                      u.map([&](const Index& p) { return statistic(values_under(u, p, offsets, edges)); }));
  };
}

/// Checks a median on an image of the given sizes, whose values fill a signed `type`.
decltype(Check::run) median_in(PixelType type, const Index& radius, const std::vector<std::int64_t>& size,
                               const std::vector<std::int64_t>& small_size) {
  return [=](const Trial& trial) {
    const int highest = type == PixelType::int8 ? INT8_MAX : INT16_MAX;
    const Field u = whole_noise(trial.grid(size, small_size), -highest - 1, highest);
    const std::vector<Index> offsets = box_offsets(radius);
    const std::vector<int> radii(radius.begin(), radius.begin() + std::ssize(size));
    return Comparison(median_filter(trial.upload(u, type), {.radius = radii}),
                      u.map([&](const Index& p) { return median_of(values_under(u, p, offsets)); }));
  };
}

Comparison grown_points(const Trial& trial) {
  const Grid grid = trial.grid({75, 45, 37}, {35, 9, 7});
  const std::array<Index, 3> points{{{1, 2, 3}, {33, 8, 0}, {60, 30, 31}}};
  const auto within = [&](double radius) {
    return Field(grid, [&](const Index& p) {
      const auto near = [&](const Index& point) {
        const auto apart = [&](int axis) { return static_cast<double>(p.at(axis) - point.at(axis)); };
        return point[0] < grid.size(0) && std::hypot(apart(0), apart(1), apart(2)) < radius + 0.5;
      };
      return std::ranges::any_of(points, near) ? 3.0 : 0.0;
    });
  };
  return {binary_dilate(trial.upload(within(0), PixelType::uint8), {11, StructuringElement::ball}), within(11)};
}

double rounded_mean(const Values& values) { return std::nearbyint(mean_of(values)); }
double greatest_value(const Values& values) { return std::ranges::max(values); }
double least_value(const Values& values) { return std::ranges::min(values); }

}  // namespace

Checks window_checks() {
  using enum Edges;
  constexpr auto ball = StructuringElement::ball;
  return {{"mean/small-box", 0, under(repeat, {2, 1, 1}, mean_filter, rounded_mean)},
          {"mean/long-box", 0, under(leave_out, {0, 33, 0}, box_mean, rounded_mean, {17, 41, 1})},
          {"morphology/small-ball", 0, under(leave_out, {2, 2, 1}, dilate, greatest_value, {35, 9, 4}, ball)},
          {"morphology/long-ball", 0, under(leave_out, {17, 1, 1}, erode, least_value, {35, 3, 2}, ball)},
          {"morphology/long-disc", 0, under(leave_out, {17, 1, 0}, erode, least_value, {35, 3, 2}, ball)},
          {"morphology/mask-ball", 0, grown_points},
          {"median/27-values", 0, under(repeat, {1, 1, 1}, median_filter, median_of, {35, 5, 5})},
          // Deep enough for NVIDIA's GPUs to take it in columns.
          {"median/75-values", 0, median_in(PixelType::int32, {2, 1, 2}, {35, 9, 19}, {5, 2, 16})},
          {"median/bytes", 0, median_in(PixelType::int8, {7, 5, 0}, {75, 19}, {17, 3})},
          {"median/135-values", 0, under(repeat, {4, 2, 1}, median_filter, median_of, {7, 3, 2})},
          // Too large for bit planes on any device. The image is small, for the host's sake.
          {"median/5041-values", 0, median_in(PixelType::int16, {35, 35, 0}, {45, 5}, {17, 3})}};
}

}  // namespace clvox::selftest
