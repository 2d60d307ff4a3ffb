// Measures each label. All sums are integers of several words, so they are exact and do not depend on the order of the
// atomics. A slot's value is the number of its label's record.
//
// Macros: those of label_values.cl.
#include "filters/measure/label_values.cl"
#include "filters/measure/wide_sums.cl"

#if VALUE_BITS == 64
typedef double Real;
#else
typedef float Real;
#endif

// Two factors, since one could lie beyond the range of the type.
inline long scaled(Real value, int exponent) {
#if VALUE_BITS == 64
#define POWER_OF_2(n) as_double((long)((n) + 1023) << 52)
#else
#define POWER_OF_2(n) as_float(((n) + 127) << 23)
#endif
  return (long)(value * POWER_OF_2(exponent / 2) * POWER_OF_2(exponent - exponent / 2));
}

// An item is a row of the table, whose slot is in `order` if the labels have gaps.
kernel void begin_records(Batch batch, global PlaceRecord* restrict places, global ValueRecord* restrict records,
                          global Slot* restrict slots, global const LABEL_T* restrict labels, global const uint* order,
                          int has_gaps, int is_dense, int is_plane, int has_values) {
  FOR_EACH_ITEM(row) {
    const uint slot = has_gaps ? order[row] : row + 1;
    const uint2 key = as_uint2((ulong)(is_dense ? slot : KEY_OF_TAG(slots[slot].tag)));
    // Each record is one vector, so that it is written at once.
    ((global uint16*)places)[row] = (uint16)(key, slots[slot].value, (uint2)UINT_MAX, is_plane ? 0 : UINT_MAX, (uint2)0, (uint8)0);
    if (has_values) ((global uint16*)records)[row] = (uint16)((uint2)UINT_MAX, (uint2)0, (uint4)0, (uint8)0);
    slots[slot].value = row;
  }
}

typedef struct {
  Key key;
  uint least, greatest, nans;
  uint3 first, last;
  ulong3 index_sums;
} Extent;

inline Extent empty_extent(Key key) {
  const Extent extent = {key, UINT_MAX, 0, 0, (uint3)UINT_MAX, (uint3)0, (ulong3)0};
  return extent;
}

// Whether the pixel at an index along one axis, and otherwise at the extent's last corner, has its label.
inline bool goes_on(global const LABEL_T* labels, Bricks bricks, Extent extent, int axis, uint i) {
  const uint x = axis == 0 ? i : extent.last.x, y = axis == 1 ? i : extent.last.y, z = axis == 2 ? i : extent.last.z;
  return i < bricks.size[axis] && key_of(labels[(z * bricks.size[1] + y) * bricks.size[0] + x]) == extent.key;
}

// Where the label goes on, another brick has a farther end to add, and looking is cheaper than an atomic.
inline void add_extent(global PlaceRecord* places, global ValueRecord* records, global const Slot* slots,
                       global const LABEL_T* labels, Bricks bricks, Extent extent) {
  if (extent.key == 0) return;
  const uint row = value_of(slots, labels, bricks, extent.key);
  global PlaceRecord* place = places + row;
  global ValueRecord* record = records + row;
#define ADD_AXIS(axis, name)                                                                                             \
  if (!goes_on(labels, bricks, extent, axis, extent.first.name - 1)) atomic_min(place->first + axis, extent.first.name); \
  if (!goes_on(labels, bricks, extent, axis, extent.last.name + 1)) atomic_max(place->last + axis, extent.last.name);    \
  add_wide(place->index_sums + 2 * axis, 2, extent.index_sums.name, 0);
  ADD_AXIS(0, x)
  ADD_AXIS(1, y)
  if (bricks.size[2] > 1) {
    ADD_AXIS(2, z)
  }
  if (extent.least <= extent.greatest) {
    atomic_min(record->least + 1, extent.least);
    atomic_max(record->greatest + 1, extent.greatest);
  }
  if (extent.nans > 0) atomic_add(&record->nans, extent.nans);
}

// Adds the flagged pixels of the 16 from `first` on. One sum gives both their bits and the sum of their places.
inline void extend_by_row(Extent* extent, uint3 first, int16 found) {
  const int16 lanes = (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const uint both = -count_of(select((int16)0, (int16)1 << lanes | lanes << 16, found)), bits = both & 0xffff;
  if (bits == 0) return;
  extent->first = min(extent->first, first + (uint3)(31 - clz(bits & -bits), 0, 0));
  extent->last = max(extent->last, first + (uint3)(31 - clz(bits), 0, 0));
  extent->index_sums += convert_ulong3(first) * (ulong)popcount(bits) + (ulong3)((ulong)(both >> 16), 0UL, 0UL);
}

kernel void measure_extents(Batch batch, Bricks bricks, global const LABEL_T* labels, global const VALUE_T* values,
                            global const Slot* restrict slots, global PlaceRecord* places, global ValueRecord* records,
                            int has_values) {
  FOR_EACH_ITEM(item) {
    Extent extent = empty_extent(0);
    LABEL_T label = 0;
    FOR_EACH_LABELLED_ROW(item) {
      int16 found;
      if (ROW_IS_VECTOR && !has_values && holds_only(labels + start, label, &found)) {
        extend_by_row(&extent, (uint3)(corner.x, y, z), found);
        continue;
      }
      FOR_EACH_PIXEL {
        const Key key = key_of(labels[index]);
        if (key == 0) continue;
        if (key != extent.key) {
          add_extent(places, records, slots, labels, bricks, extent);
          extent = empty_extent(key), label = labels[index];
        }
        const uint3 place = (uint3)(x, y, z);
        extent.first = min(extent.first, place);
        extent.last = max(extent.last, place);
        extent.index_sums += convert_ulong3(place);
        if (!has_values) continue;
        const VALUE_T value = values[index];
        if (value == value) {
          extent.least = min(extent.least, (uint)(ordered(value) >> 32));
          extent.greatest = max(extent.greatest, (uint)(ordered(value) >> 32));
        } else {
          ++extent.nans;
        }
      }
    }
    add_extent(places, records, slots, labels, bricks, extent);
  }
}

// An item is a record. It goes by the extremes' high words alone, since those of doubles get their low words with the sums.
kernel void find_scales(Batch batch, global ValueRecord* restrict records) {
  FOR_EACH_ITEM(item) {
    global ValueRecord* record = records + item;
    const uint low = record->least[1], high = record->greatest[1], sign = 1u << 31;
#if VALUE_BITS == 0
    record->base = (long)low - ((VALUE_T)-1 < 0 ? sign : 0);
    record->is_finite = 1;
#else
    const uint least = UNORDERED_BITS(low, sign, 1, 1), greatest = UNORDERED_BITS(high, sign, 1, 1);
    const int bias = VALUE_BITS == 64 ? 1023 : 127;
    const int power = max(least & ~sign, greatest & ~sign) >> (VALUE_BITS == 64 ? 20 : 23);
    record->is_finite = power <= 2 * bias;
    if (power > 2 * bias) continue;
    record->exponent = 46 - (max(power, 1) - bias);
#if VALUE_BITS == 64
    record->base = scaled(as_double((ulong)least << 32 | (least >= sign ? UINT_MAX : 0)), record->exponent);
#else
    record->base = scaled(as_float(least), record->exponent);
#endif
#endif
  }
}

typedef struct {
  ulong sum, squares_low, squares_high;
  ulong least, greatest;  // Of doubles, as ordered() gives them.
} Sums;

inline void add_sums(global ValueRecord* record, Sums sums) {
  add_wide(record->sum, 3, sums.sum, 0);
  add_wide(record->squares, 4, sums.squares_low, sums.squares_high);
  if (VALUE_BITS != 64 || sums.least > sums.greatest) return;
  // The high words of the extremes are known by now.
  if (sums.least >> 32 == record->least[1]) atomic_min(record->least, (uint)sums.least);
  if (sums.greatest >> 32 == record->greatest[1]) atomic_max(record->greatest, (uint)sums.greatest);
}

kernel void sum_values(Batch batch, Bricks bricks, global const LABEL_T* labels, global const VALUE_T* values,
                       global const Slot* restrict slots, global ValueRecord* records) {
  const Sums none = {0, 0, 0, ULONG_MAX, 0};
  FOR_EACH_ITEM(item) {
    Key current = 0;
    uint number = 0;
    long base = 0;
    int exponent = 0, is_finite = 0;
    Sums sums = none;
    FOR_EACH_LABELLED_ROW(item) FOR_EACH_PIXEL {
      const Key key = key_of(labels[index]);
      if (key == 0) continue;
      if (key != current) {
        add_sums(records + number, sums);
        current = key;
        number = value_of(slots, labels, bricks, key);
        base = records[number].base, exponent = records[number].exponent, is_finite = records[number].is_finite;
        sums = none;
      }
      const VALUE_T value = values[index];
#if VALUE_BITS == 0
      const ulong whole = value - base;
#else
      // The sums of a label with an infinity follow from its extremes. NaN adds nothing.
      const ulong whole = !is_finite || value != value ? 0 : scaled(value, exponent) - base;
#endif
      const ulong square = whole * whole;
      sums.sum += whole;
      sums.squares_low += square;
      sums.squares_high += (sums.squares_low < square) + (VALUE_BITS == 0 ? 0 : mul_hi(whole, whole));
      if (VALUE_BITS == 64 && value == value) {
        sums.least = min(sums.least, ordered(value));
        sums.greatest = max(sums.greatest, ordered(value));
      }
    }
    add_sums(records + number, sums);
  }
}
