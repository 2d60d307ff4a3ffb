// What an image's pixels become before they are transformed. Macros: those of pixel.cl, IN_T.
#pragma once

#include "common/boundary.cl"
#include "common/finite.cl"
#include "common/macros.cl"
#include "common/pixel.cl"
#include "common/window.cl"

// The image's index at place p of a cyclic axis that has `margin` places before the image and is turned by `turn`.
inline long index_at(long p, long period, int margin, int turn) { return (p < turn ? p + period : p) - turn - margin; }

// A transform would spread a pixel that is NaN or infinite over the whole image. In its place goes the mean of the
// nearest finite ones along the axes and the diagonals, or 0 if there is none within reach.
inline REAL stand_in(global const IN_T* in, Window from, long4 place, int4 reach) {
  NO_UNROLL for (int distance = 1; distance <= max(reach.x, max(reach.y, reach.z)); ++distance) {
    const int4 may = (int4)(distance <= reach.x, distance <= reach.y, distance <= reach.z, 0);
    REAL sum = 0;
    int count = 0;
    NO_UNROLL for (int z = -may.z; z <= may.z; ++z) {
      NO_UNROLL for (int y = -may.y; y <= may.y; ++y) {
        NO_UNROLL for (int x = -may.x; x <= may.x; ++x) {
          const long4 other = place + (long4)(x, y, z, 0) * distance;
          const REAL value = contains(from, other) ? to_real(in[offset(from, other)]) : NAN;
          if (IS_FINITE(value)) sum += value, ++count;
        }
      }
    }
    if (count > 0) return sum / count;
  }
  return 0;
}

typedef struct {
  REAL outside, factor, lift, lowest;
} Levels;

inline REAL leveled(REAL pixel, Levels levels) {
  const REAL value = levels.factor * pixel + levels.lift;
  return value < levels.lowest ? levels.lowest : value;
}
