// The median of a small box, by a sorting network.
//
// Macros: those of neighbourhood.cl and keys.cl, with OUT_T as IN_T and VALUE_T as KEY_T; NETWORK, the steps that give a
// cell's medians: see src/filters/smoothing/median_network.hpp.
#include "engines/rank/keys.cl"
#define TO_VALUES KEYS_OF
#include "engines/neighbourhood/neighbourhood.cl"

INLINE void put_key(Near near, Values key) { put(near, 0, JOIN(as_, LANES_OF(OUT_T))(BITS_OF(Values, key))); }

#define GET(n, dx, dy, dz) const Values v##n = at(cell, dx, dy, dz);
#define LOW(n, a, b) const Values v##n = min(v##a, v##b);
#define HIGH(n, a, b) const Values v##n = max(v##a, v##b);
// The greater of two whose lesser is known. NVIDIA's GPUs compare at half their rate, and multiply in other units. So
// there two in three of these are a + b - low, with a factor that the compiler cannot see through.
#ifdef __NV_CL_C_VERSION
#define BY_SUM(number) (BITS == 32 && number % 3 != 0)
#else
#define BY_SUM(number) (BITS >= 32 && CLVOX_CPU && LANES == 1)  // Or Intel's CPU compiler crashes on a GPU's variant.
#endif
#define REST(n, a, b, low, number) \
  const Values v##n = BY_SUM(number) ? v##low * (VALUE_T)minus_one + (v##a + v##b) : max(v##a, v##b);
#define PUT(k, n) put_key(IN_CELL(cell, k), v##n);

kernel GROUP void median(NEIGHBOURHOOD, int minus_one) {
  EACH_CELL(cell) { NETWORK }
}
