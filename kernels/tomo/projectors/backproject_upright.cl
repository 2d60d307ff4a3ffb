// Backprojection for GPUs, if each column of voxels along y lands on one column of the detector. A group takes a block
// of voxels, and each work-item a column or two. For each view the group copies the patch under it to local memory.
//
// Neighbours in a column mostly lie between the same rows, or the next ones. So a run of them interpolates each row
// along u only once, and finds the rows at constant distances from one address. That holds where a voxel is about a row
// high, or a half or a quarter of one. Elsewhere each voxel reads its own four pixels.
//
// Macros: BLOCK_X and BLOCK_Z, multiples of 4; BLOCK_Y, 16 or 32; COLUMNS of a work-item; PER_ROW, the voxels that a
// run has for each row: 1, 2 or 4, or 0 for no runs; PATCH_WIDTH and PITCH, multiples of 4, and PATCH_HEIGHT, which
// cover any block's patch; PATCHES, 1 or 2.
#include "common/macros.cl"
#include "tomo/projectors/backproject_blocks.cl"
#include "tomo/projectors/group.cl"
#include "tomo/projectors/reciprocal.cl"

#define ITEMS (BLOCK_X * BLOCK_Z / COLUMNS)
#define QUADS (PATCH_WIDTH / 4)
#define BAND (ITEMS / QUADS)  // The rows that the group copies at once.
#define VIEWS_AT_ONCE 32
#define ROW_BYTES (PITCH * 4u)

// The ways to add a view to a block.
#define NOT_AT_ALL 0
#define BY_VOXELS 1
#define BY_SEEN_VOXELS 2  // The view sees only part of the block.
#define BY_RUNS_OF_4 3
#define BY_RUNS_OF_8 4

// A view as a block meets it. Positions count from the patch's first pixel, whose rows go the way that y does.
typedef struct {
  float4 u;  // u * w for each step along x and z, and at the block's first voxel. Then w there.
  float4 v;  // The same for v * w. Then its step along y.
  float2 w;  // The steps of w along x and z.
  int way;
  uint start;  // Where the patch is in local memory, in bytes, less what ROUNDER adds to an address.
  int4 box;    // Its first column and row on the detector, and how many of each. Rows that go up are negated.
} Patch;

// Whether no voxel of a run strays more than half a row from its own, with steps from `least` to `most` rows.
INLINE bool suits_runs(int run, float least, float most) {
  const float stray = fmax(most * PER_ROW - 1, run == PER_ROW ? 0 : 1 - least * PER_ROW);
  return PER_ROW != 0 && stray * (run - 1) < 0.999f;
}

INLINE void find_patch(local Patch* patch, int number, global const View* view, float3 first) {
  const float4 to_u = view->u, to_v = view->v, to_w = view->w, bounds = view->bounds, box = box_under_block(view, first);
  const float w = apply(to_w, first), along_x = to_w.x * (BLOCK_X - 1), along_z = to_w.z * (BLOCK_Z - 1);
  const float least = fabs(to_v.y) * RECIPROCAL(w + fmax(along_x, 0.0f) + fmax(along_z, 0.0f));
  const float most = fabs(to_v.y) * RECIPROCAL(w + fmin(along_x, 0.0f) + fmin(along_z, 0.0f));
  const int way = !overlaps(box, bounds)       ? NOT_AT_ALL
                  : !lies_within(box, bounds)  ? BY_SEEN_VOXELS
                  : suits_runs(8, least, most) ? BY_RUNS_OF_8
                  : suits_runs(4, least, most) ? BY_RUNS_OF_4
                                               : BY_VOXELS;
  // A run reads one more row at each end than it needs.
  const int column = (int)floor(box.x) & ~3, top = (int)floor(box.y) - (PER_ROW != 0), bottom = (int)floor(box.w) + 1 + (PER_ROW != 0);
  const int sense = to_v.y < 0 ? -1 : 1, row = sense > 0 ? top : bottom;
  const float left = -column, up = -row;
  patch->u = (float4)(fma(left, to_w.x, to_u.x), fma(left, to_w.z, to_u.z), fma(left, w, apply(to_u, first)), w);
  patch->v = (float)sense * (float4)(fma(up, to_w.x, to_v.x), fma(up, to_w.z, to_v.z), fma(up, w, apply(to_v, first)), to_v.y);
  patch->w = to_w.xz;
  patch->way = way;
  // As a constant, NVIDIA's compiler would add it anew for each load.
  patch->start = number % PATCHES * PATCH_HEIGHT * ROW_BYTES - ROUNDER_BITS * (ROW_BYTES + 4);
  patch->box = (int4)(column, row, way == NOT_AT_ALL ? 0 : (int)floor(box.z) + 2 - column, sense * (bottom - top + 1));
}

// A work-item's share of a patch: four columns of every BAND-th row from `place` on. Edge pixels repeat.
INLINE void copy_patch(local float* patch, int4 box, int2 place, global const float* pixels, ViewLayout layout) {
  if (place.x >= box.z) return;
  const int rows = abs(box.w), sense = box.w < 0 ? -1 : 1, column = box.x + place.x, top = box.y - layout.first_row;
#define START_OF(row) (max(min(top + sense * (row), layout.rows - 1), 0) * layout.pitch)
#define QUAD_AT(row) (*(local float4*)(patch + (row) * PITCH + place.x))
  if (column < 0 || column + 3 >= layout.width) {
    const int4 at = clamp(column + (int4)(0, 1, 2, 3), (int4)0, (int4)(layout.width - 1));
    NO_UNROLL for (int row = place.y; row < rows; row += BAND) {
      global const float* from = pixels + (uint)START_OF(row);
      QUAD_AT(row) = (float4)(from[at.x], from[at.y], from[at.z], from[at.w]);
    }
    return;
  }
  // Several loads come before the first store, so that they wait for memory together.
  NO_UNROLL for (int row = place.y; row < rows; row += 2 * COLUMNS * BAND) {
    float4 quads[2 * COLUMNS];
    UNROLL for (int k = 0; k < 2 * COLUMNS; ++k) {
      if (k == 0 || row + k * BAND < rows) quads[k] = *(global const float4*)(pixels + (uint)(START_OF(row + k * BAND) + column));
    }
    UNROLL for (int k = 0; k < 2 * COLUMNS; ++k) {
      if (k == 0 || row + k * BAND < rows) QUAD_AT(row + k * BAND) = quads[k];
    }
  }
}

// In these functions a column lands on `patches` at the byte `start` of row 0, between two pixels that have these
// `weights`. Its first voxel is at row v, and each is `step` rows below the last.
#define LANDING local const float *patches, uint start, float2 weights, float v, float step
#define SAME_LANDING patches, start, weights, v, step
#define ROW_AT(rounded) ((local const float*)((local const char*)patches + (as_uint(rounded) * ROW_BYTES + start)))

INLINE float along_u(local const float* pixels, float2 weights) { return weights.x * pixels[0] + weights.y * pixels[1]; }
INLINE float along_u_less(local const float* pixels, float2 weights, float less) {
  return fma(weights.x, pixels[0], fma(weights.y, pixels[1], -less));
}

// Mesa would not unroll loops with such bodies.
#define EIGHT_TIMES(add) add(0), add(1), add(2), add(3), add(4), add(5), add(6), add(7)

#if PER_ROW
// Adds to voxel k of a run, which is `below` rows from its own. `line` has the value at that row, the slopes before and
// after it, and the next row's value. It moves on at the first voxel of each row.
INLINE float4 add_in_run(float* sum, int k, float4 line, local const float* rows, float2 weights, float below) {
  if (k % PER_ROW == 0) {
    const float next = along_u(rows + (k / PER_ROW + 1) * PITCH, weights);
    line = (float4)(line.w, line.z, next - line.w, next);
  }
  sum[k] = fma(below, below < 0 ? line.y : line.z, sum[k] + line.x);
  return line;
}

// Adds to `run` voxels from `first` on, if the column has them. Each is less than a row from its own.
INLINE void add_run(float* sum, int first, int run, LANDING) {
  if (first >= BLOCK_Y) return;
  const float middle = 0.5f * (run - 1), stray = step - 1.0f / PER_ROW;
  const float centre = fma(first + middle, step, v - 0.5f * (run / PER_ROW - 1)), rounded = centre + ROUNDER;
  const float off = centre - (rounded - ROUNDER);
  local const float* rows = ROW_AT(rounded);
  const float top = along_u(rows, weights);
  float4 line = (float4)(0, 0, -along_u_less(rows - PITCH, weights, top), top);
#define PLACE(k) (PER_ROW == 1 ? off : off + (k % PER_ROW - 0.5f * (PER_ROW - 1)) / PER_ROW)
#define IN_RUN(k) line = k < run ? add_in_run(sum + first, k, line, rows, weights, fma(k - middle, stray, PLACE(k))) : line
  EIGHT_TIMES(IN_RUN);
}
#endif

// Adds to each of four voxels from `first` on whose bit is set in `seen`.
INLINE void add_voxels(float* sum, int first, uint seen, LANDING) {
  if (first >= BLOCK_Y) return;
  UNROLL for (long k = first; k < first + 4; ++k) {
    const float at = fma((float)k, step, v), row = floor(at);
    local const float* pixels = ROW_AT(row + ROUNDER);
    const float upper = along_u(pixels, weights), slope = along_u_less(pixels + PITCH, weights, upper);
    const float added = fma(at - row, slope, sum[k] + upper);
    sum[k] = seen & 1u << k ? added : sum[k];
  }
}

// Both ends are from 0 to 32.
INLINE uint bits_between(int first, int end) { return (uint)(((ulong)1 << end) - 1) & ~(uint)(((ulong)1 << first) - 1); }

// A bit for each voxel of a column that lands within the view's bounds.
INLINE uint seen_voxels(local const Patch* patch, global const View* view, float u, float v, float step) {
  const float4 bounds = view->bounds - convert_float2(patch->box.xy).xyxy;
  const float per_row = 1 / fmax(step, FLT_MIN);
  const float2 ends = patch->box.w < 0 ? floor((-bounds.wy - v) * per_row) + 1 : ceil((bounds.yw - v) * per_row);
  return u >= bounds.x && u < bounds.z ? bits_between(clamp(ends.x, 0.0f, 32.0f), clamp(ends.y, 0.0f, 32.0f)) : 0;
}

// Adds a view to the column at x and z of the block.
INLINE void add_view(float* sum, local const float* patches, local const Patch* patch, global const View* view, float x, float z) {
  const int way = patch->way;
  const float4 to_u = patch->u, to_v = patch->v;
  const float scale = RECIPROCAL(fma(patch->w.y, z, fma(patch->w.x, x, to_u.w))), weight = scale * scale;
  const float u = fma(to_u.y, z, fma(to_u.x, x, to_u.z)) * scale, v = fma(to_v.y, z, fma(to_v.x, x, to_v.z)) * scale;
  const float column = floor(u), right = weight * (u - column), step = to_v.w * scale;
  const float2 weights = (float2)(weight - right, right);
  const uint start = as_uint(column + ROUNDER) * 4 + patch->start;
#if PER_ROW
  if (way == BY_RUNS_OF_8) {
#define RUN_OF_8(i) add_run(sum, 8 * i, 8, SAME_LANDING)
    EIGHT_TIMES(RUN_OF_8);
    return;
  }
  if (way == BY_RUNS_OF_4) {
#define RUN_OF_4(i) add_run(sum, 4 * i, 4, SAME_LANDING)
    EIGHT_TIMES(RUN_OF_4);
    return;
  }
#endif
  const uint seen = way == BY_SEEN_VOXELS ? seen_voxels(patch, view, u, v, step) : ~0u;
#define FOUR_VOXELS(i) add_voxels(sum, 4 * i, seen, SAME_LANDING)
  EIGHT_TIMES(FOUR_VOXELS);
}

kernel GROUP_OF(ITEMS, 1, 1) void backproject_upright(
    global const float* restrict views, ViewLayout layout, global const View* restrict geometry, ViewBatch batch,
    global const float4* restrict field, global float* restrict volume, Window to) {
  local int wanted;
  local Patch patches[VIEWS_AT_ONCE];
  local float pixels[PATCHES * PATCH_HEIGHT * PITCH] __attribute__((aligned(16)));

  const int item = get_local_id(0);
  const int x0 = batch.x + get_group_id(0) * BLOCK_X, z0 = batch.z + get_group_id(1) * BLOCK_Z;
  const int y = batch.y + get_group_id(2) * BLOCK_Y;
  const int count = views_for_group(&wanted, batch, field, (int3)(x0, y, z0));
  const int2 own = place_in_squares(item);
  const int2 place = (int2)(item < BAND * QUADS ? item % QUADS * 4 : PATCH_WIDTH, item / QUADS);

  float sum[BLOCK_Y], second[BLOCK_Y];
  UNROLL for (long k = 0; k < BLOCK_Y; ++k) sum[k] = second[k] = 0;
  for (int first = 0; first < count; first += VIEWS_AT_ONCE) {
    const int held = min(count - first, VIEWS_AT_ONCE);
    global const View* view = geometry + batch.first_view + first;
    if (item < held) find_patch(patches + item, item, view + item, from_middle(to, x0, y, z0));
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < held; ++i) {
      // If views take turns with two patches, one barrier a view is enough.
#if PATCHES == 1
      barrier(CLK_LOCAL_MEM_FENCE);
#endif
      copy_patch(pixels + (i & (PATCHES - 1)) * PATCH_HEIGHT * PITCH, patches[i].box, place, view_pixels(views, layout, first + i), layout);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (patches[i].way != NOT_AT_ALL) {
        add_view(sum, pixels, patches + i, view + i, own.x, own.y);
        if (COLUMNS == 2) add_view(second, pixels, patches + i, view + i, own.x, own.y + BLOCK_Z / 2);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  add_column(volume, to, batch, x0 + own.x, y, z0 + own.y, sum);
  if (COLUMNS == 2) add_column(volume, to, batch, x0 + own.x, y, z0 + own.y + BLOCK_Z / 2, second);
}
