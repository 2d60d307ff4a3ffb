// Measures each label. All sums are integers of several words, so they are exact and do not depend on the order of the
// atomics. A slot's value is the number of its label's record.
//
// Macros: those of label_bricks.cl; VALUE_T; VALUE_BITS, 32 or 64 for reals and 0 for integers.
#include "engines/labels/label_bricks.cl"
#include "filters/measure/wide_sums.cl"

// It mirrors Record in src/filters/measure/label_statistics.cpp. Numbers of several words begin with the lowest.
typedef struct {
  uint first[3], last[3], index_sums[3][2];
  uint least[2], greatest[2];  // As ordered() gives them.
  uint nans, sum[3], squares[4];
  long base;  // A value counts as the whole number value * 2^exponent - base, which is below 2^48.
  int exponent, is_finite;
} Record;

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

// An integer that is ordered as the values are. Only doubles use its low word.
inline ulong ordered(VALUE_T value) {
#if VALUE_BITS == 64
  return as_long(value) < 0 ? ~as_ulong(value) : as_ulong(value) | 1UL << 63;
#elif VALUE_BITS == 32
  return (ulong)(as_int(value) < 0 ? ~as_uint(value) : as_uint(value) | 1u << 31) << 32;
#else
  return (ulong)((uint)value ^ ((VALUE_T)-1 < 0 ? 1u << 31 : 0)) << 32;
#endif
}

// An item is a word. `first` and `least` start at the greatest number, and the rest at 0.
kernel void clear_records(Batch batch, global uint* restrict words) {
  FOR_EACH_ITEM(word) {
    const uint place = word % (sizeof(Record) / sizeof(uint));
    words[word] = place < 3 || place == 12 || place == 13 ? UINT_MAX : 0;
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
inline void add_extent(global Record* records, global const Slot* slots, global const LABEL_T* labels, Bricks bricks,
                       Extent extent) {
  if (extent.key == 0) return;
  global Record* record = records + value_of(slots, labels, bricks, extent.key);
#define ADD_AXIS(axis, name)                                                                                              \
  if (!goes_on(labels, bricks, extent, axis, extent.first.name - 1)) atomic_min(record->first + axis, extent.first.name); \
  if (!goes_on(labels, bricks, extent, axis, extent.last.name + 1)) atomic_max(record->last + axis, extent.last.name);    \
  add_wide(record->index_sums[axis], 2, extent.index_sums.name, 0);
  ADD_AXIS(0, x)
  ADD_AXIS(1, y)
  ADD_AXIS(2, z)
  if (extent.least <= extent.greatest) {
    atomic_min(record->least + 1, extent.least);
    atomic_max(record->greatest + 1, extent.greatest);
  }
  if (extent.nans > 0) atomic_add(&record->nans, extent.nans);
}

kernel void measure_extents(Batch batch, Bricks bricks, global const LABEL_T* labels, global const VALUE_T* values,
                            global const Slot* restrict slots, global Record* records, int has_values) {
  FOR_EACH_ITEM(item) {
    Extent extent = empty_extent(0);
    FOR_EACH_ROW(item) FOR_EACH_PIXEL {
      const Key key = key_of(labels[index]);
      if (key == 0) continue;
      if (key != extent.key) {
        add_extent(records, slots, labels, bricks, extent);
        extent = empty_extent(key);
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
    add_extent(records, slots, labels, bricks, extent);
  }
}

// An item is a record. It goes by the extremes' high words alone, since those of doubles get their low words with the sums.
kernel void find_scales(Batch batch, global Record* restrict records) {
  FOR_EACH_ITEM(item) {
    global Record* record = records + item;
    const uint low = record->least[1], high = record->greatest[1], sign = 1u << 31;
#if VALUE_BITS == 0
    record->base = (long)low - ((VALUE_T)-1 < 0 ? sign : 0);
    record->is_finite = 1;
#else
    const uint least = low >= sign ? low - sign : ~low, greatest = high >= sign ? high - sign : ~high;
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

inline void add_sums(global Record* record, Sums sums) {
  add_wide(record->sum, 3, sums.sum, 0);
  add_wide(record->squares, 4, sums.squares_low, sums.squares_high);
  if (VALUE_BITS != 64 || sums.least > sums.greatest) return;
  // The high words of the extremes are known by now.
  if (sums.least >> 32 == record->least[1]) atomic_min(record->least, (uint)sums.least);
  if (sums.greatest >> 32 == record->greatest[1]) atomic_max(record->greatest, (uint)sums.greatest);
}

kernel void sum_values(Batch batch, Bricks bricks, global const LABEL_T* labels, global const VALUE_T* values,
                       global const Slot* restrict slots, global Record* records) {
  const Sums none = {0, 0, 0, ULONG_MAX, 0};
  FOR_EACH_ITEM(item) {
    Key current = 0;
    uint number = 0;
    long base = 0;
    int exponent = 0, is_finite = 0;
    Sums sums = none;
    FOR_EACH_ROW(item) FOR_EACH_PIXEL {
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
