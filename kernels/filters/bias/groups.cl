// What N4's kernels share. Macros: ITEMS in a group, a power of two.
#pragma once
#include "common/macros.cl"
#include "filters/bias/structs.h"

#define IN_GROUPS __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
#define IN_GROUP(i, count) for (int i = get_local_id(0); i < (count); i += ITEMS)
#define GROUP_NUMBER ((long)get_global_id(0) / ITEMS)  // Also in a launch that has been cut into parts.

// A summary is the least and the greatest logarithm, and the sum and the sum of squares of the field's change.
#define EMPTY_SUMMARY ((float4)(INFINITY, -INFINITY, 0, 0))

INLINE float4 joined_summary(float4 a, float4 b) { return (float4)(min(a.x, b.x), max(a.y, b.y), a.zw + b.zw); }

// Joins those of a group's items, and gives the result to each.
INLINE float4 group_summary(float4 own, local float4* shared) {
#if ITEMS > 1
  const int me = get_local_id(0);
  shared[me] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = ITEMS / 2; step > 0; step /= 2) {
    if (me < step) shared[me] = joined_summary(shared[me], shared[me + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  own = shared[0];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return own;
}

INLINE float4 summary_of_all(global const float4* summaries, int count, local float4* shared) {
  float4 own = EMPTY_SUMMARY;
  IN_GROUP(i, count) own = joined_summary(own, summaries[i]);
  return group_summary(own, shared);
}
