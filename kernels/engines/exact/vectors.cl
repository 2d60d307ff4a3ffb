// Displacement fields, with a component for each of their `axes`. Macro: FIELD_T.
#pragma once
#include "engines/exact/spaces.cl"

INLINE double4 in_field_type(double4 x) { return convert_double4(JOIN(convert_, JOIN(FIELD_T, 4))(x)); }

INLINE double4 vector_of(global const FIELD_T* field, int axes, int pixel) {
  global const FIELD_T* at = field + (long)pixel * axes;
  return convert_double4((JOIN(FIELD_T, 4))(at[0], at[1], axes > 2 ? at[2] : 0, 0));
}

INLINE void put_vector(global FIELD_T* field, int axes, int pixel, double4 vector) {
  global FIELD_T* at = field + (long)pixel * axes;
  at[0] = (FIELD_T)vector.x, at[1] = (FIELD_T)vector.y;
  if (axes > 2) at[2] = (FIELD_T)vector.z;
}

// Interpolates linearly. If it `rounds`, each partial sum is kept in the field's type.
INLINE double4 vector_between(global const FIELD_T* field, int4 size, int axes, double4 place, bool rounds) {
  const int4 first = convert_int4(place);
  const double4 upper = place - convert_double4(first), lower = 1 - upper;
  const int at = offset_in(size, first);
  const int right = upper.x > 0 ? 1 : 0, down = upper.y > 0 ? size.x : 0, back = upper.z > 0 ? size.x * size.y : 0;
  double4 sum = 0;
  UNROLL for (int corner = 0; corner < 8; ++corner) {
    const double weight = (corner & 1 ? upper : lower).x * (corner & 2 ? upper : lower).y * (corner & 4 ? upper : lower).z;
    sum += weight * vector_of(field, axes, at + (corner & 1 ? right : 0) + (corner & 2 ? down : 0) + (corner & 4 ? back : 0));
    if (rounds) sum = in_field_type(sum);
  }
  return sum;
}
