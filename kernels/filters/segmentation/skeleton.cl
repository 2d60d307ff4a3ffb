// Thins a mask without changing its topology. Objects are connected across edges and corners, and the background only
// across faces. Macro: RUN.
#include "engines/labels/mask_words.cl"
#include "filters/segmentation/cube.cl"

// The pixels around bit `bit` of the middle one of nine rows, without that pixel.
inline int cube_at(const ulong* rows, int bit) {
  int cube = 0;
  UNROLL for (int i = 0; i < 9; ++i) cube |= (int)(rows[i] >> bit & 7) << 3 * i;
  return cube & ~(1 << MIDDLE);
}

// Whether a pixel is no end of a line, and has just one part of the object and one of the background around it.
inline bool can_go(int cube) {
  const int open = ~cube & FACES_AND_EDGES, open_faces = open & FACES;
  if (popcount(cube) < 2 || open_faces == 0) return false;
  int part = cube & -cube, before = 0;
  while (part != before) before = part, part = cube & GROWN_FULLY(part);
  if (part != cube) return false;
  for (part = open_faces & -open_faces, before = 0; part != before;) before = part, part = open & GROWN_BY_FACES(part);
  return (open_faces & ~part) == 0;
}

inline void read_rows(ulong* rows, global const uint* bits, Layout mask, int3 place) {
  UNROLL for (int i = 0; i < 9; ++i) rows[i] = wide_word(bits, mask, place.x, place.y + i % 3 - 1, place.z + i / 3 - 1);
}

// The pixels that can go, and have background at the place `side` of their cube.
kernel void find_peel(Batch batch, global uint* restrict peel, Layout mask, global const uint* restrict bits, int side) {
  FOR_EACH_ITEM(word) {
    uint found = bits[word];
    if (found != 0) {
      const int3 place = place_of(mask, word);
      found &= ~(uint)(wide_word(bits, mask, place.x, place.y + side / 3 % 3 - 1, place.z + side / 9 - 1) >> side % 3);
      ulong rows[9];
      if (found != 0) read_rows(rows, bits, mask, place);
      for (uint rest = found; rest != 0; rest &= rest - 1) {
        if (!can_go(cube_at(rows, lowest_bit(rest)))) found ^= rest & -rest;
      }
    }
    peel[word] = found;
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
      ulong rows[9];
      read_rows(rows, bits, mask, (int3)(column, y, z));
      for (uint rest = peel[word]; rest != 0; rest &= rest - 1) {
        if (!can_go(cube_at(rows, lowest_bit(rest)))) continue;
        rows[4] ^= 2UL << lowest_bit(rest);
        took = true;
      }
      bits[word] = (uint)(rows[4] >> 1);
    }
    if (took) atomic_inc(changed);
  }
}

kernel void invert_mask(Batch batch, Layout mask, global uint* bits) { FOR_EACH_ITEM(word) bits[word] = ~bits[word]; }
