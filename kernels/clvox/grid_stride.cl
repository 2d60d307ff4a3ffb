// Loops over any number of elements with any number of work-items.
#pragma once

// Runs the statement after it once for each long `index` from 0 to count - 1, shared out over a launch on one axis,
// such as Kernel::grid_stride() gives:
//
//   CLVOX_FOR_EACH(i, n) out[i] = 2 * in[i];
#if CLVOX_CPU
// Each work-item takes one unbroken run, which suits caches and vector units.
#define CLVOX_FOR_EACH(index, count)                                                                     \
  for (long index##_run = ((long)(count) + (long)get_global_size(0) - 1) / (long)get_global_size(0),     \
            index = index##_run * (long)get_global_id(0), index##_end = min(index + index##_run, (long)(count)); \
       index < index##_end; ++index)
#else
// Neighbouring work-items take neighbouring elements, so that their loads merge.
#define CLVOX_FOR_EACH(index, count) \
  for (long index = (long)get_global_id(0); index < (long)(count); index += (long)get_global_size(0))
#endif
