// For a CPU of few cores. One work-item fills the marked objects of a mask, a word at a time. Unlike a forest, it never
// looks at the other objects. Macros: RUN; FULL, 1 if edges and corners connect too.
#include "engines/labels/mask_words.cl"

// The runs of `open` that hold a bit of `set`.
INLINE uint whole_runs(uint set, uint open) {
  set |= ((open + set) ^ open) & open;
  UNROLL for (int shift = 1; shift < 32; shift *= 2) {
    set |= open & set >> shift;
    open &= open >> shift;
  }
  return set;
}

// `due` has the pixels that are reached but not yet filled, which are the marks at first. `open` loses the filled ones.
// Each word that is due and not after `first` is on the stack once.
kernel void follow_marks(global uint* restrict filled, global uint* restrict stack, Layout mask, global uint* restrict open,
                         global uint* restrict due) {
  for (uint word = 0; word < mask.words; ++word) filled[word] = 0;
  for (uint first = 0; first < mask.words; ++first) {
    uint height = due[first] != 0;
    stack[0] = first;
    while (height > 0) {
      const uint word = stack[--height], runs = whole_runs(due[word], open[word]);
      const int3 place = place_of(mask, word);
      due[word] = 0;
      open[word] &= ~runs;
      filled[word] |= runs;
#define REACH(at, bits)                                  \
  {                                                      \
    const uint fresh = open[at] & (bits);                \
    stack[height] = at;                                  \
    height += (fresh != 0) & (due[at] == 0) & (at <= first); \
    due[at] |= fresh;                                    \
  }
      const bool leftwards = (runs & 1) != 0 && place.x > 0, rightwards = runs >> 31 != 0 && place.x + 1 < mask.row_words;
      UNROLL for (int i = 0; i < 9; ++i) {
        const int dy = i % 3 - 1, dz = i / 3 - 1;
        if ((!FULL && dy * dz != 0) || (uint)(place.y + dy) >= mask.height || (uint)(place.z + dz) >= mask.depth) continue;
        const uint other = word + (dz * mask.height + dy) * mask.row_words;
        if (i != 4) REACH(other, FULL ? runs | runs << 1 | runs >> 1 : runs)
        if ((FULL || i == 4) && leftwards) REACH(other - 1, 1u << 31)
        if ((FULL || i == 4) && rightwards) REACH(other + 1, 1u)
      }
    }
  }
}
