// A stable radix sort of the slots of a table of labels. Each item counts the digits of a chunk of the order. The running
// sum of those counts, digit by digit, tells each chunk where its slots go.
//
// Macros: those of label_bricks.cl; CHUNK, the slots of an item.
#include "common/ordered.h"
#include "engines/labels/label_bricks.cl"
#include "engines/labels/running_sum.cl"

#define DROPPED 256

// A key as a number that is ordered as the labels are.
inline Key rising(Key key) {
  return ORDERED_BITS(key, (Key)1 << (8 * sizeof(Key) - 1), LABEL_IS_REAL, (LABEL_T)-1 < 0);
}

inline uint digit_of(SortPass pass, global const Slot* slots, global const LABEL_T* labels, uint slot) {
  const uint tag = slots[slot].tag, pixels = slots[slot].value;
  if (tag == 0 || pixels < pass.minimum_size) return DROPPED;
  return (pass.by_size ? ~pixels >> pass.shift : (uint)(rising(KEY_OF_TAG(tag)) >> pass.shift)) & 255;
}

// Runs its statement with each `slot` of the chunk.
#define FOR_EACH_SLOT(chunk)                                                   \
  for (uint i = chunk * CHUNK, end = min(i + CHUNK, pass.count), slot; \
       i < end && (slot = pass.is_first ? i : order[i], true); ++i)

kernel void count_digits(Batch batch, global uint* restrict counts, SortPass pass, global const Slot* restrict slots,
                         global const LABEL_T* restrict labels, global const uint* restrict order) {
  FOR_EACH_ITEM(chunk) {
    for (uint digit = 0; digit < 256; ++digit) counts[digit * pass.chunks + chunk] = 0;
    FOR_EACH_SLOT(chunk) {
      const uint digit = digit_of(pass, slots, labels, slot);
      if (digit != DROPPED) ++counts[digit * pass.chunks + chunk];
    }
  }
}

kernel void place_slots(Batch batch, global uint* restrict sorted, global uint* restrict places, SortPass pass,
                        global const Slot* restrict slots, global const LABEL_T* restrict labels,
                        global const uint* restrict order) {
  FOR_EACH_ITEM(chunk) FOR_EACH_SLOT(chunk) {
    const uint digit = digit_of(pass, slots, labels, slot);
    if (digit == DROPPED) continue;
    sorted[sum_before(places, 256 * pass.chunks, digit * pass.chunks + chunk)] = slot;
    ++places[digit * pass.chunks + chunk];
  }
}

// A dense table is in order already, but for its gaps. An item has a bit for each of 32 slots that is kept, and their count.
kernel void mark_slots(Batch batch, global uint* restrict bits, global uint* restrict counts, SortPass pass,
                       global const Slot* restrict slots) {
  FOR_EACH_ITEM(word) {
    uint kept = 0;
    for (uint slot = word * 32; slot < min(word * 32 + 32, pass.count); ++slot)
      kept |= (uint)(slots[slot].tag != 0 && slots[slot].value >= pass.minimum_size) << slot % 32;
    bits[word] = kept;
    counts[word] = popcount(kept);
  }
}

kernel void list_marked(Batch batch, global uint* restrict sorted, global const uint* restrict bits,
                        global const uint* restrict sums, uint words) {
  FOR_EACH_ITEM(slot) {
    const uint kept = bits[slot / 32], own = 1u << slot % 32;
    if (kept & own) sorted[sum_before(sums, words, slot / 32) + popcount(kept & (own - 1))] = slot;
  }
}

kernel void clear_values(Batch batch, global Slot* restrict slots) {
  FOR_EACH_ITEM(slot) slots[slot].value = 0;
}

kernel void number_slots(Batch batch, global Slot* restrict slots, global const uint* restrict order) {
  FOR_EACH_ITEM(place) slots[order[place]].value = place + 1;
}
