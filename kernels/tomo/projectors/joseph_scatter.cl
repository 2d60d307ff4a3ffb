// The exact adjoint for CPUs. A work-item, alone in its group, keeps a cube of voxels in the core's cache, and adds each
// ray to all 16 slices of it.
//
// Macros: those of joseph_shadows.cl, with SIDE 16.
#include "tomo/projectors/joseph_shadows.cl"

// A slice has a frame of one voxel, which takes what belongs to the neighbouring cubes.
#define FRAMED (SIDE + 2)

typedef float2 __attribute__((aligned(4))) Neighbours;

typedef union {
  ulong16 all;
  float2 pair[16];
} Pairs;

inline ulong16 paired(float16 near, float16 far) {
  return convert_ulong16(as_uint16(near)) | convert_ulong16(as_uint16(far)) << 32;
}

// `corner` is the cube's first voxel. It, `first` and `last` are in_order().
inline void add_ray(float* slices, float4 line, float2 span, float value, float3 corner, float3 first, float3 last) {
  const int16 slice = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const float16 k = corner.x + convert_float16(slice), share = overlap(k, (float16)span.x, (float16)span.y);
  const float16 free_x = fused(k, line.z, line.x), free_y = fused(k, line.w, line.y);
  const float16 x = within(free_x, first.y, last.y), y = within(free_y, first.z, last.z);
  const int16 column = convert_int16(within(x - (corner.y - 1), 0.0f, (float)SIDE));
  const int16 row = convert_int16(within(y - (corner.z - 1), 0.0f, (float)SIDE));
  const float16 across = x - (convert_float16(column) + (corner.y - 1)), down = y - (convert_float16(row) + (corner.z - 1));
  const float16 weight = share > 0.0f ? share * value : (float16)0.0f;
  const float16 near = weight * hat(across), far = weight * hat(across - 1), upper = hat(down), lower = hat(down - 1);
  // Through memory, from which they come back as scalars at no cost.
  volatile Pairs above, below;
  volatile int16 offsets = (slice * FRAMED + row) * FRAMED + column;
  above.all = paired(near * upper, far * upper);
  below.all = paired(near * lower, far * lower);
#pragma unroll
  for (int i = 0; i < SIDE; ++i) {
    float* voxel = slices + ((volatile int*)&offsets)[i];
    *(Neighbours*)voxel += above.pair[i];
    *(Neighbours*)(voxel + FRAMED) += below.pair[i];
  }
}

// `first` is the launch's first voxel, and its w says whether to add.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void scatter_rays(
    global const float4* restrict lines, global const float2* restrict spans, global const float* restrict values,
    RecordedPixels records, global const Shadow* restrict shadows, VolumeFrame volume, int4 first,
    global float* restrict voxels,
    Window to) {
  const int3 index = first.xyz + SIDE * (int3)(get_global_id(0), get_global_id(2), get_global_id(1));
  const float3 corner = volume.first.xyz + convert_float3(index), centre = corner + (SIDE - 1) / 2.0f;
  const long per_view = (long)records.columns * records.rows;

  float sums[3][SIDE][FRAMED][FRAMED];  // The slices across each main axis.
  for (int slice = 0; slice < 3 * SIDE; ++slice) {
    for (int row = 0; row < FRAMED; ++row) {
      for (int column = 0; column < FRAMED; ++column) sums[slice / SIDE][slice % SIDE][row][column] = 0;
    }
  }
  for (int axis = 0; axis < 3; ++axis) {
    const float3 low = in_order(axis, volume.first.xyz), high = in_order(axis, volume.last.xyz);
    for (int view = 0; view < records.views; ++view) {
      const Shadow shadow = shadows[records.view + view];
      if (!may_cross(shadow, centre, axis)) continue;
      const int4 pixels = pixels_behind(shadow, records, centre, axis);
      for (int row = pixels.y; row <= pixels.w; ++row) {
        const long start = view * per_view + row * records.columns;
        for (long i = start + pixels.x; i <= start + pixels.z; ++i) {
          const float value = values[axis * per_view * records.views + i];
          if (value != 0) add_ray(sums[axis][0][0], lines[i], spans[i], value, in_order(axis, corner), low, high);
        }
      }
    }
  }

  for (int z = 0; z < SIDE; ++z) {
    for (int y = 0; y < SIDE; ++y) {
      for (int x = 0; x < SIDE; ++x) {
        const float sum = sums[0][x][y + 1][z + 1] + sums[1][y][z + 1][x + 1] + sums[2][z][y + 1][x + 1];
        add_to_voxel(voxels, to, index + (int3)(x, y, z), first.w, sum);
      }
    }
  }
}
