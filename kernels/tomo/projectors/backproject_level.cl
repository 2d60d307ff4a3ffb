// Backprojection for GPUs of parallel rays, where each slice lands on one line of a view. A group takes a square of one
// slice. It copies the line under that to local memory, for several views at a time, as the straight line in u from
// each pixel to the next. A voxel then takes one load and one multiply-add.
//
// Macros: BLOCK_X and BLOCK_Z, multiples of 16; BLOCK_Y, 1; PATCH_WIDTH, which covers any block's footprint;
// PATCH_HEIGHT, the views at a time; MOST_VIEWS of a launch.
#include "common/macros.cl"
#include "tomo/projectors/backproject_blocks.cl"
#include "tomo/projectors/group.cl"

#define ITEMS 256
#define EACH_X (BLOCK_X / 16)
#define EACH_Z (BLOCK_Z / 16)

// Positions count from half a pixel into the patch, so that rounding them to the nearest gives the pixel before.
typedef struct {
  float per_x, per_z, start;  // Take a voxel's place in the block to its position.
  float origin;               // The column at position 0.
} LevelView;

INLINE LevelView level_view(global const View* view, float3 first) {
  const float u = apply(view->u, first);
  const float least = u + fmin(view->u.x * (BLOCK_X - 1), 0.0f) + fmin(view->u.z * (BLOCK_Z - 1), 0.0f);
  const float origin = floor(least - 0.0625f) + 0.5f;
  const LevelView level = {view->u.x, view->u.z, u - origin, origin};
  return level;
}

// The line from a column to the next, at the slice's row. It is 0 if the view does not count there.
INLINE float2 line_at(global const float* pixels, ViewLayout layout, global const View* view, float y, float origin, int place) {
  const float v = view->v.y * y + view->v.w;
  const float down = clamp(v - layout.first_row, 0.0f, layout.rows - 1.0f), column = origin - 0.5f + place;
  const int row = down;
  global const float* above = pixels + row * layout.pitch;
  const int left = clamp(column, 0.0f, layout.width - 1.0f), right = clamp(column + 1, 0.0f, layout.width - 1.0f);
  const float2 upper = (float2)(above[left], above[right]), lower = (float2)(above[layout.pitch + left], above[layout.pitch + right]);
  const float2 value = upper + (down - row) * (lower - upper);
  const float slope = value.y - value.x;
  return v >= view->bounds.y && v < view->bounds.w ? (float2)(fma(0.5f - place, slope, value.x), slope) : (float2)0;
}

// `bounds` is looked at only if `clipped`.
INLINE void add_line(float* sum, local const float2* patch, float first, float2 step, float2 bounds, bool clipped) {
  UNROLL for (int i = 0; i < EACH_X * EACH_Z; ++i) {
    const float u = (first + i / EACH_X * step.y) + i % EACH_X * step.x;
    const float2 line = patch[as_uint(u + ROUNDER) - ROUNDER_BITS];
    const float added = sum[i] + (line.x + u * line.y);
    sum[i] = !clipped || (u >= bounds.x && u < bounds.y) ? added : sum[i];
  }
}

kernel GROUP_OF(ITEMS, 1, 1) void backproject_level(
    global const float* restrict views, ViewLayout layout, global const View* restrict geometry, ViewBatch batch,
    global const float4* restrict field, global float* restrict volume, Window to) {
  local int wanted;
  local LevelView levels[MOST_VIEWS] __attribute__((aligned(16)));
  local float2 patches[PATCH_HEIGHT * PATCH_WIDTH];

  const int item = get_local_id(0), y = batch.y + get_group_id(2);
  const int x0 = batch.x + get_group_id(0) * BLOCK_X, z0 = batch.z + get_group_id(1) * BLOCK_Z;
  const int count = views_for_group(&wanted, batch, field, (int3)(x0, y, z0));
  const float3 corner = from_middle(to, x0, y, z0);
  geometry += batch.first_view;
  for (int i = item; i < count; i += ITEMS) levels[i] = level_view(geometry + i, corner);
  const float2 columns = geometry->bounds.xz;  // They are the same in all views of parallel rays.

  // Sixteen neighbouring work-items form a square, which lands on few pixels and so on few banks.
  const int x = item / 16 % 4 * 4 + item % 4, z = item / 64 * 4 + item / 4 % 4;
  float sum[EACH_X * EACH_Z];
  UNROLL for (int i = 0; i < EACH_X * EACH_Z; ++i) sum[i] = 0;
  for (int first = 0; first < count; first += PATCH_HEIGHT) {
    const int held = min(count - first, PATCH_HEIGHT);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = item; i < held * PATCH_WIDTH; i += ITEMS) {
      const int view = first + i / PATCH_WIDTH;
      patches[i] = line_at(view_pixels(views, layout, view), layout, geometry + view, corner.y, levels[view].origin, i % PATCH_WIDTH);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < held; ++i) {
      const LevelView level = levels[first + i];
      const float2 step = (float2)(level.per_x, level.per_z), bounds = columns - level.origin;
      const float u = level.start + x * step.x + z * step.y;
      if (bounds.x < -1 && bounds.y > PATCH_WIDTH) {
        add_line(sum, patches + i * PATCH_WIDTH, u, 16 * step, bounds, false);
      } else if (bounds.y > -1 && bounds.x < PATCH_WIDTH) {
        add_line(sum, patches + i * PATCH_WIDTH, u, 16 * step, bounds, true);
      }
    }
  }
  UNROLL for (int i = 0; i < EACH_X * EACH_Z; ++i)
    add_to_volume(volume, to, batch, x0 + x + i % EACH_X * 16, y, z0 + z + i / EACH_X * 16, sum[i]);
}
