// Phantoms, and filtered backprojection.

#include <algorithm>
#include <numeric>

#include "clvox/tomo/axis.hpp"
#include "clvox/tomo/fdk.hpp"
#include "clvox/tomo/phantom.hpp"
#include "selftest/check.hpp"
#include "selftest/orbit.hpp"

namespace clvox::selftest {
namespace {

using std::numbers::pi;

constexpr Ellipsoid egg{.center = {2.1, -0.6, 1.3}, .semi_axes = {7.3, 4.1, 5.2}, .density = 1.5};

Comparison drawn_egg(const Trial& trial) {
  const Grid grid = Grid::centered(trial.grid().sizes(), 0.7);
  return {draw_phantom(trial.context, {egg}, grid), Field(grid, [&](const Index& p) {
            const Point at = grid.point(point_at(p));
            const double reach =
                sum_of_axes([&](int i) { return std::pow((at[i] - egg.center[i]) / egg.semi_axes[i], 2); });
            return std::abs(reach - 1) < 1e-4 ? NAN : reach < 1 ? egg.density : 0;
          })};
}

double chord(const Orbit& orbit, const Index& pixel) {
  const std::array<Point, 2> ray = orbit.ray(pixel);
  const auto from = [&](int i) { return (ray[0][i] - egg.center[i]) / egg.semi_axes[i]; };
  const auto along = [&](int i) { return ray[1][i] / egg.semi_axes[i]; };
  const double a = sum_of_axes([&](int i) { return along(i) * along(i); });
  const double b = sum_of_axes([&](int i) { return along(i) * from(i); });
  const double c = sum_of_axes([&](int i) { return from(i) * from(i); }) - 1;
  return egg.density * 2 * std::sqrt(std::max(b * b - a * c, 0.0)) / a;
}

Comparison projected_egg(const Trial& trial) {
  const Orbit orbit({23, 13, 5});
  return {project_phantom(trial.context, {egg}, orbit.geometry(), orbit.detector),
          Field(orbit.stack, [&](const Index& p) { return chord(orbit, p); })};
}

// The frames are cut from wider ones, so the axis is three columns off their middle.
Comparison found_axis(const Trial& trial) {
  const Orbit orbit({33, 3, 36});
  const Field frames(orbit.stack, [&](const Index& p) { return chord(orbit, moved(p, 0, -3)); });
  return {Values{find_axis(trial.upload(frames), orbit.geometry(), {.tilt = false}, quietly()).axis.center}, {19}};
}

Field ramp_filtered(const Orbit& orbit, const Field& views) {
  Values taps;
  for (std::int64_t n = 1 - views.size[0]; n < views.size[0]; ++n) {
    taps.push_back(n == 0 ? 0.25 : n % 2 == 0 ? 0 : -std::pow(pi * static_cast<double>(n), -2));
  }
  const double gain =
      pi / static_cast<double>(views.size[2]) * Orbit::focal_length / Orbit::radius / Orbit::pixel_pitch;
  const Field weighted =
      views.map([&](const Index& p) { return -gain * views(p) * orbit.turned(orbit.ray(p)[1], p[2], -1)[2]; });
  return views.map([&](const Index& p) {
    const double* row = &weighted.values[views.offset({0, p[1], p[2]})];
    return std::inner_product(row, row + views.size[0], taps.end() - views.size[0] - p[0], 0.0);
  });
}

/// It is NaN for a voxel that lands less than `rim` pixels beyond the outer pixels' centres.
double backprojected(const Orbit& orbit, const Field& filtered, const Point& voxel, double rim) {
  const Point last = point_at(filtered.size + Index{-1, -1, -1});
  double sum = 0;
  for (std::int64_t view = 0; view < filtered.size[2]; ++view) {
    const auto [x, y, z] = orbit.turned(voxel, view, -1);
    const double scale = Orbit::focal_length / (Orbit::radius - z) / Orbit::pixel_pitch;
    const double beyond = std::max(std::abs(x * scale) - last[0] / 2, std::abs(y * scale) - last[1] / 2);
    if (beyond > -1e-3 && beyond < rim + 1e-3) return NAN;
    if (beyond > 0) continue;
    sum += filtered.between({x * scale + last[0] / 2, y * scale + last[1] / 2, static_cast<double>(view)}) *
           std::pow(1 - z / Orbit::radius, -2);
  }
  return sum;
}

/// How far the voxel lands beyond the detector's outer edges at most, in pixels.
double beyond_edges(const Orbit& orbit, const Point& voxel) {
  const Point size = point_at({orbit.stack.size(0), orbit.stack.size(1), 0});
  double most = -INFINITY;
  for (std::int64_t view = 0; view < orbit.stack.size(2); ++view) {
    const auto [x, y, z] = orbit.turned(voxel, view, -1);
    const double scale = Orbit::focal_length / (Orbit::radius - z) / Orbit::pixel_pitch;
    most = std::max({most, std::abs(x * scale) - size[0] / 2, std::abs(y * scale) - size[1] / 2});
  }
  return most;
}

Comparison reconstructed(const Trial& trial, const Grid& stack, const Grid& size, bool masked, bool turned = false) {
  const Orbit orbit(stack.sizes());
  const Field views = uniform_noise(orbit.stack, 0, 1);
  GridOptions placed = Grid::centered(size.sizes(), 1.0).options();
  if (turned) placed.direction = {0.96, -0.28, 0, 0.28, 0.96, 0, 0, 0, 1};
  const Grid volume(size.sizes(), placed);
  const Field filtered = ramp_filtered(orbit, views);
  const FdkOptions options{.short_scan_weights = false, .mask = masked, .plain = true};
  return {fdk(trial.upload(views), orbit.geometry(), volume, options), Field(volume, [&](const Index& p) {
            const Point voxel = volume.point(point_at(p));
            return masked && beyond_edges(orbit, voxel) > 1e-3
                       ? 0
                       : backprojected(orbit, filtered, voxel, turned ? 0.5 : 0);
          })};
}

Comparison reconstructed_volume(const Trial& trial) {
  return reconstructed(trial, trial.grid({71, 41, 19}, {23, 17, 3}), trial.grid({67, 37, 19}, {17, 17, 5}), false);
}

// On a GPU it takes the kernel for tilted detectors.
Comparison reconstructed_turned_volume(const Trial& trial) {
  return reconstructed(trial, trial.grid({71, 41, 19}, {23, 17, 3}), trial.grid({35, 37, 19}, {17, 17, 5}), false,
                       true);
}

// On a GPU a thin volume takes another kernel.
Comparison reconstructed_slices(const Trial& trial) {
  return reconstructed(trial, trial.grid({71, 41, 19}, {23, 17, 3}), trial.grid({75, 3, 69}, {21, 1, 21}), true);
}

// Such rows do not fit in a GPU's local memory.
Comparison reconstructed_from_long_rows(const Trial& trial) {
  return reconstructed(trial, trial.grid({4100, 5, 2}, {2048, 2, 2}), trial.grid({9, 3, 7}, {5, 1, 3}), false);
}

// A Gaussian rod that is denser in each slice. On average, linear interpolation adds a sixth to its variance.
Comparison reconstructed_by_fourier(const Trial& trial) {
  constexpr double variance = 6;
  constexpr double blurred = variance + 1.0 / 6;
  constexpr int count = 20;
  const Grid volume = Grid::centered(trial.grid({21, 11, 19}, {11, 3, 9}).sizes(), 1.0);
  const Grid stack = Grid::centered({30, volume.size(1), count});
  const Field views(stack, [&](const Index& p) {
    const double u = stack.point(point_at(p))[0] - 2 * std::cos(pi * static_cast<double>(p[2]) / count);
    return static_cast<double>(p[1] + 1) * std::sqrt(2 * pi * variance) * std::exp(-u * u / (2 * variance));
  });
  const FdkOptions options{.plain = true, .method = FdkMethod::fourier};
  return {fdk(trial.upload(views), Geometry::circle(count, {}, 180), volume, options),
          Field(volume, [&](const Index& p) {
            const auto [x, y, z] = volume.point(point_at(p));
            return static_cast<double>(p[1] + 1) * variance / blurred *
                   std::exp(-((x - 2) * (x - 2) + z * z) / (2 * blurred));
          })};
}

// A rod that is wider than the detector, from three quarters of a turn, in voxels of two pixels. Each step that RTK
// lacks is needed to give its density.
Comparison reconstructed_rod(const Trial& trial) {
  constexpr double radius = 20;
  const Grid stack = Grid::centered({32, 4, 18});
  const Field views(
      stack, [&](const Index& p) { return 2 * std::sqrt(radius * radius - std::pow(stack.point(point_at(p))[0], 2)); });
  const Grid volume = Grid::centered({16, 2, 16}, 2.0);
  return {fdk(trial.upload(views), Geometry::circle(18, {}, 270), volume, {.line_integrals = true}, quietly()),
          Field(volume, [&](const Index& p) {
            const Point voxel = volume.point(point_at(p));
            const double from_axis = std::hypot(voxel[0], voxel[2]);
            return from_axis < 14 ? 1 : from_axis > 17 ? 0 : NAN;
          })};
}

}  // namespace

Checks fdk_checks() {
  return {{"phantom/draw", 0, drawn_egg},
          {"phantom/project", 1e-3, projected_egg},
          {"fdk/volume", 1e-4, reconstructed_volume},
          {"fdk/turned-volume", 1e-4, reconstructed_turned_volume},
          {"fdk/masked-slices", 1e-4, reconstructed_slices},
          {"fdk/long-rows", 3e-3, reconstructed_from_long_rows},
          {"fdk/fourier", 0.01, reconstructed_by_fourier},
          {"fdk/wide-rod", 0.05, reconstructed_rod},
          {"fdk/find-axis", 0.015, found_axis}};
}

}  // namespace clvox::selftest
