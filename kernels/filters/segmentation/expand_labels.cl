// One axis of the search for the nearest label. Each pixel holds the squared distance to the nearest found so far, and
// the lowest label at that distance. An item is PIECE pixels of a row, which try the offsets together, outwards.
//
// Macros: RUN; PIECE; T; FIRST, 1 if there are no distances yet; LAST, 1 if none are written.
#include "engines/labels/batch.cl"

// Every device must round the sums alike, or ties would fall differently.
#pragma OPENCL FP_CONTRACT OFF

// `size` is the image's, with the axis last. `unit` is the square of its spacing, and `limit` that of the distance.
kernel void expand_along(Batch batch, global T* restrict out, global float* restrict out_squares,
                         global const T* restrict in, global const float* restrict squares, int4 size, float unit,
                         float limit) {
  const uint pieces = (size.x + PIECE - 1) / PIECE;
  const int axis = size.w, length = axis == 0 ? size.x : axis == 1 ? size.y : size.z;
  const long stride = axis == 0 ? 1 : axis == 1 ? size.x : (long)size.x * size.y;
  FOR_EACH_ITEM(item) {
    const uint row = item / pieces;
    const int x = (item - row * pieces) * PIECE, count = PIECE == 1 ? 1 : min(PIECE, size.x - x);
    const int place = axis == 0 ? x : axis == 1 ? row % size.y : row / size.y;
    const long start = (long)row * size.x + x;
    float best[PIECE];
    T label[PIECE];
    for (int i = 0; i < PIECE; ++i) best[i] = limit, label[i] = 0;
    float worst = limit;
    for (int way = 0; way < length && (float)way * way * unit <= worst; ++way) {
      const float cost = (float)way * way * unit;
      for (int step = -way; step <= way; step += max(2 * way, 1)) {
        const int to = place + step;
        const int first = axis == 0 ? max(-to, 0) : 0, end = axis == 0 ? min(count, length - to) : to >= 0 && to < length ? count : 0;
        const long from = start + step * stride;
        for (int k = first; k < end; ++k) {
          const int i = PIECE == 1 ? 0 : k;  // Mesa keeps an array in registers only if its index is a constant.
          const T other = in[from + i];
          const float square = FIRST ? cost : cost + squares[from + i];
          const bool better = (other != 0) & (other == other) &
                              ((square < best[i]) | ((square == best[i]) & ((other < label[i]) | (label[i] == 0))));
          best[i] = better ? square : best[i];
          label[i] = better ? other : label[i];
        }
      }
      int most = 0;
      for (int i = 0; i < count; ++i) most = max(most, as_int(best[i]));
      worst = as_float(most);
    }
    for (int i = 0; i < count; ++i) {
      out[start + i] = label[i];
      if (!LAST) out_squares[start + i] = best[i];
    }
  }
}
