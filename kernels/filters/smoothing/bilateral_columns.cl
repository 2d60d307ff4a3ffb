// The bilateral filter for GPUs, at any radius. A work-item has CELL pixels of a column, and slides them down each column
// of the box, so that one load serves them all and the time goes into the weights.
//
// Macros: those of pixel.cl, IN_T, REAL_BITS; CELL, up to 8; STRIDE_T, which holds from.along_y; TRUNCATES, 1 if integer results are not to round.
#include "common/part_view.h"
#include "common/pixel.cl"

// Adding it rounds to an integer.
#define WHOLE (REAL)(REAL_BITS == 64 ? 0x1.8p52f : 0x1.8p23f)

// The hardware's 2^x, without the steps for results that are too small to matter.
INLINE REAL power_of_two(REAL x) {
#if REAL_BITS == 64
  return exp2(x);
#elif defined(__NV_CL_C_VERSION)
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
#else
  return native_exp2(x);
#endif
}

// A neighbour's weight is 2^(domain . offset^2 - (step * steps.z)^2), where step = floor(|difference| * steps.x) must be
// below steps.y. WHOLE * steps.z is exact.
INLINE void weigh(REAL difference, REAL place, JOIN(REAL, 4) steps, REAL* total, REAL* sum) {
  const REAL step = fma(fabs(difference), steps.x, (REAL)-0.5f) + WHOLE, scaled = fma(step, steps.z, -WHOLE * steps.z);
  const REAL weight = power_of_two(fma(-scaled, scaled, place));
  if (step < WHOLE + steps.y) *total += weight, *sum = fma(weight, difference, *sum);
}

kernel void bilateral_columns(global const IN_T* restrict in, PartView from, global OUT_T* restrict out, PartView to, int4 r,
                              JOIN(REAL, 4) domain, JOIN(REAL, 4) steps) {
  const int item = get_global_id(0), row = item / (to.high_x + 1), cells = to.high_y / CELL + 1;
  const int x = item % (to.high_x + 1), y = row % cells * CELL, z = row / cells;
  if (z > to.high_z) return;
  REAL centre[CELL], total[CELL], sum[CELL];
  UNROLL for (long k = 0; k < CELL; ++k) {
    centre[k] = in[ROW_IN(from, y + (int)k, z) + COLUMN_IN(from, x)];
    total[k] = 0, sum[k] = 0;
  }
  for (int dz = -r.z; dz <= r.z; ++dz) {
    for (int dx = -r.x; dx <= r.x; ++dx) {
      global const IN_T* column = in + (from.origin + clamp(z + dz, from.low_z, from.high_z) * from.along_z + COLUMN_IN(from, x + dx));
#define VALUE(dy) (REAL) column[clamp(y + (dy), from.low_y, from.high_y) * (long)(STRIDE_T)from.along_y]
      const REAL across = domain.z * dz * dz + domain.x * dx * dx;
      REAL values[CELL];  // A ring: each turn replaces the oldest.
      UNROLL for (long k = 0; k < CELL; ++k) values[k] = VALUE((int)k - r.y);
      REAL along = -r.y;
#pragma nounroll
      for (int dy = -r.y; dy <= r.y; dy += CELL) {
        // The turns are spelled out because Mesa unrolls no loop that holds another.
#define TURN(turn)                                                                                                     \
  if (turn < CELL) {                                                                                                   \
    if (dy + turn > r.y) break;                                                                                        \
    const REAL next = VALUE(dy + turn + CELL), place = fma(domain.y, along * along, across);                           \
    UNROLL for (long k = 0; k < CELL; ++k) weigh(values[(turn + k) % CELL] - centre[k], place, steps, total + k, sum + k); \
    values[turn % CELL] = next;                                                                                        \
    along += 1;                                                                                                        \
  }
        TURN(0) TURN(1) TURN(2) TURN(3) TURN(4) TURN(5) TURN(6) TURN(7)
      }
    }
  }
  UNROLL for (long k = 0; k < CELL; ++k) {
    const REAL mean = total[k] > 0 ? centre[k] + sum[k] / total[k] : centre[k];
    if (y + (int)k <= to.high_y) out[ROW_IN(to, y + (int)k, z) + x * to.along_x] = to_pixel(OUT_IS_INTEGER && TRUNCATES ? trunc(mean) : mean);
  }
}
