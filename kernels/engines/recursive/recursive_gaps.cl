// A pixel that is NaN or infinite would spoil a recursion's whole line. So each gap of such pixels is bridged by a
// straight line between the finite ones at its ends, and only the gap's own results are NaN.
//
// The kernels add up what they load, and come here only if the sum is not finite.
#pragma once
#include "common/finite.cl"
#include "engines/recursive/recursive_core.cl"

#if LANES == 1
#define BRIDGED_SPACE
#else
#define BRIDGED_SPACE local
#endif

// An array with a variable index is in scratch memory. To do without, a chunk's CHUNK + 1 values go once round in
// their registers. On an H100 that makes a whole pass up to a quarter slower, gaps or not, so NVIDIA's keep the array.
#if LANES == 1 && !defined(__NV_CL_C_VERSION)
#define ROTATES 1
#else
#define ROTATES 0
#endif

// Adds `count` pixels of a line, from the one before `at` on, to values that are `pitch` apart. It reads only the
// turn's segment and the pixel before it, since the rest may have been overwritten. Where a gap has one end among
// these, that end repeats.
INLINE void add_bridged(global const IN_T* line, RecursiveLines p, Turn turn, int at, int count, BRIDGED_SPACE REAL* x,
                        int pitch) {
#define PIXEL(i) to_real(line[(i) * p.in.step])
  const int first = max(turn.at - 1, 0), last = min(turn.at + p.segment, p.length) - 1;
  int low = -1, high = -1;
  REAL start = 0, slope = 0;
  ROLLED for (int j = 0; j < count; ++j) {
    const int i = clamp(at - 1 + j, first, last);
    const REAL value = PIXEL(i);
    if (!IS_FINITE(value) && i > high) {
      for (low = i; low > first && !IS_FINITE(PIXEL(low));) --low;
      for (high = i; high < last && !IS_FINITE(PIXEL(high));) ++high;
      const REAL before = PIXEL(low), after = PIXEL(high);
      start = IS_FINITE(before) ? before : IS_FINITE(after) ? after : 0;
      slope = IS_FINITE(after - before) ? (after - before) / (high - low) : 0;
    }
    const REAL bridged = IS_FINITE(value) ? value : start + slope * (i - low);
#if ROTATES
    const REAL sum = x[0] + bridged;
    UNROLL for (int k = 0; k < CHUNK; ++k) x[k] = x[k + 1];
    x[CHUNK] = sum;
#else
    x[j * pitch] += bridged;
#endif
  }
#undef PIXEL
}
