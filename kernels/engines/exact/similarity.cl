// The sums behind the values and derivatives of ITK's v4 metrics. A sample is its position and the fixed value, which
// for a histogram is the number of a bin. Macros: those of moving.cl and parts.cl.
#include "engines/exact/moving.cl"
#include "engines/exact/parts.cl"

// A histogram holds integers, which add up the same in any order. A whole sample is 2^31.
#if GROUP == 1
typedef ulong4 __attribute__((aligned(8))) FourBins;
INLINE void add_to_bins(global ulong* first, int4 weights) { *(global FourBins*)first += convert_ulong4(as_uint4(weights)); }
#else
// Atomics of 64 bits are optional.
INLINE void add_to_bin(global ulong* bin, uint weight) {
  if (weight != 0 && atomic_add((global uint*)bin, weight) > UINT_MAX - weight) atomic_inc((global uint*)bin + 1);
}
INLINE void add_to_bins(global ulong* first, int4 weights) {
  add_to_bin(first, weights.x), add_to_bin(first + 1, weights.y);
  add_to_bin(first + 2, weights.z), add_to_bin(first + 3, weights.w);
}
#endif

// The first of the four bins over which a pair of values is spread. `t` gets the place for cubic_weights().
INLINE int first_bin(ROWS rows, int bins, double fixed, double moving, double* t) {
  const double place = moving * rows[ROW_BINS].x + rows[ROW_BINS].y;
  const int below = (int)place, column = below < 2 ? 2 : below > bins - 3 ? bins - 3 : below;
  *t = place - column;
  return (int)fixed * bins + column - 1;
}

INLINE int grid_offset(ROWS rows, int4 grid, Pixel4 sample) {
  return offset_in(grid, convert_int4(convert_double4(sample) - rows[ROW_GRID]));
}

// Puts each of the `pixels` beside its gradient, and zeros after them.
kernel IN_GROUPS void make_texels(global const PIXEL_T* restrict image, int count, int per_part, int pixels,
                                  global const PIXEL_T* restrict gradients, int axes, global Pixel4* restrict texels) {
  IN_PART(i, count) {
    global const PIXEL_T* gradient = gradients + (long)i * axes;
    texels[i] = i < pixels ? (Pixel4)(gradient[0], gradient[1], axes > 2 ? gradient[2] : 0, image[i]) : (Pixel4)0;
  }
}

// As MovingValues in similarity.cpp.
enum { TEXELS, DIFFERENCES, VALUES_ONLY };

// The things are bundles. Each sample gets the moving gradient and value in `found`, and the value is NaN if it is left
// out. The first `splined` samples are inside the spline. An absent mask or grid has the size 0.
// A part's sums are those of 1, f, m and (f - m)², and of f², m² and fm. With `bins` it adds to one of the `copies` of
// the histogram, and with a grid it puts the moving values into `pairs`.
kernel IN_GROUPS void sample_moving(global const Pixel4* restrict samples, int bundles, int per_part, ROWS rows, int maps,
                                    int splined, global const double4* restrict controls, int4 lattice,
                                    global const PIXEL_T* restrict image, int4 size, int source,
                                    global const uchar* restrict mask, int4 mask_size, int bins, int copies,
                                    global ulong* histograms, int4 grid, global PIXEL_T* restrict pairs,
                                    global Pixel4* restrict found, global double4* restrict sums) {
  local double4 shared[GROUP];
  global ulong* histogram = histograms + (long)(PART % copies) * bins * bins;
  Lanes count = 0, sum_f = 0, sum_m = 0, squared = 0, ff = 0, mm = 0, fm = 0;
  IN_PART(bundle, bundles) {
    const int first = bundle * LANES;
    global const Pixel4* own = samples + first;
    const Lanes i = LANES_AS(double, PART_OF_EACH(own, x)), j = LANES_AS(double, PART_OF_EACH(own, y));
    const Lanes k = LANES_AS(double, PART_OF_EACH(own, z));
    ROWS map = rows + ROW_TO_POINT;
#define POINT(axis) in_reals(map[3].axis + map[0].axis * i + map[1].axis * j + map[2].axis * k)
    Lanes x = POINT(x), y = POINT(y), z = POINT(z);
    if (first < splined) {
      double4 shifts[LANES];
      for (int lane = 0; lane < LANES; ++lane)
        shifts[lane] = first + lane < splined ? as_real(spline_at(rows, controls, lattice, as_real(point_of(rows, own[lane])))) : (double4)0;
      EACH_LANE LANE(double, x) += shifts[lane].x, LANE(double, y) += shifts[lane].y, LANE(double, z) += shifts[lane].z;
      x = in_reals(x), y = in_reals(y), z = in_reals(z);
    }
    for (int n = 0; n < maps; ++n) map_points(rows + ROW_MAPS + 4 * n, &x, &y, &z);

    Lanes m = 0;
    if (source == TEXELS) {
      Lanes outside = 0, tx, ty, tz;
      Ints at = locate(rows + ROW_IMAGE, size, x, y, z, &tx, &ty, &tz, &outside);
      EACH_LANE {
        const double4 texel = texel_at((global const Pixel4*)image + LANE(int, at), size, LANE_OF_POINT(tx, ty, tz));
        found[first + lane] = TO_PIXELS(texel);
        LANE(double, m) = texel.w;
      }
      m += outside;
    } else {
      m = values_at(rows + ROW_IMAGE, image, size, x, y, z);
      Lanes gx = 0, gy = 0, gz = 0;
      double4 axis = (double4)(1, 0, 0, 0);
      for (int n = source == DIFFERENCES ? 3 : 0; n > 0; --n, axis = axis.wxyz)
        gx = gy, gy = gz, gz = slopes_at(rows + ROW_IMAGE, image, size, x, y, z, axis * rows[ROW_REACH]);
      EACH_LANE found[first + lane] = TO_PIXELS(LANE_OF_POINT(gx, gy, gz));
    }
    if (mask_size.x > 0) {
      EACH_LANE if (!is_masked_in(rows, mask, mask_size, LANE_OF_POINT(x, y, z))) LANE(double, m) = NAN;
    }
    m = LANES_AS(double, LANES_AS(PIXEL_T, m));
    m = m >= rows[ROW_BINS].z ? m : (Lanes)NAN;
    m = m <= rows[ROW_BINS].w ? m : (Lanes)NAN;
    EACH_LANE ((global PIXEL_T*)(found + first + lane))[3] = (PIXEL_T)LANE(double, m);

    count += m == m ? (Lanes)1 : (Lanes)0;
    if (bins > 0) {
      EACH_LANE if (LANE(double, m) == LANE(double, m)) {
        double t;
        const int bin = first_bin(rows, bins, own[lane].w, LANE(double, m), &t);
        add_to_bins(histogram + bin, convert_int4(held(cubic_weights(t) * 0x1p31 + 0.5, (double4)0, (double4)INT_MAX)));
      }
    } else if (grid.x > 0) {
      EACH_LANE if (own[lane].w == own[lane].w) pairs[2 * (long)grid_offset(rows, grid, own[lane]) + 1] = (PIXEL_T)LANE(double, m);
    } else {
      const Lanes f = m == m ? LANES_AS(double, PART_OF_EACH(own, w)) : (Lanes)0;
      m = m == m ? m : (Lanes)0;
      sum_f += f, sum_m += m, squared += (f - m) * (f - m), ff += f * f, mm += m * m, fm += f * m;
    }
  }
  double4 firsts = 0, seconds = 0;
  EACH_LANE {
    firsts += (double4)(LANE(double, count), LANE(double, sum_f), LANE(double, sum_m), LANE(double, squared));
    seconds += LANE_OF_POINT(ff, mm, fm);
  }
  put_sum(sums + 2 * PART, firsts, shared);
  put_sum(sums + 2 * PART + 1, seconds, shared);
}

// Adds the copies of a histogram up, and clears them for the next time.
kernel IN_GROUPS void join_histograms(global ulong* restrict histograms, int cells, int per_part, int copies,
                                      global double* restrict joint) {
  IN_PART(cell, cells) {
    ulong sum = 0;
    for (long at = cell; at < (long)copies * cells; at += cells) sum += histograms[at], histograms[at] = 0;
    joint[cell] = (double)sum * 0x1p-31;
  }
}

// As in similarity.cpp.
#define SEGMENT 64
#define MOST_RADIUS 32

// Division of floats need not be rounded correctly.
INLINE REAL quotient(REAL a, REAL b) { return (REAL)((double)a / (double)b); }

// The squared correlation in a window, and its derivative by the middle's moving value. In a flat area it is made of
// rounding errors, so this too is ITK's arithmetic. The window has the sums of 1, f and m, and of f², m² and fm.
INLINE double2 correlation_of(Real4 firsts, Real4 seconds, Pixel2 middle, REAL epsilon) {
  const REAL count = firsts.x, f = firsts.y, m = firsts.z, mean_f = quotient(f, count), mean_m = quotient(m, count);
  const REAL ff = seconds.x - mean_f * f - mean_f * f + count * mean_f * mean_f;
  const REAL mm = seconds.y - mean_m * m - mean_m * m + count * mean_m * mean_m;
  const REAL fm = seconds.z - mean_m * f - mean_f * m + count * mean_m * mean_f;
  const REAL both = ff * mm, own_f = (REAL)(middle.x - mean_f), own_m = (REAL)(middle.y - mean_m);
  return (double2)(both > epsilon || both < -epsilon ? quotient(fm * fm, both) : 1,
                   ff > epsilon && mm > epsilon ? 2.0 * fm / both * (own_f - quotient(fm, mm) * own_m) : 0);
}

// The things are segments of the grid's rows. A pixel counts `weights` times, and gets its derivative in `pulls`.
// A part's sums are those of 1 and of the squared correlations.
kernel IN_GROUPS void correlate_windows(global const Pixel2* restrict pairs, int segments, int per_part, int4 grid,
                                        int4 radius, global const float* restrict weights, double epsilon,
                                        global double* restrict pulls, global double4* restrict sums) {
  local double4 shared[GROUP];
  local Real4 plane_firsts[SEGMENT + 2 * MOST_RADIUS], plane_seconds[SEGMENT + 2 * MOST_RADIUS];
  const int per_row = (grid.x + SEGMENT - 1) / SEGMENT;
  double4 sum = 0;
  for (int segment = PART * per_part; segment < PART_END(segments); ++segment) {
    const int row = segment / per_row, left = (segment - row * per_row) * SEGMENT, z = row / grid.y, y = row - z * grid.y;
    const int width = min(SEGMENT, grid.x - left), top = max(y - radius.y, 0), bottom = min(y + radius.y, grid.y - 1);
    const int front = max(z - radius.z, 0), back = min(z + radius.z, grid.z - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < width + 2 * radius.x; i += GROUP) {
      const int x = left - radius.x + i;
      Real4 firsts = 0, seconds = 0;
      for (int k = front; k <= back && x >= 0 && x < grid.x; ++k) {
        global const Pixel2* at = pairs + offset_in(grid, (int4)(x, top, k, 0));
        for (int j = top; j <= bottom; ++j, at += grid.x) {
          const Pixel2 pair = *at;
          if (pair.y != pair.y) continue;
          firsts += TO_REALS((Pixel4)(1, pair, 1));
          seconds += TO_REALS(pair.xyxy * pair.xyyx);
        }
      }
      plane_firsts[i] = firsts, plane_seconds[i] = seconds;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i < width; i += GROUP) {
      const int at = row * grid.x + left + i;
      const Pixel2 middle = pairs[at];
      const double weight = weights[at];
      double2 result = 0;
      if (middle.y == middle.y && weight > 0) {
        Real4 firsts = 0, seconds = 0;
        for (int x = i; x <= i + 2 * radius.x; ++x) firsts += plane_firsts[x], seconds += plane_seconds[x];
        result = weight * correlation_of(firsts, seconds, middle, (REAL)epsilon);
        sum += (double4)(weight, result.x, 0, 0);
      }
      pulls[at] = result.y;
    }
  }
  put_sum(sums + PART, sum, shared);
}

// A sample's force is its gradient times its pull. That is in `table` if there are bins or a grid, and else it is the
// product of `line` with (f, m, 1). A part's sums are those of the forces times x, y and z of the position, and times 1.
// If it `keeps` the forces, they replace what was found.
kernel IN_GROUPS void sum_forces(global const Pixel4* restrict samples, int count, int per_part, ROWS rows, double4 line,
                                 int bins, int4 grid, global const double* restrict table, int keeps,
                                 global Pixel4* restrict found, global double4* restrict sums) {
  local double4 shared[GROUP];
  double4 by_x = 0, by_y = 0, by_z = 0, all = 0;
  IN_PART(i, count) {
    const double4 sample = convert_double4(samples[i]), texel = convert_double4(found[i]);
    double4 force = 0;
    if (texel.w == texel.w) {
      double pull = line.x * sample.w + line.y * texel.w + line.z;
      if (bins > 0) {
        double t;
        global const double* scores = table + first_bin(rows, bins, sample.w, texel.w, &t);
        const double4 terms = cubic_slopes(t) * (double4)(scores[0], scores[1], scores[2], scores[3]);
        pull = (terms.x + terms.z) + (terms.y + terms.w);
      } else if (grid.x > 0) {
        pull = table[grid_offset(rows, grid, samples[i])];
      }
      force = pull * texel;
    }
    by_x += force * sample.x, by_y += force * sample.y, by_z += force * sample.z, all += force;
    if (keeps) found[i] = TO_PIXELS(force);
  }
  put_sum(sums + 4 * PART, by_x, shared);
  put_sum(sums + 4 * PART + 1, by_y, shared);
  put_sum(sums + 4 * PART + 2, by_z, shared);
  put_sum(sums + 4 * PART + 3, all, shared);
}

INLINE double lane_of(double4 v, int lane) { return lane < 2 ? (lane == 0 ? v.x : v.y) : lane == 2 ? v.z : v.w; }

// The things are the rows of four control points, of which a run has 16 in space and 4 in a plane. Each control point
// gets the sum of the run's forces times its weights.
kernel IN_GROUPS void spread_forces(global const Pixel4* restrict samples, int count, int per_part, ROWS rows,
                                    global const CellRun* restrict runs, int4 lattice,
                                    global const Pixel4* restrict forces, global double4* restrict sums) {
  const int per_run = lattice.z > 1 ? 16 : 4;
  IN_PART(item, count) {
    global const CellRun* run = runs + item / per_run;
    const int row = item % per_run;
    const double4 corner = convert_double4(pixel_at(lattice, run->cell) + 1);
    double4 a = 0, b = 0, c = 0, d = 0;
    for (int i = run->first; i < run->end; ++i) {
      const double4 t = index_in(rows + ROW_SPLINE, as_real(point_of(rows, samples[i]))) - corner;
      const double across = lane_of(cubic_weights(t.y), row & 3) * (lattice.z > 1 ? lane_of(cubic_weights(t.z), row >> 2) : 1);
      const double4 weights = cubic_weights(t.x), force = across * convert_double4(forces[i]);
      a += force * weights.x, b += force * weights.y, c += force * weights.z, d += force * weights.w;
    }
    global double4* own = sums + 4 * (long)item;
    own[0] = a, own[1] = b, own[2] = c, own[3] = d;
  }
}
