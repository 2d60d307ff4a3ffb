// A metric and its derivatives for many linear transforms at once, at points that are scattered over one image.
// The points come in bundles of eight. A bundle is four vectors: x, y and z from the image's middle, and the values.
#include "registration/metrics.cl"

// From -0.5 to 0.5.
INLINE float8 chance(uint bundle, uint draw) {
  const uint8 bits = scrambled(scrambled((uint8)bundle) + draw * 8 + (uint8)(0, 1, 2, 3, 4, 5, 6, 7));
  return convert_float8(as_int8(bits >> 8)) * 0x1p-24f - 0.5f;
}

// One point in each octant of a box of that `side`, which lies anywhere in the bundle's cell.
INLINE float8 scattered(int cell, float cell_side, float side, float8 corner, uint bundle, uint axis) {
  return (cell + 0.5f) * cell_side + chance(bundle, axis).s0 * (cell_side - side) +
         (corner - 0.5f + chance(bundle, axis + 3)) * side / 2;
}

// Points between the pixels keep the metric from favouring shifts by whole pixels.
kernel void scatter_points(int4 cells, global float8* restrict bundles, global const float* restrict image, int4 size,
                           float widest) {
  PLACE_IN(cells);
  const float4 extent = convert_float4(size - 1), cell = extent / convert_float4(cells), side = fmin(cell, widest);
  const float8 i = scattered(x, cell.x, side.x, CORNER_X, at, 0), j = scattered(y, cell.y, side.y, CORNER_Y, at, 1);
  const float8 k = scattered(z, cell.z, side.z, CORNER_Z, at, 2);
  float8 dx, dy, dz;
  bundles += 4 * at;
  bundles[0] = i - extent.x / 2, bundles[1] = j - extent.y / 2, bundles[2] = k - extent.z / 2;
  bundles[3] = interpolated(image, size, 0.5f, i, j, k, &dx, &dy, &dz);
}

// Samples the other image, and gives each part's moments or histogram. If it `keeps` them, each bundle's samples are
// four vectors too: the derivatives along x, y and z, and the values.
kernel IN_GROUPS void sample_points(global const float8* restrict bundles, int count, global const float4* restrict maps,
                                    global const float* restrict image, int4 size, int metric, int bins, int keeps,
                                    global float8* restrict samples, global float8* restrict moments,
                                    global int* restrict histograms) {
  local int histogram[MOST_BINS * MOST_BINS];
  local float8 shared[GROUP];
  const int transform = get_group_id(1), cells = metric == MUTUAL_INFORMATION ? bins * bins : 0;
  const float4 to_x = maps[3 * transform], to_y = maps[3 * transform + 1], to_z = maps[3 * transform + 2];
  IN_GROUP(cell, cells) histogram[cell] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  float8 sums = 0;
  IN_PART(i, count) {
    const float8 f = bundles[4 * i + 3];
    if (sum_of(IS_KNOWN(f) ? (float8)1 : (float8)0) == 0) continue;
    const float8 x = bundles[4 * i], y = bundles[4 * i + 1], z = bundles[4 * i + 2];
    float8 dx, dy, dz;
    const float8 m = interpolated(image, size, 0, MAPPED(to_x, x, y, z), MAPPED(to_y, x, y, z), MAPPED(to_z, x, y, z),
                                  &dx, &dy, &dz);
    if (keeps) {
      global float8* kept = samples + 4 * (transform * count + i);
      kept[0] = or_zero(dx), kept[1] = or_zero(dy), kept[2] = or_zero(dz), kept[3] = m;
    }
    if (metric == MUTUAL_INFORMATION) {
      count_samples(histogram, bins, f, m);
    } else {
      sums += moments_of(f, m);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  IN_GROUP(cell, cells) histograms[PART * cells + cell] = histogram[cell];
  sums = group_sum(sums, shared);
  if (get_local_id(0) == 0) moments[PART] = sums;
}

// Each part's sums: the score's derivatives by the 12 entries of the map, row by row, the score, the number of samples,
// and the number of points.
kernel IN_GROUPS void sum_slopes(global const float8* restrict bundles, int count, global const float8* restrict samples,
                                 global const float8* restrict moments, global const float* restrict tables, int metric,
                                 int bins, global float8* restrict slopes) {
  local float8 shared[GROUP];
  const int transform = get_group_id(1), parts = get_num_groups(0);
  float8 all = 0;
  for (int part = 0; metric == CORRELATION && part < parts; ++part) all += moments[transform * parts + part];
  float4 of_x = 0, of_y = 0, of_z = 0, counts = 0;
  IN_PART(i, count) {
    const float8 f = bundles[4 * i + 3];
    const float points = sum_of(IS_KNOWN(f) ? (float8)1 : (float8)0);
    if (points == 0) continue;
    global const float8* kept = samples + 4 * (transform * count + i);
    const float8 x = bundles[4 * i], y = bundles[4 * i + 1], z = bundles[4 * i + 2];
    const float known = sum_of(IS_KNOWN(f + kept[3]) ? (float8)1 : (float8)0);
    // A few points would correlate by chance.
    const float8 m = metric == LOCAL_CORRELATION && known < 6 ? (float8)NAN : kept[3];
    float8 pull, stiffness;
    const float8 scores = scores_of(metric, f, m, metric == LOCAL_CORRELATION ? moments_of(f, m) : all,
                                    tables + transform * bins * bins, bins, &pull, &stiffness);
#define BY_ENTRIES(slope) (float4)(sum_of(slope * x), sum_of(slope * y), sum_of(slope * z), sum_of(slope))
    of_x += BY_ENTRIES(pull * kept[0]), of_y += BY_ENTRIES(pull * kept[1]), of_z += BY_ENTRIES(pull * kept[2]);
    counts += (float4)(sum_of(scores), metric == LOCAL_CORRELATION && known < 6 ? 0 : known, points, 0);
  }
  const float8 first = group_sum((float8)(of_x, of_y), shared), second = group_sum((float8)(of_z, counts), shared);
  if (get_local_id(0) == 0) slopes[2 * PART] = first, slopes[2 * PART + 1] = second;
}
