// A hash table of an image's labels. Macros: those of label_bricks.cl; OUT_T; KEEPS_LABELS, 0 or 1.
#include "filters/label_bricks.cl"

// It mirrors Census in src/filters/label_slots.cpp.
typedef struct {
  uint labels;  // Once they fill half the slots no more are taken, and the host tries again with a larger table.
  uint unfit;   // Whether a 64-bit label has no key.
} Census;

kernel void clear_slots(Batch batch, global Slot* restrict slots, global Census* restrict census) {
  FOR_EACH_ITEM(slot) {
    slots[slot].key = slots[slot].value = 0;
    if (slot == 0) census->labels = census->unfit = 0;
  }
}

inline void add_to(volatile global Slot* slots, volatile global Census* census, Bricks bricks, uint key, uint pixels) {
  if (key == 0) return;
  for (uint slot = first_slot(bricks, key), tries = 0; tries <= bricks.last_slot; ++tries) {
    uint there = slots[slot].key;
    if (there != key && census->labels > bricks.last_slot / 2 + 1) return;
    if (there == 0) {
      there = atomic_cmpxchg(&slots[slot].key, 0, key);
      if (there == 0) atomic_inc(&census->labels);
    }
    if (there == 0 || there == key) {
      if (pixels > 0) atomic_add(&slots[slot].value, pixels);
      return;
    }
    slot = (slot + 1) & bricks.last_slot;
  }
}

// With `border_axes` above 0, only the pixels at the ends of that many axes count.
kernel void count_labels(Batch batch, Bricks bricks, global const LABEL_T* restrict labels, volatile global Slot* slots,
                         volatile global Census* census, int border_axes) {
  FOR_EACH_ITEM(item) {
    uint current = 0, pixels = 0;
    FOR_EACH_PIXEL(item) {
      const uint key = key_of(labels[index]);
      if (sizeof(LABEL_T) == 8 && (LABEL_T)key != labels[index]) atomic_or(&census->unfit, 1);
      if (key == 0) continue;
      if (key != current) {
        add_to(slots, census, bricks, current, pixels);
        current = key;
        pixels = 0;
      }
      pixels += border_axes == 0 || x == 0 || x == bricks.size[0] - 1 ||
                (border_axes > 1 && (y == 0 || y == bricks.size[1] - 1)) ||
                (border_axes > 2 && (z == 0 || z == bricks.size[2] - 1));
    }
    add_to(slots, census, bricks, current, pixels);
  }
}

// Writes each label's value or, if it KEEPS_LABELS, the label itself where that value is not 0.
kernel void map_labels(Batch batch, global OUT_T* restrict out, Bricks bricks, global const LABEL_T* restrict labels,
                       global const Slot* restrict slots) {
  FOR_EACH_ITEM(item) {
    uint current = 0, value = 0;
    FOR_EACH_PIXEL(item) {
      const LABEL_T label = labels[index];
      const uint key = key_of(label);
      if (key != 0 && key != current) {
        value = value_of(slots, bricks, key);
        current = key;
      }
      out[index] = key == 0 || value == 0 ? 0 : KEEPS_LABELS ? (OUT_T)label : (OUT_T)value;
    }
  }
}
