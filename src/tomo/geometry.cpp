#include "clvox/tomo/geometry.hpp"

#include <fmt/core.h>

#include <cmath>

#include "clvox/error.hpp"
#include "tomo/view_frame.hpp"
#include "tomo/view_parameters.hpp"

namespace clvox {

Geometry::Geometry(std::vector<CircularView> views, double detector_radius)
    : views_(std::move(views)), detector_radius_(detector_radius) {
  if (views_.empty()) throw InvalidArgument("geometry: there are no views");
  if (!std::isfinite(detector_radius)) {
    throw InvalidArgument(fmt::format("geometry: the detector's radius is {}; it must be finite", detector_radius));
  }
  for (std::size_t i = 0; i < views_.size(); ++i) {
    const CircularView& view = views_[i];
    for (const auto& parameter : detail::view_parameters) {
      if (std::isfinite(view.*parameter.value)) continue;
      throw InvalidArgument(
          fmt::format("geometry: {} of view {} is {}; it must be finite", parameter.name, i, view.*parameter.value));
    }
    if ((view.source_to_detector == 0) != parallel()) {
      throw InvalidArgument(fmt::format("geometry: of views 0 and {}, one is parallel and one is a cone", i));
    }
    if (!parallel() && view.source_to_isocenter * view.source_to_detector <= 0) {
      throw InvalidArgument(
          fmt::format("geometry: in view {} the source is {} from the isocentre and {} from the detector; both must "
                      "have the same sign",
                      i, view.source_to_isocenter, view.source_to_detector));
    }
  }
}

Geometry Geometry::circle(int count, const CircularView& first, double arc) {
  if (count < 1)
    throw InvalidArgument(fmt::format("geometry: the number of views is {}; it must be at least 1", count));
  if (!std::isfinite(arc)) throw InvalidArgument(fmt::format("geometry: the arc is {}; it must be finite", arc));
  std::vector<CircularView> views(count, first);
  for (int i = 0; i < count; ++i) views[i].gantry_angle += arc * i / count;
  return Geometry(std::move(views));
}

ProjectionMatrix Geometry::matrix(std::size_t view) const {
  if (view >= size()) throw InvalidArgument(fmt::format("geometry: there is no view {} among {}", view, size()));
  const CircularView& v = views_[view];
  const detail::Rotation r = detail::rotation_of(v);
  const std::array source{v.source_offset_x, v.source_offset_y};
  const std::array detector{v.projection_offset_x, v.projection_offset_y};

  ProjectionMatrix matrix{};
  matrix[2] =
      parallel() ? std::array{0.0, 0.0, 0.0, 1.0} : std::array{r[2][0], r[2][1], r[2][2], -v.source_to_isocenter};
  for (std::size_t row = 0; row < 2; ++row) {
    matrix[row] = {r[row][0], r[row][1], r[row][2], parallel() ? -detector[row] : -source[row]};
    for (std::size_t column = 0; column < 4 && !parallel(); ++column) {
      matrix[row][column] =
          (source[row] - detector[row]) * matrix[2][column] - v.source_to_detector * matrix[row][column];
    }
  }
  return matrix;
}

}  // namespace clvox
