// How far each peak of an object's depths must stand out to become an object of its own. It computes in integers, so
// that every device decides alike.
//
// Macros: RUN; T; PIECE, the pixels of a row in an item; PIXEL, the steps of depth in a pixel of the finest spacing;
// WIDEST, the greatest depth from which rays are followed.
#include "engines/labels/batch.cl"

INLINE int height_at(global const T* heights, int4 at, int4 size) {
  const bool within = (uint)at.x < (uint)size.x && (uint)at.y < (uint)size.y && (uint)at.z < (uint)size.z;
  return within ? (int)heights[((uint)at.z * size.y + at.y) * size.x + at.x] : 0;
}

INLINE bool is_peak(global const T* heights, int4 at, int4 size, int own) {
  _Pragma("nounroll") for (int i = 0; i < 27; ++i) {
    const int4 step = (int4)((i + 1) % 3 - 1, (i / 3 + 1) % 3 - 1, (i / 9 + 1) % 3 - 1, 0);
    if (height_at(heights, at + step, size) > own) return false;
  }
  return true;
}

// Whether one of the rays stays at 70% of the peak's depth for four times that depth. A ray's members are the pixels
// that it crosses in 2^16 steps of depth.
INLINE bool is_on_ridge(global const T* heights, int4 at, int4 size, int depth, int base, global const int4* rays, int count) {
  for (int ray = 0; ray < count; ++ray) {
    int eighths = 8;
    while (eighths > 0 && 10 * (height_at(heights, at + ((rays[ray] * (depth * eighths) + (1 << 16)) >> 17), size) - base) >= 7 * depth)
      --eighths;
    if (eighths == 0) return true;
  }
  return false;
}

// Lowers each peak by its prominence, and all else in the objects to 1. A height is `base` plus the depth.
kernel void lower_peaks(Batch batch, global T* restrict out, global const T* restrict heights, int4 size, int base, int ripple,
                        global const int4* restrict rays, int count) {
  const uint pieces = (size.x + PIECE - 1) / PIECE;
  FOR_EACH_ITEM(item) {
    const uint row = item / pieces;
    const int first = (item - row * pieces) * PIECE, end = min(first + PIECE, size.x);
    global const T* line = heights + row * size.x;
    for (int x = first; x < end; ++x) {
      const int own = line[x], depth = own - base;
      const int4 at = (int4)(x, (int)(row % size.y), (int)(row / size.y), 0);
      int lowered = own > 0;
      if ((own > 0) & (line[x - (x > 0)] <= own) & (line[x + (x + 1 < size.x)] <= own) && is_peak(heights, at, size, own)) {
        const bool on_ridge = depth >= 2 * PIXEL && depth <= WIDEST && is_on_ridge(heights, at, size, depth, base, rays, count);
        lowered = own - (on_ridge ? max(ripple * 4 / 3, depth / 4) : max(ripple, depth > WIDEST ? depth / 7 : depth / 20));
      }
      out[row * size.x + x] = (T)lowered;
    }
  }
}
