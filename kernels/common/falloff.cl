// 2^x for x <= 0, after neighbourhood.cl.
#pragma once

// For x from -125 on.
INLINE Reals near_falloff(Reals x) {
#if LANES == 1 || REAL_BITS == 64
  return exp2(x);
#else
  // CPU drivers' vector functions take several times as long. Adding 1.5 * 2^23 leaves the nearest integer in the
  // lowest bits, and the polynomial of the rest is good to 1e-7. Its terms are paired so that fewer wait for each other.
  const Reals shifted = x + 0x1.8p23f, t = x - (shifted - 0x1.8p23f), square = t * t;
  const Reals upper = 0.240222421f + t * 0.0555073374f + square * (0.00967151265f + t * 0.00132647271f);
  return as_float16(as_uint16(1 + t * 0.693146978f + square * upper) + (as_uint16(shifted) << 23));
#endif
}

INLINE Reals falloff(Reals x) {
#if LANES == 1 || REAL_BITS == 64
  return exp2(x);
#else
  return x == x ? near_falloff(x < -125.0f ? (Reals)-125.0f : x) : x;
#endif
}
