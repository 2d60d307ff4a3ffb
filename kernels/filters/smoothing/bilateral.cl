// The bilateral filter for CPUs.
//
// Macros: those of neighbourhood.cl; TRUNCATES, 1 if integer results are not to round.
#include "engines/neighbourhood/neighbourhood.cl"
#include "common/falloff.cl"

// Adding it rounds to an integer, with no call into a CPU driver's library.
#define WHOLE (REAL)(REAL_BITS == 64 ? 0x1.8p52f : 0x1.8p23f)

// A neighbour's weight is 2^(domain . offset^2 - (step * steps.z)^2), where step = floor(|difference| * steps.x) must
// be below steps.y.
kernel GROUP void bilateral(NEIGHBOURHOOD, JOIN(REAL, 4) domain, JOIN(REAL, 4) steps) {
  EACH_CELL(cell) {
    const int4 r = cell.radius;
    Reals centre[CELL], total[CELL], sum[CELL];
    UNROLL for (int k = 0; k < CELL; ++k) centre[k] = at(IN_CELL(cell, k), 0, 0, 0), total[k] = 0, sum[k] = 0;
    for (int dz = -r.z; dz <= r.z; ++dz) {
      for (int dy = -r.y; dy <= r.y; ++dy) {
        const REAL row = domain.z * dz * dz + domain.y * dy * dy;
        for (int dx = -r.x; dx <= r.x; ++dx) {
          const REAL place = row + domain.x * dx * dx;
          UNROLL for (int k = 0; k < CELL; ++k) {
            const Reals difference = at(IN_CELL(cell, k), dx, dy, dz) - centre[k];
            const Reals step = (fabs(difference) * steps.x - 0.5f + WHOLE) - WHOLE;
            const Reals weight = falloff(place - steps.z * steps.z * (step * step));
            total[k] = step < steps.y ? total[k] + weight : total[k];
            sum[k] = step < steps.y ? sum[k] + weight * difference : sum[k];
          }
        }
      }
    }
    UNROLL for (int k = 0; k < CELL; ++k) {
      const Reals mean = total[k] > 0 ? centre[k] + sum[k] / total[k] : centre[k];
      put(IN_CELL(cell, k), 0, to_outputs(OUT_IS_INTEGER && TRUNCATES ? trunc(mean) : mean));
    }
  }
}
