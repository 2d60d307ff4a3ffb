// Maps values through tables. Macros: those of pixel.cl, IN_T; ITEMS in a group; PIECE, the pixels of a row in an item.
#include "common/each_item.cl"
#include "common/pixel.cl"
#include "common/window.cl"

#define BINS 256

// Interpolates in a table whose entry i is for the value lower + i / scale. NaN stays.
kernel void look_up(global OUT_T* restrict out, global const IN_T* restrict in, long count,
                    global const REAL* restrict table, int last, REAL lower, REAL scale) {
  FOR_EACH_ELEMENT(i, count) {
    const REAL exact = ((REAL)in[i] - lower) * scale, place = exact > 0 ? (exact < last ? exact : last) : 0;
    const int entry = min((int)place, last - 1);
    const REAL share = place - entry;
    out[i] = to_pixel(exact == exact ? table[entry] * (1 - share) + table[entry + 1] * share : exact);
  }
}

inline int bin_of(IN_T value, REAL lower, REAL scale) {
  if (sizeof(IN_T) == 1) return (int)value - (int)lower;
  const REAL place = ((REAL)value - lower) * scale, above = place > 0 ? place : 0;
  return (int)(above < BINS - 1 ? above : BINS - 1);
}

kernel void clear_tiles(global uint* counts, long count) { FOR_EACH_ELEMENT(i, count) counts[i] = 0; }

// Along one axis: where tile t of n begins within a part of the image, and its length there.
inline long2 tile_span(int t, int n, long size, long start, long length) {
  const long first = max(t * size / n, start), end = min((t + 1) * size / n, start + length);
  return (long2)(first, end > first ? end - first : 0);
}

// Each of `parts` groups counts some rows of a tile, as far as they lie in `part`.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void count_tiles(global uint* counts,
                                                                           global const IN_T* restrict in, Window from,
                                                                           Window part, int4 tiles, int parts,
                                                                           REAL lower, REAL scale) {
  local uint mine[BINS];
  for (int bin = get_local_id(0); bin < BINS; bin += ITEMS) mine[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int tile = get_group_id(0) / parts;
  const long2 xs = tile_span(tile % tiles.x, tiles.x, from.whole_x, part.x, part.width);
  const long2 ys = tile_span(tile / tiles.x % tiles.y, tiles.y, from.whole_y, part.y, part.height);
  const long2 zs = tile_span(tile / tiles.x / tiles.y, tiles.z, from.whole_z, part.z, part.depth);
  const long4 first = (long4)(xs.x, ys.x, zs.x, 0), sides = (long4)(xs.y, ys.y, zs.y, 0);
  const int abreast = min(ITEMS, 32), rows_at_once = ITEMS / abreast;
  for (int row = get_group_id(0) % parts * rows_at_once + get_local_id(0) / abreast; row < sides.y * sides.z;
       row += parts * rows_at_once) {
    global const IN_T* line = in + offset(from, (long4)(first.x, first.y + row % (int)sides.y, first.z + row / (int)sides.y, 0));
    for (int x = get_local_id(0) % abreast; x < sides.x; x += abreast) {
      if (line[x] != line[x]) continue;
#if ITEMS == 1
      ++mine[bin_of(line[x], lower, scale)];
#else
      atomic_inc(mine + bin_of(line[x], lower, scale));
#endif
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < BINS; bin += ITEMS) {
    if (mine[bin] != 0) atomic_add(counts + tile * BINS + bin, mine[bin]);
  }
}

// The tile whose centre is at or before a pixel, and the weight of the next one.
inline int tile_before(int pixel, float tiles_per_pixel, int tiles, float* share) {
  const float exact = ((float)pixel + 0.5f) * tiles_per_pixel - 0.5f;
  const float above = exact > 0 ? exact : 0, place = above < tiles - 1 ? above : tiles - 1;
  const int tile = max(min((int)place, tiles - 2), 0);
  *share = place - tile;
  return tile;
}

#define BLEND(a, b, share) ((a) + ((b) - (a)) * (share))

// Blends what the nearest tiles' tables make of each pixel.
kernel void blend_tiles(global OUT_T* restrict out, Window to, Window part, global const IN_T* restrict in, Window from,
                        global const float* restrict tables, int4 tiles, float4 per_pixel, REAL lower, REAL scale) {
  const long4 p = work_item_index(part) + (long4)((long)get_global_id(0) * (PIECE - 1), 0, 0, 0);
  if (!contains(part, p)) return;
  float along_x, along_y, along_z;
  const int y = tile_before(p.y, per_pixel.y, tiles.y, &along_y), z = tile_before(p.z, per_pixel.z, tiles.z, &along_z);
  const int right = tiles.x > 1 ? BINS : 0, down = tiles.y > 1 ? tiles.x * BINS : 0, back = tiles.x * tiles.y * BINS;
  global const IN_T* line = in + offset(from, p);
  global OUT_T* results = out + offset(to, p);
  const int length = PIECE == 1 ? 1 : min((long)PIECE, part.x + part.width - p.x);
  // The look-ups have a loop of their own, so that a CPU does the rest in vectors.
  int entries[PIECE];
  float values[PIECE];
  for (int i = 0; i < length; ++i) {
    const int x = tile_before((int)p.x + i, per_pixel.x, tiles.x, &along_x);
    entries[i] = ((z * tiles.y + y) * tiles.x + x) * BINS + bin_of(line[i], lower, scale);
    values[i] = along_x;
  }
  for (int i = 0; i < length; ++i) {
    global const float* entry = tables + entries[i];
    along_x = values[i];
#define IN_PLANE(at) BLEND(BLEND((at)[0], (at)[right], along_x), BLEND((at)[down], (at)[down + right], along_x), along_y)
    const float front = IN_PLANE(entry);
    values[i] = tiles.z > 1 ? BLEND(front, IN_PLANE(entry + back), along_z) : front;
  }
  for (int i = 0; i < length; ++i) {
    const bool is_narrow = OUT_IS_INTEGER && sizeof(OUT_T) < 4;
    const float value = line[i] == line[i] ? values[i] : is_narrow ? 0 : NAN;
    results[i] = is_narrow ? (OUT_T)(int)(value + 0.5f) : to_pixel(value);
  }
}
