// A window along one axis, at a cost that does not depend on its length. The windows of CHUNK neighbouring results
// share their middle; each adds a suffix of the CHUNK values before it and a prefix of those after it, as in the
// method of van Herk, Gil and Werman. A long middle is put together from the totals of chunks. Nothing is ever
// subtracted, so a NaN or a huge value touches only the windows that hold it.
//
// Macros: those of sliding.cl, CHUNK; JOINS, 1 to combine the results with the extremes that the output holds.
// With LANES 16, ITEMS is 1, the axis is not x, and rows have 16 values or more.
#include "engines/sliding/structs.h"
#include "engines/sliding/sliding.cl"

// Work-items are, along x: (chunks and components, y, z); along y: (values of a row, chunks, z); along z: (values of
// a row, chunks, y).

typedef struct {
  int chunk, value;
} Place;

#define EACH_PLACE(i) for (int i = get_global_id(0) * LANES; i < pass.across; i += get_global_size(0) * LANES)

inline Place place_of(int i, SlidingPass pass) {
  const Place across = {get_global_id(1), min(i, pass.across - LANES)}, scalar = {i, 0};
  if (LANES > 1 || pass.axis != 0) return across;
  if (pass.components == 1) return scalar;
  const Place component = {i / pass.components, i % pass.components};
  return component;
}

inline long line_at(SlidingStrides s, Place place) {
  return s.origin + place.value + (int)get_global_id(1) * s.second + (int)get_global_id(2) * s.third;
}

inline Values value_at(global const IN_T* line, int index, SlidingPass pass, Rule rule) {
  const int held = min(max(index, pass.low), pass.high);
  const Values v = load(line + held * pass.in.along, rule);
  const bool repeats = SUMS ? rule.repeats : false;
  return held == index || repeats ? v : NOTHING;
}
#define VALUE(index) value_at(line, index, pass, rule)

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void chunk_totals(global const IN_T* restrict in,
                                                                            global ACC* restrict out, SlidingPass pass,
                                                                            Rule rule) {
  EACH_PLACE(i) {
    const Place place = place_of(i, pass);
    global const IN_T* line = in + line_at(pass.in, place);
    Values total = VALUE(place.chunk * CHUNK);
    UNROLL for (int k = 1; k < CHUNK; ++k) total = combine(total, VALUE(place.chunk * CHUNK + k));
    *(global LooseValues*)(out + line_at(pass.out, place) + place.chunk * pass.out.along) = ordered(total, rule);
  }
}

// How many pixels count across the axis.
inline Values area_at(Place place, SlidingPass pass, Rule rule) {
  const int third = get_global_id(2);
  if (pass.axis == 0) {
    return count_along(1, pass.first[1], (int)get_global_id(1), rule) * count_along(2, pass.first[2], third, rule);
  }
  WIDE(int) x = place.value + LANE_NUMBERS;
  if (pass.components > 1) x /= pass.components;
  return count_along(0, pass.first[0], x, rule) *
         (pass.axis == 1 ? count_along(2, pass.first[2], third, rule) : count_along(1, pass.first[1], third, rule));
}

// The axis is spelled out because an index that is not constant would send the structs to memory.
inline Values length_at(int place, SlidingPass pass, Rule rule) {
  return pass.axis == 0   ? count_along(0, pass.first[0], place, rule)
         : pass.axis == 1 ? count_along(1, pass.first[1], place, rule)
                          : count_along(2, pass.first[2], place, rule);
}

kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sliding_chunks(global const IN_T* restrict in,
                                                                              global const ACC* restrict totals,
                                                                              global OUT_T* restrict out,
                                                                              SlidingPass pass,
                                                                              Rule rule) {
  EACH_PLACE(i) {
    const Place place = place_of(i, pass);
    const int first = place.chunk * CHUNK;
    global const IN_T* line = in + line_at(pass.in, place);
    Values result[CHUNK];
    UNROLL for (int k = 0; k < CHUNK; ++k) result[k] = VALUE(first + k);

    if (pass.length < CHUNK) {
      // Windows this short have no middle in common. Each turn moves the chunk's values on by one.
      Values next[CHUNK];
      UNROLL for (int k = 0; k < CHUNK; ++k) next[k] = result[k];
      for (int turn = 1; turn < pass.length; ++turn) {
        UNROLL for (int k = 0; k + 1 < CHUNK; ++k) next[k] = next[k + 1];
        next[CHUNK - 1] = VALUE(first + CHUNK - 1 + turn);
        UNROLL for (int k = 0; k < CHUNK; ++k) result[k] = combine(result[k], next[k]);
      }
    } else {
      Values after[CHUNK], shared = NOTHING;
      UNROLL for (int k = 1; k < CHUNK; ++k) after[k] = VALUE(first + pass.length - 1 + k);
      global const ACC* total = totals + line_at(pass.totals, place) + place.chunk * pass.totals.along;
      for (int k = 0; k < pass.total_count; ++k, total += pass.totals.along) {
        shared = combine(shared, ordered(*(global const LooseValues*)total, rule));
      }
      for (int k = CHUNK + pass.covered; k < pass.length; ++k) shared = combine(shared, VALUE(first + k));
      UNROLL for (int k = CHUNK - 2; k >= 0; --k) result[k] = combine(result[k], result[k + 1]);
      UNROLL for (int k = 0; k < CHUNK; ++k) {
        if (k > 0) shared = combine(shared, after[k]);
        result[k] = combine(result[k], shared);
      }
    }
#if SUMS
    if (pass.beyond > 0) {
      const Values edges = (ACC)pass.beyond * (VALUE(pass.low) + VALUE(pass.high));
      UNROLL for (int k = 0; k < CHUNK; ++k) result[k] += edges;
    }
#endif

    global OUT_T* target = out + line_at(pass.out, place) + first * pass.out.along;
    const Values area = area_at(place, pass, rule);
    UNROLL for (int k = 0; k < CHUNK; ++k, target += pass.out.along) {
      if (first + k >= pass.begin && first + k < pass.end) {
#if JOINS
        result[k] = combine(result[k], load(target, rule));
#endif
        store(target, result[k], area * length_at(first + k, pass, rule), rule);
      }
    }
  }
}
