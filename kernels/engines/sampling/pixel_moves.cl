// Copies pixels to other places, along axes that may be reordered, reversed, thinned out or extended.
//
// Macros: BITS_T, an unsigned integer as wide as a component; COMPONENTS. One more chooses the kernel: the height of a
// work-item's COLUMN, its number of ROWS, or the side of a TILE, with the group of TILE_X by TILE_Y that transposes it.
#include "engines/sampling/structs.h"
#include "common/boundary.cl"
#include "common/vectors.cl"

// A fifth rule for the boundary: c b | a b c | b a.
#define REFLECT 4

#if COMPONENTS == 1
typedef BITS_T Pixel;
inline Pixel filled(BITS_T value) { return value; }
#else
typedef struct {
  BITS_T values[COMPONENTS];
} Pixel;
inline Pixel filled(BITS_T value) {
  Pixel pixel;
  for (int c = 0; c < COMPONENTS; ++c) pixel.values[c] = value;
  return pixel;
}
#endif

// The axis's part of an offset into the input. For the constant it is so low that the sum of three is negative.
inline long place(AxisMapping axis, long i, int boundary) {
  long index = axis.first + i * axis.step;
  if ((ulong)index >= (ulong)axis.size) {
    if (boundary == CONSTANT) return -(1L << 60);
    const long period = max(2 * axis.size - 2, 1L);
    index = boundary == REFLECT ? source_index(index, period, PERIODIC) : source_index(index, axis.size, boundary);
    if (index >= axis.size) index = period - index;
  }
  return (index - axis.held) * axis.stride;
}

#define PARAMETERS                                                                                           \
  global const Pixel *restrict in, global Pixel *restrict out, long out_first, AxisMapping x, AxisMapping y, AxisMapping z, \
      int boundary, BITS_T value

#ifdef COLUMN

// For GPUs. A work-item takes COLUMN pixels along y, and loads them all before it stores one.
kernel void move_columns(PARAMETERS) {
  const long i = get_global_id(0), top = get_global_id(1) * COLUMN, k = get_global_id(2);
  if (i >= x.count || top >= y.count || k >= z.count) return;
  const long column = place(x, i, boundary) + place(z, k, boundary);
  Pixel pixels[COLUMN];
#pragma unroll
  for (long j = 0; j < COLUMN; ++j) {
    const long from = column + place(y, min(top + j, y.count - 1), boundary);
    pixels[j] = from < 0 ? filled(value) : in[from];
  }
  out += out_first + i + top * y.out_stride + k * z.out_stride;
#pragma unroll
  for (int j = 0; j < COLUMN; ++j) {
    if (top + j < y.count) out[j * y.out_stride] = pixels[j];
  }
}

#elif defined(ROWS)

// For CPUs. A work-item takes ROWS rows. Those of their pixels that lie inside the input go through plain loops.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void move_rows(PARAMETERS) {
  const long top = get_global_id(1) * ROWS, k = get_global_id(2);
  // Only padding leaves the input, and its step is 1.
  const long begin = x.step == 1 ? clamp(-x.first, 0L, x.count) : 0;
  const long end = x.step == 1 ? clamp(x.size - x.first, begin, x.count) : x.count;
  const long jump = x.step * x.stride;
  const long line = max(64 / (long)sizeof(Pixel) / max(max(jump, -jump), 1L), 1L);  // Pixels from one cache line.
  for (long j = top; j < min(top + ROWS, y.count); ++j) {
    global Pixel* restrict target = out + out_first + j * y.out_stride + k * z.out_stride;
    const long row = place(y, j, boundary) + place(z, k, boundary);
    if (row < 0) {
      for (long i = 0; i < x.count; ++i) target[i] = filled(value);
      continue;
    }
    const long first = row + (x.first - x.held) * x.stride;
    // The processor's own prefetcher stops at each page, so the start of a later row is asked for.
    for (long i = begin; i < min(end, begin + 64 * line); i += line) {
      ASK_FOR(in + first + i * jump + 2 * y.step * y.stride);
      ASK_FOR(target + i + 2 * y.out_stride);
    }
    if (jump == 1) {
      for (long i = begin; i < end; ++i) target[i] = in[first + i];
    } else if (jump == -1) {
      for (long i = begin; i < end; ++i) target[i] = in[first - i];
    } else {
      for (long i = begin; i < end; ++i) target[i] = in[first + i * jump];
    }
    for (long n = 0; n < x.count - (end - begin); ++n) {
      const long i = n < begin ? n : n + end - begin, from = row + place(x, i, boundary);
      target[i] = from < 0 ? filled(value) : in[from];
    }
  }
}

#else

// For a launch whose y runs along the input's rows, in steps of 1 and within the input. A tile turns in local memory,
// so that both the loads and the stores follow rows.
kernel __attribute__((reqd_work_group_size(TILE_X, TILE_Y, 1))) void move_tiles(PARAMETERS) {
  local Pixel tile[TILE][TILE + 1];
  const long left = get_group_id(0) * TILE, top = get_group_id(1) * TILE, k = get_global_id(2);
  const int width = min(x.count - left, (long)TILE), height = min(y.count - top, (long)TILE);
  in += place(x, left, boundary) + place(y, top, boundary) + place(z, k, boundary);
  out += out_first + left + top * y.out_stride + k * z.out_stride;
  for (int turn = 0; turn < TILE / TILE_Y; ++turn) {
    for (int part = 0; part < TILE / TILE_X; ++part) {
      const int i = turn * TILE_Y + get_local_id(1), j = part * TILE_X + get_local_id(0);
      if (i < width && j < height) tile[i][j] = in[i * x.stride + j];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = get_local_id(1); j < height; j += TILE_Y) {
    for (int i = get_local_id(0); i < width; i += TILE_X) out[j * y.out_stride + i] = tile[i][j];
  }
}

#endif
