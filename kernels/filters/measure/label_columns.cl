// Turns the labels' records into the columns of src/filters/measure/label_columns.hpp. It takes doubles.
//
// Macro: RUN.
#include "engines/labels/batch.cl"
#include "filters/measure/label_measures.h"

inline long label_of_key(ulong key, int kind, int is_wide) {
  if (kind == double_number) return (long)as_double(key);
  if (kind == float_number) return (long)as_float((uint)key);
  return kind == signed_number && !is_wide ? (int)key : (long)key;
}

inline double mean_index(global const PlaceRecord* place, global const ColumnGrid* grid, int axis) {
  return grid->start[axis] + number_of_words(0, place->index_sums[2 * axis + 1], place->index_sums[2 * axis]) / place->size;
}

// An item is a row, or the padding after the last. Without values, `value_kind` is negative.
kernel void finish_columns(Batch batch, global long* out, uint rows, int columns, global const PlaceRecord* restrict places,
                           global const ValueRecord* restrict records, global const RankSearch* searches,
                           global const ulong* shares, int percentiles, global const ColumnGrid* restrict grid, int axes,
                           int label_kind, int is_wide, int value_kind, int skips_nan) {
  const long apart = rows + 1L;
#define WHOLE(column) out[(column) * apart + row]
#define REAL(column) ((global double*)out)[(column) * apart + row]
  FOR_EACH_ITEM(row) {
    if (row == rows) {
      for (int column = 0; column < columns; ++column) WHOLE(column) = 0;
      continue;
    }
    global const PlaceRecord* place = places + row;
    WHOLE(0) = label_of_key(place->key, label_kind, is_wide);
    WHOLE(1) = place->size;
    REAL(2) = place->size * grid->pixel_size;
    const double x = mean_index(place, grid, 0), y = mean_index(place, grid, 1), z = mean_index(place, grid, 2);
    for (int axis = 0; axis < axes; ++axis) {
      global const double* steps = grid->to_point + 3 * axis;
      REAL(3 + axis) = grid->origin[axis] + steps[0] * x + steps[1] * y + steps[2] * z;
      WHOLE(3 + axes + axis) = grid->start[axis] + place->first[axis];
      WHOLE(3 + 2 * axes + axis) = grid->start[axis] + place->last[axis];
    }
    if (value_kind < 0) continue;
    WHOLE(columns - 1) = measure_values(&REAL(3 + 3 * axes), apart, records + row, place->size, value_kind, skips_nan);
    for (int i = 0; i < percentiles; ++i) {
      REAL(8 + 3 * axes + i) = percentile_of(searches + 2 * ((long)row * percentiles + i), shares[i], place->size,
                                             records[row].nans, value_kind, skips_nan);
    }
  }
}
