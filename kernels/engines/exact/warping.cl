// ITK's interpolators, at places that a displacement field or a linear transform gives.
// Macros: IN_T, OUT_T, FIELD_T and GROUP.
#include "engines/exact/parts.cl"
#include "engines/exact/vectors.cl"

// As Places in warping.cpp.
enum { BY_LINES, BY_OWN_VECTOR, BY_FIELD };

// `lines` has two rows for each of the grid's: the index at its first pixel, and the way to that after its last.
#define PLACES int places, ROWS rows, int4 grid, ROWS lines, global const FIELD_T* restrict field, int4 field_size, int axes
#define INDEX_FOR(i) index_for(i, places, rows, grid, lines, field, field_size, axes)

INLINE double4 index_for(int i, PLACES) {
  const int4 pixel = pixel_at(grid, i);
  if (places == BY_LINES) {
    ROWS line = lines + 2 * (long)(pixel.y + grid.y * pixel.z);
    return line[0] + (double)pixel.x / (double)grid.x * line[1];
  }
  const double4 point = point_at(rows + ROW_TO_POINT, convert_double4(pixel) + rows[ROW_GRID]);
  ROWS space = rows + ROW_FIELD;
  const double4 vector = places == BY_OWN_VECTOR
                             ? vector_of(field, axes, i)
                             : vector_between(field, field_size, axes, place_in(space, field_size, index_in(space, point)), true);
  return index_in(rows + ROW_IMAGE, point + vector);
}

INLINE OUT_T to_output(ROWS rows, double value) {
  const double4 limits = rows[ROW_VALUES];
  return (OUT_T)(value <= limits.y ? limits.y : value >= limits.z ? limits.z : value);
}

INLINE double nearest_value(ROWS rows, global const IN_T* in, int4 size, double4 index) {
  return (double)in[offset_in(size, convert_int4(place_in(rows + ROW_IMAGE, size, nearest_to(index))))];
}

// A pixel without weight is not read, since it may be NaN.
INLINE double along_x(global const IN_T* at, double4 t) {
  const double near = (double)at[0];
  return t.x > 0 ? BETWEEN(near, (double)at[1], t.x) : near;
}
INLINE double along_y(global const IN_T* at, int width, double4 t) {
  const double near = along_x(at, t);
  return t.y > 0 ? BETWEEN(near, along_x(at + width, t), t.y) : near;
}
INLINE double linear_value(ROWS rows, global const IN_T* in, int4 size, double4 index) {
  // The fraction is taken before the first index is subtracted, which may round.
  const double4 first = rows[ROW_IMAGE + SPACE_FIRST], place = held(index, first, first + convert_double4(size - 1));
  const double4 whole = floor_of(place), t = place - whole;
  global const IN_T* at = in + offset_in(size, convert_int4(whole - first));
  const double near = along_y(at, size.x, t);
  return t.z > 0 ? BETWEEN(near, along_y(at + size.x * size.y, size.x, t), t.z) : near;
}

kernel IN_GROUPS void warp_pixels(global const IN_T* restrict in, int count, int per_part, int4 size, PLACES,
                                  global OUT_T* restrict out, int linear) {
  IN_PART(i, count) {
    const double4 index = INDEX_FOR(i);
    out[i] = !is_inside(rows + ROW_IMAGE, index)
                 ? (OUT_T)rows[ROW_VALUES].x
                 : to_output(rows, linear ? linear_value(rows, in, size, index) : nearest_value(rows, in, size, index));
  }
}

// The rest weighs a box of pixels. A work-item keeps its weights in local memory, with the three axes side by side.
#define WEIGHTS local double* weights
#define WEIGHT(tap, axis) weights[(3 * (tap) + (axis)) * GROUP]

// `series` has each tap's terms, with a lane for each axis. `t` is from 0 to 1.
INLINE void find_weights(WEIGHTS, ROWS series, int taps, double4 t) {
  const double4 x = 2 * t - 1;
  for (int tap = 0; tap < taps; ++tap, series += SERIES_TERMS) {
    double4 next = 0, sum = 0;
    UNROLL for (int term = SERIES_TERMS - 1; term > 0; --term) {
      const double4 found = (series[term] - next) + 2 * x * sum;
      next = sum, sum = found;
    }
    sum = series[0] - next + x * sum;
    WEIGHT(tap, 0) = sum.x, WEIGHT(tap, 1) = sum.y, WEIGHT(tap, 2) = sum.z;
  }
}

INLINE int held_pixel(int pixel, int size) { return pixel < 0 ? 0 : pixel < size ? pixel : size - 1; }

// The sum of the weighted TERM of each `value` from `low` to just below `high`. Tap 0 is at `first`. Edge pixels repeat.
#define BOX WEIGHTS, global const IN_T* in, int4 size, int4 first, int4 low, int4 high
#define THIS_BOX weights, in, size, first, low, high
#define SUM_OVER_BOX(sum, TERM)                                                                    \
  for (int z = low.z; z < high.z; ++z) {                                                           \
    for (int y = low.y; y < high.y; ++y) {                                                         \
      global const IN_T* row = in + size.x * (held_pixel(y, size.y) + size.y * held_pixel(z, size.z)); \
      double line = 0;                                                                             \
      for (int x = low.x; x < high.x; ++x) {                                                       \
        const IN_T value = row[held_pixel(x, size.x)];                                             \
        const double weight = WEIGHT(x - first.x, 0);                                              \
        line += (TERM);                                                                            \
      }                                                                                            \
      sum += line * (WEIGHT(y - first.y, 1) * WEIGHT(z - first.z, 2));                             \
    }                                                                                              \
  }

INLINE double weight_along(WEIGHTS, int axis, int from, int to) {
  double sum = 0;
  for (int tap = from; tap < to; ++tap) sum += WEIGHT(tap, axis);
  return sum;
}

// ITK's error function has about seven digits, so a closer vote may go the other way there.
#define CLEAR_LEAD 1e-5
#define MOST_CANDIDATES 12

// The value with the most weight. It is NaN if none leads clearly.
INLINE double winner_of(BOX, double favourite) {
  const int4 from = low - first, to = high - first;
  double rest = weight_along(weights, 0, from.x, to.x) * weight_along(weights, 1, from.y, to.y) *
                weight_along(weights, 2, from.z, to.z);
  const double lead = CLEAR_LEAD * rest;
  double best = 0, second = 0, winner = favourite, candidate = favourite, tried = -INFINITY;
  for (int turn = 0; turn < MOST_CANDIDATES && candidate < INFINITY; ++turn) {
    double votes = 0;
    SUM_OVER_BOX(votes, value == (IN_T)candidate ? weight : 0)
    rest -= votes;
    second = votes > best ? best : votes > second ? votes : second;
    if (votes > best) best = votes, winner = candidate;
    if (best > second + lead && best > rest + lead) return winner;
    // After the favourite they come in ascending order.
    double next = INFINITY, unused = 0;
    SUM_OVER_BOX(unused, (next = value > tried && value < next && value != favourite ? (double)value : next, weight))
    candidate = tried = next;
  }
  return NAN;
}

// As Weighing in warping.cpp.
enum { REPEATS_EDGES, ZERO_OUTSIDE, VOTES };

// A box has `taps` along each axis, which begin `before` pixels before the one at or below the index. A pixel whose vote
// is undecided is marked in `open`, and a part leaves their number.
kernel IN_GROUPS void weigh_pixels(global const IN_T* restrict in, int count, int per_part, int4 size, PLACES,
                                   global OUT_T* restrict out, int weighing, ROWS series, int taps, int before,
                                   global uchar* restrict open, global double4* restrict sums) {
  local double4 shared[GROUP];
  local double all_weights[3 * MOST_TAPS * GROUP];
  WEIGHTS = all_weights + get_local_id(0);
  double undecided = 0;
  IN_PART(i, count) {
    const double4 index = INDEX_FOR(i), start = rows[ROW_IMAGE + SPACE_FIRST];
    bool is_open = false;
    if (is_inside(rows + ROW_IMAGE, index)) {
      const double4 whole = floor_of(index), t = index - whole, cutoff = rows[ROW_CUTOFF];
      const int4 first = convert_int4(whole - start) - before;
      find_weights(weights, series, taps, t);
      int4 low = first, high = first + taps;
      if (weighing == VOTES) {
        low = convert_int4(floor_of(index + 0.5 - cutoff) - start);
        high = convert_int4(-floor_of(-(index + 0.5 + cutoff)) - start);
      } else {
        // On a pixel's centre the weights are exact.
        if (t.x == 0) low.x += before, high.x = low.x + 1, WEIGHT(before, 0) = 1;
        if (t.y == 0) low.y += before, high.y = low.y + 1, WEIGHT(before, 1) = 1;
        if (t.z == 0) low.z += before, high.z = low.z + 1, WEIGHT(before, 2) = 1;
      }
      if (weighing != REPEATS_EDGES) low = max(low, (int4)0), high = min(high, size);
      double result = 0;
      if (weighing == VOTES) {
        result = winner_of(THIS_BOX, nearest_value(rows, in, size, index));
        is_open = result != result;
      } else {
        SUM_OVER_BOX(result, weight * (double)value)
      }
      out[i] = to_output(rows, is_open ? 0 : result);
    } else {
      out[i] = (OUT_T)rows[ROW_VALUES].x;
    }
    if (weighing == VOTES) open[i] = is_open;
    undecided += is_open;
  }
  put_sum(sums + PART, (double4)undecided, shared);
}
