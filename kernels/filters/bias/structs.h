// The structs that the host passes to N4's kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// Logarithms that span less are all alike, and have no histogram to sharpen.
#define FLAT_RANGE 1e-5f

// Consecutive slices that lie in one span of the spline, and so depend on the same four planes of control points.
typedef struct {
  int first, end, span;
} SliceRun;

// The entries of a matrix's row that are not 0: the columns from `first` to just below `end`, whose values begin at `at`.
typedef struct {
  int first, end, at;
} MatrixRow;

// The sizes of one level. Lengths in the image count vectors of pixels.
typedef struct {
  cl_long plane;
  cl_long strands;  // The plane times the runs.
  int width, row;   // A row in pixels, and padded in vectors.
  int controls_x, controls_y;
  int level;
} SplineShape;

// How the fit stands after an iteration.
typedef struct {
  float least, range;  // Of the logarithms.
  float pixels;        // That take part.
  float change;        // Of the field, as a coefficient of variation.
  int iterations;      // Of this level.
  int ended_level;     // The last that has converged. The kernels of its further iterations do nothing.
} BiasState;

END_STRUCTS
