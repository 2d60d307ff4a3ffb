// The structs that the host passes to these kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// The weights of a view's pixels. Whatever has a start is linear in the pixel's column and row.
typedef struct {
  float u_start, u_across, u_down;  // The tangents of the ray's angles from the central ray.
  float v_start, v_across, v_down;
  float constant_part, slope;                // The weight is (constant_part + slope * u) / sqrt(1 + u * u + v * v).
  float l_start, l_across, l_bend, l_scale;  // The fan angle is atan(l_scale * l / (1 - l_bend * l)).
  float since_first, until_last;             // The view's angles from the ends of a short scan.
  float overscan;                            // Half of what that scan has beyond half a turn.
  float displacement;                        // 1 over the half fan that is seen twice, signed towards the long side.
} ViewWeights;

// Which rows a launch takes.
typedef struct {
  int lines;              // Of the batch.
  int first_view;         // Of the batch, in the scan.
  int first_row, rows;    // Of each view.
  int length;             // Of a line.
} RampLines;

// Where the detector's columns lie in a padded line.
typedef struct {
  int zeros_before;  // In a line, before the detector's first column.
  int first, last;   // The columns that padding begins beyond.
  int padding;       // RTK's, in pixels.
  float radius;      // From the axis to the detector's farther end.
} Columns;

// Which rays a view measures.
typedef struct {
  float start, across, down;                    // A pixel's place is this linear function of its column and row,
  float depth_start, depth_across, depth_down;  // over this one.
  float tangent;                                // Of the fan angle, per place. 0 for parallel rays.
  float from, to;                               // The bins of angles that the view stands for.
} ViewCoverage;

// How the rays of an irregular scan are binned by their angles.
typedef struct {
  int angles;  // The bins of a turn.
  int reach;
  float short_edge;   // The place where the detector's short side ends.
  float per_feather;  // 1 over the places from there to full coverage.
  float beyond_edge;  // The coverage beyond it.
} RayCoverage;

// The Fourier method spreads a sample over the cells within this distance along each axis, by a window of this shape.
#define GRIDDING_RADIUS 3
#define GRIDDING_BETA 12.2f

// Where a slice lands in a view of parallel rays. Slices count from the volume's middle.
typedef struct {
  float column, column_per_slice;            // Of the slice's middle.
  float row, row_per_slice, row_per_column;  // Of the slice at any column.
  float first_row, end_row;                  // The view counts between these.
} SliceView;

// The line on which a view's spectrum lies in that of a slice.
typedef struct {
  float step_z, step_x;          // The cells from one bin to the next.
  float per_step_z, per_step_x;  // 1 over each, and finite.
  int view;
} Spoke;

// The slices that the Fourier method takes at once.
typedef struct {
  int y, slices;  // The first, from the volume's middle, and how many.
  int pairs;      // Of slices that there is room for.
  int views;
  int length;            // Of a view's line.
  int reach;             // The last bin that is used.
  int cells_x, cells_z;  // Of a grid. Both are multiples of 4.
} SliceSlab;

END_STRUCTS
