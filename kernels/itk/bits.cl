// ITK's And, Or and Xor. Macros: A_T, B_T, OUT_T; OPERATOR; HAS_CONSTANT, which then takes the place of `b`.
#include "common/each_item.cl"

kernel void combine_bits(global const A_T* a, global const B_T* b, long constant_bits, global OUT_T* out, long pixels) {
  FOR_EACH_ELEMENT(i, pixels) {
#if HAS_CONSTANT
    out[i] = (OUT_T)(a[i] OPERATOR constant_bits);
#else
    out[i] = (OUT_T)(a[i] OPERATOR b[i]);
#endif
  }
}
