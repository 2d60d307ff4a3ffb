// Points and indices, with ITK's arithmetic. The order of the operations must stay as it is: samples often lie exactly
// on the edge of a pixel or an image, and the last bit decides about them.
#pragma once
#pragma OPENCL FP_CONTRACT OFF

#include "common/macros.cl"
#include "engines/exact/structs.h"

#define ROWS global const double4* restrict

INLINE double4 point_at(ROWS map, double4 index) { return map[3] + map[0] * index.x + map[1] * index.y + map[2] * index.z; }

INLINE double4 index_in(ROWS space, double4 point) {
  const double4 p = point - space[3];
  return space[0] * p.x + space[1] * p.y + space[2] * p.z;
}

INLINE bool is_between(double4 index, double4 low, double4 high) {
  return (index.x >= low.x) & (index.y >= low.y) & (index.z >= low.z) & (index.x < high.x) & (index.y < high.y) &
         (index.z < high.z);
}

INLINE bool is_inside(ROWS space, double4 index) { return is_between(index, space[SPACE_LOW], space[SPACE_HIGH]); }

// NaN gives the lower end.
INLINE double4 held(double4 x, double4 low, double4 high) {
  x = x > low ? x : low;
  return x < high ? x : high;
}

// An index as an offset from the first pixel, and no further out than the last pixels' centres.
INLINE double4 place_in(ROWS space, int4 size, double4 index) {
  return held(index - space[SPACE_FIRST], (double4)0, convert_double4(size - 1));
}

// As rint() and floor(), which a CPU's driver may not inline.
INLINE double4 to_even(double4 x) { return x + 0x1.8p52 - 0x1.8p52; }
INLINE double4 floor_of(double4 x) { return to_even(x) > x ? to_even(x) - 1 : to_even(x); }

// ITK rounds twice the index to even and halves that, which near a tie is not the same as adding a half.
INLINE double4 nearest_to(double4 index) { return to_even(0.5 * to_even(2 * index + 0.5) - 0.25); }

INLINE int offset_in(int4 size, int4 pixel) { return pixel.x + size.x * (pixel.y + size.y * pixel.z); }

INLINE int4 pixel_at(int4 size, int offset) {
  const int row = offset / size.x, z = row / size.y;
  return (int4)(offset - row * size.x, row - z * size.y, z, 0);
}

#define BETWEEN(a, b, t) ((a) + ((b) - (a)) * (t))
