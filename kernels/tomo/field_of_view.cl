// Zeros outside the field of view. One work-item per voxel.
#include "common/window.cl"

// It mirrors FieldOfView in src/tomo/field_of_view.hpp.
typedef struct {
  float radius;
  float low, low_slope;
  float high, high_slope;
} FieldOfView;

// `frame` takes (index, 1) to the point in space, a row per coordinate.
kernel void mask_outside(global float* restrict volume, Window held, Window part, global const float4* restrict frame,
                         FieldOfView field) {
  const long4 p = work_item_index(part);
  if (!contains(part, p)) return;
  const float4 index = (float4)(p.x, p.y, p.z, 1);
  const float x = dot(frame[0], index), y = dot(frame[1], index), z = dot(frame[2], index), r = sqrt(x * x + z * z);
  if (r > field.radius || y < field.low + field.low_slope * r || y > field.high + field.high_slope * r) volume[offset(held, p)] = 0;
}
