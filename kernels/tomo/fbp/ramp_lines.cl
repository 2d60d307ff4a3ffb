// The lines that FDK's ramp filter transforms. The filter is real and even, so two rows share one complex line: one as
// its real part and one as its imaginary part. Lines count through the pairs of rows of each view in turn.
//
// Macros: those of view_rows.cl; REDUNDANT, CONTINUED, and for RTK's weights SHORT_SCAN and DISPLACED (all 0 or 1).
#pragma once

#include "common/macros.cl"
#include "tomo/fbp/structs.h"
#include "tomo/fbp/redundancy.cl"
#include "tomo/fbp/view_rows.cl"

typedef struct {
  int view, row;  // The view counts from the batch's first.
  bool both;      // Whether the next row is in the line too.
} RowPair;

inline RowPair rows_of(RampLines part, int line) {
  const int pairs = (part.rows + 1) / 2, pair = line % pairs;
  const RowPair rows = {line / pairs, part.first_row + 2 * pair, 2 * pair + 1 < part.rows};
  return rows;
}

inline float sin_squared(float angle) { return 0.5f - 0.5f * cos(2 * angle); }

// RTK's, for rays that are measured twice.
inline float plain_weight(ViewWeights w, float column) {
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

// The first parameters of a kernel that makes lines. `ends` is read only with CONTINUED, and the last three only with
// REDUNDANT.
#define SOURCE_PARAMETERS(only)                                                                                      \
  global const IN_T *only in, Window from, RowMeans means, global const ViewWeights *only weights, RampLines part,   \
      Columns columns, global const float4 *only ends, global const ViewCoverage *only coverages, int reach,         \
      global const float *only redundancy
#define KERNEL_SOURCE SOURCE_PARAMETERS(restrict)
#define LINE_SOURCE SOURCE_PARAMETERS()  // For other functions, where Oclgrind cannot take `restrict`.
#define SAME_SOURCE in, from, means, weights, part, columns, ends, coverages, reach, redundancy

INLINE float2 rays_of(LINE_SOURCE, RowPair rows, int column) {
  if (column < 0 || column >= from.width) return 0;
  const int view = part.first_view + rows.view;
  return (float2)(ray_at(in, from, means, column, rows.row, view), rows.both ? ray_at(in, from, means, column, rows.row + 1, view) : 0);
}

INLINE float2 cosine_weights(LINE_SOURCE, RowPair rows, int column) {
  const ViewWeights w = weights[part.first_view + rows.view];
  return (float2)(cosine_weight(w, column, rows.row), cosine_weight(w, column, rows.row + 1));
}

INLINE float2 weighted(LINE_SOURCE, RowPair rows, int column, float2 rays) {
  return rays * plain_weight(weights[part.first_view + rows.view], column) * cosine_weights(SAME_SOURCE, rows, column);
}

INLINE float2 shared_with_opposites(LINE_SOURCE, RowPair rows, int column, float2 value) {
  if (!REDUNDANT) return value;
  global const float* table = redundancy + (long)rows.view * (2 * reach + 1);
  const ViewCoverage view = coverages[part.first_view + rows.view];
  return value * (float2)(redundancy_at(table, reach, view, column, rows.row), redundancy_at(table, reach, view, column, rows.row + 1));
}

// A line's value at a column of the detector, whose rays are given.
INLINE float2 measured_value(LINE_SOURCE, RowPair rows, int column, float2 rays) {
  return shared_with_opposites(SAME_SOURCE, rows, column, weighted(SAME_SOURCE, rows, column, rays));
}

// Its value at any other place i. A line is a ring, and what the row leaves of it is shared between the row's two
// ends. With CONTINUED that holds the row's continuation. Otherwise the `padding` pixels beyond each end are the row
// turned about that end and faded, as in RTK, and the rest are zeros.
INLINE float2 padded_value(LINE_SOURCE, RowPair rows, int line, int i) {
  const int ahead = i - columns.zeros_before;
  const int column = 2 * ahead > columns.first + columns.last + part.length ? ahead - part.length : ahead;
  const bool right = column > columns.last;
  const int beyond = right ? column - columns.last : columns.first - column;
#if CONTINUED
  const float4 upper = ends[2 * line], lower = ends[2 * line + 1];
  float2 value = (float2)(continued(right ? upper.zw : upper.xy, beyond, columns.radius),
                          continued(right ? lower.zw : lower.xy, beyond, columns.radius));
  if (value.x == 0 && value.y == 0) return 0;
  value *= cosine_weights(SAME_SOURCE, rows, column);
#else
  if (beyond <= 0 || beyond > columns.padding) return 0;
  const int within = right ? columns.last - beyond : columns.first + beyond, end = right ? columns.last : columns.first + 1;
  const float2 inside = weighted(SAME_SOURCE, rows, within, rays_of(SAME_SOURCE, rows, within));
  const float2 anchor = weighted(SAME_SOURCE, rows, end, rays_of(SAME_SOURCE, rows, end));
  const float root = sqrt(sinpi((columns.padding - beyond) / (2.0f * columns.padding - 2)));
  const float2 value = (2 * anchor - inside) * root * sqrt(root);
#endif
  return shared_with_opposites(SAME_SOURCE, rows, column, value);
}

// One work-item per row, two for each line.
kernel void fit_row_ends(global const IN_T* restrict in, Window from, RowMeans means, RampLines part,
                         global float4* restrict ends) {
  const int i = get_global_id(0);
  if (i >= 2 * part.lines) return;
  const RowPair rows = rows_of(part, i / 2);
  ends[i] = i % 2 == 0 || rows.both ? fit_ends(in, from, means, rows.row + i % 2, part.first_view + rows.view) : (float4)0;
}

inline float sinc(float x) { return x > 1e-4f ? sinpi(x) / (M_PI_F * x) : 1; }

// The filter of each view of a batch: `response`, times that of the mean of the fine voxels along each edge of a
// coarse one. See VoxelFootprint in src/tomo/fbp/voxel_footprint.hpp.
kernel void average_across(global const float* restrict response, int length, global const float4* restrict widths, float4 parts,
                           int first_view, int count, global float* restrict responses) {
  const int bin = get_global_id(0), view = get_global_id(1);
  if (bin >= length || view >= count) return;
  const float4 x = widths[first_view + view] * ((float)min(bin, length - bin) / length);
  responses[(long)view * length + bin] =
      response[bin] * sinc(x.x) * sinc(x.y) * sinc(x.z) / (sinc(x.x / parts.x) * sinc(x.y / parts.y) * sinc(x.z / parts.z));
}
