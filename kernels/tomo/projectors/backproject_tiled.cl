// Backprojection for GPUs, at any tilt. A group takes a block of voxels, each work-item one column of it along y. For
// each view it copies the patch of the detector under the block to local memory.
//
// The patch holds, for each pixel, the straight line in v down to the next row. Interpolating along v is then one
// multiply-add on the position itself, with no fraction to extract.
//
// Macros: TILT; BLOCK_X (a multiple of 8), BLOCK_Y (16 or 32), BLOCK_Z (of 4); PATCH_WIDTH, which divides the group,
// and PATCH_HEIGHT, which cover any block's footprint; PITCH, from row to row of the patch; PATCHES, 1 or 2;
// MOST_VIEWS of a launch.
#include "common/macros.cl"
#include "tomo/projectors/backproject_blocks.cl"
#include "tomo/projectors/group.cl"
#include "tomo/projectors/reciprocal.cl"

#define ITEMS (BLOCK_X * BLOCK_Z)
#define BANDS (ITEMS / PATCH_WIDTH)
#define BAND_HEIGHT ((PATCH_HEIGHT + BANDS - 1) / BANDS)

#define ROW_BYTES (PITCH * 8u)
#define LINE_AT(byte) (*(local const float2*)((local const char*)patch + (byte)))

// The first column and row under the block, then how many of each; no rows if the view misses the block, and negated
// columns if it sees only part of it.
INLINE int4 find_patch(global const View* view, float3 first) {
  const float4 box = box_under_block(view, first);
  if (!overlaps(box, view->bounds)) return 0;
  const int2 start = convert_int2(floor(box.xy)), count = convert_int2(floor(box.zw)) - start + (int2)(2, 1);
  return (int4)(start, lies_within(box, view->bounds) ? count.x : -count.x, count.y);
}

// Positions count from half a pixel into the patch, so that rounding them to the nearest gives the pixel before.
// `bounds` counts from there too, and is looked at only if `clipped`.
INLINE void add_view(float* sum, local const float2* patch, View view, float3 p,
                     float2 origin, float4 bounds, bool clipped) {
  const float w0 = apply(view.w, p);
#if TILT == PERSPECTIVE
  const float u0 = apply(view.u, p) - origin.x * w0, u_step = view.u.y - origin.x * view.w.y;
  const float v0 = apply(view.v, p) - origin.y * w0, v_step = view.v.y - origin.y * view.w.y;
#else
  const float scale = 1 / w0, weight = scale * scale;
  const float u0 = apply(view.u, p) * scale - origin.x, u_step = view.u.y * scale;
  const float v0 = apply(view.v, p) * scale - origin.y, v_step = view.v.y * scale;
#endif

#pragma unroll
  for (int k = 0; k < BLOCK_Y; ++k) {
#if TILT == PERSPECTIVE
    const float scale = RECIPROCAL(w0 + k * view.w.y), weight = scale * scale;
    const float u = (u0 + k * u_step) * scale, v = (v0 + k * v_step) * scale;
#else
    const float u = u0 + k * u_step, v = v0 + k * v_step;
#endif
    const float rounded = u + ROUNDER, fraction = (u + 0.5f) - (rounded - ROUNDER);
    const uint at = as_uint(v + ROUNDER) * ROW_BYTES + (as_uint(rounded) * 8u - ROUNDER_BITS * (ROW_BYTES + 8u));
    const float2 left = LINE_AT(at), right = (&LINE_AT(at))[1];
    const float on_left = left.x + v * left.y, on_right = right.x + v * right.y;
    const float added = sum[k] + weight * (on_left + fraction * (on_right - on_left));
    sum[k] = !clipped || (u >= bounds.x && v >= bounds.y && u < bounds.z && v < bounds.w) ? added : sum[k];
  }
}

// A work-item's share of a patch: the band of one column from `place` down. `corner` is the patch's first pixel.
INLINE void copy_band(local float2* patch, int2 place, global const float* pixels,
                      ViewLayout layout, int2 corner) {
  pixels += clamp(corner.x + place.x, 0, layout.width - 1);
  const int row = corner.y - layout.first_row + place.y;
  float value[BAND_HEIGHT + 1];
#pragma unroll
  for (long k = 0; k <= BAND_HEIGHT; ++k) value[k] = pixels[(uint)max(min(row + (int)k, layout.rows - 1), 0) * layout.pitch];
#pragma unroll
  for (long k = 0; k <= BAND_HEIGHT; ++k) {
    if (k == BAND_HEIGHT) continue;  // Mesa unrolls the loop only if it runs over the whole array.
    const float slope = value[k + 1] - value[k];
    // With one product the compiler would keep each row's factor in a register, which the sums need. The
    // integer is negated, since Intel's compiler for CPUs gets a negated float wrong across the barriers.
    const float at_zero = fma((float)-place.y, slope, fma(0.5f - (int)k, slope, value[k]));
    patch[(place.y + (int)k) * PITCH + place.x] = (float2)(at_zero, slope);
  }
}

kernel GROUP_OF(ITEMS, 1, 1) void backproject_tiled(
    global const float* restrict views, ViewLayout layout, global const View* restrict geometry, ViewBatch batch,
    global const float4* restrict field, global float* restrict volume, Window to) {
  local int wanted;
  local int4 patches[MOST_VIEWS];
  local float2 lines[PATCHES][BANDS * BAND_HEIGHT * PITCH];

  const int item = get_local_id(0);
  const int x0 = batch.x + get_group_id(0) * BLOCK_X, z0 = batch.z + get_group_id(1) * BLOCK_Z;
  const int y = batch.y + get_group_id(2) * BLOCK_Y;
  const bool in_field = views_for_group(&wanted, batch, field, (int3)(x0, y, z0)) > 0;
  geometry += batch.first_view;
  for (int i = item; i < batch.views; i += ITEMS) patches[i] = in_field ? find_patch(geometry + i, from_middle(to, x0, y, z0)) : (int4)0;
  barrier(CLK_LOCAL_MEM_FENCE);

  const int x = x0 + place_in_squares(item).x, z = z0 + place_in_squares(item).y;
  const float3 p = from_middle(to, x, y, z);
  const int2 place = (int2)(item % PATCH_WIDTH, item / PATCH_WIDTH * BAND_HEIGHT);

  float sum[BLOCK_Y];
  UNROLL for (int k = 0; k < BLOCK_Y; ++k) sum[k] = 0;
  // With a count that it cannot know to be the same for all work-items, NVIDIA's compiler makes this a tenth slower.
  for (int i = 0; i < batch.views; ++i) {
    const int4 under = patches[i];
    // If views take turns with two patches, one barrier a view is enough.
    local float2* patch = lines[i & (PATCHES - 1)];
#if PATCHES == 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    if (place.x < (int)abs(under.z) && place.y < under.w) copy_band(patch, place, view_pixels(views, layout, i), layout, under.xy);
    barrier(CLK_LOCAL_MEM_FENCE);

    const View view = geometry[i];
    const float2 origin = convert_float2(under.xy) + 0.5f;
    if (under.z > 0) {
      add_view(sum, patch, view, p, origin, 0, false);
    } else if (under.z < 0) {
      add_view(sum, patch, view, p, origin, view.bounds - origin.xyxy, true);
    }
  }
  add_column(volume, to, batch, x, y, z, sum);
}
