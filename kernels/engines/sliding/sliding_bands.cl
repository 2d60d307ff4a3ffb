// The extreme under a large ball or cross in a volume, for GPUs. A launch takes one band of the element: a patch of its
// offsets in the plane, at LEVELS distances along z on both sides. A group owns a tile and marches along z. The element's
// cross-sections are nested, so each takes only the ring that the one before lacks, mostly in squares of 3 x 3 pixels
// whose extremes are made once for the tile. A cross-section then goes to two unfinished results in registers.
//
// Macros: those of sliding.cl with LANES 1; WORD_T, which is ACC widened to a register; PATCH, a patch's longest side;
// LEVELS, at least 2; RINGS, which is RING(level, steps) for each level from the last. The steps are PAIR(place, place),
// or else LISTED(level) for the places in a table. They are spelled out because Mesa unrolls no loop that holds another.
#include "common/part_view.h"
#include "engines/sliding/sliding.cl"
#include "engines/sliding/structs.h"

// A work-item has two results, ROWS apart, and fills a strip of one column of the tile.
#define ROWS (ITEMS / 32)
#define PITCH (32 + PATCH - 1)
#define STRIPS (ITEMS / PITCH)
#define STRIP ((2 * ROWS + PATCH - 1 + STRIPS - 1) / STRIPS)
#define TILE (PITCH * STRIPS * STRIP)

typedef JOIN(WORD_T, 2) Words;
#define NO_WORDS (Words)(WORD_T) NOTHING
#if ACC_IS_INTEGER
#define GREATER max
#else
#define GREATER fmax
#endif
#define GREATEST(a, b, c) GREATER(GREATER(a, b), c)

// A place counts bytes. Loads are volatile, or NVIDIA's compiler takes seconds to compare each with all others.
#define WORD_AT(place) (WORD_T) * (local const volatile ACC*)(own + (place))
#define WORDS_AT(place) (Words)(WORD_AT(place), WORD_AT(place + ROWS * PITCH * (int)sizeof(ACC)))
#define PAIR(a, b) section = GREATEST(section, WORDS_AT(a), WORDS_AT(b));
#define LISTED(level)                                                                                \
  _Pragma("unroll 2") for (const int end = ends[(band.number + 1) * LEVELS - 1 - level]; four < end; ++four) { \
    const int4 at = places[four];                                                                    \
    PAIR(at.x, at.y) PAIR(at.z, at.w)                                                                \
  }
// The unfinished results move on by one slice.
#define RING(level, steps)                                                                  \
  if ((levels >> level & 1) != 0) { steps }                                                 \
  moved = farther, farther = ahead[level], ahead[level] = GREATER(moved, section);          \
  behind[level] = level > 0 ? GREATER(behind[level - (level > 0)], section) : section;

// Groups: tiles along x and y, and runs of `slices` slices. `places` are where the rings lie in `tiles`, in fours and from
// the farthest level on. `ends` has the end of each level's.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sliding_bands(
    global const IN_T* restrict in, PartView from, global OUT_T* restrict out, PartView to, Rule rule, SlidingBand band,
    int slices, global const int* restrict ends, global const int4* restrict places) {
  local ACC tiles[2 * TILE];  // The pixels, and then the squares that begin at each.
  const int item = get_local_id(0), x = get_group_id(0) * 32 + item % 32, y = get_group_id(1) * 2 * ROWS + item / 32;
  const int first = get_group_id(2) * slices, last = min(first + slices - 1, to.high_z), far = band.dz + LEVELS - 1;
  local const char* own = (local const char*)(tiles + (item / 32 * PITCH + item % 32));
  global OUT_T* target = out + (to.origin + y * to.along_y + x);
  const int rows_below = x <= to.high_x ? to.high_y - y : -1;

  const bool fills = item < STRIPS * PITCH;
  const int strip = item / PITCH * STRIP * PITCH + item % PITCH, left = get_group_id(0) * 32 + band.dx + item % PITCH;
  const int top = get_group_id(1) * 2 * ROWS + band.dy + item / PITCH * STRIP;
  uint held = 0;
  UNROLL for (int k = 0; k < STRIP; ++k) held |= (uint)(top + k >= from.low_y && top + k <= from.high_y) << k;
  if (!fills || left < from.low_x || left > from.high_x) held = 0;
  global const IN_T* source = in + (from.origin + top * from.along_y + left);

  const IN_T none = ordered(NOTHING, rule);
  IN_T next[STRIP];
  UNROLL for (long k = 0; k < STRIP; ++k) next[k] = none;
  Words ahead[LEVELS], behind[LEVELS];
  UNROLL for (long k = 0; k < LEVELS; ++k) ahead[k] = behind[k] = NO_WORDS;

  // The first turn only loads. The next slice is on its way while this one is worked on.
  bool counts = false;
  for (int z = min(max(first - far, from.low_z), first - band.dz) - 1; z <= last + far; ++z) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (counts && fills) UNROLL for (long k = 0; k < STRIP; ++k) tiles[strip + (int)k * PITCH] = value_of(next[k], rule);
    barrier(CLK_LOCAL_MEM_FENCE);
    const bool next_counts = z >= from.low_z - 1 && z < from.high_z && (z < last - band.dz || z >= first + band.dz - 1);
    if (next_counts) {
      global const IN_T* row = source + (z + 1) * from.along_z;
      UNROLL for (long k = 0; k < STRIP; ++k, row += from.along_y) if ((held >> k & 1) != 0) next[k] = *row;
    }
    const bool ends_ahead = z + band.dz >= first && z + band.dz <= last, ends_behind = z - far >= first;
    global OUT_T *one = target + (z + band.dz) * to.along_z, *other = target + (z - far) * to.along_z;
    IN_T at_one[2], at_other[2];
    UNROLL for (int p = 0; p < 2; ++p) {
      at_one[p] = at_other[p] = none;
      if (p * ROWS <= rows_below && ends_ahead && band.number > 0) at_one[p] = one[p * ROWS * to.along_y];
      if (p * ROWS <= rows_below && ends_behind) at_other[p] = other[p * ROWS * to.along_y];
    }

    if (counts && fills && band.has_squares) {
      WORD_T runs[STRIP + 2];
      UNROLL for (long k = 0; k < STRIP + 2; ++k) {
        // What lies past the tile's last pixel belongs to no square that is used.
        local const ACC* run = tiles + (k < STRIP - 1 ? strip + (int)k * PITCH : min(strip + (int)k * PITCH, TILE - 3));
        runs[k] = GREATEST((WORD_T)run[0], (WORD_T)run[1], (WORD_T)run[2]);
      }
      UNROLL for (long k = 0; k < STRIP; ++k) tiles[TILE + strip + (int)k * PITCH] = (ACC)GREATEST(runs[k], runs[k + 1], runs[k + 2]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint levels = counts ? band.levels : 0;
    Words section = NO_WORDS, farther = NO_WORDS, moved;
    int four = band.first_four;
    RINGS
    UNROLL for (int p = 0; p < 2; ++p) {
      const ACC in_front = p == 0 ? ahead[0].x : ahead[0].y, in_back = p == 0 ? behind[LEVELS - 1].x : behind[LEVELS - 1].y;
      if (p * ROWS > rows_below) continue;
      if (ends_ahead) store(one + p * ROWS * to.along_y, combine(value_of(at_one[p], rule), in_front), 1, rule);
      if (ends_behind) store(other + p * ROWS * to.along_y, combine(value_of(at_other[p], rule), in_back), 1, rule);
    }
    counts = next_counts;
  }
}
