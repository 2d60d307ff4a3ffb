// Leaves out the blocks of voxels that will be masked. Macros: BLOCK_X, BLOCK_Y, BLOCK_Z.
#pragma once

#include "common/macros.cl"
#include "tomo/projectors/projection.cl"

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
