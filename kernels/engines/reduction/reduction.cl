// How the work-items of a reduction share out `count` values. Macros: ITEMS in a group, a power of two.
#pragma once

#include "common/macros.cl"

// A CPU's group is one work-item, which takes an unbroken run. Elsewhere neighbours take neighbouring values.
inline long run_length(long count) { return (count + get_num_groups(0) - 1) / get_num_groups(0); }
inline long first_value(long count) { return ITEMS == 1 ? get_group_id(0) * run_length(count) : get_global_id(0); }
inline long end_value(long count) { return ITEMS == 1 ? min(first_value(count) + run_length(count), count) : count; }
#define VALUE_STEP (ITEMS == 1 ? 1 : (long)get_global_size(0))

// A batch is spelled out because TAKE may hold a loop, and Mesa unrolls no loop that holds another.
#if ITEMS == 1
#define BATCH 1
#define TAKE_BATCH(batch, TAKE) TAKE(batch[0])
#else
#define BATCH 4
#define TAKE_BATCH(batch, TAKE) TAKE(batch[0]) TAKE(batch[1]) TAKE(batch[2]) TAKE(batch[3])
#endif

// Runs TAKE(value) for the work-item's share. A GPU has the loads of a batch under way at once.
#define FOR_EACH_VALUE(Type, values, count, TAKE)                                             \
  {                                                                                           \
    const long end = end_value(count);                                                        \
    long i = first_value(count);                                                              \
    _Pragma("nounroll") for (; i + (BATCH - 1) * VALUE_STEP < end; i += BATCH * VALUE_STEP) { \
      Type batch[BATCH];                                                                      \
      UNROLL for (int k = 0; k < BATCH; ++k) batch[k] = (values)[i + k * VALUE_STEP];         \
      TAKE_BATCH(batch, TAKE)                                                                 \
    }                                                                                         \
    _Pragma("nounroll") for (; BATCH > 1 && i < end; i += VALUE_STEP) {                       \
      const Type one = (values)[i];                                                           \
      TAKE(one)                                                                               \
    }                                                                                         \
  }
