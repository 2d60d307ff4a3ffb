// Macros: those of neighbourhood.cl.
#include "engines/neighbourhood/neighbourhood.cl"

// Each row of the box has a span: where its depths begin in `depths`, and how far it reaches along x, or -1. A depth is
// how far the ball's surface lies below its top. NaN is passed over.
kernel GROUP void rolling_ball(NEIGHBOURHOOD, global const int2* restrict spans, global const REAL* restrict depths,
                               int subtracts) {
  EACH_CELL(cell) {
    const int4 r = cell.radius;
    Reals least[CELL];
    UNROLL for (int k = 0; k < CELL; ++k) least[k] = at(IN_CELL(cell, k), 0, 0, 0);
    for (int dz = -r.z; dz <= r.z; ++dz) {
      for (int dy = -r.y; dy <= r.y; ++dy) {
        const int2 span = spans[max(dz, -dz) * (r.y + 1) + max(dy, -dy)];
        for (int dx = 0; dx <= span.y; ++dx) {
          const REAL depth = depths[span.x + dx];
          UNROLL for (int k = 0; k < CELL; ++k) {
            const Reals left = at(IN_CELL(cell, k), -dx, dy, dz) + depth, right = at(IN_CELL(cell, k), dx, dy, dz) + depth;
            least[k] = left < least[k] ? left : least[k];
            least[k] = right < least[k] ? right : least[k];
          }
        }
      }
    }
    UNROLL for (int k = 0; k < CELL; ++k) {
      put(IN_CELL(cell, k), 0, to_outputs(subtracts ? at(IN_CELL(cell, k), 0, 0, 0) - least[k] : least[k]));
    }
  }
}
