// The steps around the FFTs of FDK's ramp filter. The filter is real and even, so two rows share one complex line: one
// as its real part and one as its imaginary part. Lines count through the pairs of rows of each view in turn.
//
// Macros: IN_T; SHORT_SCAN and DISPLACED (0 or 1).
#include "common/window.cl"

// It mirrors ViewWeights in src/tomo/fdk_weights.hpp. Whatever has a start is linear in the pixel's column and row.
typedef struct {
  float u_start, u_across, u_down;  // The tangents of the ray's angles from the central ray.
  float v_start, v_across, v_down;
  float constant_part, slope;               // The weight is (constant_part + slope * u) / sqrt(1 + u * u + v * v).
  float l_start, l_across, l_bend, l_scale;  // The fan angle is atan(l_scale * l / (1 - l_bend * l)).
  float since_first, until_last;             // The view's angles from the ends of a short scan.
  float overscan;                            // Half of what that scan has beyond half a turn.
  float displacement;                        // 1 over the half fan that is seen twice, signed towards the long side.
} ViewWeights;

// Which rows a launch takes.
typedef struct {
  int first_line, lines;  // Of the batch.
  int first_view;         // Of the batch, in the scan.
  int first_row, rows;    // Of each view.
  int length;             // Of a line.
} Lines;

inline float sin_squared(float angle) { return 0.5f - 0.5f * cos(2 * angle); }

// For rays that are measured twice.
inline float redundancy_weight(ViewWeights w, float column) {
  float weight = 1;
#if SHORT_SCAN || DISPLACED
  const float l = w.l_start + w.l_across * column, fan = atan(w.l_scale * l / (1 - w.l_bend * l));
#endif
#if SHORT_SCAN
  const float rise = 2 * (w.overscan + fan), fall = 2 * (w.overscan - fan);
  weight = w.since_first < rise  ? 2 * sin_squared(M_PI_2_F * w.since_first / rise)
           : w.until_last < fall ? 2 * sin_squared(M_PI_2_F * w.until_last / fall)
                                 : 2;
#endif
#if DISPLACED
  weight *= 1 + sin(M_PI_2_F * clamp(fan * w.displacement, -1.0f, 1.0f));
#endif
  return weight;
}

inline float cosine_weight(ViewWeights w, float column, float row) {
  const float u = w.u_start + w.u_across * column + w.u_down * row, v = w.v_start + w.v_across * column + w.v_down * row;
  return (w.constant_part + w.slope * u) * rsqrt(1 + u * u + v * v);
}

// Of a pair of rows, or of the last alone.
inline float2 weighted(global const IN_T* in, Window from, ViewWeights w, int column, int row, int view, bool both) {
  if (column < 0 || column >= from.width) return 0;
  const float redundancy = redundancy_weight(w, column);
  global const IN_T* pixel = in + offset(from, (long4)(column, row, view, 0));
  return (float2)((float)pixel[0] * redundancy * cosine_weight(w, column, row),
                  both ? (float)pixel[from.width] * redundancy * cosine_weight(w, column, row + 1) : 0);
}

// Fills `capacity` lines with a row of `width`, which is `zeros_before` zeros, the weighted pixels and zeros. The
// `padding` pixels beyond each of its ends are the row turned about that end and faded, as in RTK. The rest are zeros.
kernel void weigh_rows(global const IN_T* restrict in, Window from, global const ViewWeights* restrict weights, Lines part,
                       int zeros_before, int width, int padding, global float2* restrict lines, int capacity) {
  const int i = get_global_id(0), line = get_global_id(1);
  if (i >= part.length || line >= capacity) return;
  const bool right = i < width + padding;
  const int beyond = right ? i - (width - 1) : part.length - i;
  float2 value = 0;
  if (line < part.lines && beyond <= padding) {
    const int pairs = (part.rows + 1) / 2, view = part.first_view + (part.first_line + line) / pairs;
    const int pair = (part.first_line + line) % pairs, row = part.first_row + 2 * pair;
    const bool both = 2 * pair + 1 < part.rows;
    const ViewWeights w = weights[view];
    value = weighted(in, from, w, (beyond <= 0 ? i : right ? width - 1 - beyond : beyond) - zeros_before, row, view, both);
    if (beyond > 0) {
      const float2 anchor = weighted(in, from, w, (right ? width - 1 : 1) - zeros_before, row, view, both);
      const float root = sqrt(sinpi((padding - beyond) / (2.0f * padding - 2)));
      value = (2 * anchor - value) * root * sqrt(root);
    }
  }
  lines[(long)line * part.length + i] = value;
}

// Lines have an even length, so a work-item takes two bins.
kernel void multiply_spectra(global float4* restrict lines, Lines part, global const float2* restrict response) {
  const int i = get_global_id(0), line = get_global_id(1);
  if (2 * i < part.length && line < part.lines) lines[(long)line * (part.length / 2) + i] *= response[i].xxyy;
}

// Into views of `width` pixels a row and `pitch` from row to row. Zeros fill the rest of each row and one more row, so
// that interpolation may read one past the edge.
kernel void unpack_rows(global const float2* restrict lines, Lines part, global float* restrict views, int width, int pitch) {
  const int i = get_global_id(0), line = get_global_id(1);
  if (i >= pitch || line >= part.lines) return;
  const int pairs = (part.rows + 1) / 2, view = (part.first_line + line) / pairs, row = (part.first_line + line) % pairs * 2;
  const float2 value = i < width ? lines[(long)line * part.length + i] : (float2)0;
  global float* pixel = views + ((long)view * (part.rows + 1) + row) * pitch + i;
  pixel[0] = value.x;
  pixel[pitch] = row + 1 < part.rows ? value.y : 0;
  if (row + 2 == part.rows) pixel[2 * pitch] = 0;
}
