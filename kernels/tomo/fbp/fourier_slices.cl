// Backprojection of parallel rays by the Fourier slice theorem: see src/tomo/fbp/fourier_slices.hpp.
//
// Two slices are the real and the imaginary part of a pair, and four pairs make a bundle, which shares its weights.
#include "common/macros.cl"
#include "tomo/fbp/structs.h"
#include "tomo/projectors/projection.cl"

// The value of a filtered view at a column and between two rows.
INLINE float on_slice(global const float* pixels, ViewLayout layout, global const SliceView* view, int column, float y) {
  const float v = view->row + y * view->row_per_slice + column * view->row_per_column;
  if (!(v >= view->first_row && v < view->end_row)) return 0;
  const float down = clamp(v - layout.first_row, 0.0f, layout.rows - 1.0f);
  const int row = down;
  global const float* above = pixels + row * layout.pitch + column;
  return above[0] + (down - row) * (above[layout.pitch] - above[0]);
}

// Fills the lines of a batch of views, which go by pair and then by view. `geometry` begins at the step's first view.
kernel void cut_slices(global const float* restrict views, ViewLayout layout, global const SliceView* restrict geometry,
                       int first_view, int count, SliceSlab slab, global float2* restrict lines) {
  const int i = get_global_id(0), number = get_global_id(1), pair = get_global_id(2);
  if (i >= slab.length || number >= count || pair >= slab.pairs) return;
  global const SliceView* view = geometry + first_view + number;
  global const float* pixels = view_pixels(views, layout, number);
  float2 value = 0;
  if (i < layout.width && 2 * pair < slab.slices) value.x = on_slice(pixels, layout, view, i, slab.y + 2 * pair);
  if (i < layout.width && 2 * pair + 1 < slab.slices) value.y = on_slice(pixels, layout, view, i, slab.y + 2 * pair + 1);
  lines[((long)pair * slab.views + first_view + number) * slab.length + i] = value;
}

INLINE float2 rotated(float2 value, float2 by) { return (float2)(value.x * by.x - value.y * by.y, value.x * by.y + value.y * by.x); }

INLINE float2 phase_of(float turns) {
  float cosine;
  const float sine = sincos(2 * M_PI_F * (turns - rint(turns)), &cosine);
  return (float2)(cosine, sine);
}

// Makes the samples, by bundle, view and bin from -reach to reach. They are moved to where the volume's middle lands,
// and multiplied by the spectrum of linear interpolation, which reaches beyond the line's own bins. `gains` has that.
kernel void arrange_samples(global const float2* restrict lines, global const SliceView* restrict geometry,
                            global const float* restrict gains, SliceSlab slab, global float8* restrict samples) {
  const int k = get_global_id(0), number = get_global_id(1), bundle = get_global_id(2);
  if (k > slab.reach || number >= slab.views || 4 * bundle >= slab.pairs) return;
  const float frequency = (float)k / slab.length, start = geometry[number].column, drift = geometry[number].column_per_slice;
  const float2 shared = phase_of(frequency * start);
  float2 up[4], down[4];
  UNROLL for (long i = 0; i < 4; ++i) {
    const int pair = min(4 * bundle + (int)i, slab.pairs - 1);
    global const float2* line = lines + ((long)pair * slab.views + number) * slab.length;
    const float2 here = gains[k] * line[k], there = gains[k] * line[k == 0 ? 0 : slab.length - k];
    // The spectra of the pair's two slices.
    float2 a = 0.5f * (float2)(here.x + there.x, here.y - there.y), b = 0.5f * (float2)(here.y + there.y, there.x - here.x);
    a = rotated(a, drift == 0 ? shared : phase_of(frequency * (start + drift * (slab.y + 2 * pair))));
    b = rotated(b, drift == 0 ? shared : phase_of(frequency * (start + drift * (slab.y + 2 * pair + 1))));
    up[i] = (float2)(a.x - b.y, a.y + b.x), down[i] = (float2)(a.x + b.y, b.x - a.y);
  }
  global float8* middle = samples + ((long)bundle * slab.views + number) * (2 * slab.reach + 1) + slab.reach;
  middle[-k] = (float8)(down[0], down[1], down[2], down[3]);
  middle[k] = (float8)(up[0], up[1], up[2], up[3]);
}

// Kaiser and Bessel's window less its value at the rim, by the power series of I0.
INLINE float4 window_at(float4 distance) {
  const float4 inside = 1 - distance * distance * (1.0f / (GRIDDING_RADIUS * GRIDDING_RADIUS));
  const float4 t = inside > 0 ? inside : (float4)0;
  float terms[16];
  UNROLL for (int m = 1; m <= 16; ++m) terms[m - 1] = (m == 1 ? 1 : terms[m - 2]) * (GRIDDING_BETA * GRIDDING_BETA / 4) / (m * m);
  float4 sum = terms[15];
  UNROLL for (int m = 14; m >= 0; --m) sum = sum * t + terms[m];
  return sum * t;
}

// It rises with the angle of a line from 0 to `bins`, as direction_bin() does on the host.
INLINE int direction_bin(float2 along, int bins) {
  const float rise = (along.x < 0 ? -along.y : along.y) / (fabs(along.x) + fabs(along.y));
  return clamp((int)((rise + 1) * 0.5f * bins), 0, bins - 1);
}

#define SQUARE_REACH (GRIDDING_RADIUS + 0.5f)

// Adds the samples near a square of four cells. The views' spokes are sorted by their directions, and `first_spokes`
// has the first of each bin. Of `sharers` work-items that share the spokes, this is number `own`.
INLINE void gather_square(float8* sums, float2 centre, global const float8* samples, int reach,
                          global const Spoke* spokes, int views, global const int* first_spokes, int bins, int own,
                          int sharers) {
  const float radius = 1.42f * SQUARE_REACH, squared = centre.x * centre.x + centre.y * centre.y;
  int first = 0, count = views;
  if (squared > 2 * radius * radius) {
    const float2 along = centre * sqrt(squared - radius * radius), across = (float2)(-centre.y, centre.x) * radius;
    const int from = direction_bin(along - across, bins), to = direction_bin(along + across, bins);
    first = first_spokes[from];
    count = min(first_spokes[to + 1] - first + (to < from ? views : 0), views);
  }
  for (int i = first + own; i < first + count; i += sharers) {
    global const Spoke* spoke = spokes + (i < views ? i : i - views);
    const float2 step = (float2)(spoke->step_z, spoke->step_x), per_step = (float2)(spoke->per_step_z, spoke->per_step_x);
    const float2 low = centre * per_step - SQUARE_REACH * fabs(per_step), high = centre * per_step + SQUARE_REACH * fabs(per_step);
    const float enter = low.x > low.y ? low.x : low.y, leave = high.x < high.y ? high.x : high.y;
    if (!(enter <= leave && enter <= reach && leave >= -reach)) continue;
    global const float8* middle = samples + (long)spoke->view * (2 * reach + 1) + reach;
    const int last = (int)(leave < reach ? leave + reach : 2 * reach) - reach;
    for (int k = reach - (int)(enter > -reach ? reach - enter : 2 * reach); k <= last; ++k) {
      const float4 weights = window_at(((float)k * step - centre).xxyy + (float4)(0.5f, -0.5f, 0.5f, -0.5f));
      const float8 sample = middle[k];
      sums[0] += weights.x * weights.z * sample, sums[1] += weights.y * weights.z * sample;
      sums[2] += weights.x * weights.w * sample, sums[3] += weights.y * weights.w * sample;
    }
  }
}

// The first parameters of the kernels that fill the grids, which go by pair, x and z. `farthest` is how far the samples
// reach along z, along x, and in any direction. The core is the cells within `core` of the origin along both axes.
#define GRIDDING(only)                                                                                              \
  global const float8 *only samples, global const Spoke *only spokes, global const int *only first_spokes, int bins, \
      float4 farthest, SliceSlab slab, int2 core

// A grid is periodic, so samples beyond it come round again.
INLINE void gather_aliases(GRIDDING(), float8* sums, int2 cell, int bundle, int own, int sharers) {
  samples += (long)bundle * slab.views * (2 * slab.reach + 1);
  UNROLL for (int i = 0; i < 4; ++i) sums[i] = 0;
  const int2 cells = (int2)(slab.cells_z, slab.cells_x), limit = convert_int2(farthest.xy);
  const int2 start = cell - (cell + limit) / cells * cells;
  for (int x = start.y; x <= limit.y; x += cells.y) {
    for (int z = start.x; z <= limit.x; z += cells.x) {
      const float2 centre = (float2)(z, x) + 0.5f;
      if (centre.x * centre.x + centre.y * centre.y <= farthest.z * farthest.z)
        gather_square(sums, centre, samples, slab.reach, spokes, slab.views, first_spokes, bins, own, sharers);
    }
  }
}

// A work-item takes a square of cells outside the core.
kernel void gather_cells(GRIDDING(restrict), global float4* restrict grids) {
  const int2 cells = (int2)(slab.cells_z, slab.cells_x), cell = 2 * (int2)(get_global_id(0), get_global_id(1));
  const int bundle = get_global_id(2);
  if (any(cell >= cells) || all(cell < core || cell >= cells - core)) return;
  float8 sums[4];
  gather_aliases(samples, spokes, first_spokes, bins, farthest, slab, core, sums, cell, bundle, 0, 1);
  const long each = (long)cells.x * cells.y / 2;
  UNROLL for (int x = 0; x < 2; ++x) {
    global float4* pair = grids + 4 * bundle * each + ((long)(cell.y + x) * cells.x + cell.x) / 2;
    const float8 a = sums[2 * x], b = sums[2 * x + 1];
    pair[0] = (float4)(a.s01, b.s01);
    if (4 * bundle + 1 < slab.pairs) pair[each] = (float4)(a.s23, b.s23);
    if (4 * bundle + 2 < slab.pairs) pair[2 * each] = (float4)(a.s45, b.s45);
    if (4 * bundle + 3 < slab.pairs) pair[3 * each] = (float4)(a.s67, b.s67);
  }
}

// All spokes meet in the core, so there a whole group takes a square. Then a work-item adds up each of its 32 values.
kernel __attribute__((reqd_work_group_size(32, 1, 1))) void gather_core(GRIDDING(restrict), global float* restrict grids) {
  local float8 parts[32][4];
  const int2 cells = (int2)(slab.cells_z, slab.cells_x), square = (int2)(get_group_id(0), get_group_id(1));
  const int2 cell = (2 * square - core + cells) % cells;
  const int own = get_local_id(0), bundle = get_group_id(2);
  float8 sums[4];
  gather_aliases(samples, spokes, first_spokes, bins, farthest, slab, core, sums, cell, bundle, own, 32);
  UNROLL for (int i = 0; i < 4; ++i) parts[own][i] = sums[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum += ((local const float*)parts[i])[own];
  const long pair = 4 * bundle + own % 8 / 2;
  if (pair < slab.pairs) grids[((pair * cells.y + cell.y + own / 16) * cells.x + cell.x + own / 8 % 2) * 2 + own % 2] = sum;
}

// A voxel's cell after the inverse transform.
INLINE int cell_of(int voxel, int voxels, int cells) { return voxel - voxels / 2 + (voxel < voxels / 2 ? cells : 0); }

// Keeps the z of the piece, and swaps the axes. A work-item takes four z, which it reads from one line of the cache.
kernel void turn_grids(global const float2* restrict grids, SliceSlab slab, Window to, global float2* restrict turned) {
  const int x = get_global_id(0), first = 4 * get_global_id(1), pair = get_global_id(2), depth = to.depth;
  if (x >= slab.cells_x || first >= depth || pair >= slab.pairs) return;
  global const float2* line = grids + ((long)pair * slab.cells_x + x) * slab.cells_z;
  float2 values[4];
  UNROLL for (int i = 0; i < 4; ++i) values[i] = line[cell_of(to.z + min(first + i, depth - 1), to.whole_z, slab.cells_z)];
  UNROLL for (int i = 0; i < 4; ++i) {
    if (first + i < depth) turned[((long)pair * depth + first + i) * slab.cells_x + x] = values[i];
  }
}

// Keeps the x of the piece, and divides by the window's transform, whose inverse is given for each x and each z.
kernel void store_slices(global const float2* restrict turned, SliceSlab slab, global const float* restrict along_x,
                         global const float* restrict along_z, int adds, global float* restrict volume, Window to) {
  const int i = get_global_id(0), j = get_global_id(1), pair = get_global_id(2);
  if (i >= to.width || j >= to.depth || 2 * pair >= slab.slices) return;
  const int x = to.x + i, z = to.z + j;
  const float2 value = turned[(pair * to.depth + j) * slab.cells_x + cell_of(x, to.whole_x, slab.cells_x)] * along_x[x] * along_z[z];
  global float* voxel = volume + offset(to, (long4)(x, to.whole_y / 2 + slab.y + 2 * pair, z, 0));
  voxel[0] = adds ? voxel[0] + value.x : value.x;
  if (2 * pair + 1 < slab.slices) voxel[to.width] = adds ? voxel[to.width] + value.y : value.y;
}
