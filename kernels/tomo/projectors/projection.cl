// What the backprojection kernels share. Each adds, for each view, the bilinear value under a voxel over w * w.
#pragma once

#include "tomo/projectors/structs.h"
#include "common/window.cl"

// The values of TILT: see Tilt in src/tomo/projectors/voxel_projection.hpp.
#define UPRIGHT 0
#define IN_PLANE 1
#define PERSPECTIVE 2

// Adding this rounds a float to a whole number, which then stands in its low bits.
#define ROUNDER 12582912.0f
#define ROUNDER_BITS 0x4B400000u

typedef struct {
  float4 u, v, w;  // Take (voxel less the volume's middle, 1) to (column * w, row * w, w).
  float4 bounds;   // The view counts from column x and row y, up to but without column z and row w.
} View;

// It mirrors ViewLayout in src/tomo/projectors/filtered_views.hpp.
typedef struct {
  int width, pitch, first_row, rows;
} ViewLayout;

inline float3 from_middle(Window to, int x, int y, int z) {
  return (float3)(x - (int)to.whole_x / 2, y - (int)to.whole_y / 2, z - (int)to.whole_z / 2);
}

inline float apply(float4 row, float3 p) { return row.x * p.x + (row.y * p.y + (row.z * p.z + row.w)); }

inline global const float* view_pixels(global const float* views, ViewLayout layout, int view) {
  return views + (long)view * (layout.rows + 1) * layout.pitch;
}

inline void add_to_volume(global float* volume, Window to, ViewBatch batch, int x, int y, int z, float sum) {
  const long4 p = (long4)(x, y, z, 0);
  if (!contains(to, p)) return;
  global float* voxel = volume + offset(to, p);
  *voxel = batch.accumulate ? *voxel + sum : sum;
}
