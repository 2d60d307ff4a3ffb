// Each group's extremes, and its sums of d and d * d, where d = value * scale - centre. The host adds the groups up.
//
// Macros: IN_T and its LOWEST and HIGHEST; REAL; ITEMS; LANES, 4 or 16; SKIPS_NAN, which makes d 0 for NaN.
#include "engines/reduction/reduction.cl"

typedef JOIN(IN_T, LANES) Values;
typedef JOIN(REAL, LANES) Reals;
typedef Values __attribute__((aligned(4 * sizeof(IN_T) < 16 ? 4 * sizeof(IN_T) : 16))) StoredValues;

// It mirrors Partial in src/engines/reduction/statistics.cpp. Each sum is its first member plus its second.
typedef struct {
  REAL sum, sum_rest, squares, squares_rest;
  REAL plain;  // The sum with no compensation, which an infinity would turn into NaN.
  IN_T low, high;
} Partial;

#if SKIPS_NAN
#define TERM(Type, x) ((x) == (x) ? (x) * scale - centre : (Type)0)
#else
#define TERM(Type, x) ((x) * scale - centre)
#endif

// Kahan's sum.
#define ADD(Type, total, rest, term)     \
  {                                      \
    const Type all = (term) + rest;      \
    const Type grown = total + all;      \
    rest = all - (grown - total);        \
    total = grown;                       \
  }

// Keeps what rounding takes from a + b, whichever is larger.
inline REAL lost(REAL a, REAL b) {
  const REAL total = a + b, from_b = total - a;
  return (a - (total - from_b)) + (b - from_b);
}

inline Partial merged(Partial a, Partial b) {
  const Partial both = {a.sum + b.sum,
                        a.sum_rest + b.sum_rest + lost(a.sum, b.sum),
                        a.squares + b.squares,
                        a.squares_rest + b.squares_rest + lost(a.squares, b.squares),
                        a.plain + b.plain,
                        b.low < a.low ? b.low : a.low,
                        b.high > a.high ? b.high : a.high};
  return both;
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void statistics(
    global const IN_T* restrict in, long skipped, long count, REAL scale, REAL centre, global Partial* restrict out) {
  in += skipped;
  Reals sum = 0, sum_rest = 0, squares = 0, squares_rest = 0, plain = 0;
  Values low = (Values)((IN_T)HIGHEST), high = (Values)((IN_T)LOWEST);
  const long vectors = count / LANES;
#define TAKE(value)                                                             \
  {                                                                             \
    const Reals real = JOIN(JOIN(convert_, REAL), LANES)(value);                \
    const Reals d = TERM(Reals, real);                                          \
    low = value < low ? value : low;                                            \
    high = value > high ? value : high;                                         \
    plain += d;                                                                 \
    ADD(Reals, sum, sum_rest, d)                                                \
    ADD(Reals, squares, squares_rest, d * d)                                    \
  }
  FOR_EACH_VALUE(Values, (global const StoredValues*)in, vectors, TAKE)

  Partial mine = {0, 0, 0, 0, 0, HIGHEST, LOWEST};
#define LANE(Type, vector) LANE_OF(Type, vector, lane)
#pragma unroll
  for (int lane = 0; lane < LANES; ++lane) {
    const Partial one = {LANE(REAL, sum),   LANE(REAL, sum_rest), LANE(REAL, squares), LANE(REAL, squares_rest),
                         LANE(REAL, plain), LANE(IN_T, low),      LANE(IN_T, high)};
    mine = merged(mine, one);
  }
  if (get_global_id(0) == 0) {
    for (long i = vectors * LANES; i < count; ++i) {
      const REAL d = TERM(REAL, (REAL)in[i]);
      const Partial one = {d, 0, d * d, 0, d, in[i], in[i]};
      mine = merged(mine, one);
    }
  }

  local Partial all[ITEMS];
  const int item = get_local_id(0);
  for (int others = ITEMS / 2; others > 0; others /= 2) {
    if (item >= others && item < 2 * others) all[item] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < others) mine = merged(mine, all[item + others]);
  }
  if (item == 0) out[get_group_id(0)] = mine;
}
