// The bilateral filter for CPUs. Two pixels give each other the same weight, so a block takes its rows in pairs, makes
// their weights once, and adds them to both rows' sums.
//
// Macros: those of neighbourhood.cl; TRUNCATES, 1 if integer results are not to round; SPAN and BATCH, the pixels of a row
// and the offsets along x whose weights are held at once.
#include "engines/neighbourhood/neighbourhood.cl"
#include "common/falloff.cl"
#include "common/finite.cl"
#include "common/vectors.cl"

// Adding it rounds to an integer.
#define WHOLE (REAL)(REAL_BITS == 64 ? 0x1.8p52f : 0x1.8p23f)
#define AT(pointer) (*(local LooseValues*)(pointer))

// A neighbour's weight is 2^(domain . offset^2 - (step * steps.z)^2), where step = floor(|difference| * steps.x) must
// be below steps.y.
typedef JOIN(REAL, 4) Four;

INLINE REAL place_exponent(Four domain, REAL dx, REAL dy, REAL dz) {
  return max(domain.z * dz * dz + domain.y * dy * dy + domain.x * dx * dx, (REAL)-100);
}

INLINE Reals exponent_of(Reals difference, REAL place, Four steps) {
  const Reals step = (fabs(difference) * steps.x - 0.5f + WHOLE) - WHOLE;
  return step < steps.y ? step * step * (-steps.z * steps.z) + place : (Reals)-125;
}

// A difference that has no weight may not be finite.
INLINE Reals counted(Reals difference, Reals weight) {
  return !IS_REAL(IN_T) ? difference : weight > (REAL)0x1p-120f ? difference : 0;
}

INLINE void put_mean(Near near, Reals total, Reals sum) {
  const Reals mean = at(near, 0, 0, 0) + sum / total;
  put(near, 0, to_outputs(OUT_IS_INTEGER && TRUNCATES ? trunc(mean) : mean));
}

#if TILED

// The weights between two rows, with a line for each offset along x. A line begins with the first pair of pixels of which
// either lies in the span.
typedef struct {
  local REAL* lines;
  int pitch, length;  // Of a line, and of the span.
  int first, count;   // Of the offsets.
} Weights;

// First all exponents, then all powers: a CPU cannot overlap enough of them if each is one long chain of steps.
INLINE void weigh(Weights w, local const REAL* row, local const REAL* other, int dy, int dz, Four domain, Four steps) {
  ROLLED for (int i = 0; i < w.count; ++i) {
    const int dx = w.first + i, last = w.length + (int)abs(dx) - 16;
    const REAL place = place_exponent(domain, dx, dy, dz);
    local const REAL *a = row - max(dx, 0), *b = other + min(dx, 0);
    local REAL* line = w.lines + i * w.pitch;
    ROLLED for (long x = 0; x < last; x += 16) AT(line + x) = exponent_of(AT(b + x) - AT(a + x), place, steps);
    const Reals end = exponent_of(AT(b + last) - AT(a + last), place, steps);
    ROLLED for (long x = 0; x < last; x += 16) AT(line + x) = near_falloff(AT(line + x));
    AT(line + last) = near_falloff(end);
  }
}

// `sums` has the total of the weights and the sum of the differences for each vector of `row`. `toward` is 1 if that was
// the first row of the pair, and else -1.
INLINE void add_weighted(Weights w, local const REAL* row, local const REAL* other, int toward, local REAL* sums) {
  ROLLED for (long x = 0; x < w.length; x += 16) {
    const Reals centre = AT(row + x);
    Reals total = 0, sum = 0;
    ROLLED for (long i = 0; i < w.count; ++i) {
      const long dx = toward * (w.first + i);
      const Reals weight = AT(w.lines + i * w.pitch + max(dx, 0L) + x);
      total += weight;
      sum += weight * counted(AT(other + x + dx) - centre, weight);
    }
    AT(sums + 2 * x) += total, AT(sums + 2 * x + 16) += sum;
  }
}

// The tile is followed by the block's sums, and then the lines.
kernel GROUP void bilateral(NEIGHBOURHOOD, Four domain, Four steps) {
  Near near = open_block(in, out, blocks, beyond, tile);
  const int4 r = near.radius, side = near.side, sides = side + 2 * r, ends = room(near);
  local REAL* sums = tile + (sides.x * sides.y * sides.z + 15) / 16 * 16;
  Weights w;
  w.lines = sums + 2 * side.x * side.y * side.z, w.pitch = min(side.x, SPAN) + (r.x + 15) / 16 * 16;
#define IS_IN_BLOCK(j, k) ((j) >= 0 && (j) < ends.y && (k) >= 0 && (k) < ends.z)
#define ROW(j, k) (tile + (((k) + r.z) * sides.y + (j) + r.y) * sides.x + r.x + x)
#define SUMS(j, k) (sums + 2 * (((k) * side.y + (j)) * side.x + x))
  ROLLED for (int i = 0; i < 2 * side.x * side.y * ends.z; i += 16) AT(sums + i) = 0;

  ROLLED for (int x = 0; x < ends.x; x += SPAN) {
    w.length = min((ends.x - x + 15) / 16 * 16, SPAN);
    ROLLED for (int row = 0; row < (ends.y + 2 * r.y) * (ends.z + r.z); ++row) {
      const int y = row % (ends.y + 2 * r.y) - r.y, z = row / (ends.y + 2 * r.y) - r.z;
      ROLLED for (int dz = 0; dz <= r.z; ++dz) {
        ROLLED for (int dy = dz == 0 ? 0 : -r.y; dy <= r.y; ++dy) {
          const bool to_first = IS_IN_BLOCK(y, z), to_second = IS_IN_BLOCK(y + dy, z + dz);
          if (!to_first && !to_second) continue;
          ROLLED for (w.first = dy == 0 && dz == 0 ? 1 : -r.x; w.first <= r.x; w.first += BATCH) {
            w.count = min(BATCH, r.x + 1 - w.first);
            weigh(w, ROW(y, z), ROW(y + dy, z + dz), dy, dz, domain, steps);
            if (to_first) add_weighted(w, ROW(y, z), ROW(y + dy, z + dz), 1, SUMS(y, z));
            if (to_second) add_weighted(w, ROW(y + dy, z + dz), ROW(y, z), -1, SUMS(y + dy, z + dz));
          }
        }
      }
    }
  }
  ROLLED for (int cell = 0; cell < side.x * side.y * side.z / 16; ++cell) {
    if (enter_cell(&near, cell)) put_mean(near, 1 + AT(sums + 32 * cell), AT(sums + 32 * cell + 16));
  }
}

#else

kernel GROUP void bilateral(NEIGHBOURHOOD, Four domain, Four steps) {
  EACH_PIXEL(near) {
    const int4 r = near.radius;
    const Reals centre = at(near, 0, 0, 0);
    Reals total = 0, sum = 0;
    for (int dz = -r.z; dz <= r.z; ++dz) {
      for (int dy = -r.y; dy <= r.y; ++dy) {
        ROLLED for (int dx = -r.x; dx <= r.x; ++dx) {
          const Reals difference = at(near, dx, dy, dz) - centre;
          const Reals weight = near_falloff(exponent_of(difference, place_exponent(domain, dx, dy, dz), steps));
          total += weight;
          sum += weight * counted(difference, weight);
        }
      }
    }
    put_mean(near, total, sum);
  }
}

#endif
