// Displacement fields. Their pixels are physical vectors of `axes` floats.
#include "registration/lanes.cl"

// As VectorKind in fields.cpp.
enum { NO_VECTORS, FIELD, SPLINE };

#define APPLIED(map, v) (float4)(MAPPED(map##_x, v.x, v.y, v.z), MAPPED(map##_y, v.x, v.y, v.z), MAPPED(map##_z, v.x, v.y, v.z), 0)
#define TURNED(map, v) (float4)(dot(map##_x.xyz, v.xyz), dot(map##_y.xyz, v.xyz), dot(map##_z.xyz, v.xyz), 0)
#define MAP(name) float4 name##_x, float4 name##_y, float4 name##_z

INLINE float4 vector_at(global const float* vectors, int axes, long pixel) {
  vectors += pixel * axes;
  return (float4)(vectors[0], axes > 1 ? vectors[1] : 0, axes > 2 ? vectors[2] : 0, 0);
}

INLINE void put_vector(global float* vectors, int axes, long pixel, float4 vector) {
  vectors += pixel * axes;
  vectors[0] = vector.x;
  if (axes > 1) vectors[1] = vector.y;
  if (axes > 2) vectors[2] = vector.z;
}

// Interpolates linearly, and gives the derivatives by the indices. Edge pixels repeat.
INLINE float4 field_between(global const float* vectors, int axes, int4 size, float4 place, float4* dx, float4* dy,
                            float4* dz) {
  const float4 held = WITHIN(place, (float4)0, convert_float4(size - 1));
  const int4 low = convert_int4(held), high = min(low + 1, size - 1);
  const float4 t = held - convert_float4(low);
#define CORNER(i, j, k) vector_at(vectors, axes, OFFSET(size, i.x, j.y, (long)k.z))
  const float4 a = CORNER(low, low, low), b = CORNER(low, high, low), c = CORNER(low, low, high), d = CORNER(low, high, high);
  const float4 da = CORNER(high, low, low) - a, db = CORNER(high, high, low) - b;
  const float4 dc = CORNER(high, low, high) - c, dd = CORNER(high, high, high) - d;
  const float4 near_dy = b - a + t.x * (db - da), far_dy = d - c + t.x * (dd - dc);
  const float4 near_dx = da + t.y * (db - da), far_dx = dc + t.y * (dd - dc);
  const float4 near = a + t.x * da + t.y * near_dy, across = c + t.x * dc + t.y * far_dy - near;
  *dx = place.x < 0 ? 0 : near_dx + t.z * (far_dx - near_dx);
  *dy = place.y < 0 ? 0 : near_dy + t.z * (far_dy - near_dy);
  *dz = place.z < 0 ? 0 : across;
  return near + t.z * across;
}

// The cubic B-spline's weight at that distance.
INLINE float cubic_weight(float distance) {
  const float d = distance < 0 ? -distance : distance;
  return d < 1 ? (4 + d * d * (3 * d - 6)) / 6 : (2 - d) * (2 - d) * (2 - d) / 6;
}

INLINE float4 spline_at(global const float* vectors, int axes, int4 size, float4 place) {
  const int4 second = convert_int4(place), first = size > 1 ? (second < size - 3 ? (second > 1 ? second : 1) : size - 3) - 1 : 0;
  float4 sum = 0;
  for (int k = first.z; k < first.z + (axes > 2 ? 4 : 1); ++k) {
    for (int j = first.y; j < first.y + (axes > 1 ? 4 : 1); ++j) {
      const float weight = (axes > 1 ? cubic_weight(place.y - j) : 1) * (axes > 2 ? cubic_weight(place.z - k) : 1);
      for (int i = first.x; i < first.x + 4; ++i)
        sum += weight * cubic_weight(place.x - i) * vector_at(vectors, axes, OFFSET(size, i, j, (long)k));
    }
  }
  return sum;
}

// Takes points through one link of a transform. A point is an affine map of its index, which the host keeps track of,
// plus its shift. `to` and `push` give its place among the vectors from those two. The new shift is the old one turned
// by `carry`, plus the vector there, plus `add` of the index.
kernel void displace(int4 size, global float* shifts, int axes, int4 start, int has_shifts,
                     global const float* restrict vectors, int4 extent, int kind, MAP(to), MAP(push), MAP(carry), MAP(add)) {
  INDEX_IN(size);
  const long pixel = OFFSET(size, x, y, (long)z);
  const float4 index = convert_float4(start + (int4)(x, y, z, 0));
  const float4 shift = has_shifts ? vector_at(shifts, axes, pixel) : 0, place = APPLIED(to, index) + TURNED(push, shift);
  // A field ends half a pixel beyond its outer centres, and a spline at its second control points.
  const float4 margin = (kind == SPLINE ? extent : 0) > 1 ? (float4)0.99999f : (float4)-0.5f;
  const int4 inside = (place >= margin) & (place < convert_float4(extent - 1) - margin);
  float4 sum = TURNED(carry, shift) + APPLIED(add, index), dx, dy, dz;
  if (inside.x && inside.y && inside.z) {
    if (kind == FIELD) sum += field_between(vectors, axes, extent, place, &dx, &dy, &dz);
    if (kind == SPLINE) sum += spline_at(vectors, axes, extent, place);
  }
  put_vector(shifts, axes, pixel, sum);
}

// Solves x + u(x) = y by Newton's method for each pixel y of a grid that is `margin` wider than the field's, and gives
// x - y, or NaN if it finds no x. `pixels` turns vectors into indices.
kernel void invert_field(int4 size, global float* restrict out, int axes, global const float* restrict field, int4 extent,
                         int4 margin, MAP(pixels)) {
  INDEX_IN(size);
  const float4 target = (float4)(x - margin.x, y - margin.y, z - margin.z, 0);
  float4 best = 0, best_vector = 0, step = 0;
  float least = INFINITY;
  for (int round = 0; round < 50 && least > 1e-7f; ++round) {
    float4 dx, dy, dz;
    const float4 tried = best + step, vector = field_between(field, axes, extent, target + tried, &dx, &dy, &dz);
    const float4 miss = tried + TURNED(pixels, vector);
    const float squared = dot(miss, miss);
    step /= 2;
    if (!(squared < least)) continue;
    least = squared, best = tried, best_vector = vector;
    const float4 a = (float4)(1, 0, 0, 0) + TURNED(pixels, dx), b = (float4)(0, 1, 0, 0) + TURNED(pixels, dy);
    const float4 c = (float4)(0, 0, 1, 0) + TURNED(pixels, dz), bc = cross(b, c);
    const float volume = dot(a, bc);
    step = volume > 1e-3f ? (float4)(dot(miss, bc), dot(miss, cross(c, a)), dot(miss, cross(a, b)), 0) / -volume : -miss;
  }
  put_vector(out, axes, OFFSET(size, x, y, (long)z), least < 0.25f ? -best_vector : (float4)NAN);
}

// The field's piece holds the output's and one pixel around it, as far as the image reaches. The output begins at
// `start` in it.
kernel void jacobian_determinant(int4 size, global float* restrict out, int axes, global const float* restrict field,
                                 int4 extent, int4 start, MAP(pixels)) {
  INDEX_IN(size);
  const int4 own = start + (int4)(x, y, z, 0), low = max(own - 1, (int4)0), high = min(own + 1, extent - 1);
  const float4 apart = convert_float4(max(high - low, (int4)1));
#define VECTOR(i, j, k) vector_at(field, axes, OFFSET(extent, i.x, j.y, (long)k.z))
  const float4 dx = (VECTOR(high, own, own) - VECTOR(low, own, own)) / apart.x;
  const float4 dy = (VECTOR(own, high, own) - VECTOR(own, low, own)) / apart.y;
  const float4 dz = (VECTOR(own, own, high) - VECTOR(own, own, low)) / apart.z;
  const float4 a = (float4)(1, 0, 0, 0) + TURNED(pixels, dx), b = (float4)(0, 1, 0, 0) + TURNED(pixels, dy);
  out[OFFSET(size, x, y, (long)z)] = dot(a, cross(b, (float4)(0, 0, 1, 0) + TURNED(pixels, dz)));
}
