// The steps of a flood that look at each pixel's neighbours. An item is LANES pixels in a row.
//
// Macros: those of flood_common.cl; LANES, 1 or 8; AXES, 2 or 3; FULL, 1 if edges and corners connect too.
#include "filters/segmentation/cube.cl"
#include "filters/segmentation/flood_common.cl"

#if LANES == 1
#define VECTOR(type) type
#define LANE 0
#define SUM(lanes) (lanes)
#define FLAGS(condition) -(int)(condition)
#else
#define VECTOR(type) JOIN(type, 8)
#define LANE (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define FOLD(lanes) ((lanes).lo + (lanes).hi)
#define SUM(lanes) FOLD(FOLD(FOLD(lanes)))
#define FLAGS(condition) convert_int8(condition)
#endif
typedef VECTOR(KEY) Keys;
typedef VECTOR(int) Ints;
typedef Keys __attribute__((aligned(sizeof(KEY)))) StoredKeys;
typedef Ints __attribute__((aligned(sizeof(int)))) StoredInts;
#define KEYS(array, p) (*(global const StoredKeys*)((array) + (p)))
#define INTS(array, p) (*(global StoredInts*)((array) + (p)))
#define PICK_KEYS(flags, a, b) (VECTOR(JOIN(convert_, KEY))(flags) ? (a) : (b))

#define NEIGHBOURS (FULL ? 0x7ffdfff : FACES)
#define IS_NEIGHBOUR(i) (NEIGHBOURS >> (i) & 1)
#define FOR_EACH_AROUND(i) UNROLL for (int i = AXES == 3 ? 0 : 9; i < (AXES == 3 ? 27 : 18); ++i)

inline int step_to(FloodLayout layout, int i) {
  return i % 3 - 1 + (i / 3 % 3 - 1 + (i / 9 - 1) * (int)layout.slice_rows) * (int)layout.row;
}

// Where a neighbour's keys are read. The walls at the arrays' ends stand for the slices beyond the image.
inline int neighbour_of(FloodLayout layout, uint p, int i) {
  const uint slice = layout.slice_rows * layout.row, end = layout.lead_rows * layout.row + layout.depth * slice;
  const uint in_plane = p + step_to(layout, 9 + i % 9);
  return i < 9 ? max((int)(in_plane - slice), 0) : i < 18 ? (int)in_plane : (int)min(in_plane + slice, end);
}

// Whether an item has pixels of the image. The others are too near the ends of the arrays to have neighbours.
inline bool is_inner(FloodLayout layout, uint p) {
  return p + LANES > layout.lead_rows * layout.row &&
         p < (layout.lead_rows + layout.depth * layout.slice_rows) * layout.row;
}

// What can be reached from `set` within `open`, in as many steps as lead to the opposite face.
INLINE Ints spread(Ints set, Ints open) {
  UNROLL for (int turn = 0; turn < (FULL ? 3 : 4); ++turn) {
    set = open & (FULL ? GROWN_FULLY(set) : GROWN_BY_FACES(set));
  }
  return set;
}

// Each pixel points to its lowest neighbour, and the minima are numbered. `links` gets the lower neighbours to which a
// pixel is a pass: not those that lower pixels nearby already join to the lowest. MIDDLE stands for a source, which
// matters only if no neighbour has a lower one. The counters count the minima and the links.
kernel void descend(Batch batch, global uint* restrict parents, global uint* restrict links, FloodLayout layout,
                    global const KEY* restrict keys, global const KEY* restrict seconds, global uint* counters,
                    uint counted_before) {
  local uint shared[4];
  Ints minima = 0, linked = 0;
  FOR_EACH_ITEM(item) {
    const uint p = item * LANES;
    Ints parent = (int)DONE, found = 0;
    const Keys key = KEYS(keys, p), second = KEYS(seconds, p);
    const Ints open = FLAGS(key != WALL) | (SEEDED ? FLAGS(second != WALL) : (Ints)0);
    if (is_inner(layout, p) && SUM(open) != 0) {
      Keys least = WALL, least_second = WALL;
      Ints lower = 0, lowest = 0, way = 0, source = FLAGS(SEEDED ? second == 0 : second != WALL);
      FOR_EACH_AROUND(i) {
        if (i == MIDDLE || (!FULL && i % 2 == 0 && !IS_NEIGHBOUR(i))) continue;
        const int step = step_to(layout, i), q = neighbour_of(layout, p, i);
        const Keys other = KEYS(keys, q), other_second = KEYS(seconds, q);
        const Ints second_lower = FLAGS(i < MIDDLE ? other_second <= second : other_second < second);
        const Ints is_lower = FLAGS(other < key) | (FLAGS(other == key) & (SEEDED ? second_lower : (Ints)-(i < MIDDLE)));
        lower |= is_lower & 1 << i;
        if (!IS_NEIGHBOUR(i)) continue;
        source &= ~(SEEDED ? is_lower & FLAGS(other_second == 0) : second_lower);
        Ints better = FLAGS(other < least);
        if (SEEDED) better |= FLAGS(other == least) & FLAGS(other_second < least_second);
        least = min(least, other);
        least_second = PICK_KEYS(better, other_second, least_second);
        lowest = better ? (Ints)(1 << i) : lowest;
        way = better ? (Ints)step : way;
      }
      const Ints descends = FLAGS((lower & lowest) != 0);
      parent = open ? (descends ? (int)p + LANE + way : (Ints)(int)UNNUMBERED) : parent;
      minima -= open & ~descends;
      found = open & lower & NEIGHBOURS & ~spread(lowest, lower);
      if (SUM(FLAGS(found != 0)) != 0) {
        const Ints first = found & -found;
        found = first | (found & ~spread(first, lower));
      }
      found |= open & source & 1 << MIDDLE;
      for (Ints rest = found; SUM(FLAGS(rest != 0)) != 0; rest &= rest - 1) linked -= FLAGS(rest != 0);
    }
    INTS(parents, p) = parent;
    INTS(links, p) = found;
  }
  const uint number = reserve(counters, SUM(minima), shared) - counted_before;
  number_roots(parents, first_item(batch) * LANES, SUM(minima), number);
  reserve(counters + 1, SUM(linked), shared + 2);
}

// The passes name pixels at first. Pixel 0 is a wall, and so in basin 0.
kernel void list_passes(Batch batch, global Pass* restrict passes, FloodLayout layout, global const KEY* restrict keys,
                        global const KEY* restrict seconds, global const uint* restrict links, global uint* counters,
                        uint counted_before) {
  local uint shared[2];
  const uint first = first_item(batch) * LANES, end = min(first + RUN * LANES, batch.end * LANES);
  uint count = 0;
  for (uint p = first; p < end; ++p) count += popcount(links[p]);
  uint place = reserve(counters + 1, count, shared) - counted_before;
  for (uint p = first; count > 0; ++p) {
    for (uint rest = links[p]; rest != 0; rest &= rest - 1, --count, ++place) {
      const int i = 31 - clz(rest & -rest);
      passes[place].a = p;
      passes[place].b = i == MIDDLE ? 0 : p + step_to(layout, i);
      passes[place].level = SEEDED ? p : i == MIDDLE ? seconds[p] : keys[p];
    }
  }
}

// Lifts each pixel to its basin's level. In a watershed, `basins` then holds the pixel over which the water comes last.
// That one is not lifted, so nothing writes what others read.
kernel void lift(Batch batch, global KEY* keys, global KEY* seconds, global uint* restrict basins,
                 global const Level* restrict levels) {
  const uint first = first_item(batch) * LANES, end = min(first + RUN * LANES, batch.end * LANES);
  for (uint p = first; p < end; ++p) {
    const Level level = levels[basins[p] - DONE];
#if SEEDED
    const bool lifted = basins[p] != DONE && IS_LOWER(p, level);
    basins[p] = lifted ? level : p;
    if (!lifted) continue;
    keys[p] = keys[level];
    seconds[p] = seconds[level];
#else
    keys[p] = max(keys[p], level);
#endif
  }
}

#if SEEDED
// A pixel that was lifted points to its inlet, and any other to the inlet of the neighbour that is flooded first. A
// seed's number is its index in the image, plus 1.
kernel void drain(Batch batch, global uint* restrict parents, FloodLayout layout, global const KEY* restrict keys,
                  global const KEY* restrict seconds, global uint* restrict inlets) {
  FOR_EACH_ITEM(item) {
    const uint p = item * LANES;
    Ints parent = (int)DONE;
    const Keys second = KEYS(seconds, p);
    const Ints open = FLAGS(second != WALL);
    if (is_inner(layout, p) && SUM(open) != 0) {
      Keys least = WALL, least_second = WALL;
      Ints first = 0;
      FOR_EACH_AROUND(i) {
        if (!IS_NEIGHBOUR(i)) continue;
        const int q = neighbour_of(layout, p, i);
        const Keys other = KEYS(keys, q), other_second = KEYS(seconds, q);
        const Ints inlet = INTS(inlets, q);
        const Ints tie = FLAGS(other_second < least_second) | (FLAGS(other_second == least_second) & FLAGS(inlet < first));
        const Ints better = FLAGS(other < least) | (FLAGS(other == least) & tie);
        least = min(least, other);
        least_second = PICK_KEYS(better, other_second, least_second);
        first = better ? inlet : first;
      }
      const Ints own = INTS(inlets, p), dry = FLAGS(own == (int)p + LANE), seed = dry & FLAGS(second == 0);
      parent = open ? (dry ? first : own) : parent;
      if (SUM(seed) != 0) {
        const Ints row = own / (int)layout.row - (int)layout.lead_rows, x = own % (int)layout.row;
        const Ints image_row = row - row / (int)layout.slice_rows;
        parent = seed ? (image_row * (int)layout.width + x + 1) | (int)DONE : parent;
      }
    }
    INTS(parents, p) = parent;
  }
}
#endif
