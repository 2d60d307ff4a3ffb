// Counts values into the rows of `out`, which the host adds up. A GPU's groups share rows, and a CPU's have their own.
//
// Macros: IN_T; REAL, for guessing a value's bin, and FLAG_T, the signed integer of its size; ITEMS; LANES, 4 or 16;
// LOCAL_BINS, the room in local memory, or 0 to count in `out`.
#include "engines/reduction/reduction.cl"

typedef JOIN(IN_T, LANES) Values;
typedef JOIN(REAL, LANES) Reals;
typedef JOIN(int, LANES) Ints;
typedef Values __attribute__((aligned(4 * sizeof(IN_T) < 16 ? 4 * sizeof(IN_T) : 16))) StoredValues;
#define CONVERT(type) JOIN(JOIN(convert_, type), LANES)

#if ITEMS == 1
#define COUNT(place) ++*(place)
#else
#define COUNT(place) atomic_inc(place)
#endif

kernel void clear_counts(global uint* out, long count) {
  if (get_global_id(0) < count) out[get_global_id(0)] = 0;
}

// starts[b] is the least pixel value of bin b, for the `reached` bins that have one, and `last` the greatest that
// counts. It compares with those, so a value never lands in its neighbour through rounding. -1 if it is in no bin.
inline int exact_bin(IN_T value, global const IN_T* starts, int reached, IN_T last, REAL lower, REAL bins_per_unit) {
  if (!(value >= starts[0] && value <= last)) return -1;
  const REAL guess = ((REAL)value - lower) * bins_per_unit;
  int bin = guess > 0 ? (guess < reached - 1 ? (int)guess : reached - 1) : 0;
  while (value < starts[bin]) --bin;
  while (bin + 1 < reached && value >= starts[bin + 1]) ++bin;
  return bin;
}

// A guess that is less than `sure` from the middle of a bin is right. In local memory each bin has 2^spread counters,
// so that neighbouring work-items seldom meet in one bank.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void histogram(
    global const IN_T* restrict in, long skipped, long count, global const IN_T* restrict starts, int reached,
    IN_T last, REAL lower, REAL bins_per_unit, REAL sure, int spread, int rows, global uint* out) {
  in += skipped;
  const int item = get_local_id(0);
  out += (long)((uint)get_group_id(0) % rows) * reached;
#if LOCAL_BINS
  local uint counts[LOCAL_BINS];
  local uint* mine = counts + (item & ((1 << spread) - 1));
  for (int i = item; i < reached << spread; i += ITEMS) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  global uint* mine = out;
#endif

#define COUNT_EXACTLY(value)                                                       \
  {                                                                                \
    const int bin = exact_bin(value, starts, reached, last, lower, bins_per_unit); \
    if (bin >= 0) COUNT(mine + (bin << spread));                                   \
  }
  // The least value is often the background, so it is moved off its edge. What is in no bin is moved to an edge.
#define TAKE(values)                                                                                  \
  {                                                                                                   \
    const Reals scaled = (CONVERT(REAL)(values) - lower) * bins_per_unit;                             \
    const Reals lifted = scaled > (REAL)0.5f ? scaled : (REAL)0.5f;                                   \
    const Reals guess = CONVERT(FLAG_T)(values >= first) & scaled < (REAL)reached ? lifted : (REAL)0; \
    const Ints bins = CONVERT(int)(guess);                                                            \
    const Reals off = guess - CONVERT(REAL)(bins) - (REAL)0.5f;                                       \
    if (all(off < sure & off > -sure)) {                                                              \
      UNROLL for (int lane = 0; lane < LANES; ++lane) {                                               \
        COUNT(mine + (LANE_OF(int, bins, lane) << spread));                                            \
      }                                                                                               \
    } else {                                                                                          \
      const Values each = values;                                                                     \
      EACH_LANE COUNT_EXACTLY(LANE_OF(IN_T, each, lane))                                              \
    }                                                                                                 \
  }
#if ITEMS == 1
#define EACH_LANE _Pragma("nounroll") for (int lane = 0; lane < LANES; ++lane)
#else
#define EACH_LANE UNROLL for (int lane = 0; lane < LANES; ++lane)
#endif
  const IN_T first = starts[0];
  const long vectors = count / LANES;
  FOR_EACH_VALUE(Values, (global const StoredValues*)in, vectors, TAKE)
  for (long i = vectors * LANES; get_global_id(0) == 0 && i < count; ++i) COUNT_EXACTLY(in[i])

#if LOCAL_BINS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = item; bin < reached; bin += ITEMS) {
    uint sum = 0;
    for (int i = 0; i < 1 << spread; ++i) sum += counts[bin << spread | ((i + item) & ((1 << spread) - 1))];
    if (sum != 0) atomic_add(out + bin, sum);
  }
#endif
}
