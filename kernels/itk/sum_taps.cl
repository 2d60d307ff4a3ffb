// One pass of itk::DiscreteGaussianImageFilter. Macros: those of exact.cl.
#include "itk/exact.cl"

kernel void sum_taps(global const IN_T* restrict in, Window from, global OUT_T* restrict out, Window to,
                     global const double* restrict taps, int radius, int axis) {
  const long4 p = run_start(to, RUN);
  if (!contains(to, p)) return;
  const long4 along = (long4)(axis == 0, axis == 1, axis == 2, 0);
  const long4 first = p - radius * along;
  double16 sums = 0;
  if (contains(from, first) && contains(from, p + radius * along + (long4)(RUN - 1, 0, 0, 0))) {
    global const IN_T* pixels = in + offset(from, first);
    const long stride = along.x + (along.y + along.z * from.height) * from.width;
    for (int i = 0; i <= 2 * radius; ++i) sums += taps[i] * convert_double16(vload16(0, pixels + i * stride));
  } else {
    for (int i = 0; i <= 2 * radius; ++i) sums += taps[i] * run_at(in, from, first + i * along);
  }
  put_run(out, to, p, sums);
}
