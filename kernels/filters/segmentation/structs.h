// The structs that the host passes to these kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// The lines of one pass of the distance transform.
typedef struct {
  cl_uint stride;  // The pixels between neighbours on a line, which is also how many lines lie side by side.
  cl_uint strips;
  cl_uint bundle, bundles;  // So many strips are finished together, while the cache still holds their pixels.
  int length, blocks;
  float scale;  // From the input's squared units to those of this axis.
} DistanceLines;

// How an image lies in the arrays of a flood: with a wall after each row and slice, and rows of wall at both ends.
typedef struct {
  cl_uint width, height, depth;  // Of the image.
  cl_uint row, slice_rows;       // The same for width and height, with the walls.
  cl_uint lead_rows;
} FloodLayout;

END_STRUCTS
