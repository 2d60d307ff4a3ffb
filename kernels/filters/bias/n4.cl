// The passes of N4 over its image of logarithms, in which NaN marks a pixel that takes no part.
//
// Rows are padded to whole vectors of LANES pixels, and sizes of planes count those vectors. The spline is separable, so
// fitting it and evaluating it are both one pass along the slices and then small products along each axis.
//
// Macros: LANES, 1 or 16; IN_T, MASK_T, CONFIDENCE_T; HAS_MASK, HAS_CONFIDENCE; FINE_BINS, the most bins.
#include "common/macros.cl"
#include "filters/bias/structs.h"

#if LANES == 1
typedef float Lanes;
typedef int Bins;
#define to_bins convert_int
#define to_lanes convert_float
#else
typedef JOIN(float, LANES) Lanes;
typedef JOIN(int, LANES) Bins;
#define to_bins JOIN(convert_int, LANES)
#define to_lanes JOIN(convert_float, LANES)
#endif
typedef union {
  Lanes all;
  float each[LANES];
} EachLane;
typedef union {
  Bins all;
  int each[LANES];
} EachBin;
#define EACH_LANE(lane) UNROLL for (int lane = 0; lane < LANES; ++lane)

// The tally begins with the least and the greatest logarithm, as integers that are ordered as they are.
inline uint ordered(float value) { return as_int(value) < 0 ? ~as_uint(value) : as_uint(value) | 1u << 31; }
inline float unordered(uint bits) { return as_float(bits >> 31 ? bits & ~(1u << 31) : ~bits); }

// An item is a padded pixel. `field` gathers minus the logarithm of the bias.
kernel void take_logarithms(global float* restrict logs, global float* restrict weights, global float* restrict field,
                            global const IN_T* in, global const MASK_T* mask, global const CONFIDENCE_T* confidence,
                            long width, long padded, long items) {
  const long item = get_global_id(0), x = item % padded, pixel = item / padded * width + x;
  if (item >= items) return;
  float value = 0, weight = 1;
  if (x < width && (!HAS_MASK || mask[pixel] != 0)) {
    value = in[pixel];
    if (HAS_CONFIDENCE) weight = confidence[pixel];
  }
  logs[item] = value > 0 && value < INFINITY && weight > 0 && weight < INFINITY ? log(value) : NAN;
  field[item] = 0;
  if (HAS_CONFIDENCE) weights[item] = weight;
}

// An item is a vector of a plane and a run of slices. It subtracts the spline, whose planes are `planes`, and leaves
// the extremes of what remains, and the sum and the sum of squares of the factor's difference from 1.
kernel void subtract_spline(global Lanes* restrict logs, global float4* restrict partials, global const Lanes* restrict planes,
                            global const SliceRun* restrict runs, global const float4* restrict basis, long plane, long items) {
  const long item = get_global_id(0), at = item % plane;
  if (item >= items) return;
  const SliceRun run = runs[item / plane];
  planes += run.span * plane + at;
  const Lanes a = planes[0], b = planes[plane], c = planes[2 * plane], d = planes[3 * plane];
  EachLane least, greatest, sum, squares;
  least.all = INFINITY, greatest.all = -INFINITY, sum.all = squares.all = 0;
  for (int z = run.first; z < run.end; ++z) {
    const float4 w = basis[z];
    const Lanes step = w.x * a + w.y * b + w.z * c + w.w * d, value = logs[z * plane + at] - step;
    logs[z * plane + at] = value;
    least.all = value < least.all ? value : least.all;
    greatest.all = value > greatest.all ? value : greatest.all;
    // The series of exp(-step) - 1, which matters only where it is small.
    const Lanes change = value == value ? step * (step * (0.5f - step * (1.0f / 6)) - 1) : (Lanes)0;
    sum.all += change;
    squares.all += change * change;
  }
  float4 all = (float4)(INFINITY, -INFINITY, 0, 0);
  EACH_LANE(i) all = (float4)(min(all.x, least.each[i]), max(all.y, greatest.each[i]), all.z + sum.each[i], all.w + squares.each[i]);
  partials[item] = all;
}

kernel void clear_tally(global uint* restrict tally, long items) {
  const long item = get_global_id(0);
  if (item < items) tally[item] = item == 0 ? UINT_MAX : 0;
}

// Each item joins every `items`-th partial result. The extremes go to the tally, and the sums to the host.
kernel void join_partials(global float2* restrict sums, global uint* restrict tally, global const float4* restrict partials,
                          long count, long items) {
  const long item = get_global_id(0);
  if (item >= items) return;
  float4 all = (float4)(INFINITY, -INFINITY, 0, 0);
  for (long i = item; i < count; i += items) {
    const float4 one = partials[i];
    all = (float4)(min(all.x, one.x), max(all.y, one.y), all.zw + one.zw);
  }
  sums[item] = all.zw;
  atomic_min(tally, ordered(all.x));
  atomic_max(tally + 1, ordered(all.y));
}

// Counts the vectors from `first` to `end` in `bins` equal bins between the extremes. Each group takes a stretch.
kernel void count_logarithms(global uint* restrict tally, global const Lanes* restrict logs, int bins, long first, long end) {
  local uint counts[FINE_BINS + 1];  // The last is for NaN.
  const int me = get_local_id(0), group = get_local_size(0);
  for (int i = me; i <= bins; i += group) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const float least = unordered(tally[0]), range = unordered(tally[1]) - least, scale = range > 0 ? bins / range : 0;
  const long each = (end - first + get_num_groups(0) - 1) / get_num_groups(0), start = first + get_group_id(0) * each;
  for (long i = start + me; i < min(start + each, end); i += group) {
    const Lanes place = (logs[i] - least) * scale;
    EachBin bin;
    bin.all = to_bins(place == place ? min(place, (Lanes)(bins - 1)) : (Lanes)bins);
#if LANES == 1
    if (bin.all < bins) atomic_inc(counts + bin.all);
#else
    if (any(bin.all < bins)) EACH_LANE(lane) ++counts[bin.each[lane]];  // The group is this one item.
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = me; i < bins; i += group) {
    if (counts[i] > 0) atomic_add(tally + 2 + i, counts[i]);
  }
}

// Items are those of subtract_spline. Each adds up its pixels' residuals with the four weights of their slices.
// `residuals` has a value and a slope for each bin, and `binning` the least logarithm, the bins per unit, and the last bin.
kernel void gather_residuals(global Lanes* restrict sums, global const Lanes* restrict logs, global const Lanes* restrict weights,
                             global const float2* restrict residuals, float4 binning, global const SliceRun* restrict runs,
                             global const float4* restrict basis, long plane, long items) {
  const long item = get_global_id(0), at = item % plane;
  if (item >= items) return;
  const SliceRun run = runs[item / plane];
  Lanes a = 0, b = 0, c = 0, d = 0;
  for (int z = run.first; z < run.end; ++z) {
    const Lanes value = logs[z * plane + at];
#if LANES > 1
    if (!any(value == value)) continue;
#endif
    const Lanes place = value == value ? min((value - binning.x) * binning.y, (Lanes)binning.z) : (Lanes)0;
    EachBin bin;
    EachLane level, slope;
    bin.all = to_bins(place);
    EACH_LANE(i) level.each[i] = residuals[bin.each[i]].x, slope.each[i] = residuals[bin.each[i]].y;
    Lanes residual = level.all + slope.all * (place - to_lanes(bin.all));
    if (HAS_CONFIDENCE) residual *= weights[z * plane + at];
    residual = value == value ? residual : (Lanes)0;
    const float4 w = basis[z];
    a += w.x * residual, b += w.y * residual, c += w.z * residual, d += w.w * residual;
  }
  sums += item / plane * 4 * plane + at;
  sums[0] = a, sums[plane] = b, sums[2 * plane] = c, sums[3 * plane] = d;
}

#define MULTIPLY(name, T)                                                                                             \
  kernel void name(global T* restrict out, global const T* restrict in, global const MatrixRow* restrict rows,        \
                   global const float* restrict entries, AxisProduct shape) {                                         \
    const long item = get_global_id(0), line = item / shape.inner;                                                    \
    if (item >= shape.items) return;                                                                                  \
    const MatrixRow row = rows[line % shape.rows];                                                                    \
    in += line / shape.rows * shape.columns * shape.inner + item % shape.inner;                                       \
    T sum = 0;                                                                                                        \
    for (int j = row.first; j < row.end; ++j) sum += entries[row.at + j - row.first] * in[j * shape.inner];           \
    out[item] = sum;                                                                                                  \
  }
MULTIPLY(multiply_vectors, Lanes)
MULTIPLY(multiply_values, float)

// Lee's rule gives a control point the weighted mean of the values that its pixels would have it take.
kernel void update_lattice(global float* restrict step, global float* restrict total, global const float* restrict weights,
                           int is_first, long items) {
  const long item = get_global_id(0);
  if (item >= items) return;
  const float change = weights[item] > FLT_MIN ? step[item] / weights[item] : 0;
  step[item] = change;
  total[item] = is_first ? change : total[item] + change;
}

kernel void divide_by_field(global float* restrict out, global float* restrict bias, global const IN_T* restrict in,
                            global const float* restrict field, long width, long padded, long items) {
  const long item = get_global_id(0);
  if (item >= items) return;
  const float factor = exp(-field[item / width * padded + item % width]);
  bias[item] = factor;
  out[item] = (float)in[item] / factor;
}
