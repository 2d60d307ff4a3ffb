// Each group's counts. The host adds the groups up.
//
// Macros: IN_T; REAL, for guessing a value's bin; ITEMS; LOCAL_BINS, the room in local memory, or 0 to count in `out`.
#include "common/reduction.cl"

// starts[b] is the least pixel value of bin b, for the `reached` bins that have one, and `last` the greatest that counts.
// Bins are found by comparing with those, so a value never lands in its neighbour through rounding.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void histogram(global const IN_T* restrict in, long count,
                                                                         global const IN_T* restrict starts, int reached, IN_T last,
                                                                         REAL lower, REAL bins_per_unit, global uint* restrict out) {
  global uint* mine = out + (long)get_group_id(0) * reached;
#if LOCAL_BINS
  local uint counts[LOCAL_BINS];
#else
  global uint* counts = mine;
#endif
  for (int bin = get_local_id(0); bin < reached; bin += ITEMS) counts[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  const IN_T first = starts[0];
  const long end = end_value(count);
#pragma unroll 4
  for (long i = first_value(count); i < end; i += VALUE_STEP) {
    const IN_T value = in[i];
    if (!(value >= first && value <= last)) continue;
    const REAL guess = ((REAL)value - lower) * bins_per_unit;
    int bin = guess > 0 ? (guess < reached - 1 ? (int)guess : reached - 1) : 0;
    while (value < starts[bin]) --bin;
    while (bin + 1 < reached && value >= starts[bin + 1]) ++bin;
#if ITEMS == 1
    ++counts[bin];
#else
    atomic_inc(counts + bin);
#endif
  }

#if LOCAL_BINS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < reached; bin += ITEMS) mine[bin] = counts[bin];
#endif
}
