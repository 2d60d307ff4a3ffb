// From a detector's frames to line integrals. One work-item per pixel of the result. Macro: IN_T.
#include "tomo/preprocess/structs.h"
#include "common/window.cl"

#define STARVED 1e-5f  // The transmission of a ray of which nothing arrived.

// What it takes to correct a pixel. Each slice of `fields` is one flat, which gives a pixel its dark value and its open
// beam above that, or NaN if it is bad. `beams` gives a view two of those slices, the second's share, and its exposure.
#define FRAMES global const IN_T* restrict in, Window from, global const float2* restrict fields, Window known, global const float4* restrict beams
#define THE_FRAMES in, from, fields, known, beams

inline float corrected(FRAMES, long4 p) {
  const float4 beam = beams[p.z];
  const float2 field = fields[offset(known, (long4)(p.x, p.y, (int)beam.x, 0))];
  const float later = beam.z > 0 ? fields[offset(known, (long4)(p.x, p.y, (int)beam.y, 0))].y : field.y;
  return ((float)in[offset(from, p)] - field.x) / (mix(field.y, later, beam.z) * beam.w);
}

inline bool usable(float value, PixelCorrection how) { return fabs(value) < 1e30f && (value > 0 || !how.counts); }

// Of the usable pixels of the 3 x 3 around `p`, or with none there of the ring around those. Else NaN.
float median_around(FRAMES, long4 p, PixelCorrection how) {
  float sorted[16];
  int count = 0;
  for (int reach = 1; reach <= 2 && count == 0; ++reach) {
    for (long y = max(p.y - reach, 0L); y <= min(p.y + reach, from.whole_y - 1); ++y) {
      for (long x = max(p.x - reach, 0L); x <= min(p.x + reach, from.whole_x - 1); ++x) {
        const float value = corrected(THE_FRAMES, (long4)(x, y, p.z, 0));
        if (!usable(value, how)) continue;
        int at = count++;
        for (; at > 0 && sorted[at - 1] > value; --at) sorted[at] = sorted[at - 1];
        sorted[at] = value;
      }
    }
  }
  return count == 0 ? NAN : 0.5f * (sorted[(count - 1) / 2] + sorted[count / 2]);
}

// Whether the transmission stays below `limit` two pixels away from `p`, and near it in the views before and after. A
// bright detail of the object would show there too.
bool is_zinger(FRAMES, global const float* air,
               Window airs, long4 p, float limit) {
  for (int i = 0; i < 14; ++i) {
    const long4 q = p + (i < 4 ? (long4)(i == 0 ? -2 : i == 1 ? 2 : 0, i == 2 ? -2 : i == 3 ? 2 : 0, 0, 0)
                               : (long4)((i - 4) % 5 - 2, 0, i < 9 ? -1 : 1, 0));
    if (q.x < 0 || q.y < 0 || q.z < 0 || q.x >= from.whole_x || q.y >= from.whole_y || q.z >= from.whole_z) continue;
    if (corrected(THE_FRAMES, q) > limit * air[q.z - airs.z]) return false;
  }
  return true;
}

// `air` has each view's mean in the open beam.
kernel void mend_and_bin(global float* restrict out, Window to, Window part, FRAMES, global const float* restrict air, Window airs,
                         PixelCorrection how) {
  const long4 q = work_item_index(part);
  if (!contains(part, q)) return;
  float sum = 0;
  for (int j = 0; j < how.bin_y; ++j) {
    for (int i = 0; i < how.bin_x; ++i) {
      const long4 p = (long4)(how.first_x + q.x * how.bin_x + i, how.first_y + q.y * how.bin_y + j, q.z, 0);
      float value = corrected(THE_FRAMES, p);
      const float open = air[q.z - airs.z];
      bool bad = !usable(value, how);
      if (how.zinger > 0 && !bad) {
        // One neighbour clears nearly every pixel, and costs less than the call.
        const float limit = value / open - how.zinger;
        const long4 beside = p + (long4)(p.x >= 2 ? -2 : min(2L, from.whole_x - 1 - p.x), 0, 0, 0);
        bad = !(corrected(THE_FRAMES, beside) > limit * open) &&
              is_zinger(THE_FRAMES, air, airs, p, limit);
      }
      if (bad || how.outlier > 0) {
        const float median = median_around(THE_FRAMES, p, how);
        const float unknown = how.counts ? (value <= 0 ? STARVED : 1) * open : value == INFINITY ? -log(STARVED) : 0;
        if (bad || fabs(value - median) > how.outlier * open) value = isnan(median) ? unknown : median;
      }
      sum += value;
    }
  }
  const float mean = sum / (how.bin_x * how.bin_y) / air[q.z - airs.z];
  out[offset(to, q)] = how.counts ? -log(clamp(mean, FLT_MIN, FLT_MAX)) : mean;
}

// The pixels from column first.x and row first.y on, corrected but not mended.
kernel void sample_rows(global float* restrict out, Window to, Window part, FRAMES, global const float* restrict air, Window airs,
                        int2 first) {
  const long4 q = work_item_index(part);
  if (!contains(part, q)) return;
  out[offset(to, q)] = corrected(THE_FRAMES, q + (long4)(first.x, first.y, 0, 0)) / air[q.z - airs.z];
}

// Each view is interpolated between the two that `good` names for it.
kernel void bridge_views(global float* restrict out, Window to, Window part, global const float* restrict in, Window from,
                         global const int2* restrict good) {
  const long4 p = work_item_index(part);
  if (!contains(part, p)) return;
  const int2 ends = good[p.z];
  const float before = in[offset(from, (long4)(p.x, p.y, ends.x, 0))], after = in[offset(from, (long4)(p.x, p.y, ends.y, 0))];
  out[offset(to, p)] = before + (after - before) * (p.z - ends.x) / max(ends.y - ends.x, 1);
}

// For each row of a box: the sum of the usable pixels from column box.x on, of box.y in all, and their number.
kernel void sum_air_rows(global float2* restrict rows, Window to, Window part, FRAMES, int2 box, PixelCorrection how) {
  const long4 p = work_item_index(part);
  if (!contains(part, p)) return;
  float2 row = 0;
  for (int x = box.x; x < box.x + box.y; ++x) {
    const float value = corrected(THE_FRAMES, (long4)(x, p.y, p.z, 0));
    row += usable(value, how) ? (float2)(value, 1) : (float2)0;
  }
  rows[offset(to, p)] = row;
}

// One work-item per view. A view with no usable pixel there is left as it is.
kernel void mean_of_air(global float* restrict air, global const float2* restrict rows, Window from) {
  const long view = get_global_id(0);
  if (view >= from.depth) return;
  float2 sum = 0;
  for (long row = 0; row < from.height; ++row) sum += rows[view * from.height + row];
  air[view] = sum.y > 0 && sum.x < FLT_MAX ? sum.x / sum.y : 1;
}

kernel void harden(global float* out, Window to, Window part, global const float* in, Window from,
                   global const float* restrict hardening, int terms) {
  const long4 p = work_item_index(part);
  if (!contains(part, p)) return;
  const float line = in[offset(from, p)];
  float value = 0;
  for (int i = terms - 1; i >= 0; --i) value = value * line + hardening[i];
  out[offset(to, p)] = clamp(value, -1e30f, 1e30f);
}
