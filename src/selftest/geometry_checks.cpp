// Filters that move pixels or sample between them.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "clvox/filters/components.hpp"
#include "clvox/filters/demons.hpp"
#include "clvox/filters/rearrange.hpp"
#include "clvox/filters/resample.hpp"
#include "clvox/filters/shrink.hpp"
#include "reference/linear.hpp"
#include "selftest/check.hpp"

namespace clvox::selftest {
namespace {

Comparison mirror_padded(const Trial& trial) {
  const Field u = uniform_noise(trial.grid(), -1, 1);
  const Field expected(Grid({u.size[0] + 5, u.size[1] + 5, u.size[2] + 5}), [&](Index p) {
    for (int axis = 0; axis < 3; ++axis)
      p[axis] = std::min(std::max(p[axis] - 3, 2 - p[axis]), 2 * u.size[axis] + 2 - p[axis]);
    return u(p);
  });
  return {pad(trial.upload(u), {3, 2, Boundary::mirror}), expected};
}

Comparison permuted(const Trial& trial) {
  const Field u = uniform_noise(trial.grid({75, 21, 45}, {35, 3, 7}), -1, 1);
  const Field expected(Grid({u.size[2], u.size[0], u.size[1]}), [&](const Index& p) { return u({p[1], p[2], p[0]}); });
  return {permute_axes(trial.upload(u), {{2, 0, 1}}), expected};
}

Comparison composed(const Trial& trial) {
  const Field a = uniform_noise(trial.grid(), -1, 1);
  const Field b = uniform_noise(a.grid, -1, 1, 2);
  const AnyImage second = select_component(trial.upload({a.grid, PixelType::float32, 2}, side_by_side({a, b})), 1);
  return {compose({second, trial.upload(a)}), side_by_side({b, a})};
}

Comparison binned(const Trial& trial) {
  const Field u = whole_noise(trial.grid(), -32768, 32767);
  const Field expected(Grid({u.size[0] / 2, u.size[1] / 3, u.size[2]}), [&](const Index& p) {
    double sum = 0;
    for (int i = 0; i < 6; ++i) sum += u({2 * p[0] + i % 2, 3 * p[1] + i / 2, p[2]});
    return std::rint(sum / 6);
  });
  return {bin_shrink(trial.upload(u, PixelType::int16), {{2, 3, 1}}), expected};
}

Comparison row_maxima(const Trial& trial) {
  const Field u = uniform_noise(trial.grid(), -1, 1);
  const Field expected(Grid({1, u.size[1], u.size[2]}), [&](const Index& p) {
    const double* row = &u.values[u.offset(p)];
    return *std::max_element(row, row + u.size[0]);
  });
  return {maximum_projection(trial.upload(u), {0}), expected};
}

// Checks the mean projection along z, on rows whose length is a multiple of four pixels.
Comparison column_means(const Trial& trial) {
  const Field u = uniform_noise(trial.grid({76, 45, 41}, {12, 3, 37}), -1, 1);
  const Field expected(Grid({u.size[0], u.size[1], 1}), [&](const Index& p) {
    double sum = 0;
    for (std::int64_t z = 0; z < u.size[2]; ++z) sum += u({p[0], p[1], z});
    return sum / static_cast<double>(u.size[2]);
  });
  return {mean_projection(trial.upload(u)), expected};
}

Point index_of(const Grid& grid, Point point) {
  for (int axis = 0; axis < 3; ++axis) point[axis] = (point[axis] - grid.origin(axis)) / grid.spacing(axis);
  return point;
}

Comparison turned(const Trial& trial) {
  const Field u = uniform_noise(trial.grid(), -1, 1);
  const Values matrix{0.9713, -0.1307, 0.0211, 0.1109, 0.9431, 0.0503, -0.0317, 0.0419, 1.0123};
  const Values offset{0.7771, -1.3331, 0.2113};
  const auto sample = [&](const Index& p) -> double {
    const Point from = u.grid.point(point_at(p));
    Point to{};
    for (int row = 0; row < 3; ++row)
      to[row] = offset[row] + sum_of_axes([&](int i) { return matrix[3 * row + i] * from[i]; });
    const Point index = index_of(u.grid, to);
    double beyond = -1;
    for (int axis = 0; axis < 3; ++axis)
      beyond = std::max({beyond, -0.5 - index[axis], index[axis] + 0.5 - point_at(u.size)[axis]});
    return std::abs(beyond) < 1e-5 ? NAN : beyond > 0 ? 2 : u.between(index);
  };
  return {resample(trial.upload(u), {.transform = Transform::affine(matrix, offset), .default_value = 2}),
          u.map(sample)};
}

// The spline through a cosine that is even about both edges has the same cosine as its coefficients, but for a factor.
Comparison cubic_shifted(const Trial& trial) {
  const Grid grid = trial.grid({75, 45}, {13, 7});
  const auto spline = [&](int axis, double x) {
    const double omega = 5 * std::numbers::pi / static_cast<double>(grid.size(axis) - 1);
    double sum = 0;
    for (const double step : {-1, 0, 1, 2}) {
      const double t = std::abs(std::floor(x) + step - x);
      sum += (std::pow(2 - t, 3) - 4 * std::pow(std::max(1 - t, 0.0), 3)) * std::cos(omega * (std::floor(x) + step));
    }
    return sum / (4 + 2 * std::cos(omega));
  };
  const auto shifted = [&](double x, double y) {
    return Field(grid, [&](const Index& p) { return spline(0, point_at(p)[0] + x) * spline(1, point_at(p)[1] + y); });
  };
  const Transform shift = Transform::translation({0.3 * grid.spacing(0), -0.4 * grid.spacing(1)});
  return {resample(trial.upload(shifted(0, 0)), {.transform = shift, .interpolation = Interpolation::cubic}),
          shifted(0.3, -0.4)};
}

Comparison sinc_shifted(const Trial& trial) {
  const Field u = uniform_noise(trial.grid({75, 45}, {13, 7}), -1, 1);
  const auto taps = [](double shift) {
    const auto sinc = [](double x) { return std::sin(std::numbers::pi * x) / (std::numbers::pi * x); };
    Values all;
    for (int d = -3; d <= 3; ++d) all.push_back(std::abs(d - shift) < 3 ? sinc(d - shift) * sinc((d - shift) / 3) : 0);
    const double sum = std::reduce(all.begin(), all.end());
    for (double& tap : all) tap /= sum;
    return all;
  };
  const Transform shift = Transform::translation({0.3 * u.grid.spacing(0), -0.4 * u.grid.spacing(1)});
  return {resample(trial.upload(u), {.transform = shift, .interpolation = Interpolation::sinc}),
          u.filtered(0, taps(0.3)).filtered(1, taps(-0.4))};
}

Comparison labels_shifted(const Trial& trial) {
  const Field u = whole_noise(trial.grid({75, 45}, {13, 7}), 0, 3);
  const auto most_weight = [&](const Index& p) {
    std::array<double, 4> weights{};
    const Point from{point_at(p)[0] + 0.45, point_at(p)[1] - 0.4, 0};
    u.for_each_corner(from,
                      [&](std::size_t at, double weight) { weights.at(static_cast<int>(u.values[at])) += weight; });
    return static_cast<double>(std::ranges::max_element(weights) - weights.begin());
  };
  const Transform shift = Transform::translation({0.45 * u.grid.spacing(0), -0.4 * u.grid.spacing(1)});
  return {resample(trial.upload(u, PixelType::uint8), {.transform = shift, .interpolation = Interpolation::label}),
          u.map(most_weight)};
}

// Checks demons, which reuses the kernel of gaussian/radius-5. The moving image is so large that no point leaves it.
Comparison registered(const Trial& trial) {
  const int iterations = trial.small ? 1 : 2;
  const Field fixed = uniform_noise(trial.grid({76, 45, 21}, {8, 7, 6}), -1, 1);
  const Grid around({fixed.size[0] + 7, fixed.size[1] + 7, fixed.size[2] + 7}, {fixed.grid.options().spacing, -2.6});
  const Field moving = uniform_noise(around, -1, 1, 2);
  const double mean_square = sum_of_axes([&](int axis) { return std::pow(around.spacing(axis), 2); }) / 3;
  const auto slope = [&](const Index& p, int axis) {
    return p[axis] > 0 && p[axis] + 1 < fixed.size[axis] ? fixed.central(p, axis) : 0;
  };
  std::vector field(3, fixed.map([](const Index&) { return 0; }));
  for (int done = 0; done < iterations; ++done) {
    const Field speed = fixed.map([&](const Index& p) {
      Point to = fixed.grid.point(point_at(p));
      for (int axis = 0; axis < 3; ++axis) to[axis] += field[axis](p);
      const double gap = fixed(p) - moving.between(index_of(around, to));
      return gap / (gap * gap / mean_square + sum_of_axes([&](int axis) { return std::pow(slope(p, axis), 2); }));
    });
    for (int axis = 0; axis < 3; ++axis) {
      const Field update = smoothed(fixed.map([&](const Index& p) { return speed(p) * slope(p, axis); }), 2);
      field[axis] = fixed.map([&](const Index& p) { return field[axis](p) + update(p); });
    }
  }
  const DemonsOptions options{
      .iterations = iterations, .sigma = 0.0, .update_sigma = 2.0, .max_error = 0.01, .intensity_threshold = 0};
  return {demons(trial.upload(fixed), trial.upload(moving), options), side_by_side(field)};
}

}  // namespace

Checks geometry_checks() {
  return {{"rearrange/pad", 0, mirror_padded},
          {"rearrange/permute", 0, permuted},
          {"rearrange/components", 0, composed},
          {"shrink/bins", 0, binned},
          {"shrink/maximum-projection", 0, row_maxima},
          {"shrink/mean-projection", 1e-6, column_means},
          {"resample/linear", 1e-5, turned},
          {"resample/cubic", 1e-5, cubic_shifted},
          {"resample/sinc", 1e-5, sinc_shifted},
          {"resample/label", 0, labels_shifted},
          {"registration/demons", 1e-4, registered}};
}

}  // namespace clvox::selftest
