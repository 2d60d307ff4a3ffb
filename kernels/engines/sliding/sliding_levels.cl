// The extreme under a large ball or cross, for GPUs. The element is a bundle of runs along z. A group keeps a tile in local
// memory whose values are the extremes of such runs, and lengthens them level by level. At each level it takes in the runs
// of that length, at one load each. A wide element is taken in patches, whose runs all fit in the tile.
//
// Macros: those of sliding.cl with LANES 1; TX and TY, the sides of the results; PATCH, a patch's longest side; SLICES, which
// is 2 if a word holds the narrow pixels of two slices.
#include "common/part_view.h"
#include "engines/sliding/sliding.cl"
#include "engines/sliding/structs.h"

#define PITCH (TX + PATCH - 1)
#define ROWS (ITEMS / 32)
// A work-item's share of the results, and of the tile. Its values lie 32 columns and ROWS rows apart.
#define ACROSS (TX / 32)
#define RESULTS (ACROSS * TY / ROWS)
#define HELD_ACROSS ((PITCH + 31) / 32)
#define HELD (HELD_ACROSS * ((TY + PATCH - 1 + ROWS - 1) / ROWS))

#if SLICES == 2
// Narrow values count from 0, so that the greater of two words has the greater upper half.
typedef uint Word;
#define NO_WORD 0u
#define WORD_OF(pixel) (uint)((int)value_of(pixel, rule) - (int)NOTHING)
#define VALUE_IN(word) (ACC)((int)((word) >> 16) + (int)NOTHING)
#define GREATER max
#else
typedef ACC Word;
#define NO_WORD NOTHING
#define WORD_OF(pixel) value_of(pixel, rule)
#define VALUE_IN(word) (word)
#define GREATER combine
#endif

// Groups: tiles along x and y, and slices. `places` are where the runs of the levels lie in the tile, in pairs.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sliding_levels(
    global const IN_T* restrict in, PartView from, global OUT_T* restrict out, PartView to, Rule rule,
    global const SlidingLevel* restrict levels, int level_count, global const int2* restrict places) {
  local Word tile[HELD / HELD_ACROSS * ROWS * PITCH];
  const int column = get_local_id(0) % 32, row = get_local_id(0) / 32;
  const int x = get_group_id(0) * TX + column, y = get_group_id(1) * TY + row, z = get_group_id(2) * SLICES;
  local Word* own = tile + (row * PITCH + column);
  Word results[SLICES][RESULTS], inner[HELD];  // `inner` is the extreme of the slices between the two that come next.
  UNROLL for (int k = 0; k < SLICES * RESULTS; ++k) results[k / RESULTS][k % RESULTS] = NO_WORD;
  uint held = 0;

  for (int l = 0, pair = 0; l < level_count; ++l) {
    const int dx = levels[l].dx, dy = levels[l].dy, reach = levels[l].reach, end = levels[l].end;
    if (reach == 0) {
      const int width = levels[l].width, height = levels[l].height;
      held = 0;
      UNROLL for (int k = 0; k < HELD; ++k) {
        const int i = k % HELD_ACROSS * 32, j = k / HELD_ACROSS * ROWS;
        const bool inside = x + dx + i >= from.low_x && x + dx + i <= from.high_x && y + dy + j >= from.low_y && y + dy + j <= from.high_y;
        held |= (uint)(inside && column + i < width && row + j < height) << k;
        inner[k] = NO_WORD;
      }
    }
    const int front = z - reach, back = z + reach + SLICES - 1;
    const uint in_front = front >= from.low_z && front <= from.high_z ? held : 0;
    const uint in_back = back >= from.low_z && back <= from.high_z ? held : 0;
    global const IN_T* first = in + (from.origin + (y + dy) * from.along_y + x + dx);
    global const IN_T *front_row = first + front * from.along_z, *back_row = first + back * from.along_z;
    Word words[HELD];
    UNROLL for (int k = 0; k < HELD; ++k) {
      const Word a = GREATER(inner[k], (in_front >> k & 1) != 0 ? WORD_OF(front_row[k % HELD_ACROSS * 32]) : NO_WORD);
      const Word b = GREATER(inner[k], (in_back >> k & 1) != 0 ? WORD_OF(back_row[k % HELD_ACROSS * 32]) : NO_WORD);
      words[k] = inner[k] = GREATER(a, b);
#if SLICES == 2
      words[k] = a * 65536 + b;
#endif
      if (k % HELD_ACROSS == HELD_ACROSS - 1) front_row += ROWS * from.along_y, back_row += ROWS * from.along_y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int k = 0; k < HELD; ++k) {
      if (PITCH % 32 == 0 || column + k % HELD_ACROSS * 32 < PITCH) own[k / HELD_ACROSS * ROWS * PITCH + k % HELD_ACROSS * 32] = words[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 2
    for (; pair < end; ++pair) {
      local const Word *one = own + places[pair].x, *other = own + places[pair].y;
      UNROLL for (int k = 0; k < RESULTS; ++k) {
        const int at = k / ACROSS * ROWS * PITCH + k % ACROSS * 32;
        results[0][k] = GREATER(GREATER(results[0][k], one[at]), other[at]);
#if SLICES == 2
        results[1][k] = max(max(results[1][k], one[at] << 16), other[at] << 16);
#endif
      }
    }
  }
  UNROLL for (int k = 0; k < SLICES * RESULTS; ++k) {
    const int slice = k / RESULTS, i = x + k % ACROSS * 32, j = y + k % RESULTS / ACROSS * ROWS;
    if (i > to.high_x || j > to.high_y || z + slice > to.high_z) continue;
    store(out + (to.origin + (z + slice) * to.along_z + j * to.along_y + i), VALUE_IN(results[slice][k % RESULTS]), 1, rule);
  }
}
