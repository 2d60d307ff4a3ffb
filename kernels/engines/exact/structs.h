// The tables of double4 that the host passes to this folder's kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// A map takes four rows: the three columns of its matrix, and then a point. A space is the map from physical points to
// indices, whose point is the origin, and then these rows.
enum {
  SPACE_FIRST = 4,  // The index of the first pixel.
  SPACE_LOW,        // The least index that is inside,
  SPACE_HIGH,       // and the least that is beyond.
  SPACE_ROWS
};

// Each table begins with a grid, whose pixels the work goes through, and with the image that is sampled.
enum {
  ROW_TO_POINT = 0,  // A map, from the grid's indices.
  ROW_GRID = 4,      // Its first index.
  ROW_IMAGE,         // A space.
  ROW_OWN = ROW_IMAGE + 7
};

// The rest of that of similarity.cl.
enum {
  ROW_REACH = ROW_OWN,  // Half of the image's spacing.
  ROW_BINS,             // The factor and the shift from a moving value to its bin, and the least and the greatest value.
  ROW_TO_OBJECT,        // A map, from the world to the mask's own points.
  ROW_MASK = ROW_TO_OBJECT + 4,  // A space.
  ROW_SPLINE = ROW_MASK + 7,     // A space.
  ROW_MAPS = ROW_SPLINE + 7      // The linear transforms, in turn.
};

// The rest of that of warping.cl.
enum {
  ROW_VALUES = ROW_OWN,  // The value outside the image, and the least and the greatest output.
  ROW_CUTOFF,            // How far a vote reaches.
  ROW_FIELD,             // A space.
  WARPING_ROWS = ROW_FIELD + 7
};

// The weight of a tap is a Chebyshev series of so many terms.
enum { SERIES_TERMS = 16 };
enum { MOST_TAPS = 24 };

// Consecutive samples that depend on the same control points, the first of which is at `cell`.
typedef struct {
  int first, end, cell;
} CellRun;

END_STRUCTS
