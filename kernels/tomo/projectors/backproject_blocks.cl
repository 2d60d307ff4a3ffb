// What the backprojectors share in which a group takes a block of voxels. Blocks that will be masked get no views.
//
// Macros: BLOCK_X, BLOCK_Y, BLOCK_Z.
#pragma once

#include "common/macros.cl"
#include "tomo/projectors/projection.cl"
#include "tomo/projectors/reciprocal.cl"

// Whether the block from `first` on lies well beyond one of the field's limits, of which a work-item looks at its share.
inline bool beyond_field(global const float4* field, int limits, int3 first) {
  const float3 reach = 0.5f * (float3)(BLOCK_X, BLOCK_Y, BLOCK_Z), middle = convert_float3(first) + reach - 0.5f;
  bool beyond = false;
  for (int i = get_local_id(0); i < limits; i += get_local_size(0))
    beyond |= apply(field[i], middle) + apply((float4)(fabs(field[i].xyz), 0), reach) < 0;
  return beyond;
}

// How many of the batch's views the group adds to that block.
INLINE int views_for_group(local int* views, ViewBatch batch, global const float4* field, int3 first) {
  if (get_local_id(0) == 0) *views = batch.views;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (beyond_field(field, batch.limits, first)) atomic_and(views, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *views;
}

// The least column and row that the block lands on, then the greatest. The margin is more than the rounding of positions.
INLINE float4 box_under_block(global const View* view, float3 first) {
  float2 low = INFINITY, high = -INFINITY;
  NO_UNROLL for (int corner = 0; corner < 8; ++corner) {
    const float3 p = first + (float3)((corner & 1) * (BLOCK_X - 1), (corner >> 1 & 1) * (BLOCK_Y - 1), (corner >> 2) * (BLOCK_Z - 1));
    const float2 landing = (float2)(apply(view->u, p), apply(view->v, p)) * RECIPROCAL(apply(view->w, p));
    low = fmin(low, landing), high = fmax(high, landing);
  }
  return (float4)(low - 0.0625f, high + 0.0625f);
}

INLINE bool overlaps(float4 box, float4 bounds) { return box.z >= bounds.x && box.w >= bounds.y && box.x < bounds.z && box.y < bounds.w; }
INLINE bool lies_within(float4 box, float4 bounds) { return box.x >= bounds.x && box.y >= bounds.y && box.z < bounds.z && box.w < bounds.w; }

// A work-item's x and z in the block. Sixteen neighbours form a square, which lands on few pixels and so on few banks.
INLINE int2 place_in_squares(int item) {
  const int square = item / 16;
  return (int2)(square * 4 % BLOCK_X + item % 4, square * 4 / BLOCK_X * 4 + item / 4 % 4);
}

// It goes eight voxels at a time, and moves the sums up after each turn, so that there is little code to compile. Their
// loads come before the first store, so that they wait for memory together.
INLINE void add_column(global float* volume, Window to, ViewBatch batch, int x, int y, int z, float* sum) {
  if (!contains(to, (long4)(x, to.y, z, 0))) return;
  const int first = to.y - y, last = first + to.height - 1, stride = to.width;
  global float* column = volume + offset(to, (long4)(x, y, z, 0));
  NO_UNROLL for (int from = 0; from < BLOCK_Y; from += 8) {
    if (batch.accumulate) {
      UNROLL for (int k = 0; k < 8; ++k) sum[k] += column[clamp(from + k, max(first, 0), last) * stride];
    }
    UNROLL for (int k = 0; k < 8; ++k) {
      if (from + k >= first && from + k <= last) column[(from + k) * stride] = sum[k];
    }
    UNROLL for (int k = 8; k < BLOCK_Y; ++k) sum[k - 8] = sum[k];
  }
}
