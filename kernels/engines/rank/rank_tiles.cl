// The value of a given rank under a window of any size, after Weiss (arXiv:2505.22938). A group sorts the pixels of a tile
// and its margins, and lists their places in that order, in pages of 32. A window then slides along y, and keeps a page and
// the count of its pixels on earlier pages. Each step corrects the count by the pixels that enter and leave, and turns the
// few pages to the one that has the answer.
//
// Macros: those of keys.cl; ITEMS in a group; LANES, 1 or 16 windows of a work-item; DIGIT, the bits of a pass of the sort;
// COUNT_T, which holds the numbers of pages and counts of pixels; SHAPE; SQUARE_T, which holds a ball's sums of squares.
#include "common/part_view.h"
#include "common/vectors.cl"
#include "engines/rank/keys.cl"
#include "engines/rank/structs.h"

// The enumerators of clvox::StructuringElement.
#define BOX 0
#define BALL 1
#define CROSS 2

#define PAGE 32
#define RADIX (1 << DIGIT)
#define ROW_ITEMS (ITEMS < 32 ? ITEMS : 32)

#if ITEMS == 1
#define WAIT_FOR_GROUP()
#else
#define WAIT_FOR_GROUP() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

#if LANES == 1
#define WIDE(type) type
#define ONE_IF(truth) (truth)
#define LANE(type, vector, lane) (vector)
#else
#define WIDE(type) JOIN(type, 16)
#define ONE_IF(truth) select((Counts)0, (Counts)1, truth)  // Oclgrind would make 255 of a comparison that is negated.
#define LANE(type, vector, lane) ((type*)&(vector))[lane]
#endif

#if BITS == 64
#define FIELD_T ulong
#else
#define FIELD_T uint
#endif
typedef JOIN(FIELD_T, 2) Entry;  // A key and its place.
typedef JOIN(FIELD_T, 8) FourEntries;
typedef WIDE(COUNT_T) Counts;
typedef Counts __attribute__((aligned(sizeof(COUNT_T)))) LooseCounts;
typedef WIDE(uint) Masks;

#define SIDES(t) (int4)(t.width + 2 * t.radius_x, t.height + 2 * t.radius_y, t.depth + 2 * t.radius_z, 0)
#define PLACE(t, x, y, z) ((uint)(x) | (uint)(y) << t.shift_y | (uint)(z) << t.shift_z)
#define X_OF(t, place) ((place) & ((1u << t.shift_y) - 1))
#define Y_OF(t, place) (((place) & ((1u << t.shift_z) - 1)) >> t.shift_y)
#define Z_OF(t, place) ((place) >> t.shift_z)

// Returns the bits in which the work-item's keys differ from the tile's first. The entries to spare sort last.
INLINE FIELD_T list_pixels(global const IN_T* restrict in, PartView from, int4 corner, RankTiles t,
                           global Entry* restrict entries) {
  const int4 sides = SIDES(t);
  const int item = get_local_id(0);
  const FIELD_T first = key_of(in[ROW_IN(from, corner.y, corner.z) + COLUMN_IN(from, corner.x)]);
  const bool straight = from.along_x == 1 && corner.x >= from.low_x && corner.x + sides.x - 1 <= from.high_x;
  FIELD_T varying = 0;
  for (int row = item / ROW_ITEMS; row < sides.y * sides.z; row += ITEMS / ROW_ITEMS) {
    const int y = row % sides.y, z = row / sides.y;
    global const IN_T* source = in + ROW_IN(from, corner.y + y, corner.z + z);
    global FIELD_T* target = (global FIELD_T*)(entries + row * sides.x);
    for (int x = item % ROW_ITEMS; x < sides.x; x += ROW_ITEMS) {
      const FIELD_T key = key_of(source[LANES > 1 && straight ? corner.x + x : COLUMN_IN(from, corner.x + x)]);
      varying |= key ^ first;
      target[2 * x] = key, target[2 * x + 1] = PLACE(t, 0, y, z) + x;
    }
  }
  for (int i = sides.x * sides.y * sides.z + item; i < t.entries; i += ITEMS) entries[i] = (Entry)((FIELD_T)-1, 0);
  return varying;
}

// The bits that any work-item has.
INLINE FIELD_T of_any(FIELD_T bits, local uint* halves) {
#if ITEMS > 1
  if (get_local_id(0) < 2) halves[get_local_id(0)] = 0;
  WAIT_FOR_GROUP();
  atomic_or(halves, (uint)bits);
  if (BITS == 64) atomic_or(halves + 1, (uint)((ulong)bits >> 32));
  WAIT_FOR_GROUP();
  bits = (FIELD_T)upsample(halves[1], halves[0]);
  WAIT_FOR_GROUP();
#endif
  return bits;
}

// One pass of a radix sort. Each work-item has a stretch of the entries, and its own count of each digit.
INLINE void sort_by_digit(global const Entry* restrict from, global Entry* restrict to, int count, int shift,
                          local uint* restrict counts, local uint* restrict totals) {
  const int item = get_local_id(0), each = (count / 4 + ITEMS - 1) / ITEMS;
  const int begin = item * each, end = min(begin + each, count / 4);
#define COUNT_OF(key) counts[((uint)((key) >> shift) & (RADIX - 1)) * ITEMS + item]
  for (int digit = 0; digit < RADIX; ++digit) counts[digit * ITEMS + item] = 0;
  for (int i = begin; i < end; ++i) {
#if ITEMS == 1
    UNROLL for (int k = 0; k < 4; ++k) ++COUNT_OF(((global const FIELD_T*)from)[8 * i + 2 * k]);
#else
    const FourEntries four = ((global const FourEntries*)from)[i];
    ++COUNT_OF(four.s0), ++COUNT_OF(four.s2), ++COUNT_OF(four.s4), ++COUNT_OF(four.s6);
#endif
  }
  WAIT_FOR_GROUP();
  uint sum = 0;
#if ITEMS > 1
  for (int k = 0; k < RADIX; ++k) sum += counts[item * RADIX + k];
  totals[item] = sum;
  WAIT_FOR_GROUP();
  sum = 0;
  for (int other = 0; other < item; ++other) sum += totals[other];
#endif
  for (int k = 0; k < RADIX; ++k) {
    const uint own = counts[item * RADIX + k];
    counts[item * RADIX + k] = sum;
    sum += own;
  }
  WAIT_FOR_GROUP();
  for (int i = begin; i < end; ++i) {
#if ITEMS == 1
    UNROLL for (int k = 0; k < 4; ++k) to[COUNT_OF(((global const FIELD_T*)from)[8 * i + 2 * k])++] = from[4 * i + k];
#else
    const FourEntries four = ((global const FourEntries*)from)[i];
    to[COUNT_OF(four.s0)++] = four.s01, to[COUNT_OF(four.s2)++] = four.s23;
    to[COUNT_OF(four.s4)++] = four.s45, to[COUNT_OF(four.s6)++] = four.s67;
#endif
  }
  WAIT_FOR_GROUP();
}

// Lists the places in their order, and notes each pixel's page at its place.
INLINE void make_pages(global const Entry* restrict sorted, RankTiles t, global uint* restrict places,
                       global COUNT_T* restrict pages) {
  const int4 sides = SIDES(t);
  const int count = sides.x * sides.y * sides.z;
  for (int first = get_local_id(0) * LANES; first < t.entries; first += ITEMS * LANES) {
#if LANES == 1
    const uint place = sorted[first].y;
#else
    global const JOIN(FIELD_T, 16)* eights = (global const JOIN(FIELD_T, 16)*)(sorted + first);
    const uint16 place = (uint16)(convert_uint8(eights[0].odd), convert_uint8(eights[1].odd));
#endif
    *(global Masks*)(places + first) = place;
    Masks index = (Z_OF(t, place) * sides.y + Y_OF(t, place)) * sides.x + X_OF(t, place);
    if (first + LANES <= count) {
      UNROLL for (int lane = 0; lane < LANES; ++lane) pages[LANE(uint, index, lane)] = first / PAGE;
    } else if (LANES > 1) {
      for (int i = first; i < count; ++i) pages[LANE(uint, index, i - first)] = first / PAGE;
    }
  }
  WAIT_FOR_GROUP();
}

// Which of 16 places lie under the window whose box begins at `corner`. A guard bit survives a subtraction that does
// not go below 0.
INLINE int16 are_under(uint16 places, uint corner, RankTiles t) {
  const uint last = corner + PLACE(t, 2 * t.radius_x, 2 * t.radius_y, 2 * t.radius_z);
  const int16 in_box = ((places + (t.guards - corner)) & ((last | t.guards) - places) & t.guards) == t.guards;
#if SHAPE == BOX
  return in_box;
#else
  const uint centre = corner + PLACE(t, t.radius_x, t.radius_y, t.radius_z);
  const uint16 x = X_OF(t, places) - X_OF(t, centre), y = Y_OF(t, places) - Y_OF(t, centre), z = Z_OF(t, places) - Z_OF(t, centre);
#if SHAPE == CROSS
  return in_box & ((x != 0) + (y != 0) + (z != 0) >= -1);
#else
#define WEIGHTED(offset, weight) JOIN(JOIN(convert_, SQUARE_T), 16)(offset * offset) * (SQUARE_T)weight
  return in_box & convert_int16(WEIGHTED(x, t.weight_x) + WEIGHTED(y, t.weight_y) + WEIGHTED(z, t.weight_z) <= (SQUARE_T)t.limit);
#endif
#endif
}

// A bit for each of a page's pixels that lies under the window.
INLINE uint members(global const uint* places, int page, uint corner, RankTiles t) {
  global const uint16* halves = (global const uint16*)(places + page * PAGE);
  const uint16 bits = (uint16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768);
  const uint16 all = (as_uint16(are_under(halves[0], corner, t)) & bits) | (as_uint16(are_under(halves[1], corner, t)) & bits << 16);
  const uint8 eight = all.lo | all.hi;
  const uint4 four = eight.lo | eight.hi;
  const uint2 two = four.lo | four.hi;
  return two.x | two.y;
}

// Where the set bit is that has `before` others below it.
INLINE Masks place_of_bit(Masks mask, Masks before) {
  Masks counts[5], place = 0;  // Of the bits in each field of 1, 2, 4, 8 and 16.
  counts[0] = mask;
  UNROLL for (int k = 0; k < 4; ++k) {
    const uint lower = ~0u / ((1u << (1 << k)) + 1);
    counts[k + 1] = (counts[k] & lower) + (counts[k] >> (1 << k) & lower);
  }
  UNROLL for (int k = 4; k >= 0; --k) {
    const Masks lower = counts[k] >> place & ((1u << (1 << k)) - 1);
    place = select(place, place + (1 << k), before >= lower);
    before = before >= lower ? before - lower : before;
  }
  return place;
}

#define IS_BEFORE(offset, page) (Counts) ONE_IF(*(global const LooseCounts*)(box + (offset)) < (page))

// A column is the offset in `box` of its first pixel, and of the one after its last.
INLINE Counts count_before(global const COUNT_T* box, Counts page, global const int2* columns, RankTiles t) {
  Counts count = 0;
  for (int c = 0; c < t.columns; ++c) {
#pragma unroll 4
    for (int i = columns[c].x; i < columns[c].y; i += SIDES(t).x) count += IS_BEFORE(i, page);
  }
  return count;
}

// Turns each lane's page to the one with the answer, and returns the answers' places in the order. The lanes that are not
// there yet take turns, which spares a CPU the branches that it could not predict.
INLINE Masks find_answers(global const uint* places, uint corner, RankTiles t, Counts* page, Counts* before) {
  Masks masks;
  uchar waiting[LANES];
  UNROLL for (int lane = 0; lane < LANES; ++lane) waiting[lane] = lane;
  for (int count = LANES, left = 0; count > 0; count = left, left = 0) {
    ROLLED for (int i = 0; i < (LANES == 1 ? 1 : count); ++i) {
      const int lane = LANES == 1 ? 0 : waiting[i], known = LANE(COUNT_T, *before, lane);
      const int back = known > t.rank, at = LANE(COUNT_T, *page, lane) - back;
      const uint mask = members(places, at, corner + lane, t);
      const int here = popcount(mask), earlier = known - (here & -back), on = earlier + here <= t.rank;
      LANE(uint, masks, lane) = mask;
      LANE(COUNT_T, *page, lane) = at + on;
      LANE(COUNT_T, *before, lane) = earlier + (here & -on);
      if (LANES > 1) waiting[left] = lane;
      left += on | (earlier > t.rank);
    }
  }
  return JOIN(convert_, WIDE(uint))(*page) * PAGE + place_of_bit(masks, t.rank - JOIN(convert_, WIDE(uint))(*before));
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1), vec_type_hint(WIDE(float)))) void rank_in_tiles(
    global const IN_T* restrict in, PartView from, global IN_T* restrict out, PartView to, RankTiles t,
    global const int2* restrict columns, global Entry* scratch) {
  local uint counts[RADIX * ITEMS], totals[ITEMS];
  const int4 sides = SIDES(t);
  for (int tile = t.first + get_group_id(0); tile < t.end; tile += get_num_groups(0)) {
    const int4 corner = (int4)(tile % t.across * t.width, tile / t.across % t.down * t.height, tile / t.across / t.down * t.depth, 0);
    global Entry* sorted = scratch + get_group_id(0) * 2 * t.entries;
    global Entry* spare = sorted + t.entries;
    const FIELD_T varying = of_any(list_pixels(in, from, corner, t, sorted), totals);
    ROLLED for (int shift = 0; shift < BITS; shift += DIGIT) {
      if ((varying >> shift & (RADIX - 1)) == 0) continue;
      sort_by_digit(sorted, spare, t.entries, shift, counts, totals);
      global Entry* const old = sorted;
      sorted = spare, spare = old;
    }
    global uint* places = (global uint*)spare;
    global COUNT_T* pages = (global COUNT_T*)(places + t.entries);
    make_pages(sorted, t, places, pages);

    const int across = (min(t.width, to.high_x + 1 - corner.x) + LANES - 1) / LANES;
    const int height = min(t.height, to.high_y + 1 - corner.y), depth = min(t.depth, to.high_z + 1 - corner.z);
    for (int line = get_local_id(0); line < across * depth; line += ITEMS) {
      const int x = line % across * LANES, z = line / across, lanes = min(LANES, to.high_x + 1 - corner.x - x);
      global const COUNT_T* box = pages + (z * sides.y * sides.x + x);
      Counts page = 0, before = 0;
      for (int k = 1; k <= t.halvings; ++k) {
        const Counts trial = page + (COUNT_T)(t.entries / PAGE >> k), count = count_before(box, trial, columns, t);
        page = count <= (COUNT_T)t.rank ? trial : page;
        before = count <= (COUNT_T)t.rank ? count : before;
      }
      global IN_T* target = out + ROW_IN(to, corner.y, corner.z + z) + COLUMN_IN(to, corner.x + x);
      for (int y = 0;; box += sides.x, target += to.along_y) {
        Masks answers = find_answers(places, PLACE(t, x, y, z), t, &page, &before);
        for (int lane = 0; lane < lanes; ++lane) {
          target[lane * to.along_x] = pixel_of((KEY_T)((global const FIELD_T*)sorted)[2 * LANE(uint, answers, lane)]);
        }
        if (++y == height) break;
        Counts gained = 0;
#pragma unroll 4
        for (int c = 0; c < t.columns; ++c) gained += IS_BEFORE(columns[c].y, page) - IS_BEFORE(columns[c].x, page);
        before += gained;
      }
    }
    WAIT_FOR_GROUP();
  }
}
