// A group takes a part of `per_part` consecutive things, and leaves its sums for the host to add up.
// Macro: GROUP, the work-items of a group, which is 1 on a CPU.
#pragma once
#include "common/macros.cl"

#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define PART ((int)(get_global_id(0) / GROUP))
#define PART_END(count) (PART * per_part + min(per_part, count - PART * per_part))
#define IN_PART(i, count) for (int i = PART * per_part + get_local_id(0), end = PART_END(count); i < end; i += GROUP)

// Stores the sum over the group, or the greatest values.
INLINE void put_joined(global double4* result, double4 own, local double4* shared, bool greatest) {
#if GROUP > 1
  const int item = get_local_id(0);
  for (int step = GROUP / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= step && item < 2 * step) shared[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < step) own = greatest ? fmax(own, shared[item + step]) : own + shared[item + step];
  }
#endif
  if (get_local_id(0) == 0) *result = own;
}

INLINE void put_sum(global double4* sum, double4 own, local double4* shared) { put_joined(sum, own, shared, false); }
