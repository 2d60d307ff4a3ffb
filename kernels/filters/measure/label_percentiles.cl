// Finds values by their rank within each label, as a radix selection does. A slot's value is its label's row.
//
// Macros: those of label_values.cl.
#include "filters/measure/label_values.cl"

// The bits of ordered() below its steps, and a distance in those steps.
#if VALUE_BITS == 64
#define UNUSED_BITS 0
#else
#define UNUSED_BITS 32
#endif
#define STEPS(from, to) (((to) >> UNUSED_BITS) - ((from) >> UNUSED_BITS))

// Each percentile has two searches, for the values on either side of it. An item is a row.
kernel void begin_searches(Batch batch, global RankSearch* restrict searches, DigitPass pass,
                           global const PlaceRecord* restrict places, global const ValueRecord* restrict records,
                           global const ulong* restrict shares) {
  FOR_EACH_ITEM(row) {
    const ulong least = upsample(records[row].least[1], records[row].least[0]), count = places[row].size - records[row].nans;
    const ulong span = STEPS(least, upsample(records[row].greatest[1], records[row].greatest[0]));
    for (int i = 0; i < pass.searches; ++i) {
      global RankSearch* search = searches + row * pass.searches + i;
      search->low = least;
      search->rank = min(RANK_OF(shares[i / 2], count) + i % 2, count - 1);
      search->bits = count == 0 ? 0 : 64 - clz(span);
    }
  }
}

kernel void clear_counts(Batch batch, global uint* restrict counts) { FOR_EACH_ITEM(i) counts[i] = 0; }

// A row's searches have the same bits. One that has the same values left as the one before shares its counters.
kernel void count_candidates(Batch batch, Bricks bricks, global const LABEL_T* labels, global const VALUE_T* values,
                             global const Slot* restrict slots, global const RankSearch* restrict searches,
                             global uint* counts, DigitPass pass) {
  FOR_EACH_ITEM(item) {
    global uint* const copy = counts + (uint)get_global_id(0) % pass.copies * pass.counters;
    Key current = 0;
    uint first = 0;
    int bits = 0;
    FOR_EACH_LABELLED_ROW(item) FOR_EACH_PIXEL {
      const Key key = key_of(labels[index]);
      if (key == 0) continue;
      if (key != current) {
        current = key;
        first = value_of(slots, labels, bricks, key) * pass.searches;
        bits = searches[first].bits;
      }
      const VALUE_T value = values[index];
      if (bits == 0 || value != value) continue;
      for (uint i = first; i < first + pass.searches; ++i) {
        const ulong steps = STEPS(searches[i].low, ordered(value));
        if (steps >> (bits - 1) > 1 || ordered(value) >> UNUSED_BITS < searches[i].low >> UNUSED_BITS) continue;
        if (i == first || searches[i].low != searches[i - 1].low)
          atomic_inc(copy + (i << pass.bits) + (uint)(steps >> max(bits - pass.bits, 0)));
      }
    }
  }
}

kernel void join_copies(Batch batch, global uint* restrict counts, DigitPass pass) {
  FOR_EACH_ITEM(i) {
    uint sum = 0;
    for (uint copy = 0; copy < pass.copies; ++copy) sum += counts[copy * pass.counters + i];
    counts[i] = sum;
  }
}

// An item is a row.
kernel void narrow_searches(Batch batch, global RankSearch* restrict searches, global const uint* restrict counts,
                            DigitPass pass) {
  FOR_EACH_ITEM(row) {
    const uint first = row * pass.searches;
    if (searches[first].bits == 0) continue;
    const int left = max(searches[first].bits - pass.bits, 0);
    global const uint* own = counts;
    ulong low = 0;
    for (uint i = first; i < first + pass.searches; ++i) {
      if (i == first || searches[i].low != low) own = counts + (i << pass.bits), low = searches[i].low;
      // The digit is the number of those whose running sum stays within the rank.
      uint digit = 0, sum = 0, before = 0;
      const uint rank = searches[i].rank;
      for (uint k = 0; k < 1u << pass.bits; k += 4) {
        const uint4 four = vload4(0, own + k);
#define PASS_DIGIT(count) sum += count, digit += sum <= rank, before = sum <= rank ? sum : before
        PASS_DIGIT(four.x), PASS_DIGIT(four.y), PASS_DIGIT(four.z), PASS_DIGIT(four.w);
      }
      searches[i].low = low + ((ulong)digit << left << UNUSED_BITS);
      searches[i].rank = rank - before;
      searches[i].bits = left;
    }
  }
}
