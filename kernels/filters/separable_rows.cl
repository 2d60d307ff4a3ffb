// All three passes of a symmetric separable filter in one kernel, for CPUs. A work-item, alone in its group, takes a
// band of one slice row by row: Z from the input into a ring of rows, Y from the ring, then X. The ring stays in the
// core's cache, and all arithmetic is on vectors of 16.
//
// Macros: those of pixel.cl, IN_T; SX, SY, SZ, -1 for odd taps; optionally the radii RX, RY, RZ,
// which lets the loops over taps unroll.
#include "common/pixel.cl"
#include "common/window.cl"

#ifdef RX
#define EACH_TAP _Pragma("unroll")
#else
#define EACH_TAP
#define RX radius.x
#define RY radius.y
#define RZ radius.z
#endif

typedef JOIN(REAL, 16) Reals;

// Vectors at any element's address. Drivers' vload16 and vstore16 are slower.
typedef Reals __attribute__((aligned(sizeof(REAL)))) LooseReals;
typedef JOIN(IN_T, 16) __attribute__((aligned(sizeof(IN_T)))) LooseInput;
typedef JOIN(OUT_T, 16) __attribute__((aligned(sizeof(OUT_T)))) LooseOutput;
#define INPUT(pointer) to_real16(*(global const LooseInput*)(pointer))
#define REALS(pointer) (*(local LooseReals*)(pointer))

// Filters `count` values, at least 16, in four independent vectors at a time. Those at the end overlap, so no value
// is left over. LOAD(k, i) gives the vector at i under tap k, from -radius to radius.
#define FILTER_VECTORS(count, taps, sign, radius, LOAD, STORE)                                              \
  for (int i0 = 0; i0 < (count); i0 += 64) {                                                                \
    const int a = min(i0, (count)-16), b = min(i0 + 16, (count)-16), c = min(i0 + 32, (count)-16),          \
              d = min(i0 + 48, (count)-16);                                                                 \
    Reals sa = taps[0] * LOAD(0, a), sb = taps[0] * LOAD(0, b), sc = taps[0] * LOAD(0, c), sd = taps[0] * LOAD(0, d); \
    EACH_TAP for (int k = 1; k <= (radius); ++k) {                                                          \
      const REAL w = taps[k], v = (sign) * w;                                                               \
      sa += v * LOAD(-k, a), sb += v * LOAD(-k, b), sc += v * LOAD(-k, c), sd += v * LOAD(-k, d);           \
      sa += w * LOAD(k, a), sb += w * LOAD(k, b), sc += w * LOAD(k, c), sd += w * LOAD(k, d);               \
    }                                                                                                       \
    STORE(a, sa), STORE(b, sb), STORE(c, sc), STORE(d, sd);                                                 \
  }

// Work-items: slices of `to` from `first_slice` on, bands of tile.y rows, spans of tile.x pixels. `taps` holds those of
// x, y and z in turn, centre first. `rows` has room for 2 * RY + 2 rows of tile.z values, and `row_at` for 2 * RY + 1
// offsets into it.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void separable_rows(
    global const IN_T* restrict in, Window from, global OUT_T* restrict out, Window to, long first_slice, int4 tile,
    int components, global const REAL* restrict taps, int4 radius, local Reals* restrict rows,
    local int* restrict row_at) {
  global const REAL *taps_x = taps, *taps_y = taps_x + RX + 1, *taps_z = taps_y + RY + 1;
  const long z = first_slice + get_global_id(0);
  const long top = to.y + get_global_id(1) * tile.y, bottom = min(top + tile.y, to.y + to.height);
  const long left = to.x + get_global_id(2) * tile.x, right = min(left + tile.x, to.x + to.width);

  // What the input holds ends only where the image does or beyond all that is needed.
  const long read_left = max(left - RX, from.x), read_right = min(right + RX, from.x + from.width);
  const int read_count = (read_right - read_left) * components, write_count = (right - left) * components;
  const int missing_left = (read_left - (left - RX)) * components, missing_right = (right + RX - read_right) * components;
  const long in_slice = from.width * from.height * components;
  const int below = min(z - from.z, (long)RZ), above = min(from.z + from.depth - 1 - z, (long)RZ);

  local REAL* ring = (local REAL*)rows;
  local REAL* line = ring + (2 * RY + 1) * tile.z;
  int newest = -1;
  for (long y = top - RY; y < bottom + RY; ++y) {
    // Beyond the edge the edge row repeats, so it keeps its place in the ring.
    if (newest < 0 || (y > from.y && y < from.y + from.height)) {
      newest = newest == 2 * RY ? 0 : newest + 1;
      local REAL* row = ring + newest * tile.z;
      global const IN_T* source = in + offset(from, (long4)(read_left, max(y, from.y), z, 0)) * components;
#define SLICE(k) (source + ((k) < 0 ? -min(-(k), below) : min((k), above)) * in_slice)
#define LOAD_Z(k, i) INPUT(SLICE(k) + (i))
#define STORE_Z(i, sum) REALS(row + (i)) = sum
      if (read_count >= 16) {
        FILTER_VECTORS(read_count, taps_z, SZ, RZ, LOAD_Z, STORE_Z)
      } else {
        for (int i = 0; i < read_count; ++i) {
          REAL sum = taps_z[0] * to_real(source[i]);
          for (int k = 1; k <= RZ; ++k) sum += SZ * taps_z[k] * to_real(SLICE(-k)[i]), sum += taps_z[k] * to_real(SLICE(k)[i]);
          row[i] = sum;
        }
        for (int i = read_count; i < 16; ++i) row[i] = 0;
      }
    }
    for (int k = 0; k < 2 * RY; ++k) row_at[k] = row_at[k + 1];
    row_at[2 * RY] = newest * tile.z;
    if (y < top + RY) continue;

    local REAL* held = line + missing_left;
#define LOAD_Y(k, i) REALS(ring + row_at[RY + (k)] + (i))
#define STORE_Y(i, sum) REALS(held + (i)) = sum
    FILTER_VECTORS(max(read_count, 16), taps_y, SY, RY, LOAD_Y, STORE_Y)
    if (components == 1) {
      for (int i = 0; i < missing_left; ++i) line[i] = held[0];
      for (int i = 0; i < missing_right; ++i) held[read_count + i] = held[read_count - 1];
    } else {
      for (int i = missing_left - 1; i >= 0; --i) line[i] = line[i + components];
      for (int i = read_count; i < read_count + missing_right; ++i) held[i] = held[i - components];
    }

    global OUT_T* target = out + offset(to, (long4)(left, y - RY, z, 0)) * components;
#define LOAD_X(k, i) REALS(line + (RX + (k)) * components + (i))
#define STORE_X(i, sum) *(global LooseOutput*)(target + (i)) = to_pixel16(sum)
    if (write_count >= 16) {
      FILTER_VECTORS(write_count, taps_x, SX, RX, LOAD_X, STORE_X)
    } else {
      for (int i = 0; i < write_count; ++i) {
        local const REAL* centre = line + RX * components + i;
        REAL sum = taps_x[0] * *centre;
        for (int k = 1; k <= RX; ++k) sum += SX * taps_x[k] * centre[-k * components], sum += taps_x[k] * centre[k * components];
        target[i] = to_pixel(sum);
      }
    }
  }
}
