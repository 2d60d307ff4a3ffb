// From a sample to the moving image's value and gradient. Macros: PIXEL_T; REAL, in which ITK's metric computes.
#pragma once
#include "engines/exact/spaces.cl"

typedef JOIN(PIXEL_T, 2) Pixel2;
typedef JOIN(PIXEL_T, 4) Pixel4;
typedef JOIN(REAL, 4) Real4;
#define TO_PIXELS JOIN(convert_, JOIN(PIXEL_T, 4))
#define TO_REALS JOIN(convert_, JOIN(REAL, 4))

#if CLVOX_CPU
typedef Pixel2 __attribute__((aligned(sizeof(PIXEL_T)))) Neighbours;
#define NEIGHBOURS(pointer) (*(global const Neighbours*)(pointer))
#else
#define NEIGHBOURS(pointer) vload2(0, pointer)
#endif

INLINE double4 point_of(ROWS rows, Pixel4 sample) { return point_at(rows + ROW_TO_POINT, convert_double4(sample)); }

INLINE Real4 mapped(ROWS map, Real4 p) {
  return TO_REALS(map[0]) * p.x + TO_REALS(map[1]) * p.y + TO_REALS(map[2]) * p.z + TO_REALS(map[3]);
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

INLINE double4 mix_of_four(double4 weights, double4 a, double4 b, double4 c, double4 d) {
  return (a * weights.x + b * weights.y) + (c * weights.z + d * weights.w);
}

INLINE double4 spline_in_plane(global const double4* at, int width, double4 along_x, double4 along_y) {
#define SPLINE_ROW(j) mix_of_four(along_x, at[j * width], at[j * width + 1], at[j * width + 2], at[j * width + 3])
  return mix_of_four(along_y, SPLINE_ROW(0), SPLINE_ROW(1), SPLINE_ROW(2), SPLINE_ROW(3));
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

INLINE double4 texels_in_plane(global const Pixel4* at, int width, double4 t) {
  const double4 a = convert_double4(at[0]), b = convert_double4(at[1]);
  const double4 c = convert_double4(at[width]), d = convert_double4(at[width + 1]);
  const double4 near = BETWEEN(a, b, t.x), far = BETWEEN(c, d, t.x);
  return BETWEEN(near, far, t.y);
}

// Interpolates an image whose pixels are the gradient and the value.
INLINE double4 texel_at(ROWS rows, global const Pixel4* texels, int4 size, double4 index) {
  const double4 place = place_in(rows + ROW_IMAGE, size, index);
  const int4 first = convert_int4(place);
  const double4 t = place - convert_double4(first);
  global const Pixel4* at = texels + offset_in(size, first);
  const double4 near = texels_in_plane(at, size.x, t);
  return size.z > 1 ? BETWEEN(near, texels_in_plane(at + size.x * size.y, size.x, t), t.z) : near;
}

// The rest takes four points at once, with a vector for each coordinate.

INLINE double4 four_in_row(global const PIXEL_T* image, int4 at, double4 t) {
  const JOIN(PIXEL_T, 8) pairs = (JOIN(PIXEL_T, 8))(NEIGHBOURS(image + at.x), NEIGHBOURS(image + at.y),
                                                    NEIGHBOURS(image + at.z), NEIGHBOURS(image + at.w));
  return BETWEEN(convert_double4(pairs.even), convert_double4(pairs.odd), t);
}

INLINE double4 four_in_plane(global const PIXEL_T* image, int width, int4 at, double4 tx, double4 ty) {
  const double4 near = four_in_row(image, at, tx);
  return BETWEEN(near, four_in_row(image + width, at, tx), ty);
}

// Along one axis, it gives the first pixel, and sets `t` to the weight of the next. `outside` becomes NaN where that is.
#define FOUR_ALONG(axis, t)                                                                                 \
  four_along(as_real(space[0].axis * x + space[1].axis * y + space[2].axis * z), space[SPACE_LOW].axis, \
             space[SPACE_HIGH].axis, space[SPACE_FIRST].axis, size.axis, t, &outside)
INLINE int4 four_along(double4 index, double low, double high, double start, int size, double4* t, double4* outside) {
  *outside = index >= low ? *outside : (double4)NAN;
  *outside = index < high ? *outside : (double4)NAN;
  const double4 place = held(index - start, (double4)0, (double4)(size - 1));
  const int4 first = convert_int4(place);
  *t = place - convert_double4(first);
  return first;
}

// The values at a point that is moved by `step.x` along x, by `step.y` along y, by `step.z` along z, and not at all.
// Those outside the image are NaN.
INLINE double4 values_around(ROWS rows, global const PIXEL_T* image, int4 size, double4 point, double4 step) {
  ROWS space = rows + ROW_IMAGE;
  const double4 from = point - space[3], to = as_real(point + step) - space[3];
  const double4 x = (double4)(to.x, from.xxx), y = (double4)(from.y, to.y, from.yy), z = (double4)(from.zz, to.z, from.z);
  double4 outside = 0, tx, ty, tz;
  const int4 i = FOUR_ALONG(x, &tx), j = FOUR_ALONG(y, &ty), k = FOUR_ALONG(z, &tz);
  const int4 at = i + size.x * (j + size.y * k);
  const double4 near = four_in_plane(image, size.x, at, tx, ty);
  return outside + (size.z > 1 ? BETWEEN(near, four_in_plane(image + size.x * size.y, size.x, at, tx, ty), tz) : near);
}

// The gradient, as itk::CentralDifferenceImageFunction has it, and the value.
INLINE double4 differences_at(ROWS rows, global const PIXEL_T* image, int4 size, double4 point) {
  const double4 reach = rows[ROW_REACH];
  double4 values = 0, slopes = 0;
  for (int side = -1; side <= 1; side += 2) {
    values = values_around(rows, image, size, point, (double)side * reach);
    slopes += (double)side * values;
  }
  slopes /= as_real(point + reach) - as_real(point - reach);
  return (double4)((slopes == slopes ? slopes : (double4)0).xyz, values.w);
}
