// Phase correlation. `padded` is the size of the Fourier transform, and `room` the floats of a row and the rows of a slice.
#include "registration/metrics.cl"

// The window runs from `low` to `high`, and falls smoothly to 0 in a fifth of that at each end.
kernel void taper(int4 padded, global float* restrict out, int4 room, global const float* restrict image, int4 size,
                  float mean, float4 low, float4 high) {
  INDEX_IN(padded);
  const float4 place = (float4)(x, y, z, 0), edge = fmin(place - low, high - place) / (high - low) * 5;
  const float4 t = WITHIN(edge, (float4)0, (float4)1), weight = t * t * (3 - 2 * t);
  const float value = x < size.x && y < size.y && z < size.z ? image[OFFSET(size, x, y, z)] - mean : 0;
  out[OFFSET(room, x, y, (long)z)] = IS_KNOWN(value) ? value * weight.x * weight.y * weight.z : 0;
}

// In radians per pixel.
INLINE float4 frequency_of(int4 bin, int4 padded) {
  return convert_float4(2 * bin > padded ? bin - padded : bin) * 6.2831853f / convert_float4(padded);
}

// The cross-power spectrum with its magnitude raised to `power`. The highest frequencies, which hold noise and aliases,
// fade out.
INLINE float2 cross_power(float2 f, float2 m, float4 frequency, float power) {
  const float2 product = (float2)(f.x * m.x + f.y * m.y, f.x * m.y - f.y * m.x);
  const float squared = dot(product, product);
  return squared > 1e-30f ? product * native_exp(native_log(squared) * (power - 1) / 2 - dot(frequency, frequency) * 0.7f) : 0;
}

kernel void whiten(int4 bins, global float2* restrict fixed, global const float2* restrict moving, int4 room, int4 padded) {
  INDEX_IN(bins);
  const long at = OFFSET(room, 2 * x, y, (long)z) / 2;
  fixed[at] = cross_power(fixed[at], moving[at], frequency_of((int4)(x, y, z, 0), padded), 0.2f);
}

// Each row's greatest value, and its place.
kernel void row_peaks(int4 rows, global float2* restrict peaks, global const float* restrict values, int4 room, int width) {
  PLACE_IN(rows);
  values += OFFSET(room, 0, x, (long)y);
  int best = 0;
  for (int i = 1; i < width; ++i) best = values[i] > values[best] ? i : best;
  peaks[at] = (float2)(values[best], best);
}

// Each part's sums for Newton's method at a shift: the correlation's three slopes, its value, its greatest possible
// value, and then the six distinct entries of its negated curvature.
kernel IN_GROUPS void sum_phases(global const float2* restrict fixed, global const float2* restrict moving, int4 room,
                                 int4 padded, float4 shift, global float8* restrict sums) {
  local float8 shared[GROUP];
  float8 first = 0, second = 0;
  IN_PART(row, padded.y * padded.z) {
    const int y = row % padded.y, z = row / padded.y;
    for (int x = 0; 2 * x < padded.x; ++x) {
      const long at = OFFSET(room, 2 * x, y, (long)z) / 2;
      const float4 k = frequency_of((int4)(x, y, z, 0), padded);
      // Every column but the first stands for its mirror image too.
      const float2 product = cross_power(fixed[at], moving[at], k, 0.8f) * (x > 0 ? 2 : 1);
      const float turns = dot(k, shift) / 6.2831853f, angle = (turns - rint(turns)) * 6.2831853f;
      const float cosine = native_cos(angle), sine = native_sin(angle);
      const float real = product.x * cosine - product.y * sine, imaginary = product.x * sine + product.y * cosine;
      first += (float8)(-imaginary * k.xyz, real, native_sqrt(dot(product, product)), 0, 0, 0);
      second += real * (float8)(k.xyz * k.xyz, k.xyz * k.yzx, 0, 0);
    }
  }
  first = group_sum(first, shared), second = group_sum(second, shared);
  if (get_local_id(0) == 0) sums[2 * PART] = first, sums[2 * PART + 1] = second;
}
