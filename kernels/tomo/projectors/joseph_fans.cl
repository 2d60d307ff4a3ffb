// The exact adjoint for GPUs, if the detector's columns run along the volume's y and no ray has y as its main axis.
//
// The rays of a column then make a fan, which cuts each slice along y with evenly spaced rays. So their weight across
// the slice is shared, and those between two voxels along y need only their sum and their first moment. A work-item
// keeps ACROSS by HIGH voxels of one slice in registers. One launch takes the fans along x, and another those along z.
//
// Macros: those of joseph_shadows.cl; ACROSS, up to 4; HIGH, up to 12; TAPS, the most rays between two voxels: from 2,
// or 0 for any; GROUP_SLICES and GROUP_SIDES.
// Loops that hold other loops are written out, since Mesa would not unroll them.
#include "common/macros.cl"
#include "tomo/projectors/joseph_shadows.cl"

// Records go by view, band of this many columns, row and column, so that a ray is a constant step from the next.
#define BAND 32

#define ROUNDER 12582912.0f  // Adding this rounds a float to a whole number, which then stands in its low bits.

INLINE int start_of_column(int column, int rows) { return column / BAND * (rows * BAND) + column % BAND; }
INLINE long records_per_view(RecordedPixels records) { return (long)(records.columns + BAND - 1) / BAND * BAND * records.rows; }

// Rows are recorded so that y rises with them. This is where the first lies from the reference pixel.
INLINE float first_recorded_row(float4 down, RecordedPixels records) {
  return down.y > 0 ? records.row - down.w : down.w - (records.row + records.rows - 1);
}

// A fan's `lines` entry has its start and slope across the slices, and its span, in a stack for each of x and z. In
// slice k, its ray r rows from the reference pixel is at y = h.x + k * h.y + r * (h.z + k * h.w), for h in `heights`.
kernel void record_fans(global const float* restrict views, Window from, global const ViewRays* restrict geometry,
                        VolumeFrame volume, RecordedPixels records, global float4* restrict lines,
                        global float4* restrict heights, global float2* restrict spans, global float* restrict values) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= records.columns || y >= records.rows || z >= records.views) return;
  const long4 pixel = (long4)(x, records.row + y, records.view + z, 0);
  ViewRays view = geometry[pixel.z];
  const Ray ray = ray_through(view, volume, x, pixel.y);
  const long at = z * records_per_view(records) + start_of_column(x, records.rows) + (view.down.y > 0 ? y : records.rows - 1 - y) * BAND;
  spans[at] = ray.span;
  values[at] = ray.span.x < ray.span.y ? views[offset(from, pixel)] * ray.step : 0;
  if (y != 0) return;

  const float rise = fabs(view.down.y);
  view.down.xyz = 0;
  const Line middle = line_through(view, x, 0);
  const float3 point = in_order(ray.axis, middle.point), direction = in_order(ray.axis, middle.direction);
  const float per_slice = 1 / direction.x, slope = direction.z * per_slice, spread = view.direction.w * rise * per_slice;
  const int fan = z * records.columns + x, fans = records.views * records.columns;
  heights[fan] = (float4)(fused(-point.x, slope, point.z), slope, fused(-point.x, spread, view.point.w * rise), spread);
  view.point.y = volume.first.y, view.direction.y = 0, view.across.y = 0, view.normal.y = 0;
  const Ray level = ray_through(view, volume, x, 0);
  const float4 line = (float4)(level.start.x, level.slope.x, level.span), none = (float4)(0, 0, 1, -1);
  lines[fan] = ray.axis == 0 ? line : none;
  lines[fans + fan] = ray.axis == 0 ? none : line;
}

// Here a fan's rays are numbered from near the reference pixel, and ray i is at y = start + i * step, counted from the
// voxel below the work-item's. The first ray from y on, plus ROUNDER:
#define RAY_FROM(y) (fused((float)(y), per_step, ray_at_zero) + ROUNDER)
#define NUMBER(rounded) (as_int(rounded) - as_int(ROUNDER))

// Adds the rays that may leave through the volume's top or bottom in this slice, each with its own share of it.
INLINE void add_end_rays(float* column, int first, int end, global const float* values, global const float2* spans,
                         float k, float start, float step, float2 faces, float per_share) {
  for (int i = first; i < end; ++i) {
    const float2 span = spans[i * BAND];
    const float y = within(fused((float)i, step, start), faces.x, faces.y);
    const float value = values[i * BAND] * greater(overlap(k, span.x, span.y), 0.0f) * per_share;
    UNROLL for (int j = 0; j < HIGH; ++j) column[j] += value * hat(y - (j + 1));
  }
}

// Takes the rays from `first` up to `end`, which lie between voxel j - 1 of the column and the next. @returns `end`
INLINE float share_out(float* column, int j, global const float* values, float first, float end, float start, float step) {
  if (j > HIGH) return end;
  global const float* rays = values + (long)as_int(first) * BAND;
  const float count = end - first;
  float sum = 0, moment = 0;
#if TAPS
  UNROLL for (int i = 0; i < TAPS; ++i) {
    const float value = i < count ? rays[i * BAND] : 0;
    sum = i == 0 ? value : sum + value, moment = i <= 1 ? value : moment + i * value;
  }
#else
  for (int i = 0; i < count; ++i) sum += rays[i * BAND], moment += i * rays[i * BAND];
#endif
  const float above = (fused(first - ROUNDER, step, start) - j) * sum + step * moment;
  if (j > 0) column[j - 1] += sum - above;
  if (j < HIGH) column[j] = above;
  return end;
}

// Fills `column` from the rays between each of its voxels and the next. If `clipped`, only those from `low` up to `high`.
INLINE void sum_inner_rays(float* column, global const float* values, float start, float step, float per_step,
                           float ray_at_zero, float low, float high, bool clipped) {
  values -= (long)as_int(ROUNDER) * BAND;
#define LIMIT(y) (clipped ? within(RAY_FROM(y), low, high) : RAY_FROM(y))
  float first = LIMIT(0);
#define GAP(j) first = share_out(column, j, values, first, LIMIT(j + 1), start, step)
  GAP(0), GAP(1), GAP(2), GAP(3), GAP(4), GAP(5), GAP(6), GAP(7), GAP(8), GAP(9), GAP(10), GAP(11), GAP(12);
}

// What a fan gives to a column of voxels. `held` has the first recorded ray and their end, and `faces` the y of the
// volume's outer voxels.
INLINE void sum_fan(float* column, global const float* values, global const float2* spans, float2 held, float k,
                    float start, float step, float2 faces, float share) {
  const float per_step = RECIPROCAL(step), ray_at_zero = 0.5f - start * per_step;
  if (faces.x <= -0.5f && faces.y >= HIGH + 1.5f && RAY_FROM(0) >= held.x && RAY_FROM(HIGH + 1) <= held.y) {
    sum_inner_rays(column, values, start, step, per_step, ray_at_zero, 0, 0, false);
    return;
  }
  const float low = within(RAY_FROM(faces.x + 0.5f), held.x, held.y), high = within(RAY_FROM(faces.y - 0.5f), low, held.y);
  sum_inner_rays(column, values, start, step, per_step, ray_at_zero, low, high, true);
  if (faces.x > -0.5f) {
    add_end_rays(column, NUMBER(within(RAY_FROM(faces.x - 0.625f), held.x, low)), NUMBER(low), values, spans, k, start, step,
                 faces, RECIPROCAL(share));
  }
  if (faces.y < HIGH + 1.5f) {
    add_end_rays(column, NUMBER(high), NUMBER(within(RAY_FROM(faces.y + 0.625f), high, held.y)), values, spans, k, start, step,
                 faces, RECIPROCAL(share));
  }
}

// The first and the last column whose fans can give anything to the work-item's voxels, about `centre`.
INLINE int2 columns_behind(global const Shadow* shadow, int columns, float3 centre, int axis) {
  const float3 course = in_order(axis, fabs(centre * shadow->source.w - shadow->source.xyz));
  if (course.x < course.y * 0.9999f - (ACROSS + 2)) return (int2)(0, -1);
  const float reach = ACROSS / 2.0f + 0.51f, u = at_point(shadow->u, centre), w = at_point(shadow->w, centre);
  const float along_u = reach * in_order(axis, shadow->u.xyz).y, along_w = reach * in_order(axis, shadow->w.xyz).y;
  const float a = (u - along_u) * RECIPROCAL(w - along_w), b = (u + along_u) * RECIPROCAL(w + along_w);
  float2 ends = (float2)(lesser(a, b), greater(a, b));
#if CYLINDER
  ends = within(ends, shadow->bounds.xx, shadow->bounds.zz);
  ends = (float2)(on_cylinder(*shadow, ends.x).x - 0.01f, on_cylinder(*shadow, ends.y).x + 0.01f);
#endif
  return convert_int2(within(ends + (shadow->reference.x + 1), (float2)0.0f, (float2)columns)) - (int2)(0, 1);
}

INLINE void add_scaled(float* sums, const float* column, float weight) {
  UNROLL for (int j = 0; j < HIGH; ++j) sums[j] += weight * column[j];
}

INLINE void store_column(global float* voxel, long stride, int height, bool adds, float* sums) {
  UNROLL for (int j = 0; j < HIGH; ++j) sums[j] += adds && j < height ? voxel[j * stride] : 0;
  UNROLL for (int j = 0; j < HIGH; ++j) {
    if (j < height) voxel[j * stride] = sums[j];
  }
}

// `first` and `end` bound the launch's voxels, and first.w says whether to add.
kernel __attribute__((reqd_work_group_size(GROUP_SLICES, GROUP_SIDES, 1))) void gather_fans(
    global const float4* restrict lines, global const float4* restrict heights,
    global const float2* restrict spans, global const float* restrict values, RecordedPixels records,
    global const ViewRays* restrict geometry, global const Shadow* restrict shadows, VolumeFrame volume,
    int axis, int4 first, int4 end, global float* restrict voxels, Window to) {
  const int slice = get_global_id(0), side = ACROSS * get_global_id(1), level = HIGH * get_global_id(2);
  const int3 corner = first.xyz + (axis == 0 ? (int3)(slice, level, side) : (int3)(side, level, slice));
  if (any(corner >= end.xyz)) return;
  const int3 across = (int3)(axis != 0, 0, axis == 0);
  const float3 position = volume.first.xyz + convert_float3(corner), own = in_order(axis, position);
  const float3 centre = position + (ACROSS - 1) / 2.0f * convert_float3(across);
  const float2 sides = (float2)(in_order(axis, volume.first.xyz).y, in_order(axis, volume.last.xyz).y);
  const float k = own.x, below = own.z - 1;
  const float2 faces = (float2)(volume.first.y, volume.last.y) - below;
  if (axis != 0) lines += records.views * records.columns;

  float sums[ACROSS * HIGH];
  UNROLL for (long i = 0; i < ACROSS * HIGH; ++i) sums[i] = 0;
  bool met = false;
  for (int view = 0; view < records.views; ++view) {
    const int2 columns = columns_behind(shadows + records.view + view, records.columns, centre, axis);
    if (columns.x > columns.y) continue;
    const float first_row = first_recorded_row(geometry[records.view + view].down, records), first_ray = floor(first_row);
    const float2 held = (float2)(first_ray, first_ray + records.rows) + ROUNDER;
    const long ray_zero = view * records_per_view(records) - (int)first_ray * BAND;
    for (int c = columns.x; c <= columns.y; ++c) {
      const float4 line = lines[view * records.columns + c], h = heights[view * records.columns + c];
      const float share = overlap(k, line.z, line.w), x = within(fused(k, line.y, line.x), sides.x, sides.y) - own.y;
      if (!(share > 0 && line.z < line.w)) continue;
      const float step = fused(k, h.w, h.z), start = fused(k, h.y, fused(first_row - first_ray, step, h.x)) - below;
      const long at = ray_zero + start_of_column(c, records.rows);
      float column[HIGH];
      sum_fan(column, values + at, spans + at, held, k, start, step, faces, share);
#define ADD_COLUMN(i) if (i < ACROSS) add_scaled(sums + i * HIGH, column, share * hat(x - i));
      ADD_COLUMN(0) ADD_COLUMN(1) ADD_COLUMN(2) ADD_COLUMN(3)
      met = true;
    }
  }
  if (first.w && !met) return;
  const int count = axis == 0 ? end.z - corner.z : end.x - corner.x, height = end.y - corner.y;
  const long next = axis == 0 ? to.width * to.height : 1;
  global float* voxel = voxels + offset(to, (long4)(corner.x, corner.y, corner.z, 0));
#define STORE_COLUMN(i) if (i < ACROSS && i < count) store_column(voxel + i * next, to.width, height, first.w, sums + i * HIGH);
  STORE_COLUMN(0) STORE_COLUMN(1) STORE_COLUMN(2) STORE_COLUMN(3)
}
