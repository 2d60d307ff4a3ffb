// What every neighbourhood filter shares: tiles, boundaries, pixel types and components. A filter is one kernel:
//
//   kernel GROUP void edge(NEIGHBOURHOOD, REAL gain) {
//     EACH_PIXEL(near) put(near, 0, to_outputs(gain * (at(near, 1, 0, 0) - at(near, 0, 0, 0))));
//   }
//
// A group takes a block of pixels, and copies it with its margins to local memory. A work-item takes cells of CELL
// pixels along the last axis, which share what they read. On CPUs a group is one work-item, and `Values` are the 16
// pixels from `near` on, so write choices as `a ? b : c`.
//
// Macros: those of pixel.cl, IN_T, REAL_BITS, AXES; VALUE_T, which the neighbours are held as, and optionally TO_VALUES(type, x);
// LANES, 1 or 16; ITEMS; TILED, 0 to read the image directly; CELL; ANY_BOUNDARY, 0 for zero flux alone; optionally
// the radii RX, RY, RZ with the block's sides BX, BY, BZ.
#pragma once
// llvmpipe would take minutes to compile Near's functions if Clang inlined them. So barriers stay one call deep here.
#undef CLVOX_KEEPS_CALLS
#include "engines/neighbourhood/structs.h"
#include "common/boundary.cl"
#include "common/pixel.cl"
#include "common/window.cl"

// Without the hint Intel's CPU compiler vectorises the vectors again, which takes it minutes for a median.
#define GROUP __attribute__((reqd_work_group_size(ITEMS, 1, 1), vec_type_hint(LANES_OF(float))))
#define EACH_AXIS(axis) UNROLL for (int axis = 0; axis < AXES; ++axis)

#if LANES == 1
#define LANES_OF(type) type
#else
#define LANES_OF(type) JOIN(type, LANES)
#endif
typedef LANES_OF(VALUE_T) Values;
typedef LANES_OF(REAL) Reals;
typedef LANES_OF(OUT_T) Outputs;
typedef Values __attribute__((aligned(sizeof(VALUE_T)))) LooseValues;
typedef Outputs __attribute__((aligned(sizeof(OUT_T)))) LooseOutputs;
typedef LANES_OF(IN_T) __attribute__((aligned(sizeof(IN_T)))) LooseInputs;

#ifndef TO_VALUES
#define TO_VALUES(type, x) JOIN(convert_, type)(x)
#endif
INLINE Outputs to_outputs(Reals value) { return to_pixels(LANES_OF(OUT_T), value); }

typedef struct {
  global const IN_T* in;
  global OUT_T* out;
  local VALUE_T* tile;
  NeighbourhoodBlocks blocks;
  VALUE_T beyond;
  int4 radius, side;
  long4 corner;  // Of the block, in the whole image.
  int4 place;    // In the block.
} Near;

#define CELL_STEP (int4)(0, AXES == 2, AXES == 3, 0)
#define CELL_SIZE ((int4)(LANES, 1, 1, 1) + (CELL - 1) * CELL_STEP)
#define UNIT(axis) (int4)((axis) == 0, (axis) == 1, (axis) == 2, 0)

// Which of the `count` pixels held from `first` on stands at index i, or -1 for the constant. What is not held is
// asked for only on behalf of pixels that are not written.
INLINE long held(Near n, long i, long size, long first, long count) {
  const long source = ANY_BOUNDARY ? source_index(i, size, n.blocks.boundary) : i;
  return ANY_BOUNDARY && source < 0 ? -1 : clamp(source - first, 0L, count - 1);
}
#define HELD_X(n, i) held(n, n.corner.x + (i), n.blocks.from.whole_x, n.blocks.from.x, n.blocks.from.width)
#define HELD_Y(n, i) held(n, n.corner.y + (i), n.blocks.from.whole_y, n.blocks.from.y, n.blocks.from.height)
#define HELD_Z(n, i) held(n, n.corner.z + (i), n.blocks.from.whole_z, n.blocks.from.z, n.blocks.from.depth)

INLINE VALUE_T fetch(Near n, long x, long y, long z) {
  if (ANY_BOUNDARY && (x | y | z) < 0) return n.beyond;
  const long slice = n.blocks.from.width * n.blocks.from.height * n.blocks.in_components;
  return TO_VALUES(VALUE_T, (n.in + (y * n.blocks.from.width + x) * n.blocks.in_components)[z * slice]);
}

// The pixels of the block that lie before the output's far edges.
INLINE int4 room(Near n) {
  const Window to = n.blocks.to;
  return convert_int4(min((long4)(to.x + to.width, to.y + to.height, to.z + to.depth, 1) - n.corner, convert_long4(n.side)));
}

INLINE void fill_tile(Near n) {
  const int4 r = n.radius, tile = n.side + 2 * r;
#if LANES == 1
  const Window from = n.blocks.from;
  const long front = n.corner.z - r.z;
  const bool clamps_z = !ANY_BOUNDARY || (front >= 0 && front + tile.z <= from.whole_z);
  const int first = clamp(from.z - front, 0L, tile.z - 1L), last = clamp(from.z + from.depth - 1 - front, (long)first, tile.z - 1L);
  for (int i = get_local_id(0); i < tile.x * tile.y; i += ITEMS) {
    const long x = HELD_X(n, i % tile.x - r.x), y = HELD_Y(n, i / tile.x - r.y);
    if (clamps_z) {
#ifdef RZ
#pragma unroll
#else
#pragma unroll 4
#endif
      for (int k = 0; k < tile.z; ++k) n.tile[k * tile.x * tile.y + i] = fetch(n, x, y, front - from.z + clamp(k, first, last));
    } else {
#pragma nounroll
      for (int k = 0; k < tile.z; ++k) n.tile[k * tile.x * tile.y + i] = fetch(n, x, y, HELD_Z(n, k - r.z));
    }
  }
#else
  const Window from = n.blocks.from;
  const int4 used = (room(n) + CELL_SIZE - 1) / CELL_SIZE * CELL_SIZE + 2 * r;
  const long left = n.corner.x - r.x - from.x;
  const int first = clamp(-left, 0L, (long)used.x), end = clamp(from.width - left, (long)first, (long)used.x);
  for (int k = 0; k < used.z; ++k) {
    for (int j = 0; j < used.y; ++j) {
      local VALUE_T* row = n.tile + (k * tile.y + j) * tile.x;
      const long y = HELD_Y(n, j - r.y), z = HELD_Z(n, k - r.z);
      const bool straight = n.blocks.in_components == 1 && (y | z) >= 0 && end - first >= LANES;
      global const IN_T* source = n.in + (z * from.height + y) * from.width + left;
      for (int i = first; straight && i < end; i += LANES) {
        const int last = min(i, end - LANES);
        *(local LooseValues*)(row + last) = TO_VALUES(LANES_OF(VALUE_T), *(global const LooseInputs*)(source + last));
      }
#pragma nounroll
      for (int i = straight && first == 0 ? end : 0; i < used.x; i = straight && i + 1 == first ? end : i + 1) {
        row[i] = fetch(n, HELD_X(n, i - r.x), y, z);
      }
    }
  }
#endif
}

INLINE Near open_block(global const IN_T* in, global OUT_T* out, NeighbourhoodBlocks blocks, VALUE_T beyond,
                       local VALUE_T* tile) {
  Near n;
  n.in = in + blocks.component, n.out = out + blocks.component, n.tile = tile;
  n.blocks = blocks, n.beyond = beyond, n.place = 0;
#ifdef RX
  n.radius = (int4)(RX, RY, RZ, 0), n.side = (int4)(BX, BY, BZ, 1);
#else
  n.radius = (int4)(blocks.radius[0], blocks.radius[1], blocks.radius[2], 0);
  n.side = (int4)(blocks.side[0], blocks.side[1], blocks.side[2], 1);
#endif
  const uint number = blocks.first + get_group_id(0), row = number / blocks.across;
  // Cells begin at multiples of their size, so that a pixel meets the same instructions in any piece.
  const Window to = blocks.to;
  n.corner = (long4)(to.x, to.y - to.y % CELL_SIZE.y, to.z - to.z % CELL_SIZE.z, 0) +
             (long4)(number % blocks.across, row % blocks.down, row / blocks.down, 0) * convert_long4(n.side);
  if (TILED) fill_tile(n);
  if (TILED && LANES == 1) barrier(CLK_LOCAL_MEM_FENCE);
  return n;
}

INLINE Near moved(Near n, int4 by) {
  n.place += by;
  return n;
}

// Moves to a cell, and says whether any of it is to be written.
INLINE bool enter_cell(Near* n, uint cell) {
  const uint4 cells = convert_uint4(n->side / CELL_SIZE);
  n->place = (int4)(cell % cells.x, cell / cells.x % cells.y, cell / cells.x / cells.y, 0) * CELL_SIZE;
  const int4 ends = room(*n);
  return n->place.x < ends.x && n->place.y < ends.y && n->place.z < ends.z;
}

// The neighbour at an offset within the radii, or within them of another pixel of the cell.
INLINE Values at(Near n, int dx, int dy, int dz) {
#if TILED
  const int4 tile = n.side + 2 * n.radius, p = n.place + n.radius;
  return *(local const LooseValues*)(n.tile + ((p.z * tile.y + p.y) * tile.x + p.x) + ((dz * tile.y + dy) * tile.x + dx));
#else
  const long y = HELD_Y(n, n.place.y + dy), z = HELD_Z(n, n.place.z + dz);
#if LANES == 1
  return fetch(n, HELD_X(n, n.place.x + dx), y, z);
#else
  const Window from = n.blocks.from;
  const long x = n.corner.x + n.place.x + dx - from.x;
  if (n.blocks.in_components == 1 && (x | y | z) >= 0 && x + LANES <= from.width)
    return TO_VALUES(LANES_OF(VALUE_T), *(global const LooseInputs*)(n.in + (z * from.height + y) * from.width + x));
  Values values;
#pragma nounroll
  for (int lane = 0; lane < LANES; ++lane) ((VALUE_T*)&values)[lane] = fetch(n, HELD_X(n, n.place.x + dx + lane), y, z);
  return values;
#endif
#endif
}
INLINE Values toward(Near n, int4 d) { return at(n, d.x, d.y, d.z); }

// How many of the lanes are pixels of the output, and how many of those come before them.
INLINE int lanes_inside(Near n) {
  const int4 ends = room(n);
  const int above = max(n.blocks.to.y - n.corner.y, 0L), before = max(n.blocks.to.z - n.corner.z, 0L);
  const bool inside = n.place.y >= above && n.place.y < ends.y && n.place.z >= before && n.place.z < ends.z;
  return !inside ? 0 : LANES == 1 ? 1 : min(ends.x - n.place.x, LANES);
}
INLINE long pixels_before(Near n) { return offset(n.blocks.to, n.corner + convert_long4(n.place)); }

INLINE void store_lanes(global OUT_T* target, int stride, int count, Outputs value) {
  if (count == LANES && (LANES == 1 || stride == 1)) {
    *(global LooseOutputs*)target = value;
  } else if (LANES > 1) {
#pragma nounroll
    for (int lane = 0; lane < count; ++lane) target[lane * stride] = ((const OUT_T*)&value)[lane];
  }
}

// Writes one of the output's components. Where the input has several, each has its own launch, and this one is 0.
INLINE void put(Near n, int component, Outputs value) {
  const int stride = n.blocks.out_components;
  store_lanes(n.out + pixels_before(n) * stride + component, stride, lanes_inside(n), value);
}

#define NEIGHBOURHOOD \
  global const IN_T *restrict in, global OUT_T *restrict out, NeighbourhoodBlocks blocks, VALUE_T beyond, local VALUE_T *restrict tile

#define EACH_CELL(cell)                                                                                         \
  Near cell = open_block(in, out, blocks, beyond, tile);                                                        \
  _Pragma("nounroll") for (uint number_ = get_local_id(0);                                                      \
                           number_ < cell.side.x * cell.side.y * cell.side.z / (LANES * CELL); number_ += ITEMS) \
    if (enter_cell(&cell, number_))

#define IN_CELL(cell, k) moved(cell, (k) * CELL_STEP)

#define EACH_PIXEL(near)                   \
  EACH_CELL(cell_)                         \
  UNROLL for (int k_ = 0; k_ < CELL; ++k_) \
    for (Near near = IN_CELL(cell_, k_); near.place.w == 0; near.place.w = 1)
