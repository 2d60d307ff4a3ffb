// Boruvka's method on the basins: in each round, every one joins the basin beyond its lowest pass.
//
// The passes lie in groups of up to 8, and each group keeps at its front those that still part two basins.
// Macros: those of flood_common.cl.
#include "filters/segmentation/flood_common.cl"

#define NO_PASS 0xffffffffu

inline uint place_of(uint group, uint groups, uint k) { return RUN > 1 ? group * 8 + k : group + k * groups; }

// Renames the ends of the passes. The first time, there are `listed` passes in all and the groups have no counts yet.
kernel void rename_ends(Batch batch, global uchar* restrict counts, global Pass* restrict passes, uint groups,
                        uint listed, int is_first, global const uint* restrict numbers) {
  FOR_EACH_ITEM(group) {
    const uint count = is_first ? 8 : counts[group];
    uint kept = 0;
    for (uint k = 0; k < count && (!is_first || place_of(group, groups, k) < listed); ++k) {
      global const Pass* from = passes + place_of(group, groups, k);
      const uint a = numbers[from->a] - DONE, b = numbers[from->b] - DONE;
      const Level level = from->level;
      if (a == b) continue;
      global Pass* to = passes + place_of(group, groups, kept++);
      to->a = a;
      to->b = b;
      to->level = level;
    }
    counts[group] = kept;
  }
}

inline bool comes_before(uint a, uint b, global const Pass* passes, global const KEY* keys, global const KEY* seconds) {
  if (b == NO_PASS) return true;
  const Level mine = passes[a].level, other = passes[b].level;
  return mine == other ? a < b : IS_LOWER(mine, other);
}

// Each basin keeps the place of its lowest pass. Atomics on one address take turns, so every `step`-th group goes
// first, and the rest offer only what is lower than the `known` result of those.
kernel void offer_passes(Batch batch, volatile global uint* lowest, global const uint* known,
                         global const Pass* restrict passes, global const uchar* restrict counts, uint groups, uint step,
                         int has_known, global const KEY* restrict keys, global const KEY* restrict seconds) {
  FOR_EACH_ITEM(item) {
    const uint group = item * step, count = counts[group];
    for (uint k = 0; k < 2 * count; ++k) {
      const uint place = place_of(group, groups, k / 2), basin = k % 2 == 0 ? passes[place].a : passes[place].b;
      if (basin == 0) continue;
      for (uint held = has_known ? known[basin] : NO_PASS; comes_before(place, held, passes, keys, seconds);) {
        const uint found = atomic_cmpxchg(lowest + basin, held, place);
        if (found == held) break;
        held = found;
      }
    }
  }
}

// Of two basins that choose each other, the first is the root. One that has no pass is never flooded.
kernel void join_basins(Batch batch, global uint* restrict parents, global Level* restrict levels,
                        global const uint* restrict lowest, global const Pass* restrict passes, global uint* counters,
                        uint counted_before) {
  local uint shared[2];
  uint roots = 0;
  FOR_EACH_ITEM(basin) {
    const uint place = lowest[basin];
    uint parent = DONE;
    if (place != NO_PASS) {
      parent = passes[place].a ^ passes[place].b ^ basin;
      if (basin < parent && lowest[parent] == place) parent = UNNUMBERED;
    }
    parents[basin] = parent;
    levels[basin] = place != NO_PASS ? passes[place].level : NO_LEVEL;
    roots += parent == UNNUMBERED;
  }
  number_roots(parents, first_item(batch), roots, reserve(counters, roots, shared) - counted_before);
}

// A basin is flooded no earlier than the larger one that it became part of.
kernel void inherit_levels(Batch batch, global Level* restrict levels, global const uint* restrict numbers,
                           global const Level* restrict larger, global const KEY* restrict keys,
                           global const KEY* restrict seconds) {
  FOR_EACH_ITEM(basin) {
    if (numbers[basin] == DONE) continue;
    const Level own = levels[basin], theirs = larger[numbers[basin] - DONE];
    if (IS_LOWER(own, theirs)) levels[basin] = theirs;
  }
}
