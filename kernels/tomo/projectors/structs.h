// The structs that the host passes to these kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// The views and the voxels of one launch of a backprojector.
typedef struct {
  int first_view, views;
  int accumulate;  // 0 for the first views, which overwrite the volume.
  int x, y, z;     // The first voxel of the launch's first block. Blocks are laid over the whole volume.
  int limits;      // Of the field of view. Blocks beyond one of them get no views.
} ViewBatch;

// The pixels whose rays are recorded.
typedef struct {
  int column, row, view;
  int columns, rows, views;
} RecordedPixels;

// The tiles of rays that one launch projects.
typedef struct {
  int first_row, first_view;  // Of the launch, whose groups go by column, then view, then row.
  int adds;
} RayTiles;

END_STRUCTS
