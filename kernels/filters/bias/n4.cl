// The passes of N4 over its image of logarithms, in which NaN marks a pixel that takes no part.
//
// Rows are padded to whole vectors of LANES pixels. A strand is one such vector in each slice of a run. The spline is
// separable, so fitting it is one pass along the strands and then small products along the other axes. Evaluating it
// goes the other way, from `lines`: each row of control points, spread along x.
//
// Macros: LANES, 1 or 16; ITEMS; SHARE, the items of work for a group; IN_T, MASK_T, CONFIDENCE_T; HAS_MASK,
// HAS_CONFIDENCE; FINE_BINS, the most bins.
//
// Once a level has ended, its kernels do nothing. Those with barriers do not return early, which PoCL gets wrong.
#include "filters/bias/groups.cl"

#if LANES == 1
typedef float Lanes;
typedef int Bins;
#define to_bins convert_int
#define to_lanes convert_float
#define LANE(type, vector, lane) (vector)
#else
typedef JOIN(float, LANES) Lanes;
typedef JOIN(int, LANES) Bins;
#define to_bins JOIN(convert_int, LANES)
#define to_lanes JOIN(convert_float, LANES)
#define LANE LANE_OF
#endif
#define EACH_LANE(lane) UNROLL for (int lane = 0; lane < LANES; ++lane)

#define IN_SHARE(item, count) \
  for (long item = GROUP_NUMBER * SHARE + get_local_id(0); item < min((GROUP_NUMBER + 1) * SHARE, count); item += ITEMS)

// Declares the strand's `run`, and where it is `at` in the plane.
#define PLACE_STRAND(strand)                     \
  const long run_number = strand / shape.plane, at = strand - run_number * shape.plane; \
  const SliceRun run = runs[run_number]

// Runs its statement with each `z` of the strand at which a pixel takes part. Neighbours stay in step.
#define IN_USED_SLICES(strand) for (uint rest = used[strand], z = run.first; rest != 0; rest >>= 1, ++z) if (rest & 1)

// Declares the spline's values `a` to `d` in the strand's four planes of control points.
#define SPLINE_PARAMETERS                                                                            \
  global const Lanes* restrict lines, global const int* restrict spans_y, global const float4* restrict basis_y, \
      global const float4* restrict basis_z
#define SPLINE_OF_STRAND                                                                                           \
  const long y = at / shape.row, apart = (long)shape.controls_y * shape.row;                                       \
  global const Lanes* const line = lines + run.span * apart + (spans_y[y] - y) * shape.row + at;                   \
  const Lanes a = across_lines(line, shape.row, basis_y[y]), b = across_lines(line + apart, shape.row, basis_y[y]), \
              c = across_lines(line + 2 * apart, shape.row, basis_y[y]),                                           \
              d = across_lines(line + 3 * apart, shape.row, basis_y[y])
#define SPLINE_AT(z) (basis_z[z].x * a + basis_z[z].y * b + basis_z[z].z * c + basis_z[z].w * d)

INLINE Lanes across_lines(global const Lanes* line, long row, float4 w) {
  return w.x * line[0] + w.y * line[row] + w.z * line[2 * row] + w.w * line[3 * row];
}

// An item is a vector.
kernel IN_GROUPS void take_logarithms(global Lanes* restrict logs, global Lanes* restrict weights, global const IN_T* in,
                                      global const MASK_T* mask, global const CONFIDENCE_T* confidence, int width,
                                      int row, long items) {
  IN_SHARE(item, items) {
    const long line = item / row, x = (item - line * row) * LANES, pixel = line * width + x;
    Lanes value = 0, weight = 1;
    EACH_LANE(i) {
      const bool is_inside = x + i < width && (!HAS_MASK || mask[pixel + i] != 0);
      LANE(float, value, i) = is_inside ? (float)in[pixel + i] : 0;
      LANE(float, weight, i) = is_inside && HAS_CONFIDENCE ? (float)confidence[pixel + i] : 1;
    }
    logs[item] = value > 0 && value < INFINITY && weight > 0 && weight < INFINITY ? log(value) : (Lanes)NAN;
    if (HAS_CONFIDENCE) weights[item] = weight;
  }
}

#define ADD_WITH_BASIS(value) a += basis[z].x * value, b += basis[z].y * value, c += basis[z].z * value, d += basis[z].w * value
#define STORE_SUMS                                                      \
  global Lanes* const four = sums + run_number * 4 * shape.plane + at; \
  four[0] = a, four[shape.plane] = b, four[2 * shape.plane] = c, four[3 * shape.plane] = d

// Begins a level. Each strand adds up its pixels' weights with the four of their slices, and `used` gets a bit for each
// slice at which it has any.
kernel IN_GROUPS void gather_weights(global Lanes* restrict sums, global uint* restrict used, SplineShape shape,
                                     global const SliceRun* restrict runs, global const Lanes* restrict logs,
                                     global const Lanes* restrict weights, global const float4* restrict basis) {
  IN_SHARE(strand, shape.strands) {
    PLACE_STRAND(strand);
    Lanes a = 0, b = 0, c = 0, d = 0;
    uint slices = 0;
    for (int z = run.first; z < run.end; ++z) {
      const Lanes value = logs[z * shape.plane + at];
      Lanes weight = value == value ? (HAS_CONFIDENCE ? weights[z * shape.plane + at] : (Lanes)1) : (Lanes)0;
      EACH_LANE(i) slices |= (uint)(LANE(float, weight, i) > 0) << (z - run.first);
      ADD_WITH_BASIS(weight);
    }
    used[strand] = slices;
    STORE_SUMS;
  }
}

// Each strand adds up its pixels' residuals likewise. `residuals` has a value and a slope for each bin.
kernel IN_GROUPS void gather_residuals(global Lanes* restrict sums, SplineShape shape, global const SliceRun* restrict runs,
                                       global const uint* restrict used, global const BiasState* restrict state,
                                       global const Lanes* restrict logs, global const Lanes* restrict weights,
                                       global const float4* restrict basis, global const float2* restrict residuals,
                                       float last_bin) {
  if (state->ended_level == shape.level) return;
  const float least = state->least, scale = last_bin / state->range;
  IN_SHARE(strand, shape.strands) {
    PLACE_STRAND(strand);
    Lanes a = 0, b = 0, c = 0, d = 0;
    IN_USED_SLICES(strand) {
      const Lanes value = logs[z * shape.plane + at];
      const Lanes place = value == value ? min((value - least) * scale, (Lanes)last_bin) : (Lanes)0;
      Bins bin = to_bins(place);
      Lanes level = 0, slope = 0;
      EACH_LANE(i) LANE(float, level, i) = residuals[LANE(int, bin, i)].x, LANE(float, slope, i) = residuals[LANE(int, bin, i)].y;
      Lanes residual = level + slope * (place - to_lanes(bin));
      if (HAS_CONFIDENCE) residual *= weights[z * shape.plane + at];
      residual = value == value ? residual : (Lanes)0;
      ADD_WITH_BASIS(residual);
    }
    STORE_SUMS;
  }
}

// Adds up the runs' sums for each plane of control points. An item is a vector of such a plane.
kernel IN_GROUPS void join_runs(global Lanes* restrict planes, SplineShape shape, global const SliceRun* restrict runs,
                                global const BiasState* restrict state, global const Lanes* restrict sums,
                                global const MatrixRow* restrict runs_of_controls, long items) {
  if (state->ended_level == shape.level) return;
  IN_SHARE(item, items) {
    const long control = item / shape.plane, at = item - control * shape.plane;
    const MatrixRow reach = runs_of_controls[control];
    Lanes sum = 0;
    for (long run = reach.first; run < reach.end; ++run) sum += sums[(4 * run + control - runs[run].span) * shape.plane + at];
    planes[item] = sum;
  }
}

INLINE void spread_line(global float* line, global const float* controls, global const int* spans,
                        global const float4* basis, int width, int padded) {
  IN_GROUP(x, padded) {
    global const float* four = controls + (x < width ? spans[x] : 0);
    const float4 w = x < width ? basis[x] : (float4)0;
    line[x] = w.x * four[0] + w.y * four[1] + w.z * four[2] + w.w * four[3];
  }
}

// A group is a row of control points.
kernel IN_GROUPS void spread_lattice(global float* restrict lines, SplineShape shape, global const float* restrict lattice,
                                     global const int* restrict spans_x, global const float4* restrict basis_x) {
  spread_line(lines + GROUP_NUMBER * shape.row * LANES, lattice + GROUP_NUMBER * shape.controls_x, spans_x, basis_x,
              shape.width, shape.row * LANES);
}

// A group is a row of control points, for which it sums the planes along y and x. If it `weighs`, those sums are the
// level's `weights`. Otherwise Lee's rule divides by them, which gives the `step` that is added to the `total`.
kernel IN_GROUPS void fit_lattice(global float* lines, global float* step, global float* restrict total,
                                  global float* restrict weights, SplineShape shape,
                                  global const BiasState* restrict state, global const Lanes* restrict planes,
                                  global const MatrixRow* restrict rows_y, global const float* restrict entries_y,
                                  global const MatrixRow* restrict rows_x, global const float* restrict entries_x,
                                  global const int* restrict spans_x, global const float4* restrict basis_x, int weighs) {
  if (state->ended_level == shape.level) shape.row = 0, shape.controls_x = 0;
  const long first = GROUP_NUMBER * shape.controls_x;
  global float* const line = lines + GROUP_NUMBER * shape.row * LANES;
  const MatrixRow along_y = rows_y[GROUP_NUMBER % shape.controls_y];
  planes += GROUP_NUMBER / shape.controls_y * shape.plane;
  IN_GROUP(x, shape.row) {
    Lanes sum = 0;
    _Pragma("unroll 8") for (int y = along_y.first; y < along_y.end; ++y)
      sum += entries_y[along_y.at + y - along_y.first] * planes[(long)y * shape.row + x];
    ((global Lanes*)line)[x] = sum;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  IN_GROUP(control, shape.controls_x) {
    const MatrixRow along_x = rows_x[control];
    float sum = 0;
    _Pragma("unroll 8") for (int x = along_x.first; x < along_x.end; ++x)
      sum += entries_x[along_x.at + x - along_x.first] * line[x];
    if (weighs) weights[first + control] = sum;
    const float change = !weighs && weights[first + control] > FLT_MIN ? sum / weights[first + control] : 0;
    step[first + control] = change;
    total[first + control] = weighs ? 0 : total[first + control] + change;
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  spread_line(line, step + first, spans_x, basis_x, shape.width, shape.row * LANES);
}

// Subtracts the spline from the logarithms, and leaves each group's summary.
kernel IN_GROUPS void subtract_spline(global Lanes* restrict logs, global float4* restrict summaries, SplineShape shape,
                                      global const SliceRun* restrict runs, global const uint* restrict used,
                                      global const BiasState* restrict state, SPLINE_PARAMETERS) {
  local float4 shared[ITEMS];
  if (state->ended_level == shape.level) shape.strands = 0;
  Lanes least = INFINITY, greatest = -INFINITY, sum = 0, squares = 0;
  IN_SHARE(strand, shape.strands) {
    if (used[strand] == 0) continue;
    PLACE_STRAND(strand);
    SPLINE_OF_STRAND;
    IN_USED_SLICES(strand) {
      const Lanes step = SPLINE_AT(z), value = logs[z * shape.plane + at] - step;
      logs[z * shape.plane + at] = value;
      least = value < least ? value : least;
      greatest = value > greatest ? value : greatest;
      // The series of exp(-step) - 1, which matters only where it is small.
      const Lanes change = value == value ? step * (step * (0.5f - step * (1.0f / 6)) - 1) : (Lanes)0;
      sum += change;
      squares += change * change;
    }
  }
  float4 all = EMPTY_SUMMARY;
  EACH_LANE(i) all = joined_summary(all, (float4)(LANE(float, least, i), LANE(float, greatest, i), LANE(float, sum, i), LANE(float, squares, i)));
  all = group_summary(all, shared);
  if (get_local_id(0) == 0) summaries[GROUP_NUMBER] = all;
}

// Counts the strands from `first` to `end` in `bins` equal bins between the extremes. Each group takes a stretch.
kernel IN_GROUPS void count_logarithms(global uint* restrict tally, SplineShape shape, global const SliceRun* restrict runs,
                                       global const uint* restrict used, global const BiasState* restrict state,
                                       global const Lanes* restrict logs, global const float4* restrict summaries,
                                       int summary_count, int bins, long first, long end) {
  local uint counts[FINE_BINS + 1];  // The last is for NaN.
  local float4 shared[ITEMS];
  if (state->ended_level == shape.level) end = first;
  IN_GROUP(i, bins + 1) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const float4 all = summary_of_all(summaries, summary_count, shared);
  const float scale = all.y > all.x ? bins / (all.y - all.x) : 0;
  const long each = (end - first + get_num_groups(0) - 1) / get_num_groups(0), start = first + get_group_id(0) * each;
  for (long strand = start + get_local_id(0); strand < min(start + each, end); strand += ITEMS) {
    PLACE_STRAND(strand);
    IN_USED_SLICES(strand) {
      const Lanes place = (logs[z * shape.plane + at] - all.x) * scale;
      Bins bin = to_bins(place == place ? min(place, (Lanes)(bins - 1)) : (Lanes)bins);
#if ITEMS == 1
      EACH_LANE(lane) ++counts[LANE(int, bin, lane)];
#else
      EACH_LANE(lane) atomic_inc(counts + LANE(int, bin, lane));
#endif
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  IN_GROUP(i, bins) {
    if (counts[i] > 0) atomic_add(tally + i, counts[i]);
  }
}

// The spline is the logarithm of the bias.
kernel IN_GROUPS void divide_by_field(global float* restrict out, global float* restrict bias, SplineShape shape,
                                      global const SliceRun* restrict runs, global const IN_T* restrict in,
                                      SPLINE_PARAMETERS) {
  IN_SHARE(strand, shape.strands) {
    PLACE_STRAND(strand);
    SPLINE_OF_STRAND;
    const long x = (at - y * shape.row) * LANES, height = shape.plane / shape.row;
    for (int z = run.first; z < run.end; ++z) {
      const long pixel = (z * height + y) * shape.width + x;
      Lanes factor = exp(SPLINE_AT(z));
      EACH_LANE(i) {
        if (x + i < shape.width) bias[pixel + i] = LANE(float, factor, i), out[pixel + i] = (float)in[pixel + i] / LANE(float, factor, i);
      }
    }
  }
}
