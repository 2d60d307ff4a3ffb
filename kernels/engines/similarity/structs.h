// The table of double4 that the host passes to the kernels of similarity.cl. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// A map takes four rows: the three columns of its matrix, and then a point. A space is a map from physical points to
// indices, whose point is the origin, and then the index of its first pixel.
enum {
  ROW_TO_POINT = 0,   // A map, from a sample's position.
  ROW_GRID = 4,       // The first index of the samples' grid.
  ROW_MOVING = 5,     // A space.
  ROW_BOUNDS = 10,    // The least index that is inside the moving image, and the least that is beyond it.
  ROW_REACH = 12,     // Half of its spacing.
  ROW_TO_OBJECT = 13, // A map, from the world to the mask's own points.
  ROW_MASK = 17,      // A space.
  ROW_SPLINE = 22,    // A space.
  ROW_BINS = 27,      // The factor and the shift from a moving value to its bin, and the least and the greatest value.
  ROW_MAPS = 28       // The linear transforms, in turn.
};

// Consecutive samples that depend on the same control points, the first of which is at `cell`.
typedef struct {
  int first, end, cell;
} CellRun;

END_STRUCTS
