// Backprojection straight from the views, through the cache. It serves voxels that are much larger than the pixels, of
// whose patch most would be copied in vain, and thin volumes. A work-item takes a column of BLOCK_Y voxels.
//
// Macros: TILT; BLOCK_X, BLOCK_Y, BLOCK_Z.
#include "common/macros.cl"
#include "tomo/projectors/backproject_blocks.cl"
#include "tomo/projectors/group.cl"
#include "tomo/projectors/reciprocal.cl"

// Neighbouring work-items take RUN voxels along x and then go on along z, so that they land on few lines of the cache.
#define RUN (BLOCK_X < 8 ? BLOCK_X : 8)

// Where voxel k of a column lands, and its magnification. `top` is the first voxel's image, and `step` that of a step.
INLINE float3 landing(float3 top, float3 step, int k) {
  const float scale = RECIPROCAL(TILT == PERSPECTIVE ? top.z + k * step.z : top.z);
  if (TILT == PERSPECTIVE) return (float3)((top.xy + k * step.xy) * scale, scale);
  return (float3)(TILT == UPRIGHT ? top.x * scale : top.x * scale + k * (step.x * scale), top.y * scale + k * (step.y * scale), scale);
}

INLINE bool lands_within(float3 at, float4 box) {
  return (at.z > 0) & (at.x >= box.x) & (at.y >= box.y) & (at.x < box.z) & (at.y < box.w);
}

// Adds `weight` times the value at a position among the pixels that are held.
INLINE float plus_sample(float sum, global const float* pixels, uint pitch, float2 at, float weight) {
  const float2 rounded = (at - 0.5f) + ROUNDER, fraction = at - (rounded - ROUNDER);
  const uint index = as_uint(rounded.y) * pitch + (as_uint(rounded.x) - ROUNDER_BITS * (pitch + 1));
  global const float *above = pixels + index, *below = (pixels + pitch) + index;
  const float right = weight * fraction.x, left = weight - right;
  const float upper = left * above[0] + right * above[1], lower = left * below[0] + right * below[1];
  return (sum + upper) + fraction.y * (lower - upper);
}

kernel GROUP_OF(BLOCK_X * BLOCK_Z, 1, 1) void backproject_direct(
    global const float* restrict views, ViewLayout layout, global const View* restrict geometry, ViewBatch batch,
    global const float4* restrict field, global float* restrict volume, Window to) {
  local int wanted;
  const int item = get_local_id(0), y = batch.y + get_group_id(2) * BLOCK_Y;
  const int x0 = batch.x + get_group_id(0) * BLOCK_X, z0 = batch.z + get_group_id(1) * BLOCK_Z;
  const int count = views_for_group(&wanted, batch, field, (int3)(x0, y, z0));
  const int x = x0 + item / (RUN * BLOCK_Z) * RUN + item % RUN, z = z0 + item / RUN % BLOCK_Z;
  const float3 p = from_middle(to, x, y, z);
  const float first_row = layout.first_row;
  const float2 last = (float2)(layout.width - 1, layout.rows - 1);
  // Every view counts here, and no position needs to be held within the pixels.
  const float4 inner = (float4)(0.0625f, 0.0625f, last - 0.0625f);
  float sum[BLOCK_Y];
  UNROLL for (int k = 0; k < BLOCK_Y; ++k) sum[k] = 0;

  global const View* view = geometry + batch.first_view;
  for (int i = 0; i < count; ++i, ++view, views += (long)(layout.rows + 1) * layout.pitch) {
    const float4 to_w = view->w, to_u = view->u, to_v = view->v - first_row * to_w;
    const float3 top = (float3)(apply(to_u, p), apply(to_v, p), apply(to_w, p)), step = (float3)(to_u.y, to_v.y, to_w.y);
    if (lands_within(landing(top, step, 0), inner) & lands_within(landing(top, step, BLOCK_Y - 1), inner)) {
      UNROLL for (int k = 0; k < BLOCK_Y; ++k) {
        const float3 at = landing(top, step, k);
        sum[k] = plus_sample(sum[k], views, layout.pitch, at.xy, at.z * at.z);
      }
      continue;
    }
    const float4 bounds = view->bounds - (float4)(0, first_row, 0, first_row);
    UNROLL for (int k = 0; k < BLOCK_Y; ++k) {
      const float3 at = landing(top, step, k);
      if (lands_within(at, bounds)) sum[k] = plus_sample(sum[k], views, layout.pitch, fmin(fmax(at.xy, (float2)0), last), at.z * at.z);
    }
  }
  UNROLL for (int k = 0; k < BLOCK_Y; ++k) add_to_volume(volume, to, batch, x, y + k, z, sum[k]);
}
