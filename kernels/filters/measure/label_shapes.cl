// Adds up each label's surface and second moments, and lists the pixels that may be corners of its convex hull.
// A slot's value is the number of its label's record. Macros: those of label_bricks.cl.
#include "engines/labels/label_bricks.cl"
#include "filters/measure/label_shapes.h"
#include "filters/measure/wide_sums.cl"

// Indices count from the record's `origin`, which is the first corner of the label's box.
kernel void sum_shapes(Batch batch, Bricks bricks, global const LABEL_T* labels, global const uint* restrict surface,
                       global const Slot* restrict slots, global ShapeRecord* records, global uint* corners) {
  FOR_EACH_ITEM(item) {
    Key current = 0;
    global ShapeRecord* record = records;
    long3 origin = 0;
    ulong3 squares = 0, products = 0;
    ulong area = 0;
    uint found = 0;
#define ADD_SUMS                                                                           \
  add_wide(record->area, 2, area, 0);                                                      \
  add_wide(record->moments, 3, squares.x, 0), add_wide(record->moments + 3, 3, squares.y, 0);        \
  add_wide(record->moments + 6, 3, squares.z, 0), add_wide(record->moments + 9, 3, products.x, 0);   \
  add_wide(record->moments + 12, 3, products.y, 0), add_wide(record->moments + 15, 3, products.z, 0);
    FOR_EACH_ROW(item) FOR_EACH_PIXEL {
      const Key key = key_of(labels[index]);
      if (key == 0) continue;
      if (key != current) {
        ADD_SUMS
        current = key;
        record = records + value_of(slots, labels, bricks, key);
        origin = (long3)(record->origin[0], record->origin[1], record->origin[2]);
        squares = products = 0;
        area = 0;
      }
      const ulong3 place = convert_ulong3((long3)(x, y, z) - origin);
      squares += place * place;
      products += place * place.yzx;
      area += surface[index] / 2;
      found += surface[index] % 2;
    }
    ADD_SUMS
    if (found > 0) atomic_add(corners, found);
  }
}

// Each corner is its record's number and its pixel's index. They come in no set order.
kernel void list_corners(Batch batch, Bricks bricks, global const LABEL_T* labels, global const uint* restrict surface,
                         global const Slot* restrict slots, global uint2* restrict list, global uint* left) {
  FOR_EACH_ITEM(item) {
    FOR_EACH_ROW(item) FOR_EACH_PIXEL {
      if (surface[index] % 2 == 0 || key_of(labels[index]) == 0) continue;
      list[atomic_dec(left) - 1] = (uint2)(value_of(slots, labels, bricks, key_of(labels[index])), index);
    }
  }
}
