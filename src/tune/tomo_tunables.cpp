// The work on which `clvox tune` tries the projectors' variants, and the plain loops that check it.

#include <algorithm>
#include <cmath>
#include <random>

#include "clvox/tomo/projector.hpp"
#include "geometry/vectors.hpp"
#include "plan/launches.hpp"
#include "tomo/projectors/backprojector.hpp"
#include "tomo/projectors/joseph.hpp"

namespace clvox::detail {
namespace {

constexpr int checked_pixels = 500;
constexpr double projection_tolerance = 1e-4;

/// A slab of a cone-beam scan whose pixels are as large as its voxels at the axis.
struct TrialScan {
  Geometry geometry;
  Grid views;
  Grid volume;
};

// A scan that is sized so that the device takes 10 to 100 ms for a trial.
TrialScan trial_scan(const Context& context, CircularView like, double arc) {
  const DeviceInfo& device = context.device();
  const bool on_cpu = device.type == DeviceType::cpu;
  const bool large = !on_cpu && work_per_launch(device, 1) >= 20 && context.buffers().stats().budget >> 31 != 0;
  const int side = large ? 512 : 256;
  const int height = on_cpu ? 32 : side / 2;
  const int count = on_cpu ? std::min(8 * device.compute_units, 64) : large ? 120 : 48;
  like.source_to_isocenter = 3.0 * side;
  like.source_to_detector = 6.0 * side;
  return {Geometry::circle(count, like, arc), Grid::centered({side * 3 / 2, height * 3 / 2, count}, 2.0),
          Grid::centered({side, height, side})};
}

// Noise that is 0 near the faces, so that the loops need not know how a ray or a view ends.
double trial_noise(const Index& size, const Index& at) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (at[axis] < 2 || at[axis] >= size[axis] - 2) return 0;
  }
  std::uint64_t bits = Region{{}, size}.offset(at) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
  return static_cast<double>(bits >> 48) / 65536;
}

AnyImage noise_image(const Context& context, const Grid& grid) {
  const Index size = whole(grid).size;
  Image<float> image(context, grid);
  const auto pixels = image.overwrite();
  float* pixel = pixels.data();
  for (std::int64_t z = 0; z < size[2]; ++z) {
    for (std::int64_t y = 0; y < size[1]; ++y) {
      for (std::int64_t x = 0; x < size[0]; ++x) *pixel++ = static_cast<float>(trial_noise(size, {x, y, z}));
    }
  }
  return image;
}

/// The noise at a physical point of a centred grid, interpolated linearly.
double noise_between(const Grid& grid, const Vector& point) {
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Index at{};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double index = (point.at(axis) - grid.origin(axis)) / grid.spacing(axis);
      at.at(axis) = static_cast<std::int64_t>(std::floor(index)) + (corner >> axis & 1);
      weight *= 1 - std::abs(index - static_cast<double>(at.at(axis)));
    }
    sum += weight * trial_noise(whole(grid).size, at);
  }
  return sum;
}

double voxel_by_loop(const TrialScan& scan, const Vector& voxel, std::int64_t /*slice*/) {
  double sum = 0;
  for (std::size_t view = 0; view < scan.geometry.size(); ++view) {
    const ProjectionMatrix matrix = scan.geometry.matrix(view);
    const auto row = [&](std::size_t i) {
      return dot({matrix[i][0], matrix[i][1], matrix[i][2]}, voxel) + matrix[i][3];
    };
    const double slice = scan.views.point({0, 0, static_cast<double>(view)})[2];
    sum += std::pow(matrix[2][3] / row(2), 2) * noise_between(scan.views, {row(0) / row(2), row(1) / row(2), slice});
  }
  return sum;
}

// The line integral along one ray, or NaN if rounding could decide the ray's main axis.
double ray_by_loop(const TrialScan& scan, const Vector& pixel, std::int64_t slice) {
  const ViewVectors& view = scan.geometry.vectors(slice);
  const Vector ray = difference(moved(moved(view.detector, view.u, pixel[0]), view.v, pixel[1]), view.source);
  if (std::abs(std::abs(ray[0] / ray[2]) - 1) < 1e-3) return NAN;
  const int axis = std::abs(ray[0]) > std::abs(ray[2]) ? 0 : 2;
  double sum = 0;
  for (int k = 0; k < scan.volume.size(axis); ++k) {
    const double along = (scan.volume.origin(axis) + k - view.source.at(axis)) / ray.at(axis);
    sum += noise_between(scan.volume, moved(view.source, ray, along));
  }
  return sum * length_of(ray) / std::abs(ray.at(axis));
}

using Loop = double (*)(const TrialScan&, const Vector& point, std::int64_t slice);

TuningTrial trial_of(const Context& context, const TrialScan& scan, const Plan& plan, const Grid& input, Loop loop) {
  const Grid grid = plan.outputs[0].grid;
  std::vector<std::pair<std::int64_t, double>> expected;
  double largest = 0;
  std::mt19937_64 random(1);
  while (std::ssize(expected) < checked_pixels) {
    Index at{};
    for (int axis = 0; axis < 3; ++axis) at.at(axis) = static_cast<std::int64_t>(random() % grid.size(axis));
    const double value = loop(
        scan, grid.point({static_cast<double>(at[0]), static_cast<double>(at[1]), static_cast<double>(at[2])}), at[2]);
    if (std::isnan(value)) continue;
    expected.emplace_back(whole(grid).offset(at), value);
    largest = std::max(largest, value);
  }
  const Call call{.out = AnyImage(context, {grid})};
  return {.run = [=, noise = noise_image(context, input)] { return execute(plan, context, {noise}, call); },
          .is_right =
              [=](const AnyImage& result) {
                const auto pixels = result.read<float>();
                return std::ranges::all_of(expected, [&](const auto& sample) {
                  return std::abs(pixels[sample.first] - sample.second) <= projection_tolerance * largest;
                });
              }};
}

Tunable backprojection_tunable(const DeviceInfo& device, Tilt tilt) {
  const CircularView like{.out_of_plane_angle = tilt == Tilt::perspective ? 1.0 : 0.0,
                          .in_plane_angle = tilt == Tilt::none ? 0.0 : 1.0};
  return {backprojection_choice(device, tilt), backprojection_candidates(device, tilt), [like](const Context& context) {
            const TrialScan scan = trial_scan(context, like, 60);
            const Plan plan = voxel_driven_plan(scan.geometry, scan.views, scan.volume).value();
            return trial_of(context, scan, plan, scan.views, voxel_by_loop);
          }};
}

Tunable projection_tunable(const DeviceInfo& device) {
  return {projection_choice(device), projection_candidates(device), [](const Context& context) {
            const TrialScan scan = trial_scan(context, {}, context.device().type == DeviceType::cpu ? 25 : 60);
            const Plan plan = forward_plan(std::make_shared<JosephScan>("tune", scan.geometry, scan.views, scan.volume),
                                           PixelType::float32);
            return trial_of(context, scan, plan, scan.volume, ray_by_loop);
          }};
}

}  // namespace

std::vector<Tunable> tomo_tunables(const DeviceInfo& device) {
  std::vector<Tunable> all{backprojection_tunable(device, Tilt::none), projection_tunable(device),
                           backprojection_tunable(device, Tilt::in_plane),
                           backprojection_tunable(device, Tilt::perspective)};
  std::erase_if(all, [](const Tunable& tunable) { return tunable.candidates.empty(); });
  return all;
}

}  // namespace clvox::detail
