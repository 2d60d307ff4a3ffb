// A label's measures from its records, in double precision. Both languages include this file, so that the host gets the
// same numbers as a device with doubles.
#pragma once

#include "common/ordered.h"
#include "filters/measure/label_records.h"

#ifdef __cplusplus
#include <bit>
#include <cmath>
#define IN_BUFFER
#define FLOAT_OF_BITS std::bit_cast<float>
#define DOUBLE_OF_BITS std::bit_cast<double>
#define CONVERTED(type, value) static_cast<type>(value)
#else
#pragma OPENCL FP_CONTRACT OFF
#define IN_BUFFER global
#define FLOAT_OF_BITS as_float
#define DOUBLE_OF_BITS as_double
#define CONVERTED(type, value) ((type)(value))
#endif

BEGIN_STRUCTS

// Where the pixels of the columns' image lie, and what their numbers are.
typedef struct {
  ARRAY(double, origin, 3);
  ARRAY(double, to_point, 9);
  double pixel_size;
  ARRAY(cl_long, start, 3);
} ColumnGrid;

static inline double number_of_words(cl_uint high, cl_uint middle, cl_uint low) {
  return (high * 0x1p32 + middle) * 0x1p32 + low;
}

// The inverse of ordered().
static inline double value_of_ordered(cl_ulong key, int kind) {
  const cl_uint high = CONVERTED(cl_uint, key >> 32);
  if (kind == double_number) return DOUBLE_OF_BITS(UNORDERED_BITS(key, CONVERTED(cl_ulong, 1) << 63, true, true));
  if (kind == float_number) return FLOAT_OF_BITS(UNORDERED_BITS(high, 1U << 31, true, true));
  return high - (kind == signed_number ? 0x1p31 : 0);
}

// Writes the minimum, maximum, sum, mean and variance, each `apart` from the one before, and returns the count.
static inline cl_long measure_values(IN_BUFFER double* out, cl_long apart, IN_BUFFER const ValueRecord* record,
                                     cl_long size, int kind, bool skips_nan) {
  const cl_long count = size - record->nans;
  const double none = NAN;
  const double least =
      count == 0 ? none : value_of_ordered(CONVERTED(cl_ulong, record->least[1]) << 32 | record->least[0], kind);
  const double greatest =
      count == 0 ? none : value_of_ordered(CONVERTED(cl_ulong, record->greatest[1]) << 32 | record->greatest[0], kind);
  double sum = count == 0 ? 0 : least + greatest;
  double mean = least + greatest;
  double variance = none;
  if (count < size && !skips_nan) {
    sum = mean = none;
  } else if (count > 0 && record->is_finite != 0) {
    const double n = CONVERTED(double, count);
    const double above = number_of_words(record->sum[2], record->sum[1], record->sum[0]);
    const double squares =
        number_of_words(record->squares[3], record->squares[2], record->squares[1]) * 0x1p32 + record->squares[0];
    const double spread = least == greatest ? 0 : fmax(squares - above * above / n, 0.0) / (n - 1);
    // The two terms may all but cancel, so the sum's low word joins them last.
    sum = fma(CONVERTED(double, record->base), n, number_of_words(record->sum[2], record->sum[1], 0)) + record->sum[0];
    mean = ldexp(sum / n, -record->exponent);
    sum = ldexp(sum, -record->exponent);
    variance = ldexp(spread, -2 * record->exponent);
  }
  out[0] = least;
  out[apart] = greatest;
  out[2 * apart] = sum;
  out[3 * apart] = mean;
  out[4 * apart] = variance;
  return skips_nan ? count : size;
}

static inline double between(double below, double above, double share) {
  return share <= 0 || below == above ? below : share >= 1 ? above : below * (1 - share) + above * share;
}

// From the two searches for the values on either side.
static inline double percentile_of(IN_BUFFER const RankSearch* found, cl_ulong share, cl_ulong size, cl_uint nans,
                                   int kind, bool skips_nan) {
  const cl_ulong count = size - nans;
  if (count == 0 || (nans > 0 && !skips_nan)) return NAN;
  const double place = CONVERTED(double, share) * 0x1p-63 * CONVERTED(double, count - 1);
  return between(value_of_ordered(found[0].low, kind), value_of_ordered(found[1].low, kind),
                 place - CONVERTED(double, RANK_OF(share, count)));
}

END_STRUCTS
