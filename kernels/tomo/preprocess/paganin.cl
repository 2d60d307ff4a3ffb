// The steps around the FFTs of Paganin's filter, for one view. `padded` is the size of the transform, with rows `pitch`
// reals apart.
#include "common/window.cl"

// The view's transmission, and beyond it its nearer edge, as the transform wraps round.
kernel void pad_view(global const float* restrict in, Window from, long view, global float* restrict values, int2 padded, int pitch) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= pitch || y >= padded.y) return;
  const long column = 2 * x < padded.x + from.width ? min((long)x, from.width - 1) : 0;
  const long row = 2 * y < padded.y + from.height ? min((long)y, from.height - 1) : 0;
  values[(long)y * pitch + x] = exp(-in[offset(from, (long4)(column, row, view, 0))]);
}

// `strength` is what the square of a frequency in cycles per pixel is multiplied by, along each axis.
kernel void damp_fringes(global float2* restrict bins, int2 padded, int pitch, float2 strength) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (2 * x >= pitch || y >= padded.y) return;
  const float2 f = (float2)(x, min(y, padded.y - y)) / convert_float2(padded);
  bins[(long)y * (pitch / 2) + x] /= (1 + dot(strength, f * f)) * padded.x * padded.y;
}

kernel void take_logarithm(global const float* restrict values, int pitch, global float* restrict out, Window to, long view) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= to.width || y >= to.height) return;
  out[offset(to, (long4)(x, y, view, 0))] = -log(fmin(fmax(values[(long)y * pitch + x], 1e-7f), FLT_MAX));
}
