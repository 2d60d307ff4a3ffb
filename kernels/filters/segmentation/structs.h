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

// The lists of tiles in fast marching.
typedef struct {
  ARRAY(cl_uint, waiting, 2);  // How many of each colour.
  cl_uint chosen;              // How many the next launch of march_chosen takes.
  cl_uint colour;              // Theirs.
  cl_uint visits;              // Of all tiles so far.
} MarchState;

// What one iteration of an active contour finds. The maxima are the bits of floats.
typedef struct {
  cl_uint listed;   // The length of the list that it leaves.
  cl_uint counted;  // The pixels of the contour that it has updated.
  cl_uint fresh;    // Those that it has come to for the first time.
  cl_uint most_bend, most_pull, most_push;
  cl_uint squares_low, squares_high;  // The sum of the squared changes, in units of 1 / SQUARES_UNIT.
} ContourRecord;
#define SQUARES_UNIT 0x1p30F

END_STRUCTS
