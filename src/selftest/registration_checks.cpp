// Registration, of images whose true shift is known, and the fields of transforms.

#include <cmath>

#include "clvox/registration/register.hpp"
#include "clvox/registration/transforms.hpp"
#include "selftest/check.hpp"

namespace clvox::selftest {
namespace {

const Values true_shift{0.8, -0.6, 0.5};

/// Waves in several directions, moved by `share` of the true shift.
AnyImage shifted_waves(const Trial& trial, double share) {
  const Grid grid = trial.small ? Grid({14, 12, 12}) : Grid({37, 30, 26});
  return trial.upload(Field(grid, [&](const Index& p) {
    const double x = static_cast<double>(p[0]) - share * true_shift[0];
    const double y = static_cast<double>(p[1]) - share * true_shift[1];
    const double z = static_cast<double>(p[2]) - share * true_shift[2];
    return std::sin(0.7 * x + 0.2 * z) + std::sin(0.6 * y - 0.3 * x + 1) + std::sin(0.8 * z + 0.3 * y) +
           std::sin(0.03 * (x * x + y * z));
  }));
}

/// How the registration moves a point in the middle.
Comparison found_shift(const Trial& trial, RegisterOptions options) {
  options.search = false;
  const Transform found = register_images(shifted_waves(trial, 0), shifted_waves(trial, 1), options).transform;
  const double middle = trial.small ? 6 : 14;
  Values shift = map_points(found, {middle, middle, middle});
  for (double& value : shift) value -= middle;
  return {shift, true_shift};
}

Comparison linear_stage(const Trial& trial) { return found_shift(trial, {.stages = {Stage::translation}}); }

Comparison deformable_stage(const Trial& trial) {
  return found_shift(trial, {.stages = {Stage::deformable}, .iterations = {2, 12}, .tolerance = 0});
}

Comparison deformable_by_information(const Trial& trial) {
  return found_shift(trial, {.stages = {Stage::deformable},
                             .metric = Metric::mutual_information,
                             .iterations = {20},
                             .tolerance = 0,
                             .smoothness = 3});
}

Comparison correlated_phases(const Trial& trial) {
  const Field noise = uniform_noise(Grid({35, 18}), -1, 1);
  const Grid grid({32, 16});
  const Field fixed(grid, [&](const Index& p) { return noise({p[0] + 3, p[1], 0}); });
  const Field moving(grid, [&](const Index& p) { return noise({p[0], p[1] + 2, 0}); });
  return {phase_correlation(trial.upload(fixed), trial.upload(moving)).pixels, Values{3, -2}};
}

/// The field of a scaling by 1.25 is undone by a scaling by 0.8.
Comparison inverted_field(const Trial& trial) {
  const Grid grid = Grid::centered({11, 7, 5});
  const Transform growth = Transform::affine({1.25, 0, 0, 0, 1.25, 0, 0, 0, 1.25});
  const Transform inverse = invert(Transform::displacement_field(displacement_field(trial.context, growth, grid)));
  return {jacobian_determinant(displacement_field(trial.context, inverse, grid)),
          Values(static_cast<std::size_t>(grid.count()), 0.512)};
}

}  // namespace

Checks registration_checks() {
  return {{"registration/linear", 0.1, linear_stage},
          {"registration/deformable", 0.2, deformable_stage},
          {"registration/deformable-information", 0.3, deformable_by_information},
          {"registration/phase-correlation", 0.01, correlated_phases},
          {"registration/fields", 1e-3, inverted_field}};
}

}  // namespace clvox::selftest
