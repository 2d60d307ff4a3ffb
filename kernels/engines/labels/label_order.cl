// A stable radix sort of the slots of a table of labels. Each item counts the digits of a chunk of the order. The running
// sum of those counts, digit by digit, tells each chunk where its slots go.
//
// Macros: those of label_bricks.cl; CHUNK, the slots of an item; SPAN, the counts that an item adds up.
#include "engines/labels/label_bricks.cl"

#define DROPPED 256

// A key as a number that is ordered as the labels are.
inline Key rising(Key key) {
  const Key sign = (Key)1 << (8 * sizeof(Key) - 1);
  if (LABEL_IS_REAL) return key >= sign ? ~key : key | sign;
  return (LABEL_T)-1 < 0 ? key ^ sign : key;
}

inline uint digit_of(SortPass pass, global const Slot* slots, global const LABEL_T* labels, uint slot) {
  const uint tag = slots[slot].tag, pixels = slots[slot].value;
  if (tag == 0 || pixels < pass.minimum_size) return DROPPED;
  if (pass.shift < 0) return 0;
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

kernel void sum_spans(Batch batch, global uint* restrict sums, global const uint* restrict counts, uint length) {
  FOR_EACH_ITEM(span) {
    uint sum = 0;
    for (uint i = span * SPAN; i < min((span + 1) * SPAN, length); ++i) sum += counts[i];
    sums[span] = sum;
  }
}

// Replaces each count with the sum of those before it. `starts` has that sum for each span. If there is only one span,
// it gets the total instead.
kernel void run_sums(Batch batch, global uint* restrict counts, global uint* restrict starts, uint length) {
  FOR_EACH_ITEM(span) {
    uint sum = span == 0 ? 0 : starts[span];
    for (uint i = span * SPAN; i < min((span + 1) * SPAN, length); ++i) {
      const uint count = counts[i];
      counts[i] = sum;
      sum += count;
    }
    if (length <= SPAN) starts[0] = sum;
  }
}

kernel void place_slots(Batch batch, global uint* restrict sorted, global uint* restrict places, SortPass pass,
                        global const Slot* restrict slots, global const LABEL_T* restrict labels,
                        global const uint* restrict order) {
  FOR_EACH_ITEM(chunk) FOR_EACH_SLOT(chunk) {
    const uint digit = digit_of(pass, slots, labels, slot);
    if (digit != DROPPED) sorted[places[digit * pass.chunks + chunk]++] = slot;
  }
}

kernel void clear_values(Batch batch, global Slot* restrict slots) {
  FOR_EACH_ITEM(slot) slots[slot].value = 0;
}

kernel void number_slots(Batch batch, global Slot* restrict slots, global const uint* restrict order) {
  FOR_EACH_ITEM(place) slots[order[place]].value = place + 1;
}
