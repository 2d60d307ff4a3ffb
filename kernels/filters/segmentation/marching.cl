// Arrival times. src/filters/segmentation/fast_marching.cpp describes the method.
//
// Macros: those of marching_tiles.cl; ALONE, the most tiles of a round that one group takes in turn; ENOUGH, as many as
// keep the device busy.
#include "filters/segmentation/marching_tiles.cl"

#define IN_GROUPS __attribute__((reqd_work_group_size(GROUP, 1, 1)))

// A work-item takes a row of a tile. A seed wakes its own tile and those that it touches.
kernel void wake_seeds(MARCH, uint first, uint end) {
  const uint item = first + (uint)get_global_id(0), across = tiles_in(size).x;
  if (item >= end) return;
  const int4 place = (int4)((int)(item % across), (int)(item / across % size.y), (int)(item / across / size.y), 0);
  global const float* row = times + index_of(place.x * TILE_X, place.y, place.z, size);
  float earliest = INFINITY;
  for (int x = 0; x < min(TILE_X, size.x - place.x * TILE_X); ++x) earliest = row[x] < earliest ? row[x] : earliest;
  if (earliest == INFINITY) return;
  const int4 tile = (int4)(place.x, place.y / TILE_Y, place.z / TILE_Z, 0);
  ROLLED for (int face = 0; face < 7; ++face) wake_beyond(MARCHING, tile, face, key_of(earliest));
}

// The greatest key that a round takes. Late tiles are put off, since a front that is still on its way may overtake
// theirs. `sums` is scratch.
INLINE uint latest_key(global const uint* keys, global const uint* list, uint count, local ulong2* sums) {
  const uint wanted = max((uint)ENOUGH, count / 4);
  uint limit = NOT_WAITING;
  for (int halving = 0; halving < 4 && count > wanted; ++halving) {
    ulong2 sum = 0;
    SHARE_OUT(i, count) {
      const uint key = keys[list[i]];
      if (key <= limit) sum += (ulong2)((ulong)key, 1UL);
    }
    sums[get_local_id(0)] = sum;
    MEET();
    sum = 0;
    for (int i = 0; i < GROUP; ++i) sum += sums[i];
    MEET();
    if (sum.y <= wanted) break;
    limit = (uint)(sum.x / sum.y);
  }
  return limit;
}

// Moves the tiles of the next round from their list to that of the chosen ones. `counts` gets how many were chosen and
// how many stay.
INLINE void choose(MARCH, uint colour, local uint* counts, local ulong2* sums) {
  global uint *list = lists + colour * list_length(size), *chosen = lists + 2 * list_length(size);
  const uint count = state->waiting[colour], limit = latest_key(keys, list, count, sums);
  SHARE_OUT(i, 2) counts[i] = 0;
  for (uint first = 0; first < count; first += GROUP) {
    const uint i = first + (uint)get_local_id(0), tile = i < count ? list[i] : 0;
    MEET();
    if (i < count && keys[tile] <= limit) {
      keys[tile] = NOT_WAITING;
      chosen[atomic_inc(counts)] = tile;
    } else if (i < count) {
      list[atomic_inc(counts + 1)] = tile;
    }
  }
  MEET();
  if (get_local_id(0) == 0) {
    state->waiting[colour] = counts[1];
    state->visits += counts[0];
  }
}

// One group chooses the tiles of the next round. While they are very few it visits them itself, and goes on.
kernel IN_GROUPS void march_alone(MARCH, int rounds) {
  DECLARE_TILE;
  local uint counts[2];
  local ulong2 sums[GROUP];
  uint colour = state->colour, chosen = 0;
  for (int round = 0; round < rounds; ++round) {
    colour ^= 1;
    const uint others = state->waiting[colour ^ 1];
    choose(MARCHING, colour, counts, sums);
    chosen = counts[0];
    const uint waiting = others + counts[1];
    MEET();
    if (chosen > ALONE || waiting > ENOUGH || chosen + waiting == 0) break;
    for (uint i = 0; i < chosen; ++i) visit(MARCHING, lists[2 * list_length(size) + i], held);
    chosen = 0;
  }
  if (get_local_id(0) == 0) {
    state->colour = colour;
    state->chosen = chosen;
  }
}

// Visits those of the chosen tiles that are from `first` to `end` in their list.
kernel IN_GROUPS void march_chosen(MARCH, uint first, uint end) {
  DECLARE_TILE;
  end = min(end, state->chosen);
  for (uint i = first + (uint)get_group_id(0); i < end; i += (uint)get_num_groups(0)) {
    visit(MARCHING, lists[2 * list_length(size) + i], held);
  }
}
