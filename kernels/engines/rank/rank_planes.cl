// The value of a given rank under a small window, one bit at a time, for GPUs. A word of a bit plane holds the same bit
// of a block of up to 32 pixels. A few blocks cover the window, and a mask for each says which of its pixels can still be
// the answer. So counting how many of those have the next bit set takes one step for 32 pixels.
//
// Blocks begin at each point of a lattice. Where they cover more than the window, neighbouring pixels share them.
//
// Macros: those of keys.cl; the block's sides BX, BY, BZ; how many cover the window, NX, NY, NZ, fewer than 256 in all; the
// lattice's steps GX, GY, GZ; TOGETHER, 2 if words are loaded in aligned pairs, and else 1.
#include "common/part_view.h"
#include "engines/rank/keys.cl"

#define WORDS (NX * NY * NZ)
#define HELD (WORDS < 64 ? WORDS : WORDS <= 128 ? 64 : 0)  // The words of a plane that are kept in registers.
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

// Any function of three bits is one instruction on NVIDIA's GPUs, whose compiler would rearrange these for the worse.
#ifdef __NV_CL_C_VERSION
#define OF_THREE(name, formula, table)                                               \
  INLINE uint name(uint a, uint b, uint c) {                                         \
    uint result;                                                                     \
    asm("lop3.b32 %0, %1, %2, %3, " #table ";" : "=r"(result) : "r"(a), "r"(b), "r"(c)); \
    return result;                                                                   \
  }
#else
#define OF_THREE(name, formula, table) \
  INLINE uint name(uint a, uint b, uint c) { return formula; }
#endif
OF_THREE(plus_both, a ^ (b & c), 0x78)
OF_THREE(carry_between, (a & ~b) | (b & ~c), 0x74)  // Of a sum bit's values before, between and after two additions.
OF_THREE(sum_of, a ^ b ^ c, 0x96)
OF_THREE(carry_of, (a & b) | (c & (a | b)), 0xE8)

// How many bits both have set. GPUs count bits at a quarter of their rate, so the words are first added up bit by bit: two at
// a time into a word of ones, their carries into a word of twos, and so on.
INLINE int count_both(const uint* a, const uint* b) {
  uint sum = WORDS % 2 == 1 ? a[WORDS - 1] & b[WORDS - 1] : 0, carries[WORDS / 2 + 1];
  UNROLL for (int i = 0; i < WORDS / 2; ++i) {
    const uint before = sum, between = plus_both(before, a[2 * i], b[2 * i]);
    sum = plus_both(between, a[2 * i + 1], b[2 * i + 1]);
    carries[i] = carry_between(before, between, sum);
  }
  int count = popcount(sum);
#define ADD_CARRIES(level)                                              \
  if (WORDS >> level > 0) {                                             \
    sum = (WORDS >> level) % 2 == 1 ? carries[(WORDS >> level) - 1] : 0; \
    UNROLL for (int i = 0; i < WORDS >> level >> 1; ++i) {              \
      const uint before = sum, one = carries[2 * i], other = carries[2 * i + 1]; \
      sum = sum_of(before, one, other);                                 \
      carries[i] = carry_of(before, one, other);                        \
    }                                                                   \
    count += popcount(sum) << level;                                    \
  }
  ADD_CARRIES(1) ADD_CARRIES(2) ADD_CARRIES(3) ADD_CARRIES(4) ADD_CARRIES(5) ADD_CARRIES(6) ADD_CARRIES(7)
  return count;
}

// Loads the words from `first` on of the window that begins at `corner`.
INLINE void load_words(global const uint* corner, int4 points, int first, uint* words) {
  UNROLL for (long i = 0; i < WORDS; ++i) {
    const int row = (int)i / NX;
    global const uint* at = corner + (row / NY * (BZ / GZ) * points.y + row % NY * (BY / GY)) * points.x + i % NX * (BX / GX);
    if (i < first) continue;
#if TOGETHER == 2
    if (i % 2 == 1) continue;
    const uint2 pair = *(global const uint2*)at;
    words[i] = pair.x, words[i | 1] = pair.y;
#else
    words[i] = *at;
#endif
  }
}

// One work-item for each pixel. `masks` has the window's for each place between the lattice's points. `above` values
// of the window rank above the answer.
kernel void rank_by_planes(global const uint* restrict planes, int4 points, global const uint* restrict masks, int above,
                           global IN_T* restrict out, PartView to) {
  const int pixel = get_global_id(0), row = pixel / (to.high_x + 1);
  const uint x = pixel % (to.high_x + 1), y = row % (to.high_y + 1), z = row / (to.high_y + 1);
  if (z > to.high_z) return;
  global const uint* own = masks + ((z % GZ * GY + y % GY) * GX * TOGETHER + x % (GX * TOGETHER)) * WORDS;
  uint left[WORDS];
  UNROLL for (int i = 0; i < WORDS; ++i) left[i] = own[i];

  global const uint* corner = planes + ((z / GZ * points.y + y / GY) * points.x + x / (GX * TOGETHER) * TOGETHER);
  KEY_T key = 0;
  uint flip = 0;
#pragma nounroll
  for (int bit = BITS - 1; bit >= 0; --bit) {
    // The first HELD words stay in registers until the bit is known. The others are loaded again for the next bit.
    uint words[WORDS];
    if (HELD < WORDS && bit < BITS - 1) {
      load_words(corner + (bit + 1) * points.w, points, HELD, words);
      UNROLL for (int i = HELD; i < WORDS; ++i) left[i] &= words[i] ^ flip;
    }
    load_words(corner + bit * points.w, points, 0, words);
    const int ones = count_both(left, words);
    const bool set = ones > above;
    above -= set ? 0 : ones;
    key = key << 1 | set;
    flip = set ? 0 : ~0u;
    UNROLL for (int i = 0; i < HELD; ++i) left[i] &= words[i] ^ flip;
  }
  out[to.origin + x * to.along_x + y * to.along_y + z * to.along_z] = pixel_of(key);
}
