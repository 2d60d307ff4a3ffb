// What the kernels of a flood share. src/filters/segmentation/flood.hpp describes the method.
//
// Macros: RUN; KEY, int or long, which is ordered as the relief is; SEEDED, 1 for a watershed. Beside its key each
// pixel has a second value. In a reconstruction that is the key of its source. In a watershed it orders equal keys,
// and is 0 at the seeds.
#pragma once
#include "engines/labels/batch.cl"
#include "filters/segmentation/structs.h"

// The greatest key. A pixel whose key and second value are both this is never flooded.
#define WALL (KEY)(sizeof(KEY) == 4 ? INT_MAX : LONG_MAX)

// A node points to another of its tree. In place of that it has this bit, and below it the tree's number.
#define DONE 0x80000000u
// A root that has no number yet.
#define UNNUMBERED 0xffffffffu

// A level is a key, or in a watershed a pixel, where 0 is a wall.
#if SEEDED
typedef uint Level;
#define NO_LEVEL 0
#define IS_LOWER(a, b) \
  (keys[a] != keys[b] ? keys[a] < keys[b] : seconds[a] != seconds[b] ? seconds[a] < seconds[b] : (a) < (b))
#else
typedef KEY Level;
#define NO_LEVEL WALL
#define IS_LOWER(a, b) ((a) < (b))
#endif

// A way between two basins, which opens at a level. Basin 0 is where the water comes from.
typedef struct {
  uint a, b;
  Level level;
} Pass;

// Adds `count` to a counter, and gives what that was before. All of a group call it, and make one atomic between them.
inline uint reserve(volatile global uint* counter, uint count, volatile local uint* shared) {
#if RUN > 1
  return count > 0 ? atomic_add(counter, count) : 0;
#else
  if (get_local_id(0) == 0) shared[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint mine = count > 0 ? atomic_add(shared, count) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 0) shared[1] = shared[0] > 0 ? atomic_add(counter, shared[0]) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  return shared[1] + mine;
#endif
}

// Numbers the `count` roots among a work-item's own nodes, which begin at `node`.
inline void number_roots(global uint* parents, uint node, uint count, uint number) {
  for (; count > 0; ++node) {
    if (parents[node] != UNNUMBERED) continue;
    parents[node] = DONE | ++number;
    --count;
  }
}
