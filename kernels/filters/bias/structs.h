// The structs that the host passes to N4's kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// Consecutive slices that lie in one span of the spline, and so depend on the same four planes of control points.
typedef struct {
  int first, end, span;
} SliceRun;

// The entries of a matrix's row that are not 0: the columns from `first` to just below `end`, whose values begin at `at`.
typedef struct {
  int first, end, at;
} MatrixRow;

// An array of [outer][columns][inner] times a matrix along its middle axis, which gives [outer][rows][inner].
typedef struct {
  cl_long inner, items;
  int columns, rows;
} AxisProduct;

END_STRUCTS
