// Backprojection straight from the views, through the cache. It serves voxels that are much larger than the pixels, of
// whose patch most would be copied in vain, and single slices. A work-item takes COLUMNS columns of BLOCK_Y voxels.
//
// Macros: TILT; LEVEL, whether the rays are parallel and each slice lands on the same row throughout; BLOCK_X, BLOCK_Y,
// BLOCK_Z; COLUMNS, which divides BLOCK_Z.
#include "common/macros.cl"
#include "tomo/projectors/backproject_blocks.cl"
#include "tomo/projectors/group.cl"
#include "tomo/projectors/reciprocal.cl"

// Neighbouring work-items take RUN voxels along x and then go on along z, so that they land on few lines of the cache.
#define RUN (BLOCK_X < RUN_X ? BLOCK_X : RUN_X)
#define RUNS (BLOCK_Z / COLUMNS)

// The index of the pixel before a position from 0 to `last`, and how far beyond that it is.
INLINE uint pixel_before(float position, float last, float* fraction) {
  const float held = fmin(fmax(position, 0.0f), last), rounded = (held - 0.5f) + ROUNDER;
  *fraction = held - (rounded - ROUNDER);
  return as_uint(rounded) - ROUNDER_BITS;
}

kernel GROUP_OF(BLOCK_X * RUNS, 1, 1) void backproject_direct(
    global const float* restrict views, ViewLayout layout, global const View* restrict geometry, ViewBatch batch,
    global const float4* restrict field, global float* restrict volume, Window to) {
  local int wanted;
  const int item = get_local_id(0), y = batch.y + get_group_id(2) * BLOCK_Y;
  const int x0 = batch.x + get_group_id(0) * BLOCK_X, z0 = batch.z + get_group_id(1) * BLOCK_Z;
  const int count = views_for_group(&wanted, batch, field, (int3)(x0, y, z0));
  const int x = x0 + item / (RUN * RUNS) * RUN + item % RUN, z = z0 + item / RUN % RUNS;
  const float3 p = from_middle(to, x, y, z);
  const float last_column = layout.width - 1, first_row = layout.first_row, last_row = layout.rows - 1;
  float sum[COLUMNS * BLOCK_Y];
  UNROLL for (int i = 0; i < COLUMNS * BLOCK_Y; ++i) sum[i] = 0;

  for (int i = 0; i < count; ++i) {
    global const View* view = geometry + batch.first_view + i;
    const float4 to_u = view->u, to_v = view->v, to_w = view->w, bounds = view->bounds;
    global const float *above = view_pixels(views, layout, i), *below = above + layout.pitch;
#if IN_STEP
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    UNROLL for (int column = 0; column < COLUMNS; ++column) {
      const float3 top = p + (float3)(0, 0, column * RUNS);
      const float u0 = apply(to_u, top), v0 = LEVEL ? to_v.y * p.y + to_v.w : apply(to_v, top), w0 = apply(to_w, top);
      UNROLL for (int k = 0; k < BLOCK_Y; ++k) {
        const float scale = LEVEL ? 1 : RECIPROCAL(TILT == PERSPECTIVE ? w0 + k * to_w.y : w0);
        const float u = (TILT == UPRIGHT ? u0 : u0 + k * to_u.y) * scale, v = (v0 + k * to_v.y) * scale;
        float across, down;
        const uint at = pixel_before(v - first_row, last_row, &down) * layout.pitch + pixel_before(u, last_column, &across);
        global const float *upper = above + at, *lower = below + at;
        const float on_upper = upper[0] + across * (upper[1] - upper[0]), on_lower = lower[0] + across * (lower[1] - lower[0]);
        const float added = sum[column * BLOCK_Y + k] + scale * scale * (on_upper + down * (on_lower - on_upper));
        const bool seen = (scale > 0) & (u >= bounds.x) & (v >= bounds.y) & (u < bounds.z) & (v < bounds.w);
        sum[column * BLOCK_Y + k] = seen ? added : sum[column * BLOCK_Y + k];
      }
    }
  }
  UNROLL for (int i = 0; i < COLUMNS * BLOCK_Y; ++i)
    add_to_volume(volume, to, batch, x, y + i % BLOCK_Y, z + i / BLOCK_Y * RUNS, sum[i]);
}
