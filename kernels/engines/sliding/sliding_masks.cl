// The extreme under a ball of an image that has two values, in a time that hardly depends on the radius. The pixels of the
// value that wins are the sources. Three passes find, as a distance map does: how far the nearest source is along x; then how
// far along z the ball around any source in the slice reaches from here; and then whether any such reach covers a pixel.
//
// Macros: PIXEL_T, the unsigned type of the pixels' size; NEAR_T, which holds a radius + 1; SQUARE_T, float or long, in
// which the sums of squares are exact; LANES, 1 or 16; ITEMS in a group; BLOCK, the results of a work-item along a pass.
#include "common/macros.cl"
#include "common/part_view.h"
#include "engines/sliding/structs.h"

#if LANES == 1
#define WIDE(type) type
#define ANY(truths) (truths)
#else
#define WIDE(type) JOIN(type, 16)
#define ANY(truths) any_of(convert_int16(truths))
INLINE bool any_of(int16 truths) {
  const long4 four = as_long4(truths.lo | truths.hi);
  const long2 two = four.lo | four.hi;
  return (two.x | two.y) != 0;
}
#endif
#define CONVERT(type) JOIN(convert_, WIDE(type))
#define SIXTEEN(type) JOIN(type, 16)
#define KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1), vec_type_hint(WIDE(float)))) void

typedef WIDE(SQUARE_T) Squares;
typedef WIDE(NEAR_T) Nears;
typedef WIDE(PIXEL_T) Pixels;
typedef Pixels __attribute__((aligned(sizeof(PIXEL_T)))) LoosePixels;
typedef SIXTEEN(PIXEL_T) __attribute__((aligned(sizeof(PIXEL_T)))) SixteenPixels;

// A launch has the lines from lines.x to before lines.y. On a CPU one work-item has a whole line.
#define LINE (lines.x + (long)((uint)get_global_id(0) / (uint)ball.items_per_line))
#define EACH_IN_LINE(i, count) \
  for (int i = (uint)get_global_id(0) % (uint)ball.items_per_line; i < (count) && LINE < lines.y; i += ball.items_per_line)
#define ROWS (ball.last_y - ball.first_y + 1)

#define HALVES(vector) ((vector).lo | (vector).hi)
#define OF_ANY_LANE(vector) HALVES(HALVES(HALVES(HALVES(vector))))

// Notes which pixels are not the background. `seen` has pairs of 64 bits, which get those that any such pixel has
// set, and has clear. It has several `copies` of the pair, so that the atomics do not queue up.
KERNEL find_object(global const PIXEL_T* restrict in, PartView from, PIXEL_T background, global uint* restrict bits,
                   global uint* seen, uint copies, MaskBall ball, long2 lines) {
  const long line = LINE;
  global const PIXEL_T* row = in + ROW_IN(from, ball.first_y + (int)(line % ROWS), ball.first_z + (int)(line / ROWS));
  SIXTEEN(PIXEL_T) set = 0, clear = 0;
  EACH_IN_LINE(word, ball.words) {
    const int x = (word - ball.margin) * 32;
    uint found = 0;
    if (x >= from.low_x && x + 31 <= from.high_x) {
      const uint16 lane_bits = (uint16)(1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768);
      uint16 all = 0;
      UNROLL for (int k = 0; k < 32; k += 16) {
        const SIXTEEN(PIXEL_T) pixels = *(global const SixteenPixels*)(row + x + k);
        const SIXTEEN(PIXEL_T) is_object = JOIN(as_, SIXTEEN(PIXEL_T))(pixels != background);
#if LANES == 1
        set.s0 |= OF_ANY_LANE(pixels & is_object), clear.s0 |= OF_ANY_LANE(~pixels & is_object);
#else
        set |= pixels & is_object, clear |= ~pixels & is_object;
#endif
        all |= as_uint16(convert_int16(pixels != background)) & lane_bits << k;
      }
      const uint8 eight = all.lo | all.hi;
      const uint4 four = eight.lo | eight.hi;
      found = four.x | four.y | four.z | four.w;
    } else {
      for (int i = max(x, from.low_x); i <= min(x + 31, from.high_x); ++i) {
        if (row[i] != background) found |= 1u << (i - x), set.s0 |= row[i], clear.s0 |= (PIXEL_T)~row[i];
      }
    }
    bits[line * ball.words + word] = found;
  }
  const ulong2 both = (ulong2)(OF_ANY_LANE(set), OF_ANY_LANE(clear));
  UNROLL for (int k = 0; k < 4; ++k) {
    const uint own = (uint)((k < 2 ? both.x : both.y) >> k % 2 * 32);
    if (own != 0) atomic_or(seen + (uint)get_global_id(0) % copies * 4 + k, own);
  }
}

// The sources in a word. `flip` has all bits set if they are the background.
INLINE uint sources_in(global const uint* row, int word, uint flip, MaskBall ball, PartView from) {
  const int x = (word - ball.margin) * 32;
  const int before = clamp(from.low_x - x, 0, 32), held = clamp(from.high_x + 1 - x, before, 32);
  return (row[word] ^ flip) & (uint)((1UL << held) - (1UL << before));
}

// The distance along x to the nearest source, or radius_x + 1 if that is less.
KERNEL find_nearest(global const uint* restrict bits, PartView from, uint flip, global NEAR_T* restrict nearest, MaskBall ball,
                    long2 lines) {
  const long line = LINE;
  global const uint* row = bits + line * ball.words;
  global NEAR_T* target = nearest + (line / ROWS * ball.slice + line % ROWS * ball.pitch);
  const int far = ball.radius_x + 1;
  EACH_IN_LINE(i, ball.words - 2 * ball.margin) {
    const uint own = sources_in(row, i + ball.margin, flip, ball, from);
    int left = far, right = far;  // From the pixels just outside the word.
    for (int k = 1; k <= ball.margin && left == far && own != ~0u; ++k) {
      const uint other = sources_in(row, i + ball.margin - k, flip, ball, from);
      if (other != 0) left = (k - 1) * 32 + clz(other);
    }
    for (int k = 1; k <= ball.margin && right == far && own != ~0u; ++k) {
      const uint other = sources_in(row, i + ball.margin + k, flip, ball, from);
      if (other != 0) right = (k - 1) * 32 + 31 - clz(other & -other);
    }
    const short16 lanes = (short16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    short16 low = min(lanes + (short)(left + 1), (short)(right + 32) - lanes);
    short16 high = min(lanes + (short)(left + 17), (short)(right + 16) - lanes);
#if LANES == 1
    // Some neighbour always has many runs, so a walk in each direction is shorter than the loop below.
    int each[32];
    UNROLL for (int k = 0; k < 32; ++k) each[k] = left = (own >> k & 1) != 0 ? 0 : left + 1;
    UNROLL for (int k = 31; k >= 0; --k) each[k] = right = min(each[k], right + 1);
#define FOUR(k) (int4)(each[k], each[k + 1], each[k + 2], each[k + 3])
    low = convert_short16((int16)(FOUR(0), FOUR(4), FOUR(8), FOUR(12)));
    high = convert_short16((int16)(FOUR(16), FOUR(20), FOUR(24), FOUR(28)));
#else
    for (uint firsts = own & ~(own << 1), lasts = own & ~(own >> 1); firsts != 0; firsts &= firsts - 1, lasts &= lasts - 1) {
      const short16 before = (short)(31 - clz(firsts & -firsts)) - lanes, after = lanes - (short)(31 - clz(lasts & -lasts));
      low = min(low, max(before, after));
      high = min(high, max(before - (short)16, after + (short)16));
    }
#endif
#define LIMITED(distances) JOIN(convert_, SIXTEEN(NEAR_T))(min(max(distances, (short16)0), (short16)far))
    ((global SIXTEEN(NEAR_T)*)target)[2 * i] = LIMITED(low);
    ((global SIXTEEN(NEAR_T)*)target)[2 * i + 1] = LIMITED(high);
  }
}

// Tries four rows from `first` on, in the direction `way`. Those tried before lie behind them, so if they are no better
// for the block's last pixel in that direction, they are no better for any. Returns whether rows further on can matter.
//
// least[i] leaves out weight_y * i^2, which all rows would add, so that what remains is linear in i.
INLINE bool try_rows(global const NEAR_T* column, int first, int way, int y, MaskBall ball, Squares* least) {
  const int end = way > 0 ? BLOCK - 1 : 0;
  const SQUARE_T weight = ball.weight_y, beyond = ball.limit + 1, gap = max((first - y - end) * way, 0);
  if (gap > 0 && !ANY(weight * gap * gap < min(least[end] + weight * (end * end), (Squares)beyond))) return false;
  Squares starts[4], best, nearest;
  SQUARE_T slopes[4];
  UNROLL for (int k = 0; k < 4; ++k) {
    const int row = clamp(first + k * way, max(ball.first_y, y - ball.radius_y), min(ball.last_y, y + BLOCK - 1 + ball.radius_y));
    const Squares near = CONVERT(SQUARE_T)(*(global const Nears*)(column + (long)(row - ball.first_y) * ball.pitch));
    const Squares square = near * near * (SQUARE_T)ball.weight_x;
    const SQUARE_T apart = row - y;
    starts[k] = square + weight * apart * apart, slopes[k] = -2 * weight * apart;
    best = k == 0 ? starts[k] + slopes[k] * end : min(best, starts[k] + slopes[k] * end);
    nearest = k == 0 ? square : min(nearest, square);
  }
  if (!ANY((best < least[end]) & (nearest + weight * gap * gap < beyond))) return true;
  UNROLL for (int i = 0; i < BLOCK; ++i) {
    UNROLL for (int k = 0; k < 4; ++k) least[i] = min(least[i], starts[k] + slopes[k] * i);
  }
  return true;
}

// How many slices a ball around a source in this slice covers from here on, this one included.
KERNEL find_reaches(global const NEAR_T* restrict nearest, global NEAR_T* restrict reaches, MaskBall ball, long2 lines) {
  const int blocks = (ball.height + BLOCK - 1) / BLOCK, y = LINE % blocks * BLOCK;
  const long slice = LINE / blocks * ball.slice;
  const int first = max(ball.first_y, y - ball.radius_y), last = min(ball.last_y, y + BLOCK - 1 + ball.radius_y);
  EACH_IN_LINE(strip, (ball.width + LANES - 1) / LANES) {
    global const NEAR_T* column = nearest + (slice + strip * LANES);
    Squares least[BLOCK];
    UNROLL for (int i = 0; i < BLOCK; ++i) least[i] = (SQUARE_T)0x1p62f;
    for (int j = max(y, first); j <= last && try_rows(column, j, 1, y, ball, least);) j += 4;
    for (int j = min(y - 1, last); j >= first && try_rows(column, j, -1, y, ball, least);) j -= 4;
    const float share = 1 / (float)ball.weight_z;
    UNROLL for (int i = 0; i < BLOCK; ++i) {
      // The root is estimated to within a half, and then settled exactly.
      const Squares left = (SQUARE_T)ball.limit - (SQUARE_T)ball.weight_y * (i * i) - least[i];
      const WIDE(int) root = CONVERT(int)(native_sqrt(CONVERT(float)(max(left, (Squares)0)) * share) + 0.5f);
      const Squares used = CONVERT(SQUARE_T)(root) * CONVERT(SQUARE_T)(root) * (SQUARE_T)ball.weight_z;
      const Nears reach = CONVERT(NEAR_T)(root + (CONVERT(int)(used <= left) & 1));
      if (y + i < ball.height) *(global Nears*)(reaches + (slice + (long)(y + i) * ball.pitch + strip * LANES)) = reach;
    }
  }
}

// Pixels that a reach covers get `winner`, and the others `loser`.
KERNEL cover_slices(global const NEAR_T* restrict reaches, global PIXEL_T* restrict out, PartView to, PIXEL_T winner,
                    PIXEL_T loser, MaskBall ball, long2 lines) {
  const int y = LINE % ball.height, z = LINE / ball.height * 2 * BLOCK;
  const int first = max(ball.first_z, z - ball.radius_z), last = min(ball.last_z, z + 2 * BLOCK - 1 + ball.radius_z);
#if LANES == 1
  typedef int Covers;
#define COVERS convert_int
#else
  typedef short16 Covers;
#define COVERS convert_short16
#endif
  EACH_IN_LINE(strip, (ball.width + LANES - 1) / LANES) {
    global const NEAR_T* column = reaches + ((long)y * ball.pitch + strip * LANES);
#define REACH(j) COVERS(*(global const Nears*)(column + ((j) - ball.first_z) * ball.slice))
    Covers covers[2 * BLOCK], before = 0, after = 0;
    UNROLL for (int i = 0; i < 2 * BLOCK; ++i) covers[i] = z + i >= first && z + i <= last ? REACH(z + i) : (Covers)0;
    // Outwards from the block, until what has been found covers all of it.
    for (int j = min(z - 1, last); j >= first && ANY(before <= (Covers)(2 * BLOCK)); j -= 8) {
      UNROLL for (int k = 0; k < 8; ++k) before = max(before, REACH(max(j - k, first)) - (Covers)(z - 1 - j + k));
    }
    for (int j = max(z + 2 * BLOCK, first); j <= last && ANY(before + after <= (Covers)(2 * BLOCK + 1)); j += 8) {
      UNROLL for (int k = 0; k < 8; ++k) after = max(after, REACH(min(j + k, last)) - (Covers)(j + k - z - 2 * BLOCK));
    }
    UNROLL for (int i = 0; i < 2 * BLOCK; ++i) covers[i] = before = max(covers[i], before - (Covers)1);
    UNROLL for (int i = 2 * BLOCK - 1; i >= 0; --i) covers[i] = after = max(covers[i], after - (Covers)1);
    global PIXEL_T* target = out + (ROW_IN(to, y, z) + strip * LANES);
    UNROLL for (int i = 0; i < 2 * BLOCK; ++i, target += to.along_z) {
      if (z + i >= ball.depth) break;
      Pixels pixels = CONVERT(PIXEL_T)(min(covers[i], (Covers)1)) != (Pixels)0 ? (Pixels)winner : (Pixels)loser;
      if (LANES == 1 || (strip + 1) * LANES <= ball.width) {
        *(global LoosePixels*)target = pixels;
      } else if (LANES > 1) {
#pragma nounroll
        for (int lane = 0; lane < ball.width % LANES; ++lane) target[lane] = ((PIXEL_T*)&pixels)[lane];
      }
    }
  }
}
