#pragma once

#include <cstdlib>
#include <vector>

#include "plan/region.hpp"

namespace clvox::detail {

/// The neighbours of the pixels of a box, for walks on the host. A pixel is its place in memory.
class BoxNeighbours {
 public:
  BoxNeighbours(const Index& size, bool fully_connected) : box_{{}, size} {
    for (int i = 0; i < 27; ++i) {
      const Index step{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
      const std::int64_t axes = std::abs(step[0]) + std::abs(step[1]) + std::abs(step[2]);
      if (axes == 1 || (axes > 1 && fully_connected)) steps_.push_back(step);
    }
  }

  std::int64_t count() const { return box_.count(); }

  template <class Visit>
  void around(std::int64_t pixel, const Visit& visit) const {
    const auto [width, height, depth] = box_.size;
    const Index place{pixel % width, pixel / width % height, pixel / width / height};
    for (const Index& step : steps_) {
      const Index to{place[0] + step[0], place[1] + step[1], place[2] + step[2]};
      if (to[0] >= 0 && to[0] < width && to[1] >= 0 && to[1] < height && to[2] >= 0 && to[2] < depth)
        visit(to[0] + (to[1] + to[2] * height) * width);
    }
  }

 private:
  Region box_;
  std::vector<Index> steps_;
};

}  // namespace clvox::detail
