// Thins a mask without changing its topology. Objects are connected across edges and corners, and the background only
// across faces. Macros: RUN; PLANE, 1 if there is one slice.
#include "engines/labels/mask_words.cl"
#include "filters/segmentation/cube.cl"

#if PLANE

// A word of a row, and the same moved so that each bit holds the pixel before or after it. Beyond the image they are 0.
#define IS_WITHIN(dy) ((uint)(y + (dy)) < (uint)mask.height)
#define ROW(dy) (bits + (IS_WITHIN(dy) ? y + (dy) : y) * mask.row_words)
#define IF_WITHIN(dy, word) ((word) & -(uint)IS_WITHIN(dy))
#define AT(dy) IF_WITHIN(dy, ROW(dy)[column])
#define BEFORE(dy) IF_WITHIN(dy, ROW(dy)[column] << 1 | (column > 0 ? ROW(dy)[column - 1] >> 31 : 0))
#define AFTER(dy) IF_WITHIN(dy, ROW(dy)[column] >> 1 | (column + 1 < mask.row_words ? ROW(dy)[column + 1] << 31 : 0))

// Which of a word's pixels are no end of a line, and have just one part of the object around them (Yokoi's number).
// `w` stands for the pixels before them.
INLINE uint can_go(global const uint* bits, Layout mask, int column, int y, uint w) {
  const uint nw = BEFORE(-1), n = AT(-1), ne = AFTER(-1), e = AFTER(0), sw = BEFORE(1), s = AT(1), se = AFTER(1);
  const uint a = ~e & (ne | n), b = ~n & (nw | w), c = ~w & (sw | s), d = ~s & (se | e);
  const uint one_part = (a ^ b ^ c ^ d) & ~((a & b) | (c & d));
  // In one part of several pixels, a face lies beside a corner or another face.
  const uint several = (n & (nw | ne)) | (s & (sw | se)) | (e & (ne | se)) | (w & (nw | sw)) | ((n | s) & (e | w));
  return one_part & several;
}

INLINE uint peel_of(global const uint* bits, Layout mask, int column, int y, int z, int side) {
#define IF_SIDE(step, word) ((word) & -(uint)(side == MIDDLE + (step)))
  const uint beside = IF_SIDE(-1, BEFORE(0)) | IF_SIDE(1, AFTER(0)) | IF_SIDE(-3, AT(-1)) | IF_SIDE(3, AT(1));
  return AT(0) & ~beside & can_go(bits, mask, column, y, BEFORE(0));
}

// Each pixel depends only on whether the one before it went, so this settles from the lowest bit up.
INLINE uint those_that_go_in_turn(uint pixels, global const uint* bits, Layout mask, int column, int y, int z) {
  const uint with = pixels & can_go(bits, mask, column, y, BEFORE(0)), without = pixels & can_go(bits, mask, column, y, 0);
  uint gone = with;
  for (uint last = 0; gone != last;) last = gone, gone = (with & ~(last << 1)) | (without & last << 1);
  return gone;
}

#else

// The pixels around bit `bit` of the middle one of nine rows, without that pixel.
INLINE int cube_at(const ulong* rows, int bit) {
  int cube = 0;
  UNROLL for (int i = 0; i < 9; ++i) cube |= (int)(rows[i] >> bit & 7) << 3 * i;
  return cube & ~(1 << MIDDLE);
}

// Whether a pixel is no end of a line, and has just one part of the object and one of the background around it.
INLINE bool can_go(int cube) {
  const int open = ~cube & FACES_AND_EDGES, open_faces = open & FACES;
  if (popcount(cube) < 2 || open_faces == 0) return false;
  int part = cube & -cube, before = 0;
  while (part != before) before = part, part = cube & GROWN_FULLY(part);
  if (part != cube) return false;
  for (part = open_faces & -open_faces, before = 0; part != before;) before = part, part = open & GROWN_BY_FACES(part);
  return (open_faces & ~part) == 0;
}

INLINE void read_rows(ulong* rows, global const uint* bits, Layout mask, int3 place) {
  UNROLL for (int i = 0; i < 9; ++i) rows[i] = wide_word(bits, mask, place.x, place.y + i % 3 - 1, place.z + i / 3 - 1);
}

INLINE uint peel_of(global const uint* bits, Layout mask, int column, int y, int z, int side) {
  uint pixels = bits[(z * mask.height + y) * mask.row_words + column];
  if (pixels != 0) pixels &= ~(uint)(wide_word(bits, mask, column, y + side / 3 % 3 - 1, z + side / 9 - 1) >> side % 3);
  ulong rows[9];
  if (pixels != 0) read_rows(rows, bits, mask, (int3)(column, y, z));
  for (uint rest = pixels; rest != 0; rest &= rest - 1) {
    if (!can_go(cube_at(rows, lowest_bit(rest)))) pixels ^= rest & -rest;
  }
  return pixels;
}

INLINE uint those_that_go_in_turn(uint pixels, global const uint* bits, Layout mask, int column, int y, int z) {
  ulong rows[9];
  read_rows(rows, bits, mask, (int3)(column, y, z));
  uint gone = 0;
  for (uint rest = pixels; rest != 0; rest &= rest - 1) {
    if (!can_go(cube_at(rows, lowest_bit(rest)))) continue;
    rows[4] ^= 2UL << lowest_bit(rest);
    gone |= rest & -rest;
  }
  return gone;
}

#endif

// The pixels that can go, and have background at the place `side` of their cube.
kernel void find_peel(Batch batch, global uint* restrict peel, Layout mask, global const uint* restrict bits, int side) {
  const uint end = min(first_item(batch) + RUN, batch.end);
  for (uint word = first_item(batch); word < end;) {
    const int3 place = place_of(mask, word);
    const int count = RUN > 1 ? min((int)(end - word), mask.row_words - place.x) : 1;
    global uint* found = peel + word;
    for (int i = 0; i < count; ++i) found[i] = peel_of(bits, mask, place.x + i, place.y, place.z, side);
    word += count;
  }
}

// An item is a row, which takes its pixels in turn if they still can go. The rows of a launch have the same parity in y
// and in z, so none is another's neighbour.
kernel void take_peel(Batch batch, global uint* bits, Layout mask, global const uint* restrict peel, int parity,
                      global uint* changed) {
  const uint half_height = (mask.height + 1) / 2;
  FOR_EACH_ITEM(item) {
    const int y = item % half_height * 2 + parity % 2, z = item / half_height * 2 + parity / 2;
    if (y >= mask.height || z >= mask.depth) continue;
    bool took = false;
    for (int column = 0; column < mask.row_words; ++column) {
      const uint word = (z * mask.height + y) * mask.row_words + column;
      if (peel[word] == 0) continue;
      const uint gone = those_that_go_in_turn(peel[word], bits, mask, column, y, z);
      bits[word] ^= gone;
      took |= gone != 0;
    }
    if (took) atomic_inc(changed);
  }
}

kernel void invert_mask(Batch batch, Layout mask, global uint* bits) { FOR_EACH_ITEM(word) bits[word] = ~bits[word]; }
