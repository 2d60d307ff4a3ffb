// The extreme under a large ball or cross, for GPUs. The element is a bundle of runs along z. A group keeps a tile in local
// memory whose values are the extremes of such runs, and lengthens them level by level. At each level it takes in the runs
// of that length, at one load each. A wide element is taken in patches, whose runs all fit in the tile.
//
// Macros: those of sliding.cl with LANES 1; TY, the height of the results, whose width is TX; PATCH, a patch's side;
// IS_NARROW, if ACC has fewer than 32 bits.
#include "common/part_view.h"
#include "engines/sliding/sliding.cl"
#include "engines/sliding/structs.h"

// GPUs have no narrower registers, and would spend instructions on pretending.
#if IS_NARROW
typedef int Register;
#define GREATER max
#else
typedef ACC Register;
#define GREATER combine
#endif

#define TX 64
#define PITCH (TX + PATCH - 1)
#define ACROSS ((PITCH + 31) / 32)
#define ROWS (ITEMS / 32)
#define DOWN (TY / ROWS)

INLINE void lengthen_runs(global const IN_T* restrict in, PartView from, int4 corner, SlidingLevel level, Rule rule,
                          local ACC* restrict tile) {
  const int column = get_local_id(0) % 32;
  const long in_slice = from.along_z;
  for (int j = get_local_id(0) / 32; j < level.height; j += ROWS) {
    const int y = corner.y + level.dy + j, x = corner.x + level.dx + column;
    global const IN_T* centre = in + (from.origin + corner.z * in_slice + y * from.along_y + x);
    bool held[ACROSS];
    ACC runs[ACROSS];
    UNROLL for (int i = 0; i < ACROSS; ++i) {
      const bool used = column + 32 * i < level.width;
      held[i] = used && y >= from.low_y && y <= from.high_y && x + 32 * i >= from.low_x && x + 32 * i <= from.high_x;
      runs[i] = used && level.first_reach > 0 ? tile[j * PITCH + column + 32 * i] : NOTHING;
    }
    for (int reach = level.first_reach; reach <= level.reach; ++reach) {
      const bool front = corner.z - reach >= from.low_z && corner.z - reach <= from.high_z;
      const bool back = corner.z + reach >= from.low_z && corner.z + reach <= from.high_z;
      UNROLL for (int i = 0; i < ACROSS; ++i) {
        const ACC a = held[i] && front ? value_of((centre - reach * in_slice)[32 * i], rule) : NOTHING;
        const ACC b = held[i] && back ? value_of((centre + reach * in_slice)[32 * i], rule) : NOTHING;
        runs[i] = combine(runs[i], combine(a, b));
      }
    }
    UNROLL for (int i = 0; i < ACROSS; ++i) {
      if (column + 32 * i < level.width) tile[j * PITCH + column + 32 * i] = runs[i];
    }
  }
}

// Groups: tiles along x and y, and slices. `places` are where the runs of the levels lie in the tile, in pairs.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sliding_levels(
    global const IN_T* restrict in, PartView from, global OUT_T* restrict out, PartView to, Rule rule,
    global const SlidingLevel* restrict levels, int level_count, global const int2* restrict places) {
  local ACC tile[(TY + PATCH - 1) * PITCH];
  const int4 corner = (int4)(get_group_id(0) * TX, get_group_id(1) * TY, get_group_id(2), 0);
  const int column = get_local_id(0) % 32, row = get_local_id(0) / 32;
  Register results[2 * DOWN];
  UNROLL for (int k = 0; k < 2 * DOWN; ++k) results[k] = NOTHING;

  for (int l = 0, pair = 0; l < level_count; ++l) {
    lengthen_runs(in, from, corner, levels[l], rule, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (const int end = levels[l].end; pair < end; ++pair) {
      local const ACC* a = tile + (row * PITCH + column + places[pair].x);
      local const ACC* b = tile + (row * PITCH + column + places[pair].y);
      UNROLL for (int k = 0; k < 2 * DOWN; ++k) {
        const int at = k / 2 * ROWS * PITCH + k % 2 * 32;
        results[k] = GREATER(results[k], GREATER((Register)a[at], (Register)b[at]));
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  UNROLL for (int k = 0; k < 2 * DOWN; ++k) {
    const int x = corner.x + column + k % 2 * 32, y = corner.y + row + k / 2 * ROWS;
    if (x <= to.high_x && y <= to.high_y) store(out + (ROW_IN(to, y, corner.z) + x), (ACC)results[k], 1, rule);
  }
}
