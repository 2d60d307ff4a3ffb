// Finds the arrival times within one tile, from those around it.
//
// Macros: TILE_X, TILE_Y, TILE_Z; GROUP, the work-items that share a tile; LANES, which is 16 if one work-item takes
// whole rows as vectors and else 1.
#pragma once
#include "common/macros.cl"
#include "common/vectors.cl"
#include "filters/segmentation/structs.h"

#if LANES > 1
typedef float16 Times;
#else
typedef float Times;
#endif

#if GROUP > 1
#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define MEET()
#endif
#define SHARE_OUT(i, count) for (uint i = (uint)get_local_id(0); i < (count); i += GROUP)

// A tile waits with the key of the earliest time that has come to its border. Keys are ordered as the times are.
#define NOT_WAITING 0xffffffffu
INLINE uint key_of(float time) { return time < 0 ? ~as_uint(time) : as_uint(time) | 0x80000000u; }

// The tiles are coloured like a chessboard. `lists` has the waiting tiles of each colour, and then the chosen ones.
#define MARCH \
  global float* times, global const float* speeds, global uint* keys, global uint* lists, global MarchState* state, int4 size, \
      float4 weights, float stop
#define MARCHING times, speeds, keys, lists, state, size, weights, stop

INLINE int4 tiles_in(int4 size) {
  return (int4)((size.x + TILE_X - 1) / TILE_X, (size.y + TILE_Y - 1) / TILE_Y, (size.z + TILE_Z - 1) / TILE_Z, 0);
}
INLINE uint list_length(int4 size) {
  const int4 tiles = tiles_in(size);
  return (uint)tiles.x * tiles.y * tiles.z / 2 + 1;
}
INLINE int4 place_of(uint tile, int4 size) {
  const int4 tiles = tiles_in(size);
  return (int4)((int)(tile % tiles.x), (int)(tile / tiles.x % tiles.y), (int)(tile / tiles.x / tiles.y), 0);
}
INLINE bool is_within(int x, int y, int z, int4 size) {
  return (uint)x < (uint)size.x && (uint)y < (uint)size.y && (uint)z < (uint)size.z;
}
INLINE uint index_of(int x, int y, int z, int4 size) { return ((uint)z * size.y + y) * size.x + x; }

INLINE void wake(MARCH, int x, int y, int z, uint key) {
  const int4 tiles = tiles_in(size);
  if (key == NOT_WAITING || !is_within(x, y, z, tiles)) return;
  const uint tile = index_of(x, y, z, tiles), colour = (x + y + z) & 1;
  if (atomic_min(keys + tile, key) == NOT_WAITING) lists[colour * list_length(size) + atomic_inc(&state->waiting[colour])] = tile;
}

// Wakes the tile beyond a face: the lower and the upper one along x, then those along y and z.
INLINE void wake_beyond(MARCH, int4 place, int face, uint key) {
  const int axis = face / 2, way = face % 2 * 2 - 1;
  wake(MARCHING, place.x + (axis == 0 ? way : 0), place.y + (axis == 1 ? way : 0), place.z + (axis == 2 ? way : 0), key);
}

INLINE Times lesser(Times a, Times b) { return a < b ? a : b; }
INLINE Times square_if_above_0(Times a) { return a > 0 ? a * a : (Times)0; }

// Solves the upwind scheme, given the earlier neighbour along each axis. It works in the time that the finest spacing
// takes, from the earliest neighbour on, so that no digits cancel. A wall gives infinity or NaN.
INLINE Times arrival(Times x, Times y, Times z, Times speed, float4 weights) {
  const Times first = TILE_Z > 1 ? lesser(lesser(x, y), z) : lesser(x, y), far = 1e15f;
  x = lesser((x - first) * speed, far);
  y = lesser((y - first) * speed, far);
  const Times xy = x - y;
#if TILE_Z > 1
  z = lesser((z - first) * speed, far);
  const Times yz = y - z, zx = z - x;
  // An axis counts if its neighbour comes before the solution.
  const Times wx = weights.y * square_if_above_0(xy) + weights.z * square_if_above_0(-zx) < 1 ? (Times)weights.x : (Times)0;
  const Times wy = weights.z * square_if_above_0(yz) + weights.x * square_if_above_0(-xy) < 1 ? (Times)weights.y : (Times)0;
  const Times wz = weights.x * square_if_above_0(zx) + weights.y * square_if_above_0(-yz) < 1 ? (Times)weights.z : (Times)0;
  const Times sum = wx + wy + wz, middle = wx * x + wy * y + wz * z;
  const Times root = sqrt(sum - wx * wy * xy * xy - wy * wz * yz * yz - wz * wx * zx * zx);
#else
  const Times wx = weights.y * x * x < 1 ? (Times)weights.x : (Times)0, wy = weights.x * y * y < 1 ? (Times)weights.y : (Times)0;
  const Times sum = wx + wy, middle = wx * x + wy * y, root = sqrt(sum - wx * wy * xy * xy);
#endif
  return first + (middle + root) / (sum * speed);
}

// A tile is held with the pixels around it.
#define RIM_Z (TILE_Z > 1 ? 1 : 0)
#define HELD_ROWS ((TILE_Y + 2) * (TILE_Z + 2 * RIM_Z))
#define ROWS (TILE_Y * TILE_Z)
#define HELD_ROW(y, z) (((z) + RIM_Z) * (TILE_Y + 2) + (y) + 1)

#if LANES > 1

#define DECLARE_TILE Times held[HELD_ROWS + ROWS]

INLINE Times load_row(global const float* from, int x, int y, int z, int4 size, float beyond) {
  if (!is_within(x, y, z, size)) return beyond;
  from += index_of(x, y, z, size);
  if (x + LANES <= size.x) return vload16(0, from);
  float lanes[LANES];
  ROLLED for (int i = 0; i < LANES; ++i) lanes[i] = x + i < size.x ? from[i] : beyond;
  return vload16(0, lanes);
}

INLINE float least_lane(Times v) {
  const float8 a = v.lo < v.hi ? v.lo : v.hi;
  const float4 b = a.lo < a.hi ? a.lo : a.hi;
  const float2 c = b.lo < b.hi ? b.lo : b.hi;
  return c.x < c.y ? c.x : c.y;
}

// A driver's any() tests lane by lane.
INLINE bool in_any_lane(int16 flags) {
  const ulong2 bytes = as_ulong2(convert_char16(flags));
  return (bytes.x | bytes.y) != 0;
}

// Each row has a bit that says whether it must be looked at. Rows are coloured like a chessboard too, so that those
// of a pass do not wait for each other. Rows that are not `open` are all wall. It returns the rows that have changed.
INLINE ulong settle_rows(private Times* held, private const float2* ends, ulong open, float4 weights, float stop) {
  const ulong all = ~0UL >> (64 - ROWS), firsts = all / ((1UL << TILE_Y) - 1), lasts = firsts << (TILE_Y - 1);
  ulong due = open, changed = 0;
  for (ulong colour = TILE_Z > 1 ? 0xaa55aa55aa55aa55UL : ~0UL / 3; due != 0; colour = ~colour) {
    ulong now = 0;
    ROLLED for (ulong left = due & colour; left != 0; left &= left - 1) {
      const int row = 63 - (int)clz(left & -left), at = HELD_ROW(row % TILE_Y, row / TILE_Y);
      const Times own = held[at];
      const Times before = (Times)(ends[row].x, own.lo, own.s89ab, own.scde), after = (Times)(own.s123, own.s4567, own.hi, ends[row].y);
      const Times time = arrival(lesser(before, after), lesser(held[at - 1], held[at + 1]),
                                 lesser(held[at - RIM_Z * (TILE_Y + 2)], held[at + RIM_Z * (TILE_Y + 2)]), held[HELD_ROWS + row], weights);
      const int16 earlier = (time < own) & (time <= stop);
      held[at] = earlier ? time : own;
      now |= (ulong)in_any_lane(earlier) << row;
    }
    changed |= now;
    due = ((due & ~colour) | now | (now & ~lasts) << 1 | (now & ~firsts) >> 1 | now << TILE_Y | now >> TILE_Y) & open;
  }
  return changed;
}

APART void visit(MARCH, uint tile, private Times* held) {
  const int4 place = place_of(tile, size), first = place * (int4)(TILE_X, TILE_Y, TILE_Z, 0);
  float2 ends[ROWS];
  ulong open = 0;
  ROLLED for (int at = 0; at < HELD_ROWS; ++at) {
    held[at] = load_row(times, first.x, first.y + at % (TILE_Y + 2) - 1, first.z + at / (TILE_Y + 2) - RIM_Z, size, INFINITY);
  }
  ROLLED for (int row = 0; row < ROWS; ++row) {
    const int y = first.y + row % TILE_Y, z = first.z + row / TILE_Y;
    held[HELD_ROWS + row] = load_row(speeds, first.x, y, z, size, 0);
    open |= (ulong)in_any_lane(held[HELD_ROWS + row] > 0) << row;
    ends[row].x = is_within(first.x - 1, y, z, size) ? times[index_of(first.x - 1, y, z, size)] : INFINITY;
    ends[row].y = is_within(first.x + LANES, y, z, size) ? times[index_of(first.x + LANES, y, z, size)] : INFINITY;
  }
  const Times never = INFINITY;
  float earliest[6] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
  ROLLED for (ulong left = settle_rows(held, ends, open, weights, stop); left != 0; left &= left - 1) {
    const int row = 63 - (int)clz(left & -left), y = row % TILE_Y, z = row / TILE_Y, at = HELD_ROW(y, z);
    const Times own = held[at], news = own < load_row(times, first.x, first.y + y, first.z + z, size, INFINITY) ? own : never;
    global float* to = times + index_of(first.x, first.y + y, first.z + z, size);
    if (first.x + LANES <= size.x) {
      vstore16(own, 0, to);
    } else {
      ROLLED for (int i = 0; first.x + i < size.x; ++i) to[i] = ((private float*)(held + at))[i];
    }
#define OFFER(face, time) earliest[face] = (time) < earliest[face] ? (time) : earliest[face]
#define OFFER_ROW(face, step) OFFER(face, least_lane(news < held[at + (step)] ? news : never))
    OFFER(0, news.s0 < ends[row].x ? news.s0 : INFINITY);
    OFFER(1, news.sf < ends[row].y ? news.sf : INFINITY);
    if (y == 0) OFFER_ROW(2, -1);
    if (y == TILE_Y - 1) OFFER_ROW(3, 1);
    if (RIM_Z && z == 0) OFFER_ROW(4, -(TILE_Y + 2));
    if (RIM_Z && z == TILE_Z - 1) OFFER_ROW(5, TILE_Y + 2);
  }
  ROLLED for (int face = 0; face < 6; ++face) {
    if (earliest[face] < INFINITY) wake_beyond(MARCHING, place, face, key_of(earliest[face]));
  }
}

#else

#define HELD_PIXELS (HELD_ROWS * (TILE_X + 2))
#define PIXELS (ROWS * TILE_X)
#define HELD_PIXEL(x, y, z) (HELD_ROW(y, z) * (TILE_X + 2) + (x) + 1)
#define NEXT_Y (TILE_X + 2)
#define NEXT_Z (RIM_Z * NEXT_Y * (TILE_Y + 2))
// The times, the speeds, a key for each face, and the last even and odd pass that changed a time.
#define DECLARE_TILE local Times held[HELD_PIXELS + PIXELS + 8]

// Updates the pixels of one colour of the chessboard.
INLINE bool update_colour(local float* held, int colour, float4 weights, float stop) {
  bool changed = false;
  SHARE_OUT(pair, PIXELS / 2) {
    const int row = pair / (TILE_X / 2), y = row % TILE_Y, z = row / TILE_Y, x = pair % (TILE_X / 2) * 2 + ((y + z + colour) & 1);
    local float* own = held + HELD_PIXEL(x, y, z);
    const float time = arrival(lesser(own[-1], own[1]), lesser(own[-NEXT_Y], own[NEXT_Y]), lesser(own[-NEXT_Z], own[NEXT_Z]),
                               held[HELD_PIXELS + row * TILE_X + x], weights);
    if (time < *own && time <= stop) {
      *own = time;
      changed = true;
    }
  }
  return changed;
}

INLINE void visit(MARCH, uint tile, local float* held) {
  const int4 place = place_of(tile, size), first = place * (int4)(TILE_X, TILE_Y, TILE_Z, 0);
  local uint* notes = (local uint*)(held + HELD_PIXELS + PIXELS);
  SHARE_OUT(i, HELD_PIXELS) {
    const int x = (int)(i % NEXT_Y) - 1, y = (int)(i / NEXT_Y % (TILE_Y + 2)) - 1, z = (int)(i / NEXT_Y / (TILE_Y + 2)) - RIM_Z;
    const int outside = ((uint)x >= TILE_X) + ((uint)y >= TILE_Y) + ((uint)z >= TILE_Z);
    // Other groups may be writing the pixels at the edges, which are not needed.
    const bool loads = outside < 2 && is_within(first.x + x, first.y + y, first.z + z, size);
    const uint index = index_of(first.x + x, first.y + y, first.z + z, size);
    held[i] = loads ? times[index] : INFINITY;
    if (outside == 0) held[HELD_PIXELS + (z * TILE_Y + y) * TILE_X + x] = loads ? speeds[index] : 0;
  }
  SHARE_OUT(i, 8) notes[i] = i < 6 ? NOT_WAITING : 0;
  MEET();
  uint pass = 0;
  do {
    ++pass;
    const bool changed = update_colour(held, 0, weights, stop);
    MEET();
    if (update_colour(held, 1, weights, stop) || changed) notes[6 + pass % 2] = pass;
    MEET();
  } while (notes[6 + pass % 2] == pass);
  SHARE_OUT(i, PIXELS) {
    const int x = i % TILE_X, y = i / TILE_X % TILE_Y, z = i / TILE_X / TILE_Y;
    local const float* own = held + HELD_PIXEL(x, y, z);
    const uint index = index_of(first.x + x, first.y + y, first.z + z, size);
    if (!(*own < INFINITY && *own < times[index])) continue;
    times[index] = *own;
    const uint key = key_of(*own);
    if (x == 0 && *own < own[-1]) atomic_min(notes, key);
    if (x == TILE_X - 1 && *own < own[1]) atomic_min(notes + 1, key);
    if (y == 0 && *own < own[-NEXT_Y]) atomic_min(notes + 2, key);
    if (y == TILE_Y - 1 && *own < own[NEXT_Y]) atomic_min(notes + 3, key);
    if (z == 0 && *own < own[-NEXT_Z]) atomic_min(notes + 4, key);
    if (z == TILE_Z - 1 && *own < own[NEXT_Z]) atomic_min(notes + 5, key);
  }
  MEET();
  SHARE_OUT(face, 6) wake_beyond(MARCHING, place, face, notes[face]);
  MEET();
}

#endif
