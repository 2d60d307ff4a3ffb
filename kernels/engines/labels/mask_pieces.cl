// For kernels between masks and pixels. Their item is a piece: LANES pixels of a row, and as many bits of a word.
//
// Macros: T, the pixel type, and FLAG_T, the signed integer of its size; LANES, 8 or 16.
#pragma once
#include "engines/labels/mask_words.cl"

#define CONVERT(type, vector) JOIN(JOIN(convert_, type), LANES)(vector)
typedef JOIN(T, LANES) Values;
typedef JOIN(int, LANES) Ints;
typedef Values __attribute__((aligned(sizeof(T)))) LooseValues;
typedef Values __attribute__((aligned(sizeof(Values) < 16 ? sizeof(Values) : 16))) StoredValues;
// CPUs load from any address as fast.
#define IS_ALIGNED(mask, x) (!CLVOX_CPU && mask.width % LANES == 0 && x + LANES <= mask.width)

#if LANES == 8
typedef uchar PieceBits;
#define LANE ((Ints)(0, 1, 2, 3, 4, 5, 6, 7))
#else
typedef ushort PieceBits;
#define LANE ((Ints)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#endif
#define PIECES (32 / LANES)

typedef struct {
  uint id, row;
  int x;
} Piece;

inline Piece piece_at(Layout mask, uint id) {
  const uint row_pieces = mask.row_words * PIECES, row = id / row_pieces;
  const Piece piece = {id, row, (id - row * row_pieces) * LANES};
  return piece;
}

inline Piece piece_after(Layout mask, Piece piece) {
  const bool last = piece.x + LANES == mask.row_words * 32;
  const Piece next = {piece.id + 1, piece.row + last, last ? 0 : piece.x + LANES};
  return next;
}

#define FOR_EACH_PIECE(piece)                                                        \
  Piece piece = piece_at(mask, first_item(batch));                                   \
  for (int turn = 0; turn < RUN && piece.id < batch.end; ++turn, piece = piece_after(mask, piece))

inline uint piece_bits(uint word, Piece piece) { return (PieceBits)(word >> (piece.x & 31)); }
inline uint read_bits(global const uint* bits, Piece piece) { return piece_bits(bits[piece.id / PIECES], piece); }

inline void write_bits(global uint* bits, Layout mask, Piece piece, uint value) {
#ifdef __ENDIAN_LITTLE__
  const uint at = piece.id;
#else
  const uint at = piece.id ^ (PIECES - 1);
#endif
  ((global PieceBits*)bits)[at] = value & within_row(mask, piece.x);
}

// Between a piece's bits and the flags that comparing its values gives.
#define flags_of(bits) CONVERT(FLAG_T, ((Ints)(bits) & ((Ints)1 << LANE)) != 0)
inline uint bits_of(JOIN(FLAG_T, LANES) flags) {
  const Ints each = CONVERT(int, flags) & ((Ints)1 << LANE);
#if LANES == 8
  const int4 four = each.lo | each.hi;
#else
  const int8 eight = each.lo | each.hi;
  const int4 four = eight.lo | eight.hi;
#endif
  const int2 two = four.lo | four.hi;
  return two.x | two.y;
}

// Past the row's end its last pixel repeats.
inline Values read_values(global const T* image, Layout mask, uint row, int x) {
  image += (long)row * mask.width;
  if (IS_ALIGNED(mask, x)) return *(global const StoredValues*)(image + x);
  if (CLVOX_CPU && x + LANES <= mask.width) return *(global const LooseValues*)(image + x);
  Values values;
  UNROLL_RARE for (int i = 0; i < LANES; ++i) LANE_OF(T, values, i) = image[min(x + i, mask.width - 1)];
  return values;
}

inline void write_values(global T* image, Layout mask, Piece piece, Values values) {
  image += (long)piece.row * mask.width + piece.x;
  if (IS_ALIGNED(mask, piece.x)) {
    *(global StoredValues*)image = values;
  } else if (CLVOX_CPU && piece.x + LANES <= mask.width) {
    *(global LooseValues*)image = values;
  } else {
    UNROLL_RARE for (int i = 0; i < LANES; ++i) {
      if (piece.x + i < mask.width) image[i] = LANE_OF(T, values, i);
    }
  }
}
