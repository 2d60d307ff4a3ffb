// From a sample to the moving image's value and gradient. Macros: PIXEL_T; REAL, in which ITK's metric computes.
#pragma once
#include "engines/exact/spaces.cl"

typedef JOIN(PIXEL_T, 2) Pixel2;
typedef JOIN(PIXEL_T, 4) Pixel4;
typedef JOIN(REAL, 4) Real4;
#define TO_PIXELS JOIN(convert_, JOIN(PIXEL_T, 4))
#define TO_REALS JOIN(convert_, JOIN(REAL, 4))

// A work-item takes a bundle of samples at once, with a lane for each.
#if CLVOX_CPU
#define LANES 8
#define IN_LANES(type) JOIN(type, 8)
#define LANE(type, vector) LANE_OF(type, vector, lane)
#define FOUR_PARTS(first, part) (first)[0].part, (first)[1].part, (first)[2].part, (first)[3].part
#define PART_OF_EACH(first, part) ((IN_LANES(PIXEL_T))(FOUR_PARTS(first, part), FOUR_PARTS(first + 4, part)))
#else
#define LANES 1
#define IN_LANES(type) type
#define LANE(type, vector) (vector)
#define PART_OF_EACH(first, part) (first[0].part)
#endif
typedef IN_LANES(double) Lanes;
typedef IN_LANES(int) Ints;
#define LANES_AS(type, values) JOIN(convert_, IN_LANES(type))(values)
#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; ++lane)
#define LANE_OF_POINT(x, y, z) ((double4)(LANE(double, x), LANE(double, y), LANE(double, z), 0))

INLINE Lanes in_reals(Lanes x) { return LANES_AS(double, LANES_AS(REAL, x)); }

INLINE double4 point_of(ROWS rows, Pixel4 sample) { return point_at(rows + ROW_TO_POINT, convert_double4(sample)); }

INLINE void map_points(ROWS map, Lanes* x, Lanes* y, Lanes* z) {
  const IN_LANES(REAL) i = LANES_AS(REAL, *x), j = LANES_AS(REAL, *y), k = LANES_AS(REAL, *z);
  const Real4 a = TO_REALS(map[0]), b = TO_REALS(map[1]), c = TO_REALS(map[2]), d = TO_REALS(map[3]);
#define MAPPED(axis) LANES_AS(double, a.axis * i + b.axis * j + c.axis * k + d.axis)
  *x = MAPPED(x), *y = MAPPED(y), *z = MAPPED(z);
}

INLINE double4 as_real(double4 x) { return convert_double4(TO_REALS(x)); }

INLINE bool is_masked_in(ROWS rows, global const uchar* mask, int4 size, double4 point) {
  ROWS map = rows + ROW_TO_OBJECT;
  const double4 place = index_in(rows + ROW_MASK, map[0] * point.x + map[1] * point.y + map[2] * point.z + map[3]);
  const double4 pixel = nearest_to(place) - rows[ROW_MASK + SPACE_FIRST];
  return is_between(pixel, (double4)0, convert_double4(size)) && mask[offset_in(size, convert_int4(pixel))] != 0;
}

// The four weights of a cubic B-spline at `t`, from 0 to 1, and their derivatives.
INLINE double4 cubic_weights(double t) {
  const double4 cubes = (double4)(-1, 3, -3, 1) / 6, squares = (double4)(0.5, -1, 0.5, 0);
  return ((cubes * t + squares) * t + (double4)(-0.5, 0, 0.5, 0)) * t + (double4)(1, 4, 1, 0) / 6;
}
INLINE double4 cubic_slopes(double t) {
  return ((double4)(-0.5, 1.5, -1.5, 0.5) * t + (double4)(1, -2, 1, 0)) * t + (double4)(-0.5, 0, 0.5, 0);
}

INLINE double4 spline_in_plane(global const double4* row, int width, double4 along_x, double4 along_y) {
  double4 sum = 0;
#if !CLVOX_CPU
#pragma nounroll  // All 16 control points at once would take most of the registers.
#endif
  for (int j = 0; j < 4; ++j, row += width, along_y = along_y.yzwx)
    sum += along_y.x * ((row[0] * along_x.x + row[1] * along_x.y) + (row[2] * along_x.z + row[3] * along_x.w));
  return sum;
}

// The displacement at a point that the host has found to be inside the spline.
INLINE double4 spline_at(ROWS rows, global const double4* controls, int4 size, double4 point) {
  const double4 place = index_in(rows + ROW_SPLINE, point) - 1;
  const int4 cell = convert_int4(held(place, (double4)0, convert_double4(size - (int4)(4, 4, size.z > 1 ? 4 : 1, 0))));
  const double4 t = place - convert_double4(cell), along_x = cubic_weights(t.x), along_y = cubic_weights(t.y);
  global const double4* plane = controls + offset_in(size, cell);
  double4 along_z = size.z > 1 ? cubic_weights(t.z) : (double4)1, sum = 0;
  for (int k = size.z > 1 ? 4 : 1; k > 0; --k, plane += size.x * size.y, along_z = along_z.yzwx)
    sum += along_z.x * spline_in_plane(plane, size.x, along_x, along_y);
  return sum;
}

// Below, an image is followed by a slice, a row and a pixel of zeros. They get the weight 0, as does any pixel after
// the last of its axis.

// Along one axis, it gives the first pixel, and sets `t` to the weight of the next. `outside` becomes NaN where that is.
INLINE Ints first_pixels(Lanes index, double low, double high, double start, int size, Lanes* t, Lanes* outside) {
  *outside = index >= low ? *outside : (Lanes)NAN;
  *outside = index < high ? *outside : (Lanes)NAN;
  Lanes place = index - start;
  place = place > 0 ? place : (Lanes)0;
  place = place < (double)(size - 1) ? place : (Lanes)(size - 1);
  const Ints first = LANES_AS(int, place);
  *t = place - LANES_AS(double, first);
  return first;
}

// The same for points, whose first pixels' offsets it gives.
INLINE Ints locate(ROWS space, int4 size, Lanes x, Lanes y, Lanes z, Lanes* tx, Lanes* ty, Lanes* tz, Lanes* outside) {
  const Lanes a = x - space[3].x, b = y - space[3].y, c = z - space[3].z;
#define ALONG(axis, t)                                                                                     \
  first_pixels(in_reals(space[0].axis * a + space[1].axis * b + space[2].axis * c), space[SPACE_LOW].axis, \
               space[SPACE_HIGH].axis, space[SPACE_FIRST].axis, size.axis, t, outside)
  const Ints i = ALONG(x, tx), j = ALONG(y, ty), k = ALONG(z, tz);
  return i + size.x * (j + size.y * k);
}

INLINE double4 texel_in_plane(global const Pixel4* at, int width, double4 t) {
  const double4 a = convert_double4(at[0]), b = convert_double4(at[1]);
  const double4 c = convert_double4(at[width]), d = convert_double4(at[width + 1]);
  const double4 near = BETWEEN(a, b, t.x), far = BETWEEN(c, d, t.x);
  return BETWEEN(near, far, t.y);
}

// Interpolates an image whose pixels are the gradient and the value.
INLINE double4 texel_at(global const Pixel4* at, int4 size, double4 t) {
  const double4 near = texel_in_plane(at, size.x, t);
  return size.z > 1 ? BETWEEN(near, texel_in_plane(at + size.x * size.y, size.x, t), t.z) : near;
}

INLINE Lanes values_in_row(global const PIXEL_T* image, Ints at, Lanes t) {
#if CLVOX_CPU
  typedef Pixel2 __attribute__((aligned(sizeof(PIXEL_T)))) Neighbours;
#define NEIGHBOURS(lane) (*(global const Neighbours*)(image + at.lane))
  const JOIN(PIXEL_T, 16) pairs = (JOIN(PIXEL_T, 16))(NEIGHBOURS(s0), NEIGHBOURS(s1), NEIGHBOURS(s2), NEIGHBOURS(s3),
                                                      NEIGHBOURS(s4), NEIGHBOURS(s5), NEIGHBOURS(s6), NEIGHBOURS(s7));
  return BETWEEN(convert_double8(pairs.even), convert_double8(pairs.odd), t);
#else
  return BETWEEN((double)image[at], (double)image[at + 1], t);
#endif
}

INLINE Lanes values_in_plane(global const PIXEL_T* image, int width, Ints at, Lanes tx, Lanes ty) {
  const Lanes near = values_in_row(image, at, tx);
  return BETWEEN(near, values_in_row(image + width, at, tx), ty);
}

// NaN outside the image.
INLINE Lanes values_at(ROWS space, global const PIXEL_T* image, int4 size, Lanes x, Lanes y, Lanes z) {
  Lanes outside = 0, tx, ty, tz;
  const Ints at = locate(space, size, x, y, z, &tx, &ty, &tz, &outside);
  const Lanes near = values_in_plane(image, size.x, at, tx, ty);
  return outside + (size.z > 1 ? BETWEEN(near, values_in_plane(image + size.x * size.y, size.x, at, tx, ty), tz) : near);
}

// The derivative as itk::CentralDifferenceImageFunction has it. `step` lies along one axis.
INLINE Lanes slopes_at(ROWS space, global const PIXEL_T* image, int4 size, Lanes x, Lanes y, Lanes z, double4 step) {
#define SHIFTED(sign) in_reals(x sign step.x), in_reals(y sign step.y), in_reals(z sign step.z)
  const Lanes rise = values_at(space, image, size, SHIFTED(+)) - values_at(space, image, size, SHIFTED(-));
  const Lanes along = step.x > 0 ? x : step.y > 0 ? y : z;
  const double reach = step.x + step.y + step.z;
  return rise == rise ? rise / (in_reals(along + reach) - in_reals(along - reach)) : (Lanes)0;
}
