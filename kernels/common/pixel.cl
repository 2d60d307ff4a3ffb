// Between pixels and the reals that filters compute in. Macros: REAL, OUT_T, and OUT_IS_INTEGER (0 or 1).
#pragma once

#include "common/macros.cl"

#define to_real(value) JOIN(convert_, REAL)(value)
#define to_real4(value) JOIN(JOIN(convert_, REAL), 4)(value)
#define to_real16(value) JOIN(JOIN(convert_, REAL), 16)(value)

// Integers round to the nearest and saturate. NaN becomes 0: OpenCL says so, but not every driver does it.
#if OUT_IS_INTEGER
#define to_pixels(type, value) JOIN(JOIN(convert_, type), _sat)(rint((value) == (value) ? (value) : (REAL)0))
#else
#define to_pixels(type, value) JOIN(convert_, type)(value)
#endif

inline OUT_T to_pixel(REAL value) { return to_pixels(OUT_T, value); }

inline JOIN(OUT_T, 16) to_pixel16(JOIN(REAL, 16) value) {
#if OUT_IS_INTEGER && CLVOX_CPU
  // The same in a third of the steps of a CPU driver's conversion. Adding `whole` rounds to an integer.
  if (sizeof(OUT_T) <= 2) {
    const REAL range = sizeof(OUT_T) == 1 ? 256 : 65536, lowest = (OUT_T)-1 > 0 ? 0 : -range / 2, highest = lowest + range - 1;
    const REAL whole = sizeof(REAL) == 8 ? 0x1.8p52f : 0x1.8p23f;
    if (lowest < 0) value = value == value ? value : (REAL)0;
    value = value > lowest ? value : lowest;
    value = value < highest ? value : highest;
    return JOIN(JOIN(convert_, OUT_T), 16)(convert_int16((value + whole) - whole));
  }
#endif
  return to_pixels(JOIN(OUT_T, 16), value);
}
