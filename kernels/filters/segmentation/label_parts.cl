// The connected parts of each label, by union-find. A node is a pixel, and its parent comes before it.
//
// Macros: RUN; T and OUT_T; PIECE, the pixels in an item; FULL, 1 if edges and corners connect too.
#define KEY int
#define SEEDED 0
#include "engines/labels/running_sum.cl"
#include "filters/segmentation/flood_common.cl"

#define FOR_EACH_IN_PIECE(item, p) for (uint p = (item) * PIECE; p < min(((item) + 1) * PIECE, count); ++p)
#define IS_LABEL(value) ((value) != 0 && (value) == (value))

// Each pixel begins as the child of the first pixel of its run in the piece, and that one as the child of the pixel
// above or before it, if that has its label.
kernel void plant_parts(Batch batch, global uint* restrict parents, global const T* restrict in, uint count,
                        uint4 size) {
  FOR_EACH_ITEM(item) {
    uint x = item * PIECE % size.x, y = item * PIECE / size.x % size.y, run = DONE;
    FOR_EACH_IN_PIECE(item, p) {
      const T value = in[p];
      const bool continues = x > 0 && in[p - 1] == value;
      if (!IS_LABEL(value)) {
        parents[p] = DONE;
      } else if (continues) {
        parents[p] = run = run == DONE ? p - 1 : run;
      } else {
        parents[p] = y > 0 && in[p - size.x] == value ? p - size.x : UNNUMBERED;
        run = p;
      }
      if (++x == size.x) x = 0, y = y + 1 == size.y ? 0 : y + 1;
    }
  }
}

inline void unite(volatile global uint* parents, uint a, uint b) {
  while (a != b && a < DONE) {
    const uint high = max(a, b);
    b = min(a, b);
    a = atomic_min(parents + high, b);
  }
}

// A link is left out where the two pixels before its ends have the same one.
kernel void join_parts(Batch batch, volatile global uint* parents, global const T* restrict in, uint count, uint4 size) {
  FOR_EACH_ITEM(item) {
    uint x = item * PIECE % size.x, y = item * PIECE / size.x % size.y;
    FOR_EACH_IN_PIECE(item, p) {
      const T value = in[p];
      const bool continues = x > 0 && in[p - 1] == value;
      const bool in_step = !FULL && continues && p > size.x * (size.z > 1 ? size.y : 1) &&
                           in[p - size.x] == in[p - size.x - 1] &&
                           (size.z == 1 || in[p - size.x * size.y] == in[p - size.x * size.y - 1]);
      if (IS_LABEL(value) && !in_step) {
        UNROLL for (int i = 0; i < 12; ++i) {
          const int dx = i % 3 - 1, dy = i / 3 % 3 - 1, dz = i / 9 - 1;
          if (!FULL && dx * dx + dy * dy + dz * dz > 1) continue;
          if (x + dx >= size.x || y + dy >= size.y || (dz < 0 && p < size.x * size.y)) continue;
          const uint q = p + dx + (dy + dz * size.y) * size.x;
          if (in[q] != value || (continues ? x + dx > 0 && in[q - 1] == value : i == 10)) continue;
          const bool joined_above = i == 4 && y > 0 && in[p - size.x] == value && in[q - size.x] == value;
          if (!joined_above) unite(parents, p, q);
        }
      }
      if (++x == size.x) x = 0, y = y + 1 == size.y ? 0 : y + 1;
    }
  }
}

// In these two an item is 32 pixels.
kernel void count_roots(Batch batch, global uint* restrict counts, global uint* restrict sums, global const uint* restrict parents, uint count) {
  FOR_EACH_ITEM(item) {
    uint roots = 0;
    if (item * 32 + 32 <= count) {
      int4 found = 0;
      UNROLL for (int i = 0; i < 8; ++i) found += select((int4)0, (int4)1, ((global const uint4*)parents)[item * 8 + i] == UNNUMBERED);
      roots = found.x + found.y + found.z + found.w;
    } else {
      for (uint p = item * 32; p < count; ++p) roots += parents[p] == UNNUMBERED;
    }
    counts[item] = sums[item] = roots;
  }
}

kernel void number_parts(Batch batch, global uint* restrict parents, global const uint* restrict counts, global const uint* restrict sums,
                         uint items) {
  FOR_EACH_ITEM(item) {
    if (counts[item] > 0) number_roots(parents, item * 32, counts[item], sum_before(sums, items, item));
  }
}

// Most roots are near. The second counter grows if one is not, and then the paths must be shortened first. A CPU
// always shortens them.
kernel void draw_parts(Batch batch, global OUT_T* restrict out, global const uint* restrict parents, uint count, global uint* counters) {
  FOR_EACH_ITEM(item) {
    uint unfinished = 0;
    for (size_t p = item * PIECE, end = min((item + 1) * PIECE, count); p < end; ++p) {
      uint node = parents[p];
      for (int hop = 0; hop < (RUN > 1 ? 0 : 128) && node < DONE; ++hop) node = parents[node];
      out[p] = (OUT_T)(node - DONE);
      unfinished |= node < DONE;
    }
    if (unfinished) atomic_inc(counters + 1);
  }
}
