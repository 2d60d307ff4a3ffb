#pragma once

#include <array>
#include <cstdint>

#include "clvox/filters/morphology.hpp"
#include "plan/region.hpp"

namespace clvox::detail {

/// A box, a ball or a cross around a pixel. A ball's radii are at most 512, or its box has at most 2^30 pixels.
class Element {
 public:
  Element(StructuringElement shape, const Index& radius);

  StructuringElement shape() const { return shape_; }
  const Index& radius() const { return radius_; }
  bool holds(const Index& offset) const;
  /// Half the length of the run along `axis` through `offset`, whose own place along it is ignored; -1 if there is
  /// none.
  int reach(int axis, Index offset) const;
  std::int64_t count() const;

  /// A ball holds the offsets whose squares, times these weights, add up to no more than limit().
  const std::array<std::int64_t, 3>& weights() const { return weights_; }
  std::int64_t limit() const { return limit_; }

 private:
  StructuringElement shape_;
  Index radius_;
  std::array<std::int64_t, 3> weights_{};
  std::int64_t limit_{};
};

}  // namespace clvox::detail
