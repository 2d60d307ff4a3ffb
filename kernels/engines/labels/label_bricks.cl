// For kernels over label images. An item is a brick of pixels. It gathers in registers for as long as it meets only
// one label and the background, so it seldom needs the table or an atomic.
//
// Macros: RUN; LABEL_T; LABEL_IS_REAL; LABEL_IS_WIDE, 1 for types of 64 bits.
#pragma once
#include "engines/labels/structs.h"
#include "engines/labels/batch.cl"

// A key is a label's bits, and 0 for the background. Atomics have only 32 bits, so where keys are wider a slot's tag is
// not its key but one more than the index of a pixel that has it.
#if LABEL_IS_WIDE
typedef ulong Key;
#define TAG_OF(key, index) ((index) + 1)
#define KEY_OF_TAG(tag) key_of(labels[(tag) - 1])
#else
typedef uint Key;
#define TAG_OF(key, index) (key)
#define KEY_OF_TAG(tag) (tag)
#endif

inline Key key_of(LABEL_T label) {
#if !LABEL_IS_REAL
  return (Key)label;
#elif LABEL_IS_WIDE
  return label < 0 || label > 0 ? as_ulong(label) : 0;
#else
  return label < 0 || label > 0 ? as_uint(label) : 0;
#endif
}

inline uint first_slot(Bricks bricks, Key key) {
#if LABEL_IS_WIDE
  return (uint)(key * 0x9e3779b97f4a7c15UL >> 32) >> clz(bricks.last_slot);
#else
  return key * 0x9e3779b9u >> clz(bricks.last_slot);
#endif
}

// For a key that is in the table.
inline uint value_of(global const Slot* slots, global const LABEL_T* labels, Bricks bricks, Key key) {
  if (bricks.dense) return slots[key].value;
  uint slot = first_slot(bricks, key);
  while (slots[slot].tag != 0 && KEY_OF_TAG(slots[slot].tag) != key) slot = (slot + 1) & bricks.last_slot;
  return slots[slot].value;
}

inline int3 corner_of(Bricks bricks, uint item) {
  const uint rest = item / bricks.across[0], z = rest / bricks.across[1];
  return (int3)((int)(item - rest * bricks.across[0]) * bricks.side[0],
                (int)(rest - z * bricks.across[1]) * bricks.side[1], (int)z * bricks.side[2]);
}

// Runs its statement with y, z and the `start` in the image of each of the brick's rows.
#define FOR_EACH_ROW(item)                                                              \
  const int3 corner = corner_of(bricks, item);                                          \
  const int3 end = min(corner + (int3)(bricks.side[0], bricks.side[1], bricks.side[2]), \
                       (int3)(bricks.size[0], bricks.size[1], bricks.size[2]));         \
  for (uint z = corner.z; z < end.z; ++z)                                               \
    for (uint y = corner.y, start = (z * bricks.size[1] + y) * bricks.size[0] + corner.x; y < end.y; \
         ++y, start += bricks.size[0])

// Whether `count` pixels of a column, at most eight, are all background. Their loads are under way together, and leave
// them in the cache.
inline bool is_empty_column(global const LABEL_T* first, uint stride, uint count) {
  Key all = 0;
  UNROLL_INNER for (uint i = 0; i < 8; ++i) all |= key_of(first[min(i, count - 1) * stride]);
  return all == 0;
}

// The same, but a GPU, whose bricks are columns, passes over stretches of background.
#define FOR_EACH_LABELLED_ROW(item)                                                                           \
  FOR_EACH_ROW(item)                                                                                          \
  if (RUN == 1 && (y - corner.y) % 8 == 0 && is_empty_column(labels + start, bricks.size[0], end.y - y)) \
    y += 7, start += 7 * bricks.size[0];                                                                      \
  else

// Within either: with x, and the pixel's `index` in the image.
#define FOR_EACH_PIXEL for (uint x = corner.x, index = start; x < end.x; ++x, ++index)

// A CPU's bricks have rows of 16. Most hold only the background and the label met last, and are done as one vector.
#define ROW_IS_VECTOR (RUN > 1 && end.x - corner.x == 16)
typedef JOIN(LABEL_T, 16) __attribute__((aligned(sizeof(LABEL_T)))) StoredLabels;

inline int count_of(int16 flags) {
  const int8 eight = flags.lo + flags.hi;
  const int4 four = eight.lo + eight.hi;
  return -(four.x + four.y + four.z + four.w);
}

// Flags the row's pixels that are not background, and returns whether they all have `label`.
inline bool holds_only(global const LABEL_T* row, LABEL_T label, int16* found) {
  const JOIN(LABEL_T, 16) labels = *(global const StoredLabels*)row;
  *found = convert_int16(labels != (LABEL_T)0);
  return count_of(*found & convert_int16(labels != label)) == 0;
}
