// The distance along x to the contour of a mask, in pixels: negative inside, and FAR in a row without contour.
//
// Macros: those of mask_pieces.cl; FAR, the greatest T.
#include "engines/labels/mask_pieces.cl"

// The contour is what has background among its 26 neighbours. Beyond the image there is none.
kernel void find_contour(Batch batch, global uint* restrict contour, Layout mask, global const uint* restrict bits) {
  FOR_EACH_ITEM(word) {
    uint found = bits[word];
    if (found != 0) {
      const int3 place = place_of(mask, word);
      const int left = -(place.x > 0), right = place.x + 1 < mask.row_words;
      uint3 filled = ~0u;
      UNROLL_INNER for (int i = 0; i < 9; ++i) {
        const int y = clamp(place.y + i % 3 - 1, 0, mask.height - 1), z = clamp(place.z + i / 3 - 1, 0, mask.depth - 1);
        global const uint* other = bits + (z * mask.height + y) * mask.row_words + place.x;
        filled &= (uint3)(other[left], other[0], other[right]);
      }
      // Two shifts and an or would become a funnel shift, which Oclgrind cannot run.
      const uint before = (uint)(upsample(filled.y, filled.x) >> 31) | (place.x == 0);
      const uint after = (uint)(upsample(filled.z, filled.y) >> 1) | ~within_row(mask, place.x * 32 + 1);
      found &= ~(before & filled.y & after);
    }
    contour[word] = found;
  }
}

// Rows lie side by side in `nearest`, as the work-items that write it do. Its second half is for the later words.
inline uint nearest_at(Layout mask, uint row, int column) { return column * (mask.height * mask.depth) + row; }

// An item is a row. For each word it notes the x of the nearest contour in earlier and in later words, or -1.
kernel void find_nearest(Batch batch, global int* restrict nearest, Layout mask, global const uint* restrict contour) {
  FOR_EACH_ITEM(row) {
    const uint first = row * mask.row_words;
    for (int i = 0, x = -1; i < mask.row_words; ++i) {
      nearest[nearest_at(mask, row, i)] = x;
      if (contour[first + i] != 0) x = i * 32 + 31 - clz(contour[first + i]);
    }
    for (int i = mask.row_words - 1, x = -1; i >= 0; --i) {
      nearest[mask.words + nearest_at(mask, row, i)] = x;
      if (contour[first + i] != 0) x = i * 32 + lowest_bit(contour[first + i]);
    }
  }
}

kernel void row_distances(Batch batch, global T* restrict out, Layout mask, global const uint* restrict bits,
                          global const uint* restrict contour, global const int* restrict nearest) {
  FOR_EACH_PIECE(piece) {
    const uint word = piece.id / PIECES, all = contour[word];
    const int shift = piece.x & 31;
    const uint earlier = all & ((1u << shift) - 1), later = all >> shift >> LANES;
    global const int* beyond = nearest + nearest_at(mask, piece.row, piece.x / 32);
    const int before = earlier != 0 ? piece.x - shift + 31 - (int)clz(earlier) : beyond[0];
    const int after = later != 0 ? piece.x + LANES + lowest_bit(later) : beyond[mask.words];
    Ints least = before >= 0 ? LANE + (piece.x - before) : (Ints)FAR;
    if (after >= 0) least = min(least, (after - piece.x) - LANE);
    const uint mine = piece_bits(all, piece);
#if LANES == 8
    // On a GPU some neighbour always has many bits, so a walk in each direction is shorter than the loop below.
#define EACH(i) LANE_OF(int, least, i)
    UNROLL_INNER for (int i = 0; i < LANES; ++i) {
      if (i > 0) EACH(i) = min(EACH(i) - 1, EACH(i - 1)) + 1;
      if ((mine >> i & 1) != 0) EACH(i) = 0;
    }
    UNROLL_INNER for (int i = LANES - 2; i >= 0; --i) EACH(i) = min(EACH(i) - 1, EACH(i + 1)) + 1;
#else
    // A float's exponent finds the highest bit up to each lane, and the lowest from it on, with no branch to mispredict.
    const Ints up_to = (Ints)mine & (((Ints)2 << LANE) - 1), from = (Ints)mine >> LANE;
    least = up_to != 0 ? min(least, LANE + 127 - (as_int16(convert_float16(up_to)) >> 23)) : least;
    least = from != 0 ? min(least, (as_int16(convert_float16(from & -from)) >> 23) - 127) : least;
#endif
    const Values distance = CONVERT(T, least);
    write_values(out, mask, piece, flags_of(read_bits(bits, piece)) ? -distance : distance);
  }
}
