// Where a launch finds pixels, by their place from a corner of its own. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

typedef struct {
  cl_long origin, along_x, along_y, along_z;  // In values: where the corner is or would be, and the steps from it.
  int low_x, low_y, low_z;                    // The first place that is held,
  int high_x, high_y, high_z;                 // and the last.
} PartView;

END_STRUCTS

#ifndef __cplusplus
// Where a row's place 0 is. The edge's rows repeat.
#define ROW_IN(view, y, z) \
  ((view).origin + clamp(y, (view).low_y, (view).high_y) * (view).along_y + clamp(z, (view).low_z, (view).high_z) * (view).along_z)
#define COLUMN_IN(view, x) (clamp(x, (view).low_x, (view).high_x) * (view).along_x)
#endif
