// What the host and label_shapes.cl know of a label. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// Numbers of several words begin with the lowest.
typedef struct {
  ARRAY(cl_long, origin, 3);
  ARRAY(cl_uint, area, 2);
  ARRAY(cl_uint, moments, 18);  // The sums of xx, yy, zz, xy, yz and zx, in three words each.
} ShapeRecord;

END_STRUCTS
