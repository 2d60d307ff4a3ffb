// Prepares an image for registration.
#include "common/finite.cl"
#include "registration/lanes.cl"

// Picks one pixel from each of `count.x` equal runs of the image, and gives its index and its value.
kernel void glance(int4 count, global const float* restrict image, int4 size, global float4* restrict picked) {
  INDEX_IN(count);
  const long pixels = (long)size.x * size.y * size.z;
  const int first = x * pixels / count.x, end = (x + 1) * pixels / count.x;
  const int pixel = first + scrambled((uint8)x).s0 % (end - first);
  picked[x] = (float4)(pixel % size.x, pixel / size.x % size.y, pixel / size.x / size.y, image[pixel]);
}

// Puts most values between 0 and 1. The few beyond are limited, so that they cannot outweigh the others.
kernel void normalize_values(int4 size, global float* image, float low, float scale) {
  PLACE_IN(size);
  const float value = image[at], scaled = (value - low) * scale;
  image[at] = IS_FINITE(value) ? WITHIN(scaled, -4.0f, 5.0f) : NAN;
}

// Halves the axes whose `factor` is 2, with the weights 1, 3, 3, 1 for those pixels that are known.
kernel void halve(int4 size, global float* restrict coarse, global const float* restrict fine, int4 from, int4 factor) {
  PLACE_IN(size);
  const int4 wanted = x * factor.x + (int4)(-1, 0, 1, 2);
  const int4 columns = WITHIN(wanted, (int4)0, (int4)(from.x - 1));
  float4 sums = 0, weights = 0;
  for (int k = 1 - factor.z; k <= 2 * factor.z - 2; ++k) {
    for (int j = 1 - factor.y; j <= 2 * factor.y - 2; ++j) {
      global const float* row =
          fine + OFFSET(from, 0, WITHIN(y * factor.y + j, 0, from.y - 1), WITHIN(z * factor.z + k, 0, from.z - 1));
      const float4 values = (float4)(row[columns.x], row[columns.y], row[columns.z], row[columns.w]);
      const float weight = (j == 0 || j == 1 ? 3 : 1) * (k == 0 || k == 1 ? 3 : 1);
      sums += IS_KNOWN(values) ? weight * values : (float4)0;
      weights += IS_KNOWN(values) ? (float4)weight : (float4)0;
    }
  }
  const float4 taps = factor.x == 2 ? (float4)(1, 3, 3, 1) / 8 : (float4)(0, 1, 0, 0);
  const float weight = dot(taps, weights), full = (factor.y == 2 ? 8 : 3) * (factor.z == 2 ? 8 : 3);
  coarse[at] = weight > 0.3f * full ? dot(taps, sums) / weight : NAN;
}
