#pragma once

#include <algorithm>

#include "common/part_view.h"
#include "plan/step.hpp"

namespace clvox::detail {

/// One component of the pixels `held` of a piece, as a kernel sees them that counts from `corner`.
inline PartView view_from(const Index& corner, const Piece& piece, const Region& held, int component = 0) {
  const Region& all = piece.region();
  const int components = piece.info().components;
  const auto place = [&](int axis, std::int64_t index) {
    return static_cast<int>(std::clamp<std::int64_t>(index - corner.at(axis), -(1 << 30), 1 << 30));
  };
  return {all.offset(corner) * components + component,
          components,
          all.stride(1) * components,
          all.stride(2) * components,
          place(0, held.start[0]),
          place(1, held.start[1]),
          place(2, held.start[2]),
          place(0, held.end(0) - 1),
          place(1, held.end(1) - 1),
          place(2, held.end(2) - 1)};
}

/// The corner of the box around a region's first pixel.
inline Index corner_before(const Region& region, const Index& radius) {
  return {region.start[0] - radius[0], region.start[1] - radius[1], region.start[2] - radius[2]};
}

}  // namespace clvox::detail
