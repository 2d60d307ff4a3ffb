// From images to the arrays of a flood, and back. An item is PIECE pixels of a row.
//
// Macros: those of flood_common.cl; PIECE; T, the type that the relief is taken in, and IN_T, that of its image; REAL_T
// and SIGNED_T, 0 or 1; INVERTED, 1 if the water comes from above; OTHER_T, the type of the markers or the mask, and
// HAS_OTHER.
#include "filters/segmentation/flood_common.cl"

#define SIGN_BIT (KEY)(~WALL)

// Reals are ordered as their bits are, if those of the negative ones are turned over. NaN is a wall.
inline KEY key_of(T value) {
#if REAL_T
  const KEY bits = JOIN(as_, KEY)(value), size = bits & WALL, key = bits < 0 && size != 0 ? ~size : size;
  if (value != value) return WALL;
#else
  const KEY key = SIGNED_T ? (KEY)value : (KEY)value ^ SIGN_BIT;
#endif
  return INVERTED ? ~key : key;
}

inline T value_of(KEY given) {
  const KEY key = INVERTED ? ~given : given;
#if REAL_T
  return given == WALL ? NAN : JOIN(as_, T)(key < 0 ? ~key | SIGN_BIT : key);
#else
  return (T)(SIGNED_T ? key : key ^ SIGN_BIT);
#endif
}

inline T moved_by(T value, T height) {
#if REAL_T
  return INVERTED ? value - height : value + height;
#else
  return INVERTED ? sub_sat(value, height) : add_sat(value, height);
#endif
}

// In a reconstruction the sources are `other`, or else the relief moved by `height`. In a watershed `other` is the
// mask, and `distances` are the squared ones to the seeds.
kernel void make_keys(Batch batch, global KEY* restrict keys, global KEY* restrict seconds, FloodLayout layout,
                      global const IN_T* restrict in, global const OTHER_T* restrict other,
                      global const float* restrict distances, T height, uint count) {
  const uint pieces = (layout.row + PIECE - 1) / PIECE;
  FOR_EACH_ITEM(item) {
    const uint row = item / pieces, first = (item - row * pieces) * PIECE, end = min(first + PIECE, layout.row);
    const uint z = (row - layout.lead_rows) / layout.slice_rows, y = row - layout.lead_rows - z * layout.slice_rows;
    const uint inner_end = row >= layout.lead_rows && y < layout.height && z < layout.depth ? min(end, layout.width) : 0;
    const size_t from = (size_t)(z * layout.height + y) * layout.width, to = (size_t)row * layout.row;
    for (size_t x = first; x < inner_end; ++x) {
      const T value = (T)in[from + x];
#if SEEDED
      const bool open = (value == value) & (!HAS_OTHER || other[from + x] != 0);
      keys[to + x] = open ? key_of(value) : WALL;
      seconds[to + x] = open ? (KEY)max(as_int(distances[from + x]), 0) : WALL;
#else
      keys[to + x] = key_of(value);
      seconds[to + x] = max(key_of(value), key_of(HAS_OTHER ? (T)other[from + x] : moved_by(value, height)));
#endif
    }
    for (size_t p = to + max(first, inner_end); p < min(to + end, (size_t)count); ++p) keys[p] = seconds[p] = WALL;
  }
}

// Runs its statement for the item's pixels, which are at `from + x` in the arrays and at `to + x` in the image.
#define FOR_EACH_IN_PIECE(item, x)                                                                       \
  const uint pieces = (layout.width + PIECE - 1) / PIECE, row = item / pieces, z = row / layout.height; \
  const size_t from = (size_t)(layout.lead_rows + row + z * (layout.slice_rows - layout.height)) * layout.row; \
  const size_t to = (size_t)row * layout.width, first = (item - row * pieces) * PIECE;                   \
  for (size_t x = first; x < min(first + PIECE, (size_t)layout.width); ++x)

kernel void draw_levels(Batch batch, global T* restrict out, FloodLayout layout, global const KEY* restrict keys) {
  FOR_EACH_ITEM(item) {
    FOR_EACH_IN_PIECE(item, x) out[to + x] = value_of(keys[from + x]);
  }
}

kernel void draw_basins(Batch batch, global T* restrict out, FloodLayout layout, global const uint* restrict seeds,
                        global const T* restrict markers) {
  FOR_EACH_ITEM(item) {
    FOR_EACH_IN_PIECE(item, x) out[to + x] = seeds[from + x] == DONE ? 0 : markers[seeds[from + x] - DONE - 1];
  }
}
