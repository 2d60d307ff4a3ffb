// The pointwise steps between transforms. A work-item takes four reals. Macros: REAL.
#include "common/macros.cl"
#include "engines/fft/lucy_steps.cl"

typedef JOIN(REAL, 4) Four;

// Two bins at a time. A `sign` of -1 conjugates the transfer function.
kernel void multiply_spectra(global Four* restrict values, global const Four* restrict transfer, int sign, long count) {
  const long i = get_global_id(0);
  if (i >= count) return;
  const Four a = values[i], b = transfer[i];
  values[i] = a * b.xxzz + (Four)(-sign, sign, -sign, sign) * a.yxwz * b.yyww;
}

kernel void divide_observed(global Four* restrict blurred, global const Four* restrict observed, JOIN(REAL, 2) least,
                            long count) {
  const long i = get_global_id(0);
  if (i >= count) return;
  const Four above = observed[i], below = blurred[i];
  blurred[i] = QUOTIENT(above, below, least);
}

// The new estimate also replaces the correction, ready to be blurred.
kernel void correct_estimate(global Four* restrict correction, global Four* restrict estimate, REAL lowest,
                             long count) {
  const long i = get_global_id(0);
  if (i >= count) return;
  const Four next = CORRECTED(estimate[i], correction[i], lowest);
  estimate[i] = next;
  correction[i] = next;
}
