// What the kernels that slide a window over an image share: the sum or the extreme of values, and the way in and out.
//
// Macros: those of pixel.cl, IN_T; ACC, the type that values are combined in, and ACC_IS_INTEGER; SUMS (else the
// greatest); DIVIDES, if sums leave as means; LANES, 1 or 16, or for extremes of narrow pixels 32 or 64; ITEMS in a group.
#pragma once

#include "common/pixel.cl"
#include "common/vectors.cl"

#if LANES > 16 && !HAS_LONG_VECTORS
#undef LANES
#define LANES 16
#endif
#if LANES == 1
#define WIDE(type) type
#define LANE_NUMBERS 0
#else
#define WIDE(type) JOIN(type, LANES)
#define LANE_NUMBERS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#endif
#if LANES > 16
#define CONVERT(type)  // All types are the same.
#else
#define CONVERT(type) JOIN(convert_, WIDE(type))
#endif
#define SATURATE(type) JOIN(CONVERT(type), _sat)

typedef WIDE(ACC) Values;

// Vectors at any element's address. Drivers' vload16 and vstore16 are slower.
typedef Values __attribute__((aligned(sizeof(ACC)))) LooseValues;
typedef WIDE(IN_T) __attribute__((aligned(sizeof(IN_T)))) LooseInput;
typedef WIDE(OUT_T) __attribute__((aligned(sizeof(OUT_T)))) LooseOutput;

// It mirrors SlidingRule in src/engines/sliding/sliding.hpp.
typedef struct {
  long size[3];   // Of the whole image.
  int radius[3];  // Of the whole window, also where a kernel slides along one axis of it.
  int repeats;    // Whether edge pixels repeat. Otherwise what lies outside is left out.
  int inverts;    // Whether the least is wanted. It is the greatest in reverse order, so one kernel serves both.
  int rounds;     // Otherwise a mean of an integer type truncates.
} Rule;

// NOTHING is the value that combine() ignores.
#if SUMS
#define NOTHING ((Values)0)
inline Values combine(Values a, Values b) { return a + b; }
inline Values ordered(Values v, Rule rule) { return v; }
#elif ACC_IS_INTEGER
#define NOTHING ((Values)(ACC)((ACC)-1 > 0 ? 0 : 1UL << (8 * sizeof(ACC) - 1)))
#if LANES > 16
inline Values combine(Values a, Values b) { return a > b ? a : b; }
#else
inline Values combine(Values a, Values b) { return max(a, b); }
#endif
inline Values ordered(Values v, Rule rule) { return v ^ (Values)(ACC)-rule.inverts; }
#else
#define NOTHING ((Values)(ACC)NAN)
#if CLVOX_CPU
// The same as fmax(), which PoCL does not make into vector instructions.
inline Values combine(Values a, Values b) {
  const Values greater = b > a ? b : a;
  return a != a ? b : greater;
}
#else
inline Values combine(Values a, Values b) { return fmax(a, b); }
#endif
inline Values ordered(Values v, Rule rule) { return rule.inverts ? -v : v; }
#endif

inline Values value_of(WIDE(IN_T) pixels, Rule rule) { return ordered(CONVERT(ACC)(pixels), rule); }
inline Values load(global const IN_T* at, Rule rule) { return value_of(*(global const LooseInput*)at, rule); }

// How many pixels along an axis count towards the means at `index` + `further`.
#if SUMS
inline Values count_along(int axis, long index, WIDE(int) further, Rule rule) {
  const int radius = rule.radius[axis];
  if (rule.repeats) return (Values)(ACC)(2 * radius + 1);
  const int before = min(index, 1L << 30), after = min(rule.size[axis] - 1 - index, 1L << 30);
  const WIDE(int) most = radius;
  return CONVERT(ACC)(min(before + further, most) + min(after - further, most) + 1);
}
#else
#define count_along(axis, index, further, rule) ((Values)1)
#endif

#if DIVIDES && ACC_IS_INTEGER && OUT_IS_INTEGER
// Exactly sum / count, as the rule rounds. Neither CPUs' vectors nor GPUs divide integers, so floats estimate it.
inline Values quotient(Values sum, Values count, Rule rule) {
  Values rest = sum < 0 ? -sum : sum, whole = 0;
  const WIDE(float) share = 1.0f / CONVERT(float)(count);
  if (sizeof(ACC) == 8) {
    // Means of 32 bits have more digits than a float. The first estimate falls short on purpose.
    whole = CONVERT(ACC)(CONVERT(float)(rest) * share * 0.999998f);
    rest -= whole * count;
  }
  const Values nearest = CONVERT(ACC)(CONVERT(float)(rest) * share + 0.5f);
  whole += nearest;
  // The estimate is within one. A half goes to the even neighbour.
  const Values left = rest - nearest * count, twice = left + left, odd = whole & 1;
  const Values above = rule.rounds ? count - odd : count + count, below = rule.rounds ? odd - count : (Values)0;
  whole = twice > above ? whole + 1 : twice < below ? whole - 1 : whole;
  return sum < 0 ? -whole : whole;
}
#endif

// `count` is used only by means. Integers saturate, and NaN becomes 0.
inline void store(global OUT_T* at, Values v, Values count, Rule rule) {
#if !DIVIDES
  *(global LooseOutput*)at = CONVERT(OUT_T)(ordered(v, rule));
#elif !OUT_IS_INTEGER
  *(global LooseOutput*)at = CONVERT(OUT_T)(CONVERT(REAL)(v) / CONVERT(REAL)(count));
#elif ACC_IS_INTEGER
  *(global LooseOutput*)at = SATURATE(OUT_T)(quotient(v, count, rule));
#else
  const Values mean = v == v ? v / count : (Values)0;
  *(global LooseOutput*)at = SATURATE(OUT_T)(rule.rounds ? rint(mean) : mean);
#endif
}
