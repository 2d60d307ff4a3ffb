// The bilateral filter for CPUs.
//
// Macros: those of neighbourhood.cl; TRUNCATES, 1 if integer results are not to round; BYTES, 1 if VALUE_T has 8 bits
// and the kernel's last argument is filled.
#include "engines/neighbourhood/neighbourhood.cl"
#include "common/falloff.cl"

// Adding it rounds to an integer.
#define WHOLE (REAL)(REAL_BITS == 64 ? 0x1.8p52f : 0x1.8p23f)

// A neighbour's weight is 2^(domain . offset^2 - (step * steps.z)^2), where step = floor(|difference| * steps.x) must
// be below steps.y.
typedef JOIN(REAL, 4) Four;

INLINE Reals step_of(Reals difference, Four steps) { return (fabs(difference) * steps.x - 0.5f + WHOLE) - WHOLE; }

INLINE void put_mean(Near near, Reals mean) { put(near, 0, to_outputs(OUT_IS_INTEGER && TRUNCATES ? trunc(mean) : mean)); }

#if BYTES && TILED

// A table has the weight of each difference beside its product with that, so a neighbour costs two loads and one
// multiply-add. That is on four values, of which the last two are ignored.
typedef Four __attribute__((aligned(sizeof(REAL)))) LooseFour;
#define AT_ONCE 8

INLINE void fill_table(REAL* table, Four steps) {
  for (int i = 0; i < 512; i += 16) {
    const Reals difference = (Reals)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + (REAL)(i - 255);
    const Reals step = step_of(difference, steps);
    const Reals weight = step < steps.y ? falloff(-steps.z * steps.z * (step * step)) : 0, product = weight * difference;
    for (int k = 0; k < 16; ++k) {
      table[2 * (i + k)] = ((const REAL*)&weight)[k];
      table[2 * (i + k) + 1] = ((const REAL*)&product)[k];
    }
  }
}

// `places` has the weights of the box's offsets, x fastest.
kernel GROUP void bilateral(NEIGHBOURHOOD, Four domain, Four steps, global const REAL* restrict places) {
  REAL table[2 * 512];
  fill_table(table, steps);
  EACH_PIXEL(near) {
    const int4 r = near.radius, sides = near.side + 2 * r;
    Reals totals, sums;
#pragma nounroll
    for (int first = 0; first < LANES; first += AT_ONCE) {
      local const VALUE_T* corner = tile + ((near.place.z * sides.y + near.place.y) * sides.x + near.place.x + first);
      const REAL* own[AT_ONCE];
      Four both[AT_ONCE];
      UNROLL for (int k = 0; k < AT_ONCE; ++k) {
        own[k] = table + 2 * (255 - corner[(r.z * sides.y + r.y) * sides.x + r.x + k]);
        both[k] = 0;
      }
      global const REAL* place = places;
      for (int z = 0; z <= 2 * r.z; ++z) {
        for (int y = 0; y <= 2 * r.y; ++y) {
          local const volatile VALUE_T* row = corner + (z * sides.y + y) * sides.x;
#pragma nounroll
          for (global const REAL* end = place + 2 * r.x + 1; place < end; ++place, ++row) {
            UNROLL for (int k = 0; k < AT_ONCE; ++k) both[k] += *place * *(const LooseFour*)(own[k] + 2 * (long)row[k]);
          }
        }
      }
      UNROLL for (int k = 0; k < AT_ONCE; ++k) ((REAL*)&totals)[first + k] = both[k].x, ((REAL*)&sums)[first + k] = both[k].y;
    }
    put_mean(near, to_real16(at(near, 0, 0, 0)) + sums / totals);
  }
}

#else

// The neighbours of a row are taken so many at a time: first all exponents, then all powers. A CPU cannot overlap enough of
// them if each is one long chain of steps.
#define BATCH 16
#define VALUE(dx, dy, dz) JOIN(convert_, LANES_OF(REAL))(at(near, dx, dy, dz))

kernel GROUP void bilateral(NEIGHBOURHOOD, Four domain, Four steps, global const REAL* restrict places) {
  const REAL per_step = -steps.z * steps.z;
  EACH_PIXEL(near) {
    const int4 r = near.radius;
    const Reals centre = VALUE(0, 0, 0);
    Reals total = 0, sum = 0;
    for (int dz = -r.z; dz <= r.z; ++dz) {
      for (int dy = -r.y; dy <= r.y; ++dy) {
        const REAL row = domain.z * dz * dz + domain.y * dy * dy;
        for (int first = -r.x; first <= r.x; first += BATCH) {
          const int count = min(BATCH, r.x + 1 - first);
          Reals exponents[BATCH], differences[BATCH];
#pragma nounroll
          for (int i = 0; i < count; ++i) {
            const REAL dx = first + i, place = max(row + domain.x * dx * dx, (REAL)-100);
            const Reals difference = VALUE(first + i, dy, dz) - centre, step = step_of(difference, steps);
            exponents[i] = step < steps.y ? step * step * per_step + place : (Reals)-125;
            differences[i] = step < steps.y ? difference : 0;
          }
#pragma nounroll
          for (int i = 0; i < count; ++i) {
            const Reals weight = near_falloff(exponents[i]);
            total += weight;
            sum += weight * differences[i];
          }
        }
      }
    }
    put_mean(near, centre + sum / total);
  }
}

#endif
