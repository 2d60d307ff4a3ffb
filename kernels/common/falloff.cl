// 2^x for x <= 0, after neighbourhood.cl.
#pragma once

INLINE Reals falloff(Reals x) {
#if LANES == 1 || REAL_BITS == 64
  return exp2(x);
#else
  // CPU drivers' vector functions take several times as long. Adding 1.5 * 2^23 leaves the nearest integer in the
  // lowest bits, and the series of the rest is good to 1.3e-7.
  const Reals limited = x < -125.0f ? (Reals)-125.0f : x, shifted = limited + 0x1.8p23f;
  const Reals t = (limited - (shifted - 0x1.8p23f)) * M_LN2_F;
  const Reals series = 1 + t * (1 + t * (0.5f + t * (1.0f / 6 + t * (1.0f / 24 + t * (1.0f / 120 + t * (1.0f / 720))))));
  return series * as_float16((as_uint16(shifted) + 127) << 23);
#endif
}
