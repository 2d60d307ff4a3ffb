// The structs that the host passes to these kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// What is done to each pixel of a frame.
typedef struct {
  int counts;  // Or else line integrals.
  int first_x, first_y, bin_x, bin_y;
  float outlier;
  float zinger;  // By how much transmission it stands out. 0: none are replaced.
} PixelCorrection;

END_STRUCTS
