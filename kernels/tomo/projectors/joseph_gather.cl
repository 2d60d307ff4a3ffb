// The exact adjoint for GPUs. A work-item keeps eight voxels in registers, and weighs each ray for all of them.
//
// Macros: those of joseph_shadows.cl, with SIDE 2; GROUP_X, GROUP_Y, GROUP_Z.
#include "common/macros.cl"
#include "tomo/projectors/joseph_shadows.cl"

// Where each of the cube's voxels lies along an axis, from its centre. x is fastest.
inline float8 corners_along(int axis) {
  return 0.5f * (axis == 0   ? (float8)(-1, 1, -1, 1, -1, 1, -1, 1)
                 : axis == 1 ? (float8)(-1, -1, 1, 1, -1, -1, 1, 1)
                             : (float8)(-1, -1, -1, -1, 1, 1, 1, 1));
}

// What the rays of one main axis in a box of pixels give to the cube. Only an `outer` cube meets their ends.
INLINE float8 gathered(float8 sum, int axis, bool outer, int4 pixels, int columns,
                       global const float4* lines, global const float2* spans,
                       global const float* values, VolumeFrame volume, float3 centre) {
  const float3 at = in_order(axis, centre), first = in_order(axis, volume.first.xyz), last = in_order(axis, volume.last.xyz);
  const float8 k = at.x + corners_along(axis);
  const float8 own_x = at.y + corners_along(axis == 0 ? 2 : 0), own_y = at.z + corners_along(axis == 1 ? 2 : 1);
  for (int row = pixels.y; row <= pixels.w; ++row) {
    for (int i = row * columns + pixels.x; i <= row * columns + pixels.z; ++i) {
      const float4 line = lines[i];
      float8 x = fused(k, line.z, line.x), y = fused(k, line.w, line.y), value = values[i];
      if (outer) {
        x = within(x, (float8)first.y, (float8)last.y);
        y = within(y, (float8)first.z, (float8)last.z);
        value *= greater(overlap(k, (float8)spans[i].x, (float8)spans[i].y), (float8)0.0f);
      }
      sum += value * hat(x - own_x) * hat(y - own_y);
    }
  }
  return sum;
}

// `first` is the launch's first voxel, and its w says whether to add.
kernel __attribute__((reqd_work_group_size(GROUP_X, GROUP_Z, GROUP_Y))) void gather_rays(
    global const float4* restrict lines, global const float2* restrict spans, global const float* restrict values,
    RecordedPixels records, global const Shadow* restrict shadows, VolumeFrame volume, int4 first,
    global float* restrict voxels,
    Window to) {
  const int3 corner = first.xyz + 2 * (int3)(get_global_id(0), get_global_id(2), get_global_id(1));
  if (!contains(to, (long4)(corner.x, corner.y, corner.z, 0))) return;
  const float3 centre = volume.first.xyz + convert_float3(corner) + 0.5f;
  const bool at_edge = any(centre - volume.first.xyz < 2.25f) || any(volume.last.xyz - centre < 2.25f);
  const long per_view = (long)records.columns * records.rows;

  float8 sum = 0;
  for (int view = 0; view < records.views; ++view, lines += per_view, spans += per_view, values += per_view) {
    const Shadow shadow = shadows[records.view + view];
    const float w = at_point(shadow.w, centre), depth = change_over(shadow.w.xyz, SURROUNDINGS);
    const bool outer = at_edge || w < depth || w + depth > shadow.reference.w;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      if (!may_cross(shadow, centre, axis)) continue;
      const int4 pixels = pixels_behind(shadow, records, centre, axis);
      global const float* own = values + axis * per_view * records.views;
      sum = outer ? gathered(sum, axis, true, pixels, records.columns, lines, spans, own, volume, centre)
                  : gathered(sum, axis, false, pixels, records.columns, lines, spans, own, volume, centre);
    }
  }

#define STORE(i) add_to_voxel(voxels, to, corner + (int3)(i & 1, i >> 1 & 1, i >> 2), first.w, sum.s##i)
  STORE(0), STORE(1), STORE(2), STORE(3), STORE(4), STORE(5), STORE(6), STORE(7);
}
