// How a generated kernel steps through its buffers, a vector at a time. Macros: LANES (4 or 8), BY_ROWS.
#pragma once
#include "clvox/grid_stride.cl"

// Each operation rounds by itself, as on the host and wherever a graph is cut.
#pragma OPENCL FP_CONTRACT OFF

// These two mirror src/expr/generator.hpp.
typedef struct {
  long first, row, slice;
} Layout;

typedef struct {
  long vectors, row_length, height;
  Layout whole;
} Walk;

// Where one vector starts.
typedef struct {
  long x, y, z;  // In the region; x counts values, not pixels.
  long offset;   // In the outputs.
  long index;    // In the whole image.
  long left;     // The values from here to the end of the row.
} Place;

static inline long offset_in(Layout layout, Place place) {
  return layout.first + place.z * layout.slice + place.y * layout.row + place.x;
}

static inline Place place_of(Walk walk, long number) {
  Place place;
#if BY_ROWS
  const long per_row = (walk.row_length + LANES - 1) / LANES;
  const long row = number / per_row;
  place.x = (number - row * per_row) * LANES;
  place.z = row / walk.height;
  place.y = row - place.z * walk.height;
  place.offset = row * walk.row_length + place.x;
#else
  place.x = place.offset = number * LANES;
  place.y = place.z = 0;
#endif
  place.index = offset_in(walk.whole, place);
  place.left = walk.row_length - place.x;
  return place;
}

#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)
#define WIDE(name) JOIN(name, LANES)

#if LANES == 4 && !BY_ROWS
// A GPU splits vload4 into four loads, since it cannot know the alignment. Buffers are aligned to 16 bytes, which for
// the widest types is half a vector.
#define LOAD(T, v, p)                                                              \
  v = sizeof(T) < 8 ? *(global const T##4*)(p)                                     \
                    : (T##4)(((global const T##2*)(p))[0], ((global const T##2*)(p))[1])
#define STORE(T, v, p)             \
  if (sizeof(T) < 8) {             \
    *(global T##4*)(p) = v;        \
  } else {                         \
    ((global T##2*)(p))[0] = v.lo; \
    ((global T##2*)(p))[1] = v.hi; \
  }
#else
#define LOAD(T, v, p) v = WIDE(vload)(0, p)
#define STORE(T, v, p) WIDE(vstore)(v, 0, p)
#endif

// For the last `count` values of a row, which are fewer than a vector. The spare lanes repeat the first.
#if LANES == 4
// Without an indexed array, which would cost a GPU its registers.
#define LOAD_FEW(T, v, p, count) v = (T##4)((p)[0], (p)[count > 1 ? 1 : 0], (p)[count > 2 ? 2 : 0], (p)[0])
#define STORE_FEW(T, v, p, count) \
  (p)[0] = v.s0;                  \
  if (count > 1) (p)[1] = v.s1;   \
  if (count > 2) (p)[2] = v.s2
#else
#define LOAD_FEW(T, v, p, count)                                                  \
  {                                                                               \
    T few[LANES];                                                                 \
    _Pragma("unroll 1") for (int k = 0; k < LANES; ++k) few[k] = (p)[k < count ? k : 0]; \
    v = WIDE(vload)(0, few);                                                      \
  }
#define STORE_FEW(T, v, p, count)                                 \
  {                                                               \
    T few[LANES];                                                 \
    WIDE(vstore)(v, 0, few);                                      \
    _Pragma("unroll 1") for (int k = 0; k < count; ++k) (p)[k] = few[k]; \
  }
#endif
