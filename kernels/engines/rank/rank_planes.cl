// The value of a given rank under a small window, one bit at a time, for GPUs. A word of a bit plane holds the same bit
// of a block of up to 32 pixels. A few blocks cover the window, and a mask for each says which of its pixels can still be
// the answer. So counting how many of those have the next bit set takes one step for 32 pixels.
//
// Blocks begin at each point of a lattice. Where they cover more than the window, neighbouring pixels share them.
//
// Macros: those of keys.cl; the block's sides BX, BY, BZ; how many cover the window, NX, NY, NZ; the lattice's steps
// GX, GY, GZ; TOGETHER, how many words of a row are loaded as one aligned vector, which NX allows for.
#include "common/part_view.h"
#include "engines/rank/keys.cl"

#define WORDS (NX * NY * NZ)
#define AT_ONCE (BITS < 32 ? BITS : 32)

// Transposes the squares of AT_ONCE x AT_ONCE bits that lie side by side in these words.
INLINE void transpose(uint* words) {
  UNROLL for (int stage = 4; stage >= 0; --stage) {
    const int apart = 1 << stage;
    const uint lower = ~0u / ((1u << apart) + 1);
    UNROLL for (int i = 0; i < AT_ONCE; ++i) {
      if (apart >= AT_ONCE || (i & apart) != 0) continue;
      const uint swapped = (words[i] >> apart ^ words[i | apart]) & lower;
      words[i | apart] ^= swapped;
      words[i] ^= swapped << apart;
    }
  }
}

// One work-item for each of the lattice's `points`, of which there are points.w in all.
kernel void make_planes(global const IN_T* restrict in, PartView from, global uint* restrict planes, int4 points) {
  const int point = get_global_id(0), row = point / points.x;
  if (point >= points.w) return;
  const int x = point % points.x * GX, y = row % points.y * GY, z = row / points.y * GZ;
  for (int first = 0; first < BITS; first += AT_ONCE) {
    uint words[AT_ONCE];
    UNROLL for (int i = 0; i < AT_ONCE; ++i) words[i] = 0;
    UNROLL for (int i = 0; i < BX * BY * BZ; ++i) {
      const KEY_T key = key_of(in[ROW_IN(from, y + i / BX % BY, z + i / BX / BY) + COLUMN_IN(from, x + i % BX)]);
      words[i % AT_ONCE] |= (uint)(key >> first) << i / AT_ONCE * AT_ONCE;
    }
    transpose(words);
    UNROLL for (int i = 0; i < AT_ONCE; ++i) planes[(first + i) * points.w + point] = words[i];
  }
}

#if TOGETHER == 1
typedef uint Words;
#else
typedef JOIN(uint, TOGETHER) Words;
#endif
#define LOADS (WORDS / TOGETHER)

// GPUs count bits at a quarter of their rate, so three words are first added into two.
INLINE int count_bits(const Words* words) {
  Words ones = 0, twos = 0;
  UNROLL for (int i = 0; i + 2 < LOADS; i += 3) {
    const Words u = words[i], v = words[i + 1], w = words[i + 2];
    ones += popcount(u ^ v ^ w);
    twos += popcount((u & v) | (w & (u | v)));
  }
  UNROLL for (int i = LOADS / 3 * 3; i < LOADS; ++i) ones += popcount(words[i]);
  ones += 2 * twos;
#if TOGETHER == 1
  return ones;
#elif TOGETHER == 2
  return ones.x + ones.y;
#else
  return ones.x + ones.y + ones.z + ones.w;
#endif
}

// The `i`th load of the window that begins at `corner`.
INLINE Words load_words(global const uint* corner, int4 points, int i) {
  const int row = i / (NX / TOGETHER);
  global const uint* first = corner + (row / NY * (BZ / GZ) * points.y + row % NY * (BY / GY)) * points.x;
  return ((global const Words*)first)[i % (NX / TOGETHER) * (BX / GX)];
}

// One work-item for each pixel. `masks` has the window's for each place between the lattice's points. `above` values
// of the window rank above the answer.
kernel void rank_by_planes(global const uint* restrict planes, int4 points, global const Words* restrict masks, int above,
                           global IN_T* restrict out, PartView to) {
  const int pixel = get_global_id(0), row = pixel / (to.high_x + 1);
  const uint x = pixel % (to.high_x + 1), y = row % (to.high_y + 1), z = row / (to.high_y + 1);
  if (z > to.high_z) return;
  global const Words* own = masks + ((z % GZ * GY + y % GY) * GX * TOGETHER + x % (GX * TOGETHER)) * LOADS;
  Words left[LOADS];
  UNROLL for (int i = 0; i < LOADS; ++i) left[i] = own[i];

  global const uint* corner = planes + ((z / GZ * points.y + y / GY) * points.x + x / (GX * TOGETHER) * TOGETHER);
  KEY_T key = 0;
  uint flip = 0;
#pragma nounroll
  for (int bit = BITS - 1; bit >= 0; --bit) {
    // The first HELD words stay in registers until the bit is known. The others are loaded again for the next bit.
    Words words[LOADS], both[LOADS];
    if (HELD < LOADS && bit < BITS - 1) {
      UNROLL for (int i = HELD; i < LOADS; ++i) left[i] &= load_words(corner + (bit + 1) * points.w, points, i) ^ flip;
    }
    UNROLL for (int i = 0; i < LOADS; ++i) words[i] = load_words(corner + bit * points.w, points, i), both[i] = left[i] & words[i];
    const int ones = count_bits(both);
    const bool set = ones > above;
    above -= set ? 0 : ones;
    key = key << 1 | set;
    flip = set ? 0 : ~0u;
    UNROLL for (int i = 0; i < LOADS && i < HELD; ++i) left[i] &= words[i] ^ flip;
  }
  out[to.origin + x * to.along_x + y * to.along_y + z * to.along_z] = pixel_of(key);
}
