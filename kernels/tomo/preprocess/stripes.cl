// Measuring and removing stripes in line integrals. One work-item per pixel of the result.
#include "common/window.cl"

#define SAMPLED_VIEWS 256  // They place the borders between the classes, where an error changes little.

// Sorts a pixel's values over all views into eight classes of equal size, and gives the mean of each. A ninth number is
// how much the pixel flickers from view to view.
kernel void profile_pixels(global float* restrict out, Window to, Window part, global const float* restrict in, Window from) {
  const long4 p = work_item_index(part);
  if (!contains(part, p)) return;
  global const float* values = in + offset(from, (long4)(p.x, p.y, 0, 0));
  const long stride = from.width * from.height;
  const int views = from.whole_z, step = (views + SAMPLED_VIEWS - 1) / SAMPLED_VIEWS;
  const float8 shares = (float8)(1, 2, 3, 4, 5, 6, 7, 8) / 8;

  float least = values[0], most = least;
  for (int view = step; view < views; view += step) {
    least = fmin(least, values[view * stride]);
    most = fmax(most, values[view * stride]);
  }
  float8 low = least, high = most;
  for (int round = 0; round < 12; ++round) {
    const float8 middle = (low + high) / 2;
    int8 below = 0;
    for (int view = 0; view < views; view += step) below -= (float8)values[view * stride] <= middle;
    const int8 enough = convert_float8(below) >= shares * (float)((views + step - 1) / step);
    low = select(middle, low, enough);
    high = select(high, middle, enough);
  }

  // The sum of the lowest n values is n times their border, less what each value lacks of that border.
  float8 lacking = 0;
  float above = 0, flicker = 0, last = values[0], rise = 0;
  for (int view = 0; view < views; ++view) {
    const float value = values[view * stride];
    lacking += fmax(high - value, 0.0f);
    above += fmax(value - high.s7, 0.0f);
    flicker += view > 1 ? fabs(value - last - rise) : 0;
    rise = value - last;
    last = value;
  }
  lacking.s7 -= above;
  const float8 sums = (high - least) * shares - lacking / (float)views;
  global float* profile = out + 9 * offset(to, p);
  vstore8(least + 8 * (sums - (float8)(0, sums.s012, sums.s3456)), 0, profile);
  profile[8] = flicker / views;
}

// A pixel's 16 numbers are eight rising values, and by how much it reads too high at each.
inline float straightened(global const float* in, Window from, global const float* table, Window known, long4 p) {
  const long at = 2 * offset(known, (long4)(p.x, p.y, 0, 0));
  const float8 levels = vload8(at, table), errors = vload8(at + 1, table);
  const float value = in[offset(from, p)];
  const float8 steps = (errors.s12345677 - errors) * clamp((value - levels) / fmax(levels.s12345677 - levels, 1e-6f), 0.0f, 1.0f);
  const float4 halves = steps.lo + steps.hi;
  return value - (errors.s0 + halves.x + halves.y + halves.z + halves.w);
}

// A dead pixel's numbers are NaN, and how far the good pixels are to its left and to its right.
kernel void remove_stripes(global float* restrict out, Window to, Window part, global const float* restrict in, Window from,
                           global const float* restrict table, Window known) {
  const long4 p = work_item_index(part);
  if (!contains(part, p)) return;
  global const float* own = table + 16 * offset(known, (long4)(p.x, p.y, 0, 0));
  const bool dead = isnan(own[0]);
  const int left = dead ? own[1] : 0, right = dead ? own[2] : 0;
  float value = straightened(in, from, table, known, p - (long4)(left, 0, 0, 0));
  if (left + right > 0) value = mix(value, straightened(in, from, table, known, p + (long4)(right, 0, 0, 0)), (float)left / (left + right));
  out[offset(to, p)] = value;
}
