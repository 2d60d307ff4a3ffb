// Images are sampled at eight places at once. They are one vector on a CPU, and independent loads on a GPU.
// NaN marks a value that is left out: one that is masked, not finite, or outside its image.
#pragma once
#include "common/macros.cl"

#define IS_KNOWN(x) ((x) == (x))
// NaN gives the lower end.
#define WITHIN(x, low, high) ((x) > (low) ? ((x) < (high) ? (x) : (high)) : (low))
#define EIGHT(F) F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7)

// The corners of a unit cube, x fastest.
#define CORNER_X ((float8)(0, 1, 0, 1, 0, 1, 0, 1))
#define CORNER_Y ((float8)(0, 0, 1, 1, 0, 0, 1, 1))
#define CORNER_Z ((float8)(0, 0, 0, 0, 1, 1, 1, 1))

// Declares the work-item's place in a launch over a grid, and ends it if that is outside.
#define INDEX_IN(size)                                                        \
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); \
  if (x >= size.s0 || y >= size.s1 || z >= size.s2) return
// The same with its offset, for a grid of fewer than 2^31 places.
#define PLACE_IN(size) \
  INDEX_IN(size);      \
  const int at = OFFSET(size, x, y, z)
#define OFFSET(size, i, j, k) ((i) + size.s0 * ((j) + size.s1 * (k)))

// A row of an affine map, applied to points.
#define MAPPED(row, i, j, k) (row.s0 * (i) + row.s1 * (j) + row.s2 * (k) + row.s3)

INLINE float sum_of(float8 lanes) {
  const float4 four = lanes.lo + lanes.hi;
  const float2 two = four.lo + four.hi;
  return two.x + two.y;
}

INLINE float8 or_zero(float8 values) { return IS_KNOWN(values) ? values : (float8)0; }

INLINE uint8 scrambled(uint8 bits) {
  bits = (bits ^ bits >> 16) * 0x7feb352du;
  bits = (bits ^ bits >> 15) * 0x846ca68bu;
  return bits ^ bits >> 16;
}

#if CLVOX_CPU
typedef float2 __attribute__((aligned(4))) LoosePair;
#define PAIR_AT(pointer) (*(global const LoosePair*)(pointer))
#else
#define PAIR_AT(pointer) vload2(0, pointer)
#endif

// The first of two taps along an axis. `place` becomes the weight of the second.
INLINE int8 first_tap(float8* place, int size) {
  const float8 held = WITHIN(*place, (float8)0, (float8)(size - 1));
  const int8 whole = convert_int8(held), last = size > 1 ? size - 2 : 0;
  const int8 first = whole < last ? whole : last;
  *place = held - convert_float8(first);
  return first;
}

INLINE float8 along_row(global const float* image, int8 offsets, float8 t, float8* slope) {
#define PAIR(lane) PAIR_AT(image + offsets.s##lane)
  const float16 pairs = (float16)(EIGHT(PAIR));
  *slope = pairs.odd - pairs.even;
  return pairs.even + t * *slope;
}

INLINE float8 in_slice(global const float* image, int width, int8 offsets, float8 tx, float8 ty, float8* dx, float8* dy) {
  float8 near_dx, far_dx;
  const float8 near = along_row(image, offsets, tx, &near_dx);
  *dy = along_row(image + width, offsets, tx, &far_dx) - near;
  *dx = near_dx + ty * (far_dx - near_dx);
  return near + ty * *dy;
}

// Interpolates linearly at indices, and gives the derivatives there. The image reaches `margin` beyond its outer
// pixels' centres, and has at least two pixels along x and y.
INLINE float8 interpolated(global const float* image, int4 size, float margin, float8 x, float8 y, float8 z, float8* dx,
                           float8* dy, float8* dz) {
  const int8 inside = (x >= -margin) & (x <= size.x - 1 + margin) & (y >= -margin) & (y <= size.y - 1 + margin) &
                      (z >= -margin) & (z <= size.z - 1 + margin);
  const int8 offsets = OFFSET(size, first_tap(&x, size.x), first_tap(&y, size.y), first_tap(&z, size.z));
  float8 value = in_slice(image, size.x, offsets, x, y, dx, dy);
  *dz = 0;
  if (size.z > 1) {
    float8 far_dx, far_dy;
    *dz = in_slice(image + size.x * size.y, size.x, offsets, x, y, &far_dx, &far_dy) - value;
    *dx += z * (far_dx - *dx);
    *dy += z * (far_dy - *dy);
    value += z * *dz;
  }
  return inside ? value : (float8)NAN;
}
