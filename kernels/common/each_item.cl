// A loop over `count` elements that, on a GPU, lets its launch be cut into parts: see launch_for_each() in
// src/plan/launches.hpp. The whole launch has `items` work-items.
#pragma once

#if CLVOX_CPU
#include <clvox/grid_stride.cl>
#define SHARED_OUT(index, count, items) CLVOX_FOR_EACH(index, count)
#else
#define SHARED_OUT(index, count, items) \
  for (long index = get_global_id(0) < (items) ? (long)get_global_id(0) : (count); index < (count); index += (items))
#endif

#define FOR_EACH_ELEMENT(index, count) SHARED_OUT(index, count, 1L << 30)
