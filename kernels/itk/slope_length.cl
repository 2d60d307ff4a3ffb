// itk::GradientMagnitudeImageFilter. Macros: those of exact.cl.
#include "itk/exact.cl"

// `weights` are those of a central difference along each axis.
kernel void slope_length(global const IN_T* restrict in, Window from, global OUT_T* restrict out, Window to,
                         global const double* restrict weights) {
  const long4 p = run_start(to, RUN);
  if (!contains(to, p)) return;
  double16 squares = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const long4 along = (long4)(axis == 0, axis == 1, axis == 2, 0);
    const double16 slope = weights[axis] * run_at(in, from, p - along) - weights[axis] * run_at(in, from, p + along);
    squares += slope * slope;
  }
  put_run(out, to, p, sqrt(squares));
}
