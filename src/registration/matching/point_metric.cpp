#include "registration/matching/point_metric.hpp"

#include <algorithm>
#include <cmath>

namespace clvox::detail::matching {
namespace {

constexpr double most_points = 1 << 22;
/// In pixels, of the box whose points the local correlation takes together.
constexpr float window_side = 5;

/// Cells that are about as long as wide, in pixels.
Index cells_for(const Index& size, int axes, double bundles) {
  const double side = std::pow(static_cast<double>(count_of(size)) / bundles, 1.0 / axes);
  const auto along = [&](std::size_t axis, double length) {
    return std::max<std::int64_t>(1, std::llround(static_cast<double>(size.at(axis)) / length));
  };
  const std::int64_t slices = along(2, side);
  const double in_plane = std::sqrt(static_cast<double>(size[0] * size[1] * slices) / bundles);
  return {along(0, in_plane), along(1, in_plane), slices};
}

double bundles_for(const PyramidPair& images, double spacing, double points) {
  const double known = std::min(points, std::max(2 * images.fixed.known_at(spacing), 4096.0));
  return std::min(known / images.fixed.survey().known_share, most_points) / 8;
}

}  // namespace

PointMetric::PointMetric(const PyramidPair& images, int level, Metric metric, double points, int bins)
    : images_(images),
      spacing_(images.spacing(level)),
      metric_(metric),
      bins_(bins),
      cells_(cells_for(images.fixed.at(spacing_).size, images.axes(), bundles_for(images, spacing_, points))),
      bundles_(images.launcher.floats(32 * count_of(cells_))) {
  const PyramidLevel& fixed = images.fixed.at(spacing_);
  for (std::size_t axis = 0; axis < 3; ++axis)
    from_middle_.offset[axis] = static_cast<double>(fixed.size[axis] - 1) / 2;
  images.launcher.on_grid("points/scatter_points", cells_, overwrites(bundles_), reads(fixed.values),
                          as_ints(fixed.size), metric == Metric::local_correlation ? window_side : INFINITY);
}

PointMetric::Sampled PointMetric::sample(const std::vector<AffineMap>& maps, bool keeps) const {
  RegistrationLauncher& launcher = images_.launcher;
  const std::int64_t rows = std::ssize(maps);
  const Buffer entries = launcher.floats(12 * rows);
  {
    const AffineMap from_space = images_.between({}, spacing_) * images_.fixed.at(spacing_).to_space.inverse();
    const AffineMap to_space = images_.fixed.at(spacing_).to_space * from_middle_;
    const auto view = entries.overwrite<cl_float4>();
    auto* next = view.begin();
    for (const AffineMap& map : maps) {
      const AffineMap whole = from_space * map * to_space;
      for (std::size_t row = 0; row < 3; ++row) *next++ = as_floats(whole.matrix[row], whole.offset[row]);
    }
  }
  const std::int64_t bundles = count_of(cells_);
  // A part's histogram must not overflow.
  const int parts = std::max(launcher.parts_for(bundles, rows), static_cast<int>(divide_up(bundles, 1 << 16)));
  const Sampled made{parts, launcher.floats(keeps ? 32 * bundles * rows : 8), launcher.floats(8 * parts * rows),
                     launcher.floats(bins_ * bins_ * rows), launcher.floats(8 * rows)};
  const Buffer histograms = launcher.floats(bins_ * bins_ * parts * rows);
  const PyramidLevel& moving = images_.moving.at(spacing_);
  launcher.in_groups("points/sample_points", parts, rows, reads(bundles_), static_cast<int>(bundles), reads(entries),
                     reads(moving.values), as_ints(moving.size), static_cast<int>(metric_), bins_, keeps ? 1 : 0,
                     overwrites(made.samples), overwrites(made.moments), overwrites(histograms));
  if (metric_ == Metric::mutual_information) {
    launcher.in_groups("points/weigh_bins", 1, rows, reads(histograms), parts, bins_, overwrites(made.tables),
                       overwrites(made.summaries));
  }
  return made;
}

Fit PointMetric::fit_of(const AffineMap& map, const std::array<double, 16>& sums) const {
  const double samples = sums[13];
  if (!(samples > 0)) return {};
  Fit fit{sums[12] / samples, samples / sums[14]};
  // The kernel's derivatives are by the entries of to_moving · change · from_points.
  const AffineMap to_moving = images_.moving.at(spacing_).to_space.inverse() * map;
  AffineMap from_points = images_.fixed.at(spacing_).to_space * from_middle_;
  from_points.offset = difference(from_points.offset, images_.fixed.survey().extent.center);
  for (std::size_t k = 0; k < 3; ++k) {
    const double by_offset = sums.at(4 * k + 3);
    const Vector by_row{sums.at(4 * k), sums.at(4 * k + 1), sums.at(4 * k + 2)};
    const Vector in_space = moved(AffineMap{from_points.matrix}(by_row), from_points.offset, by_offset);
    for (std::size_t i = 0; i < 3; ++i) {
      const double weight = to_moving.matrix[k][i] / samples;
      fit.slope.matrix[i] = moved(fit.slope.matrix[i], in_space, weight);
      fit.slope.offset[i] += weight * by_offset;
    }
  }
  return fit;
}

std::vector<Fit> PointMetric::fits(const std::vector<AffineMap>& maps) const {
  const Sampled sampled = sample(maps, true);
  const Buffer slopes = images_.launcher.floats(16 * sampled.parts * std::ssize(maps));
  images_.launcher.in_groups("points/sum_slopes", sampled.parts, std::ssize(maps), reads(bundles_),
                             static_cast<int>(count_of(cells_)), reads(sampled.samples), reads(sampled.moments),
                             reads(metric_ == Metric::mutual_information ? sampled.tables : sampled.moments),
                             static_cast<int>(metric_), bins_, overwrites(slopes));
  const auto view = slopes.read<float>();
  const float* next = view.data();
  std::vector<Fit> all;
  all.reserve(maps.size());
  for (const AffineMap& map : maps) {
    std::array<double, 16> sums{};
    for (int part = 0; part < sampled.parts; ++part) {
      for (double& sum : sums) sum += *next++;
    }
    all.push_back(fit_of(map, sums));
  }
  return all;
}

std::vector<Information> PointMetric::information(const std::vector<AffineMap>& maps) const {
  constexpr std::ptrdiff_t most_at_once = 1024;
  const double points = 8 * static_cast<double>(count_of(cells_)) * images_.fixed.survey().known_share;
  std::vector<Information> all;
  all.reserve(maps.size());
  for (auto first = maps.begin(); first != maps.end();) {
    const auto end = first + std::min(most_at_once, maps.end() - first);
    const Buffer summaries = sample({first, end}, false).summaries;
    const auto view = summaries.read<float>();
    for (std::size_t i = 0; i < view.size(); i += 8)
      all.push_back({view[i] - view[i + 2], view[i + 2], view[i + 1] / points});
    first = end;
  }
  return all;
}

}  // namespace clvox::detail::matching
