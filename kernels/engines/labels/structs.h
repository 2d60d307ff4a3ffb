// The structs that the host passes to these kernels. Both languages include this file.
#pragma once

#include "common/structs.h"

BEGIN_STRUCTS

// The items of one launch.
typedef struct {
  cl_uint first, end;
} Batch;

// How an image is cut into bricks, each of which is searched for labels on its own.
typedef struct {
  ARRAY(int, size, 3);
  ARRAY(int, side, 3);
  ARRAY(cl_uint, across, 2);  // Bricks along x and y.
  cl_uint last_slot;          // In a hashed table a power of two, less one.
  int dense;                  // Whether a label is the number of its own slot, and is not hashed.
} Bricks;

// An entry of the table of labels.
typedef struct {
  cl_uint tag, value;  // A free slot has the tag 0.
} Slot;

// What a search for labels has found.
typedef struct {
  // If they fill over half of a hashed table, long searches end, and the host tries again with a larger one. A dense
  // table counts only those that have a pixel which counts.
  cl_uint labels;
  cl_uint greatest, misses;  // For a dense table: the greatest of those or of any beyond it, and how often one beyond was met.
} Census;

// One pass of the radix sort of slots. A digit is a byte of a slot's key.
typedef struct {
  cl_uint count;         // Of the slots in the order so far.
  cl_uint chunks;        // The parts of that order, each of which is one item.
  cl_uint minimum_size;  // Slots of fewer pixels are dropped.
  int is_first;          // There is no order yet, so the slots are taken as they lie.
  int by_size;           // Whether the key is the falling size, and not the rising label.
  int shift;             // The digit's lowest bit.
} SortPass;

END_STRUCTS
