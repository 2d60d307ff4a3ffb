// For kernels over labels and the values under them.
//
// Macros: those of label_bricks.cl; VALUE_T; VALUE_BITS, 32 or 64 for reals and 0 for integers.
#pragma once
#include "common/ordered.h"
#include "engines/labels/label_bricks.cl"
#include "filters/measure/label_records.h"

// An integer that is ordered as the values are. Only doubles use its low word.
inline ulong ordered(VALUE_T value) {
#if VALUE_BITS == 64
  return ORDERED_BITS(as_ulong(value), 1UL << 63, 1, 1);
#elif VALUE_BITS == 32
  return (ulong)ORDERED_BITS(as_uint(value), 1u << 31, 1, 1) << 32;
#else
  return (ulong)ORDERED_BITS((uint)value, 1u << 31, 0, (VALUE_T)-1 < 0) << 32;
#endif
}
