// The structs that the host passes to these kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// Where the values of a pass lie in a buffer.
typedef struct {
  cl_long origin, along, second,
      third;  // In values: the first, and the steps along the axis and the launch's last two.
} SlidingStrides;

// One pass of a sliding window along an axis.
typedef struct {
  SlidingStrides in, out, totals;
  ARRAY(cl_long, first,
        3);  // The pixel at the output's origin. The input's origin is where that pixel's window begins.
  int axis, components;
  int across;       // What the launch's first axis covers.
  int low, high;    // The first and last place along the axis that the input holds.
  int begin, end;   // The places to write.
  int length;       // Of the window.
  int covered;      // How much of the middle the totals stand for,
  int total_count;  // and how many of them.
  int beyond;       // How many more times both edge pixels count, for a window that is longer than the image.
  int unused;
} SlidingPass;

// A part of an element: a patch of offsets in the plane, at some distances along z.
typedef struct {
  int dx, dy, dz;   // The first of them.
  int has_squares;  // Whether any of its places is a square's.
  int number;       // From 1 on, the output holds the extremes of the earlier bands.
  int first_four;   // Of its places.
  cl_uint levels;   // A bit for each that has places.
} SlidingBand;

// A ball over a mask. All places count from the output's first pixel.
typedef struct {
  cl_long weight_x, weight_y, weight_z, limit;  // See Element.
  cl_long slice;                                // The stride along z of both arrays between the passes,
  int pitch;                                    // and along y.
  int radius_x, radius_y, radius_z;
  int first_y, last_y, first_z, last_z;  // The rows and slices of the input that matter.
  int width, height, depth;              // Of the output.
  int words, margin;                     // In a row of bits, and how many of them lie before the output.
  int items_per_line;
} MaskBall;

END_STRUCTS
