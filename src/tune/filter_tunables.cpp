// What `clvox tune` may choose for the filters, each with work that is typical of it.

#include <cmath>
#include <numeric>

#include "clvox/filters/derivatives.hpp"
#include "clvox/filters/mean.hpp"
#include "clvox/filters/median.hpp"
#include "clvox/filters/recursive_gaussian.hpp"
#include "engines/neighbourhood/neighbourhood.hpp"
#include "engines/recursive/recursive.hpp"
#include "engines/reduction/reduction.hpp"
#include "engines/sampling/sampling.hpp"
#include "engines/separable/gaussian.hpp"
#include "engines/sliding/sliding.hpp"
#include "reference/linear.hpp"
#include "reference/stencils.hpp"
#include "reference/windows.hpp"
#include "tune/trials.hpp"

namespace clvox::detail {
namespace {

using AxisWeights = std::array<std::vector<double>, 3>;

double centred_sum(const TrialVolume& volume, Index pixel, const AxisWeights& weights) {
  for (int axis = 0; axis < 3; ++axis) pixel.at(axis) -= std::ssize(weights.at(axis)) / 2;
  return volume.weighted(pixel, weights);
}

Tunable gaussian_tunable(const DeviceInfo& device, const TrialVolume& volume, int radius, bool in_planes = false) {
  const double sigma = radius / 4.0;
  const GaussianOptions options{
      .sigma = {sigma, sigma, in_planes ? 0 : sigma}, .max_error = 1e-9, .max_radius = radius};
  Separable filter{gaussian_kernel("tune", options, volume.info().grid).taps, volume.info(), PixelType::float32};
  const auto taps = reference::mirrored(reference::gaussian_taps(sigma, options.max_error, radius));
  const AxisWeights weights{taps, taps, in_planes ? std::vector{1.0} : taps};
  const auto smooth = [options](const AnyImage& in) { return gaussian(in, options, {.notify = [](const Notice&) {}}); };
  const auto expected = [=](const Index& pixel) { return centred_sum(volume, pixel, weights); };
  return volume.tunable(separable_candidates(filter, device), smooth, expected, radius <= 16 ? 24 : 5);
}

Tunable recursive_tunable(const DeviceInfo& device, const TrialVolume& volume, bool along_x) {
  const auto expected = [volume, level = reference::deriche_taps(1, 0, 12),
                         slope = reference::deriche_taps(1, 1, 12)](const Index& pixel) {
    return std::hypot(centred_sum(volume, pixel, {slope, level, level}),
                      centred_sum(volume, pixel, {level, slope, level}),
                      centred_sum(volume, pixel, {level, level, slope}));
  };
  const auto run = [](const AnyImage& in) { return gaussian_gradient_magnitude(in, {.sigma = 1.0}); };
  return volume.tunable(recursive_candidates(along_x, device), run, expected, 24);
}

Tunable mean_tunable(const DeviceInfo& device, const TrialVolume& volume, int radius) {
  const Sliding filter{.statistic = Statistic::mean,
                       .element = StructuringElement::box,
                       .radius = {radius, radius, radius},
                       .repeats = true,
                       .input = volume.info(),
                       .output_type = PixelType::float32,
                       .bounds = whole(volume.info().grid)};
  return volume.tunable(
      sliding_candidates(filter, device), [radius](const AnyImage& in) { return mean_filter(in, {radius}); },
      [=](const Index& pixel) { return reference::mean_of(volume.around(pixel, radius).values); });
}

Tunable median_tunable(const DeviceInfo& device, const TrialVolume& volume, int radius) {
  const auto expected = [=](const Index& pixel) { return reference::median_of(volume.around(pixel, radius).values); };
  return volume.tunable(
      neighbourhood_candidates(median_neighbourhood({radius, radius, radius}, volume.info()), device),
      [radius](const AnyImage& in) { return median_filter(in, {radius}); }, expected);
}

Tunable derivative_tunable(const DeviceInfo& device, const TrialVolume& volume) {
  const auto expected = [volume](const Index& pixel) {
    return reference::laplacian_at(volume.around(pixel, 1), {1, 1, 1});
  };
  return volume.tunable(
      neighbourhood_candidates(derivative_stencil("laplacian", volume.info().grid, {}), device),
      [](const AnyImage& in) { return laplacian(in); }, expected);
}

// The weight of a pixel that lies `apart` from the position. The cubic spline's is the B-spline's, sharpened.
double interpolation_weight(bool cubic, double apart) {
  if (!cubic) return std::max(1 - std::abs(apart), 0.0);
  double sum = 0;
  for (int k = -16; k <= 16; ++k) {
    const auto cube = [&](int reach) { return std::pow(std::max(reach - std::abs(apart - k), 0.0), 3); };
    sum += std::sqrt(3.0) * std::pow(std::sqrt(3.0) - 2, std::abs(k)) * (cube(2) - 4 * cube(1)) / 6;
  }
  return sum;
}

Tunable resample_tunable(const DeviceInfo& device, const TrialVolume& volume, bool cubic) {
  const std::vector<double> turn{0.98, -0.17, 0.03, 0.17, 0.97, -0.17, 0, 0.17, 0.98};
  const Index size = whole(volume.info().grid).size;
  std::vector<double> middle;
  for (const std::int64_t side : size) middle.push_back(static_cast<double>(side) / 2);
  const auto expected = [=](const Index& pixel) {
    const int reach = cubic ? 11 : 1;
    Index first{};
    AxisWeights weights;
    for (int a = 0; a < 3; ++a) {
      double position = middle[a];
      for (int b = 0; b < 3; ++b) position += turn[3 * a + b] * (static_cast<double>(pixel.at(b)) - middle[b]);
      first.at(a) = std::llround(position) - reach;
      if (first.at(a) < 0 || first.at(a) + 2 * std::int64_t{reach} >= size.at(a)) return double{NAN};
      for (int k = 0; k <= 2 * reach; ++k) {
        weights.at(a).push_back(interpolation_weight(cubic, static_cast<double>(first.at(a) + k) - position));
      }
    }
    return volume.weighted(first, weights);
  };
  const ResampleOptions options{.transform = Transform::affine(turn, {}, middle),
                                .interpolation = cubic ? Interpolation::cubic : Interpolation::linear};
  return volume.tunable(
      sampling_candidates(cubic, device.type, device.largest_group),
      [options](const AnyImage& in) { return resample(in, options); }, expected);
}

// The result is one number: how many values lie in the first quarter of the range, or the sum of all.
Tunable reduction_tunable(const DeviceInfo& device, const TrialVolume& volume, bool counts) {
  const auto trial = [=](const Context& context) {
    double expected = 0;
    volume.for_each_row([&](const float* row) {
      for (std::int64_t x = volume.info().grid.size(0); x-- > 0;) expected += !counts ? row[x] : row[x] < 0.25F ? 1 : 0;
    });
    const auto run = [=, image = volume.image(context)] {
      const auto bins = counts ? histogram(image, {.lower = 0, .upper = 1}).counts : std::vector<std::int64_t>();
      AnyImage result(context, {Grid({1}), PixelType::int64});
      result.overwrite<std::int64_t>()[0] = counts ? std::accumulate(bins.begin(), bins.begin() + 64, std::int64_t{})
                                                   : std::llround(statistics(image).sum);
      return result;
    };
    return TuningTrial{run, [=](const AnyImage& result) {
                         const auto found = static_cast<double>(result.read<std::int64_t>()[0]);
                         return std::abs(found - expected) <= (counts ? 0 : 0.5 + 1e-7 * expected);
                       }};
  };
  Candidates all =
      reduction_candidates(counts ? ReductionKind::histogram : ReductionKind::statistics, device.type, device);
  return {std::move(all.name), std::move(all.choices), trial};
}

}  // namespace

std::vector<Tunable> filter_tunables(const DeviceInfo& device, const TrialVolume& volume) {
  std::vector all{gaussian_tunable(device, volume, 8), recursive_tunable(device, volume, false),
                  recursive_tunable(device, volume, true)};
  const bool cpu = device.type == DeviceType::cpu;
  if (!cpu) all.insert(all.begin(), gaussian_tunable(device, volume, 4));
  if (!cpu) all.push_back(gaussian_tunable(device, volume, 16));
  all.insert(all.end(), {mean_tunable(device, volume, 2), resample_tunable(device, volume, false),
                         median_tunable(device, volume, 1), reduction_tunable(device, volume, false),
                         derivative_tunable(device, volume)});
  if (!cpu) {
    for (const int radius : {2, 6, 32}) all.push_back(gaussian_tunable(device, volume, radius));
    all.push_back(gaussian_tunable(device, volume, 8, true));
  }
  all.insert(all.end(), {resample_tunable(device, volume, true), mean_tunable(device, volume, 4),
                         reduction_tunable(device, volume, true)});
  if (cpu) all.push_back(median_tunable(device, volume, 2));
  std::erase_if(all, [](const Tunable& tunable) { return tunable.candidates.size() < 2; });
  return all;
}

// The trial volume is far larger than the caches, but leaves room for the other volumes that a filter needs.
std::vector<Tunable> filter_tunables(const DeviceInfo& device) {
  constexpr std::uint64_t large_bytes = 512 << 20;
  const bool large =
      !device.shares_host_memory && device.memory >= 12 * large_bytes && device.largest_buffer >= 2 * large_bytes;
  const std::int64_t side = large ? 512 : 256;
  return filter_tunables(device, TrialVolume(Grid({side, side, device.type == DeviceType::cpu ? 128 : side})));
}

}  // namespace clvox::detail
