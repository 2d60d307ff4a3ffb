// What the kernels of the exact adjoint share. First each pixel's ray is recorded as the projector finds it. Then each
// work-item takes a cube of voxels and the rays in its shadow, so no two write the same voxel.
//
// Macros: CYLINDER, 0 or 1; SIDE, of a cube.
#pragma once

#include "tomo/projectors/structs.h"
#include "tomo/projectors/joseph.cl"
#include "tomo/projectors/reciprocal.cl"

// A ray that gives anything to a cube passes within this of its centre along every axis.
#define SURROUNDINGS (SIDE / 2 + 1.01f)

// It mirrors the rows of Rays::shadow_table() in src/tomo/geometry/rays.cpp.
typedef struct {
  // Take (position, 1) to (column * w, row * w, w) on the flat detector, counted from the reference pixel. In a cone
  // w is 0 at the source and 1 at that detector.
  float4 u, v, w;
  float4 source;     // position * source.w - source.xyz is the direction of the ray through a position.
  float4 reference;  // The reference pixel's column and row; the radius in columns; the least w of the detector.
  float4 eye;        // The source, in the steps `across`, `down` and `normal` from the reference pixel.
  float4 bounds;     // On the flat detector, the least column and row of any pixel, then the greatest.
} Shadow;

// `values` has a stack for each main axis, in which the other axes' rays are zero.
kernel void record_rays(global const float* restrict views, Window from, global const ViewRays* restrict geometry,
                        VolumeFrame volume, RecordedPixels records, global float4* restrict lines,
                        global float2* restrict spans,
                        global float* restrict values) {
  const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x >= records.columns || y >= records.rows || z >= records.views) return;
  const long4 pixel = (long4)(records.column + x, records.row + y, records.view + z, 0);
  const Ray ray = ray_through(geometry[pixel.z], volume, pixel.x, pixel.y);
  const long count = (long)records.columns * records.rows * records.views, at = ((long)z * records.rows + y) * records.columns + x;
  lines[at] = (float4)(ray.start, ray.slope);
  spans[at] = ray.span;
  const float value = ray.span.x < ray.span.y ? views[offset(from, pixel)] * ray.step : 0;
  for (int axis = 0; axis < 3; ++axis) values[axis * count + at] = axis == ray.axis ? value : 0;
}

inline float at_point(float4 row, float3 p) { return row.x * p.x + (row.y * p.y + (row.z * p.z + row.w)); }
inline float change_over(float3 gradient, float3 reach) {
  return fabs(gradient.x) * reach.x + fabs(gradient.y) * reach.y + fabs(gradient.z) * reach.z;
}

// For the ray through a column of the flat detector: the cylinder's column, and how far along the ray it lies.
inline float2 on_cylinder(Shadow shadow, float column) {
  const float radius = shadow.reference.z, sideways = column - shadow.eye.x, middle = column * sideways + radius * shadow.eye.z;
  const float root = sqrt(greater(middle * middle - (sideways * sideways + shadow.eye.z * shadow.eye.z) * column * column, 0.0f));
  const float back = column * column / (middle + copysign(root, middle));
  return (float2)(radius * atan2((column - back * sideways) / radius, 1 - back * shadow.eye.z / radius), 1 - back);
}

// A box on the flat detector as one that holds the same rays on the cylinder.
inline float4 bent(Shadow shadow, float4 box) {
  const float2 left = on_cylinder(shadow, box.x), right = on_cylinder(shadow, box.z);
  const float2 rows = box.yw - shadow.eye.y;
  const float angle = (right.x - left.x) / shadow.reference.z;  // Between its sides the cylinder bulges.
  const float bulge = angle * angle * fabs(shadow.reference.z / shadow.eye.z) * (fabs(rows.x) + fabs(rows.y)) + 0.01f;
  return (float4)(left.x - 0.01f, lesser(rows.x * left.y, rows.x * right.y) + shadow.eye.y - bulge, right.x + 0.01f,
                  greater(rows.y * left.y, rows.y * right.y) + shadow.eye.y + bulge);
}

inline bool beyond_side(float4 side, float3 centre) { return at_point(side, centre) < -change_over(side.xyz, SURROUNDINGS); }

// Beside the source's plane a cube's shadow has no bounds. Whether it falls wholly beyond a side of the detector:
inline bool beyond_detector(Shadow shadow, float3 centre) {
  return beyond_side(shadow.u - shadow.bounds.x * shadow.w, centre) | beyond_side(shadow.v - shadow.bounds.y * shadow.w, centre) |
         beyond_side(shadow.bounds.z * shadow.w - shadow.u, centre) | beyond_side(shadow.bounds.w * shadow.w - shadow.v, centre);
}

// False only if no ray near the cube has this main axis.
inline bool may_cross(Shadow shadow, float3 centre, int axis) {
  const float3 course = fabs(centre * shadow.source.w - shadow.source.xyz);
  return in_order(axis, course).x >= greater(greater(course.x, course.y), course.z) * 0.9999f - (SIDE + 0.01f);
}

// The first and last recorded column and row in which rays of this main axis can give anything to the cube.
inline int4 pixels_behind(Shadow shadow, RecordedPixels records, float3 centre, int axis) {
  const float3 reach = SIDE / 2 + 0.502f - (float3)(axis == 0, axis == 1, axis == 2);
  const float w = at_point(shadow.w, centre), per_w = RECIPROCAL(w);
  const float u = at_point(shadow.u, centre) * per_w, v = at_point(shadow.v, centre) * per_w;
  const float2 extent = RECIPROCAL(w - change_over(shadow.w.xyz, reach)) *
                        (float2)(change_over(shadow.u.xyz - u * shadow.w.xyz, reach), change_over(shadow.v.xyz - v * shadow.w.xyz, reach));
  float4 box = (float4)(u - extent.x, v - extent.y, u + extent.x, v + extent.y);
  if (w < change_over(shadow.w.xyz, 2 * SURROUNDINGS)) {
    if (beyond_detector(shadow, centre)) return (int4)(0, 0, -1, -1);
    box = shadow.bounds;
  }
  box = within(box, shadow.bounds.xyxy, shadow.bounds.zwzw);
#if CYLINDER
  box = bent(shadow, box);
#endif
  box += shadow.reference.xyxy - (float4)(records.column, records.row, records.column, records.row);
  const int4 pixels = convert_int4(box + (float4)(1, 1, 1, 1));  // Shifted, so that truncating rounds down where it matters.
  return (int4)(max(pixels.x, 0), max(pixels.y, 0), min(pixels.z, records.columns) - 1, min(pixels.w, records.rows) - 1);
}

inline void add_to_voxel(global float* voxels, Window to, int3 index, bool adds, float sum) {
  const long4 p = (long4)(index.x, index.y, index.z, 0);
  if (contains(to, p)) voxels[offset(to, p)] = adds ? voxels[offset(to, p)] + sum : sum;
}
