// All three passes of a separable filter in one kernel, for CPUs and any radius. A work-item, alone in its group, takes
// a band of up to BLOCK slices, BLOCK rows at a time: Z from a copy of the input's rows into a ring of rows for each
// slice, Y from the ring, then X. The rings stay in the core's cache, each vector that Z and Y load serves BLOCK sums,
// and all arithmetic is on vectors of 16.
//
// Macros: those of pixel.cl, IN_T, BLOCK.
#include "engines/separable/structs.h"
#include "common/pixel.cl"
#include "common/vectors.cl"
#include "common/window.cl"

typedef JOIN(REAL, 16) Reals;

// Vectors at any element's address. Drivers' vload16 and vstore16 are slower.
typedef Reals __attribute__((aligned(sizeof(REAL)))) LooseReals;
typedef JOIN(IN_T, 16) __attribute__((aligned(sizeof(IN_T)))) LooseInput;
typedef JOIN(OUT_T, 16) __attribute__((aligned(sizeof(OUT_T)))) LooseOutput;

// filter_one() and filter_block() add a value's taps in this order, so it does not matter which of them makes it.
typedef struct {
  global const REAL* weights;
  int count;
} Taps;

// Adds `count` taps, at least n - 1, to each of n sums. Sum j begins at VALUE(j), so each value is loaded once for all.
// Loading a weight again is cheaper than the moves by which the compiler would pass it on to the next turn.
#define ADD_VALUE(k, first_sum, end_sum, weights, stride)                                       \
  {                                                                                             \
    const Reals value = VALUE(k);                                                               \
    UNROLL for (int j = first_sum; j < end_sum; ++j) sum[j] += (weights)[(k - j) * stride] * value; \
  }
#define ADD_TAPS(n, count, weights, stride)                                                                    \
  UNROLL for (int k = 0; k < n - 1; ++k) ADD_VALUE(k, 0, k + 1, weights, stride)                               \
  ROLLED for (long k = n - 1; k < count; ++k) ADD_VALUE(k, 0, n, (global const volatile REAL*)weights, stride) \
  UNROLL for (int k = 0; k < n - 1; ++k) ADD_VALUE((long)count + k, k + 1, n, weights, stride)

// One row from those that begin `at[k]` values after `rows`, four independent vectors at a time: rows have room for
// that many. Meanwhile memory would be idle, so it asks for as many pixels from two places. `in_a_row` says that the
// taps are many and adjacent. Every 16th of them then meets the same vectors.
APART void filter_one(local const REAL* rows, local const int* at, Taps taps, bool in_a_row, int vectors, local Reals* result,
                      global const IN_T* to_read, global const OUT_T* to_write) {
  ROLLED for (int next = 0; next < vectors; next += 4) {
    const long v = max(min(next, vectors - 4), 0);
    Reals sum[4];
    UNROLL for (int j = 0; j < 4; ++j) {
      sum[j] = 0;
      if (j * sizeof(IN_T) % 4 == 0) ASK_FOR(to_read + 16 * (v + j));
      if (j * sizeof(OUT_T) % 4 == 0) ASK_FOR(to_write + 16 * (v + j));
    }
    if (in_a_row) {
      ROLLED for (int first = 0; first < 16; ++first) {
        local const LooseReals* row = (local const LooseReals*)(rows + 16 * v + at[first]);
        global const REAL* weights = taps.weights + first;
        const int count = (taps.count - first + 15) / 16;
#define VALUE(k) row[k]
        ADD_TAPS(4, count, weights, 16)
#undef VALUE
      }
    } else {
      ROLLED for (int k = 0; k < taps.count; ++k) {
        local const LooseReals* row = (local const LooseReals*)(rows + 16 * v + at[k]);
        UNROLL for (int j = 0; j < 4; ++j) sum[j] += taps.weights[k] * row[j];
      }
    }
    UNROLL for (int j = 0; j < 4; ++j) result[v + j] = sum[j];
  }
}

// As many sums as stay in registers.
#ifdef __AVX512F__
#define AT_ONCE BLOCK
#else
#define AT_ONCE (BLOCK / 2)
#endif

// The same for `count` neighbouring rows, which go `pitch` vectors apart. It reads as if they were AT_ONCE.
APART void filter_block(local const REAL* rows, local const int* at, Taps taps, int vectors, local Reals* result,
                        int pitch, int count) {
  ROLLED for (int v = 0; v < vectors; ++v) {
    Reals sum[AT_ONCE];
    UNROLL for (int j = 0; j < AT_ONCE; ++j) sum[j] = 0;
#define VALUE(k) ((local const Reals*)(rows + at[k]))[v]
    ADD_TAPS(AT_ONCE, taps.count, taps.weights, 1)
    UNROLL for (int j = 0; j < AT_ONCE; ++j) {
      if (j < count) result[j * pitch + v] = sum[j];
    }
  }
}

APART void filter_rows(local const Reals* rows, local const int* at, Taps taps, int vectors, local Reals* result,
                       int pitch, int count, global const IN_T* in, global const OUT_T* out) {
  const bool in_blocks = count > 2 && taps.count >= AT_ONCE - 1;
  ROLLED for (int j = 0; j < count; j += in_blocks ? AT_ONCE : 1) {
    if (in_blocks) {
      filter_block((local const REAL*)rows, at + j, taps, vectors, result + j * pitch, pitch, count - j);
    } else {
      filter_one((local const REAL*)rows, at + j, taps, false, vectors, result + j * pitch, in, out);
    }
  }
}

// Zeros fill the last vector.
APART void load_row(global const IN_T* pixels, long ahead, int count, local Reals* row) {
  row[(count - 1) / 16] = 0;
  ROLLED for (int i = 0; count >= 16 && i < count; i += 16) {
    const int last = min(i, count - 16);
    ASK_FOR(pixels + ahead + i);
    *(local LooseReals*)((local REAL*)row + last) = to_real16(*(global const LooseInput*)(pixels + last));
  }
  ROLLED for (int i = 0; count < 16 && i < count; ++i) ((local REAL*)row)[i] = to_real(pixels[i]);
}

APART void store_row(local const REAL* row, int count, global OUT_T* pixels) {
  ROLLED for (int i = 0; count >= 16 && i < count; i += 16) {
    const int last = min(i, count - 16);
    *(global LooseOutput*)(pixels + last) = to_pixel16(*(local const LooseReals*)(row + last));
  }
  ROLLED for (int i = 0; count < 16 && i < count; ++i) pixels[i] = to_pixel(row[i]);
}

// Work-items: slices, bands, spans. `weights` holds all those of x, y and z in turn. `room` has 2 * radius.z + slices
// rows of the input, rings of 2 * radius.y + BLOCK rows, and BLOCK + 1 more; `places` has 2 * radius + BLOCK per axis.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void separable_rows(
    global const IN_T* restrict in, Window from, global OUT_T* restrict out, Window to, RowsTile tile,
    global const REAL* restrict weights, int4 radius, local Reals* restrict room, local int* restrict places) {
  const Taps taps_x = {weights, 2 * radius.x + 1}, taps_y = {taps_x.weights + taps_x.count, 2 * radius.y + 1};
  const Taps taps_z = {taps_y.weights + taps_y.count, 2 * radius.z + 1};
  const long z = tile.first_slice + get_global_id(0) * tile.slices;
  const int slices = min(tile.end_slice - z, (long)tile.slices), components = tile.components, pitch = tile.pitch;
  const long top = to.y + get_global_id(1) * tile.band, bottom = min(top + tile.band, to.y + to.height);
  const long left = to.x + get_global_id(2) * tile.span, right = min(left + tile.span, to.x + to.width);

  // What the input holds ends only where the image does or beyond all that is needed. There the edge repeats.
  const long4 first = max((long4)(left, top, z, 0) - convert_long4(radius), (long4)(from.x, from.y, from.z, 0));
  const long4 end = min((long4)(right, bottom, z + slices, 0) + convert_long4(radius),
                        (long4)(from.x + from.width, from.y + from.height, from.z + from.depth, 0));
  const int read_count = (end.x - first.x) * components, write_count = (right - left) * components;
  const int missing_left = (first.x - left + radius.x) * components;
  const int missing_right = (right + radius.x - end.x) * components;
  const int vectors = (read_count + 15) / 16, depth = end.z - first.z, ring_rows = 2 * radius.y + BLOCK;
  const long in_row = from.width * components, in_slice = in_row * from.height;
  in += offset(from, first) * components;

  local Reals* rings = room + (2 * radius.z + tile.slices) * pitch;
  local Reals *lines = rings + tile.slices * ring_rows * pitch, *result = lines + BLOCK * pitch;
  local int *at_x = places, *at_y = at_x + 2 * radius.x + BLOCK, *at_z = at_y + ring_rows;
  ROLLED for (int i = 0; i < BLOCK * pitch; ++i) lines[i] = 0;
  ROLLED for (int k = 0; k < taps_x.count; ++k) at_x[k] = k * components - missing_left;
  ROLLED for (int k = 0; k < 2 * radius.z + BLOCK; ++k) {
    at_z[k] = clamp((int)(z - first.z) - radius.z + k, 0, depth - 1) * pitch * 16;
  }

  int made = 0;  // Rows that have had their Z pass.
  ROLLED for (long y = top; y < bottom; y += BLOCK) {
    const int rows = min(bottom - y, (long)BLOCK);
    ROLLED for (; made < min(y + rows + radius.y, end.y) - first.y; ++made) {
      ROLLED for (int k = 0; k < depth; ++k) {
        load_row(in + made * in_row + k * in_slice, k + 1 < depth ? in_slice : in_row - k * in_slice, read_count,
                 radius.z > 0 ? room + k * pitch : rings + (k * ring_rows + made % ring_rows) * pitch);
      }
      if (radius.z == 0) continue;  // Its one weight is 1.
      filter_rows(room, at_z, taps_z, vectors, rings + made % ring_rows * pitch, ring_rows * pitch, slices, in, out);
    }
    ROLLED for (int k = 0; k < ring_rows; ++k) {
      at_y[k] = clamp((int)(y - first.y) - radius.y + k, 0, made - 1) % ring_rows * pitch * 16;
    }

    ROLLED for (int s = 0; s < slices; ++s) {
      filter_rows(rings + s * ring_rows * pitch, at_y, taps_y, vectors, lines + tile.margin, pitch, rows, in, out);
      ROLLED for (int j = 0; j < rows; ++j) {
        local REAL* held = (local REAL*)(lines + j * pitch + tile.margin);
        if (components == 1) {
          const REAL before = held[0], after = held[read_count - 1];
          ROLLED for (int i = 0; i < missing_left; i += 16) *(local Reals*)(held - 16 - i) = before;
          ROLLED for (int i = 0; i < missing_right; i += 16) *(local LooseReals*)(held + read_count + i) = after;
        } else {
          ROLLED for (int i = -1; i >= -missing_left; --i) held[i] = held[i + components];
          ROLLED for (int i = read_count; i < read_count + missing_right; ++i) held[i] = held[i - components];
        }
        global OUT_T* target = out + offset(to, (long4)(left, y + j, z + s, 0)) * components;
        filter_one(held, at_x, taps_x, components == 1 && taps_x.count >= 48, (write_count + 15) / 16, result,
                   in + (made + j) * in_row + (depth - slices + s) * in_slice, target + to.width * components);
        store_row((local const REAL*)result, write_count, target);
      }
    }
  }
}
