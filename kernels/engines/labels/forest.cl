// Finds the connected objects of a mask, and numbers or selects them. Most items are words. Macro: RUN.
#include "engines/labels/forest_nodes.cl"
#include "engines/labels/running_sum.cl"

// OpenCL 1.2 promises nothing of a plain read while others write, so a launch that changes parents reads them only by
// atomics. Those on one address take turns, so the code keeps away from the root of a large object.
typedef volatile global uint* Parents;

// A CPU's own loads and stores of a word are whole, and far cheaper. Any ancestor will do for a node that is no root.
#if CLVOX_CPU && (defined(__x86_64__) || defined(__aarch64__))
#define PARENT_AT(address) (*(address))
#define SHORTEN(address, ancestor) (*(address) = (ancestor))
#else
#define PARENT_AT(address) atomic_or(address, 0)
#define SHORTEN atomic_min
#endif

// Rem's method: the higher of the two climbs until they meet or it is a root, and what it leaves moves to the other's
// path, which shortens it.
inline void unite(Parents parents, Layout mask, uint a, uint b) {
  const uint above = PARENT_AT(parents + slot_of(mask, b));
  uint under_a = ROOT, under_b = above == ROOT ? ROOT : b;
  for (b = min(b, above); a != b;) {
    const uint high = max(a, b), under = a > b ? under_a : under_b;
    under_b = a > b ? under_b : under_a;
    b = min(a, b);
    if (under != ROOT) atomic_cmpxchg(parents + slot_of(mask, under), high, b);
    under_a = high;
    a = atomic_cmpxchg(parents + slot_of(mask, high), ROOT, b);
    if (a == ROOT) return;
  }
}

// Each run begins as the child of the first run that it touches in the row above, or of that one's parent, which takes
// no atomics. An item is a column of words, `rows` long. `forks` gets a bit for each node that may ever have children,
// by its rank.
kernel void plant_forest(Batch batch, global uint* restrict parents, global uint* restrict forks, Layout mask,
                         global const uint* restrict bits, uint rows) {
  FOR_EACH_ITEM(item) {
    const uint first = item / mask.row_words * rows, end = min(first + rows, (uint)mask.height * mask.depth);
    uint word = first * mask.row_words + item % mask.row_words, y = first % mask.height, leaves_above = 0;
    for (uint row = first; row < end; ++row, word += mask.row_words, y = y + 1 == mask.height ? 0 : y + 1) {
      const uint mine = bits[word], up = word - mask.row_words, above = mine != 0 && y > 0 ? bits[up] : 0;
      uint leaves = 0, rank = 0;
      for (uint rest = mine; rest != 0; ++rank, rest ^= lowest_run(rest)) {
        const uint shared = lowest_run(rest) & above;
        uint parent = shared != 0 ? node_at(up, above, lowest_bit(shared)) : ROOT;
        if (shared != 0 && (leaves_above >> (parent & 15) & 1)) parent = parents[slot_of(mask, parent)];
        parents[slot_of(mask, word * 16 + rank)] = parent;
        leaves |= (uint)(shared != 0 && row != first && row + 1 != end) << rank;
      }
      forks[word] = ((1u << rank) - 1) & ~leaves;
      leaves_above = leaves;
    }
  }
}

// A link along x or z is left out where the row above has the same link, so the inside of an object makes none.
kernel void join_faces(Batch batch, Layout mask, global const uint* restrict bits, Parents parents) {
  FOR_EACH_ITEM(word) {
    const uint mine = bits[word];
    if (mine == 0) continue;
    const int3 place = place_of(mask, word);
    const uint up = word - mask.row_words, back = word - mask.row_words * mask.height;
    const uint above = place.y > 0 ? bits[up] : 0, behind = place.z > 0 ? bits[back] : 0;

    if (place.x > 0 && (mine & bits[word - 1] >> 31) && !((above & 1) && bits[up - 1] >> 31)) {
      unite(parents, mask, word * 16, node_at(word - 1, bits[word - 1], 31));
    }
    uint planted = ROOT;
    for (uint rest = run_starts(mine & above); rest != 0; rest &= rest - 1) {
      const uint node = node_at(word, mine, lowest_bit(rest));
      if (node == planted) unite(parents, mask, node, node_at(up, above, lowest_bit(rest)));
      planted = node;
    }
    const uint linked_above = above != 0 && behind != 0 ? above & bits[back - mask.row_words] : 0;
    for (uint rest = mine & behind; rest != 0; rest ^= lowest_run(rest)) {
      if (lowest_run(rest) & linked_above) continue;
      unite(parents, mask, node_at(word, mine, lowest_bit(rest)), node_at(back, behind, lowest_bit(rest)));
    }
  }
}

// Two pixels that meet at an edge or a corner need a link only if no pixel between them is set.
kernel void join_corners(Batch batch, Layout mask, global const uint* restrict bits, Parents parents) {
  FOR_EACH_ITEM(word) {
    const uint mine = bits[word];
    if (mine == 0) continue;
    const int3 place = place_of(mask, word);
    ulong8 rows = 0;  // Not an array, since Mesa unrolls no loop that holds another.
    UNROLL_INNER for (int i = 0; i < 6; ++i) {
      LANE_OF(ulong, rows, i) = wide_word(bits, mask, place.x, place.y + i % 3 - 1, place.z + i / 3 - 1);
    }
#define MOVED(dx, dy, dz) (uint)(LANE_OF(ulong, rows, (dz) * 3 + (dy) + 4) >> ((dx) + 1))
    UNROLL_INNER for (int i = 0; i < 12; ++i) {
      const int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1, axes = (dx != 0) + (dy != 0) + (dz != 0);
      if (axes < 2) continue;
      uint between = (dx ? MOVED(dx, 0, 0) : 0) | (dy ? MOVED(0, dy, 0) : 0) | (dz ? MOVED(0, 0, dz) : 0);
      if (axes == 3) between |= MOVED(0, dy, dz) | MOVED(dx, 0, dz) | MOVED(dx, dy, 0);
      for (uint rest = mine & MOVED(dx, dy, dz) & ~between; rest != 0; rest &= rest - 1) {
        const int bit = lowest_bit(rest), x = bit + dx;
        const uint other = word + (dz * mask.height + dy) * mask.row_words + (x > 31) - (x < 0);
        unite(parents, mask, node_at(word, mine, bit), node_at(other, bits[other], x & 31));
      }
    }
  }
}

// It is given the forks. The lower half keeps those that are roots, and the upper half gets the others.
kernel void find_roots(Batch batch, Layout mask, global uint* restrict roots, global const uint* restrict parents) {
  FOR_EACH_ITEM(word) {
    const uint forks = roots[word];
    uint found = 0;
    for (uint rest = forks; rest != 0; rest &= rest - 1) {
      if (parents[slot_of(mask, word * 16 + lowest_bit(rest))] == ROOT) found |= rest & -rest;
    }
    if (found != forks) roots[word] = found | (forks ^ found) << 16;
  }
}

inline bool is_root(global const uint* roots, uint node) { return roots[node >> 4] >> (node & 15) & 1; }

// Makes each fork a child of its root. Those on the way are shortened too: of two ancestors the lower is the better.
kernel void flatten_forest(Batch batch, Layout mask, global const uint* restrict roots, Parents parents) {
  FOR_EACH_ITEM(word) {
    for (uint rest = roots[word] >> 16; rest != 0; rest &= rest - 1) {
      const uint first = word * 16 + lowest_bit(rest);
      uint node = first, parent = PARENT_AT(parents + slot_of(mask, node));
      int steps = 0;
      for (; !is_root(roots, parent); ++steps) {
        const uint above = PARENT_AT(parents + slot_of(mask, parent));
        SHORTEN(parents + slot_of(mask, node), above);
        node = parent;
        parent = above;
      }
      if (steps > 1) SHORTEN(parents + slot_of(mask, first), parent);
    }
  }
}

// `sums` is the running sum of the bits of find_roots.
kernel void number_roots(Batch batch, Layout mask, global const uint* restrict bits, global uint* restrict parents,
                         global const uint* restrict sums) {
  FOR_EACH_ITEM(word) {
    const uint end = word * 16 + popcount(run_starts(bits[word]));
    uint label = 0;
    for (uint node = word * 16; node < end; ++node) {
      if (parents[slot_of(mask, node)] != ROOT) continue;
      if (label == 0) label = sum_before(sums, mask.words, word);
      parents[slot_of(mask, node)] = ROOT + ++label;
    }
  }
}

// The mask is a whole image, so an axis has both its `faces` or neither.
kernel void mask_border(Batch batch, global uint* restrict bits, Layout mask, int faces) {
  FOR_EACH_ITEM(word) {
    const int3 place = place_of(mask, word);
    const bool all = ((faces & 4) && (place.y == 0 || place.y == mask.height - 1)) ||
                     ((faces & 16) && (place.z == 0 || place.z == mask.depth - 1));
    const uint ends = (place.x == 0) | (uint)(place.x == mask.row_words - 1) << ((mask.width - 1) & 31);
    bits[word] = all ? within_row(mask, place.x * 32) : faces & 1 ? ends : 0;
  }
}

// A root's own bit in the upper half is free for this.
inline bool has_enough(global const uint* roots, uint root) { return roots[root >> 4] >> (root & 15) & 0x10000; }

// Counts each object's pixels in `counted`, up to at least 2^30. Large objects would queue at their roots, so every
// `step`-th word goes first, and the rest leave out the objects that have enough by then.
kernel void count_pixels(Batch batch, Layout mask, global const uint* bits, global const uint* restrict roots,
                         global uint* parents, global const uint* counted, uint step, int goes_first) {
  FOR_EACH_ITEM(item) {
    const uint word = goes_first ? item * step : item, wanted = counted[word];
    if (wanted == 0 || (!goes_first && word % step == 0)) continue;
    for (uint rest = bits[word], node = word * 16; (rest & wanted) != 0; ++node, rest ^= lowest_run(rest)) {
      const uint pixels = popcount(lowest_run(rest) & wanted);
      uint root = node;
      while (!is_root(roots, root)) root = parents[slot_of(mask, root)];
      if (pixels == 0 || has_enough(roots, root)) continue;
      Parents count = parents + slot_of(mask, root);
      if (atomic_add(count, pixels) - ROOT >= 1 << 30) atomic_sub(count, pixels);
    }
  }
}

kernel void mark_enough(Batch batch, Layout mask, global uint* restrict roots, global const uint* restrict parents,
                        uint enough) {
  FOR_EACH_ITEM(word) {
    for (uint rest = roots[word] & 0xffff; rest != 0; rest &= rest - 1) {
      const int rank = lowest_bit(rest);
      if (parents[slot_of(mask, word * 16 + rank)] - ROOT >= enough) roots[word] |= 0x10000u << rank;
    }
  }
}

kernel void select_objects(Batch batch, global uint* restrict selected, Layout mask, global const uint* restrict bits,
                           global const uint* restrict parents, uint enough, int with_enough) {
  FOR_EACH_ITEM(word) {
    uint chosen = 0;
    for (uint rest = bits[word], node = word * 16; rest != 0; ++node, rest ^= lowest_run(rest)) {
      if ((object_number(parents, mask, node) >= enough) == with_enough) chosen |= lowest_run(rest);
    }
    selected[word] = chosen;
  }
}
