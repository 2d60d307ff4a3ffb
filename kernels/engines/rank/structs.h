// The structs that the host passes to these kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// The tiles of one launch. A place in a tile is one integer, with a field for each axis and a guard bit above each.
typedef struct {
  cl_long weight_x, weight_y, weight_z, limit;  // Of a ball: see Element.
  int width, height, depth;                     // Of a tile's results.
  int radius_x, radius_y, radius_z;
  int across, down;  // How many tiles the part has along x and y.
  int first, end;    // The launch's tiles.
  int shift_y, shift_z;
  cl_uint guards;
  int entries;  // The pixels of a tile with its margins, rounded up to whole pages.
  int columns;  // The window's runs along y.
  int rank;
  int halvings;  // How often the pages are halved for a first row, before they are turned one by one.
  int unused;
} RankTiles;

END_STRUCTS
