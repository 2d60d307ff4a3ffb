// A small window of any shape in one trip through memory, for GPUs. A group owns a TX x TY tile and marches along z.
// From each slice a work-item makes runs along x, from the runs the window's cross-sections, and it adds those to the
// unfinished results in its registers. Everything unrolls, and cross-sections that are alike are computed once.
//
// Macros: those of sliding.cl with LANES 1; the radii RX, RY, RZ; REACHES, the runs' half lengths for dy, dz >= 0 (dy
// fastest, -1 for none); TX; PER, the rows of one work-item; MANY_LOADS, 0 or 1.
#include "common/window.cl"
#include "engines/sliding/sliding.cl"

#define TY (ITEMS / TX * PER)
#define PITCH (TX + 2 * RX)
#define HELD (PITCH * (TY + 2 * RY))
#define LOADS ((HELD + ITEMS - 1) / ITEMS)

constant int reaches[] = {REACHES};
#define DISTANCE(d) ((d) < 0 ? -(d) : (d))
#define REACH(dy, dz) (DISTANCE(dy) > RY ? -1 : reaches[(dz) * (RY + 1) + DISTANCE(dy)])

// NVIDIA's compiler compares each load that is not volatile with all others, which takes long.
#if MANY_LOADS
typedef volatile ACC Loaded;
#else
typedef ACC Loaded;
#endif

// Computes `part` of `to`, `slices` slices in each group.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sliding_tiles(global const IN_T* restrict in,
                                                                             Window from, global OUT_T* restrict out,
                                                                             Window to, Window part, Rule rule,
                                                                             int slices) {
  local ACC tiles[2][LOADS * ITEMS];
  const int item = get_local_id(0);
  const int tile_x = get_group_id(0) * TX, tile_y = get_group_id(1) * TY, first = get_group_id(2) * slices;
  const int count = min(slices, (int)part.depth - first);

  // Loads are clamped to what the input holds, which repeats the edge. The bits of `outside` undo that.
  const int left = (int)(part.x - from.x) + tile_x - RX, top = (int)(part.y - from.y) + tile_y - RY;
  const int front = (int)(part.z - from.z) + first - RZ, last_slice = from.depth - 1;
  const long in_slice = from.width * from.height;
  uint source[LOADS], outside = 0;
  IN_T next[LOADS];
  UNROLL for (int l = 0; l < LOADS; ++l) {
    const int i = min(l * ITEMS + item, HELD - 1), x = left + i % PITCH, y = top + i / PITCH;
    const int held_x = clamp(x, 0, (int)from.width - 1), held_y = clamp(y, 0, (int)from.height - 1);
    source[l] = held_y * (int)from.width + held_x;
    if (held_x != x || held_y != y) outside |= 1u << l;
    next[l] = (in + clamp(front, 0, last_slice) * in_slice)[source[l]];
  }

  const int column = item % TX, row = item / TX * PER;
  const long4 corner = (long4)(part.x + tile_x + column, part.y + tile_y + row, part.z + first, 0);
  const int rows_to_write = tile_x + column < part.width ? (int)part.height - tile_y - row : 0, out_width = to.width;
  global OUT_T* target = out + offset(to, corner);
  ACC area[PER], pending[PER][2 * RZ + 1];
  UNROLL for (int p = 0; p < PER; ++p) {
    area[p] = count_along(0, corner.x, 0, rule) * count_along(1, corner.y, p, rule);
    UNROLL for (int k = 0; k <= 2 * RZ; ++k) pending[p][k] = NOTHING;
  }

  for (int turn = 0; turn < count + 2 * RZ; ++turn) {
    // With two tiles in turn one barrier is enough. The next slice is on its way while this one is worked on.
    local ACC* tile = tiles[turn & 1];
    const uint left_out = rule.repeats ? 0 : (uint)(front + turn) > (uint)last_slice ? ~0u : outside;
    global const IN_T* plane = in + clamp(front + min(turn + 1, count + 2 * RZ - 1), 0, last_slice) * in_slice;
    UNROLL for (int l = 0; l < LOADS; ++l) {
      tile[l * ITEMS + item] = (left_out & 1u << l) != 0 ? NOTHING : value_of(next[l], rule);
      next[l] = plane[source[l]];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    ACC section[PER][RZ + 1];
    UNROLL for (int y = -RY; y < PER + RY; ++y) {
      local const Loaded* centre = tile + (row + RY + y) * PITCH + column + RX;
      ACC run[RX + 1];
      run[0] = *centre;
      UNROLL for (int k = 1; k <= RX; ++k) run[k] = combine(run[k - 1], combine(centre[-k], centre[k]));
      UNROLL for (int p = 0; p < PER; ++p) {
        UNROLL for (int dz = 0; dz <= RZ; ++dz) {
          const int reach = REACH(y - p, dz);
          if (reach >= 0) section[p][dz] = REACH(y - p - 1, dz) < 0 ? run[reach] : combine(section[p][dz], run[reach]);
        }
      }
    }

    const int done = turn - 2 * RZ;
    const ACC depth = count_along(2, corner.z, done, rule);
    UNROLL for (int p = 0; p < PER; ++p) {
      UNROLL for (int k = 0; k < 2 * RZ; ++k) {
        pending[p][k] = combine(pending[p][k + 1], section[p][DISTANCE(k - RZ)]);
      }
      pending[p][2 * RZ] = section[p][RZ];
      if (done >= 0 && p < rows_to_write) store(target + p * out_width, pending[p][0], area[p] * depth, rule);
    }
    if (done >= 0) target += to.width * to.height;
  }
}
