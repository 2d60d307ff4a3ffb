#include "engines/common/element.hpp"

#include <cmath>
#include <cstdlib>
#include <numeric>

namespace clvox::detail {

// The ball's half axes are radius + 1/2. No pixel's centre lies on its surface, since the diameters are odd.
Element::Element(StructuringElement shape, const Index& radius) : shape_(shape), radius_(radius) {
  if (shape != StructuringElement::ball) return;
  const std::int64_t common = std::lcm(std::lcm(2 * radius[0] + 1, 2 * radius[1] + 1), 2 * radius[2] + 1);
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t factor = common / (2 * radius.at(axis) + 1);
    weights_.at(axis) = factor * factor;
  }
  limit_ = common * common / 4;
}

bool Element::holds(const Index& offset) const { return std::abs(offset[0]) <= reach(0, offset); }

int Element::reach(int axis, Index offset) const {
  offset.at(axis) = 0;
  int off_centre = 0;
  std::int64_t left = limit_;
  for (int other = 0; other < 3; ++other) {
    if (std::abs(offset.at(other)) > radius_.at(other)) return -1;
    off_centre += offset.at(other) != 0 ? 1 : 0;
    left -= weights_.at(other) * offset.at(other) * offset.at(other);
  }
  if (shape_ == StructuringElement::box || off_centre == 0) return static_cast<int>(radius_.at(axis));
  if (shape_ == StructuringElement::cross) return off_centre == 1 ? 0 : -1;
  if (left < 0) return -1;
  const std::int64_t square = left / weights_.at(axis);
  return static_cast<int>(std::sqrt(static_cast<double>(square) + 0.5));
}

std::int64_t Element::count() const {
  if (shape_ == StructuringElement::box) return (2 * radius_[0] + 1) * (2 * radius_[1] + 1) * (2 * radius_[2] + 1);
  std::int64_t total = 0;
  for (std::int64_t dz = -radius_[2]; dz <= radius_[2]; ++dz) {
    for (std::int64_t dy = -radius_[1]; dy <= radius_[1]; ++dy) {
      if (const int half = reach(0, {0, dy, dz}); half >= 0) total += 2 * half + 1;
    }
  }
  return total;
}

}  // namespace clvox::detail
