#include "itk/registration/metric_samples.hpp"

#include <itkMath.h>
#include <itkMultiThreaderBase.h>

#include <algorithm>
#include <cmath>

namespace clvox_itk::detail {
namespace {

using clvox::detail::Index;

constexpr std::int64_t points_per_task = 512;

std::vector<std::array<float, 3>> points_of(const SampleSource& source) {
  std::vector<std::array<float, 3>> points(source.count);
  const auto axes = static_cast<std::size_t>(source.domain.axes);
  for (std::size_t i = 0; i < points.size(); ++i) std::copy_n(source.points + i * axes, axes, points[i].begin());
  return points;
}

std::vector<float> window_weights(const SampleSource& source) {
  const exact::Space& space = source.domain;
  std::vector<float> weights(space.region.count(), source.points != nullptr ? 0.0F : 1.0F);
  if (source.points == nullptr) return weights;
  for (const auto& [x, y, z] : points_of(source)) {
    Index pixel{};
    std::ranges::transform(space.index_of({x, y, z}), pixel.begin(),
                           itk::Math::RoundHalfIntegerUp<std::int64_t, double>);
    if (space.region.contains({pixel})) {
      ++weights[space.region.offset(pixel)];
    } else {
      require(std::isnan(source.fixed_value(space.point_of(pixel).data())),
              "a point is inside the fixed image and outside the virtual domain");
    }
  }
  return weights;
}

void run_tasks(itk::SizeValueType count, int threads, const std::function<void(itk::SizeValueType)>& task) {
  if (threads <= 1) {
    for (itk::SizeValueType i = 0; i < count; ++i) task(i);
    return;
  }
  const auto threader = itk::MultiThreaderBase::New();
  threader->SetNumberOfWorkUnits(threads);
  threader->ParallelizeArray(0, count, task, nullptr);
}

}  // namespace

exact::Samples samples_of(const SampleSource& source, const MovingTransform& transform) {
  const Region& grid = source.domain.region;
  exact::Samples samples{.grid = source.domain, .spline = transform.spline};
  if (source.in_windows) samples.weights = window_weights(source);
  const bool on_grid = source.points == nullptr || source.in_windows;
  if (!on_grid) samples.points = points_of(source);
  const std::int64_t count = on_grid ? grid.count() : std::ssize(samples.points);
  require(count > 0, "its virtual domain is empty");
  samples.values.resize(count);
  if (transform.spline) samples.cells.resize(count);

  const std::int64_t each = on_grid ? grid.size[0] : points_per_task;
  const auto fill = [&](itk::SizeValueType number) {
    const auto task = static_cast<std::int64_t>(number);
    Index pixel{grid.start[0], grid.start[1] + task % grid.size[1], grid.start[2] + task / grid.size[1]};
    for (std::int64_t i = task * each; i < std::min(count, (task + 1) * each); ++i, ++pixel[0]) {
      const Vector point = on_grid ? source.domain.point_of(pixel)
                                   : Vector{samples.points[i][0], samples.points[i][1], samples.points[i][2]};
      samples.values[i] = source.fixed_value(point.data());
      if (transform.spline) samples.cells[i] = spline_cell(*transform.spline, transform.real, point);
    }
  };
  run_tasks(clvox::detail::divide_up(count, each), source.threads, fill);
  require(std::ranges::none_of(samples.values, [](double value) { return std::isinf(value); }),
          "a pixel of the fixed image is not finite");
  return samples;
}

}  // namespace clvox_itk::detail
