// A table of an image's labels. Macros: those of label_bricks.cl; OUT_T.
#include "engines/labels/structs.h"
#include "engines/labels/label_bricks.cl"

kernel void clear_slots(Batch batch, global Slot* restrict slots, global Census* restrict census) {
  FOR_EACH_ITEM(slot) {
    slots[slot].tag = slots[slot].value = 0;
    if (slot == 0) census->labels = census->greatest = census->misses = 0;
  }
}

// The pixel at `index` has the key. For a dense table, `noted` gathers the census.
inline void add_to(volatile global Slot* slots, volatile global Census* census, global const LABEL_T* labels,
                   Bricks bricks, Key key, uint index, uint pixels, uint3* noted) {
  if (key == 0) return;
  if (bricks.dense) {
    if (key > bricks.last_slot) {
      *noted = (uint3)(noted->x, max(noted->y, convert_uint_sat(key)), noted->z + 1);
      return;
    }
    slots[key].tag = 1;
    if (pixels > 0 && atomic_add(&slots[key].value, pixels) == 0) *noted = (uint3)(noted->x + 1, max(noted->y, (uint)key), noted->z);
    return;
  }
  for (uint slot = first_slot(bricks, key), tries = 0; tries <= bricks.last_slot; ++tries) {
    if (tries % 16 == 15 && atomic_or(&census->labels, 0) > bricks.last_slot / 2 + 1) return;
    const uint there = atomic_cmpxchg(&slots[slot].tag, 0, TAG_OF(key, index));
    if (there == 0) atomic_inc(&census->labels);
    if (there == 0 || KEY_OF_TAG(there) == key) {
      if (pixels > 0) atomic_add(&slots[slot].value, pixels);
      return;
    }
    slot = (slot + 1) & bricks.last_slot;
  }
}

// Whether an index is at an end of the axis that counts. `faces` has two bits per axis, for its first and last pixels.
inline bool on_face(Bricks bricks, int faces, int axis, uint i) {
  return (i == 0 && (faces >> 2 * axis & 1)) || (i == bricks.size[axis] - 1 && (faces >> 2 * axis & 2));
}

// Only the pixels on those faces count, or all if `faces` is negative.
kernel void count_labels(Batch batch, Bricks bricks, global const LABEL_T* restrict labels, volatile global Slot* slots,
                         volatile global Census* census, int faces) {
  FOR_EACH_ITEM(item) {
    LABEL_T current = 0;
    uint pixels = 0, met_at = 0;
    uint3 noted = 0;
    FOR_EACH_LABELLED_ROW(item) {
      int16 found;
      if (ROW_IS_VECTOR && faces < 0 && holds_only(labels + start, current, &found)) {
        pixels += count_of(found);
        continue;
      }
      const bool all_count = faces < 0 || on_face(bricks, faces, 1, y) || on_face(bricks, faces, 2, z);
      FOR_EACH_PIXEL {
        const LABEL_T label = labels[index];
        if (key_of(label) == 0) continue;
        if (label != current) {
          add_to(slots, census, labels, bricks, key_of(current), met_at, pixels, &noted);
          current = label;
          met_at = index;
          pixels = 0;
        }
        pixels += all_count || on_face(bricks, faces, 0, x);
      }
    }
    add_to(slots, census, labels, bricks, key_of(current), met_at, pixels, &noted);
    if (noted.x > 0) atomic_add(&census->labels, noted.x);
    if (noted.y > 0) atomic_max(&census->greatest, noted.y);
    if (noted.z > 0) atomic_add(&census->misses, noted.z);
  }
}

// Replaces each of the tags with its key.
kernel void keys_of_tags(Batch batch, global ulong* restrict tags, global const LABEL_T* restrict labels) {
  FOR_EACH_ITEM(item) tags[item] = KEY_OF_TAG(tags[item]);
}

typedef JOIN(OUT_T, 16) __attribute__((aligned(sizeof(OUT_T)))) StoredResults;

// Writes each label's value or, if it `keeps_labels`, the label itself where that value is not 0.
kernel void map_labels(Batch batch, global OUT_T* restrict out, Bricks bricks, global const LABEL_T* restrict labels,
                       global const Slot* restrict slots, int keeps_labels) {
  FOR_EACH_ITEM(item) {
    LABEL_T current = 0;
    OUT_T result = 0;
    FOR_EACH_ROW(item) {
      int16 found;
      if (ROW_IS_VECTOR && holds_only(labels + start, current, &found)) {
        const JOIN(OUT_T, 16) zero = 0;
        *(global StoredResults*)(out + start) = JOIN(JOIN(convert_, OUT_T), 16)(found) != zero ? zero + result : zero;
        continue;
      }
      if (RUN > 1 && bricks.dense && !keeps_labels) {  // Where labels change at every step, this has no branch to miss.
        FOR_EACH_PIXEL out[index] = (OUT_T)slots[key_of(labels[index])].value;
        const LABEL_T last = labels[start + end.x - corner.x - 1];
        if (key_of(last) != 0) current = last, result = (OUT_T)slots[key_of(last)].value;
        continue;
      }
      FOR_EACH_PIXEL {
        const LABEL_T label = labels[index];
        if (key_of(label) != 0 && label != current) {
          const uint value = value_of(slots, labels, bricks, key_of(label));
          result = keeps_labels && value != 0 ? (OUT_T)label : (OUT_T)value;
          current = label;
        }
        out[index] = key_of(label) != 0 ? result : 0;
      }
    }
  }
}
