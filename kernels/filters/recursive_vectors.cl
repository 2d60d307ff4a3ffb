// The recursive Gaussian for CPUs. A work-group is one work-item. It copies a segment of its lines to local memory, which
// stays in cache however far apart their pixels lie, and runs through 16 lines at once.
//
// Macros: those of recursive_core.cl, IN_T, ALONG_X, and MOST_VECTORS in a work-item's width. With ALONG_X also
// ORIGINAL_T and those of recursive_formulas.cl. A segment x[] begins with the pixel before it.
#include "filters/recursive_core.cl"

// Makes name(values, count), which reads 16 values, the last of `count` repeating. vload16 is slow on PoCL.
#define DEFINE_LOAD(name, T)                                                                     \
  static __attribute__((noinline)) void name##_few(global const T* values, int count, REAL* lanes) { \
    for (int i = 0; i < 16; ++i) lanes[i] = to_real(values[min(i, count - 1)]);                  \
  }                                                                                              \
  INLINE Reals name(global const T* values, int count) {                                         \
    typedef JOIN(T, 16) __attribute__((aligned(sizeof(T)))) Loose;                               \
    if (count >= 16) return to_real16(*(global const Loose*)values);                             \
    Reals lanes;                                                                                 \
    name##_few(values, count, (REAL*)&lanes);                                                    \
    return lanes;                                                                                \
  }
DEFINE_LOAD(load, IN_T)

static __attribute__((noinline)) void store_few(global OUT_T* target, int count, const OUT_T* lanes) {
  for (int i = 0; i < count; ++i) target[i] = lanes[i];
}

// Stores at most `count` lanes.
INLINE void store(global OUT_T* target, int count, Reals values) {
  typedef JOIN(OUT_T, 16) __attribute__((aligned(sizeof(OUT_T)))) Loose;
  if (count >= 16) {
    *(global Loose*)target = to_pixel16(values);
  } else {
    const JOIN(OUT_T, 16) pixels = to_pixel16(values);
    store_few(target, count, (const OUT_T*)&pixels);
  }
}

// A segment's length, and the part of it to write.
typedef struct {
  int length, from, to;
} Span;

INLINE Span span_of(Lines p, Turn turn) {
  const int length = min(p.length - turn.at, p.segment);
  const Span span = {length, turn.finishing ? clamp(p.first - turn.at, 0, length) : length,
                     turn.finishing ? clamp(p.end - turn.at, 0, length) : length};
  return span;
}

typedef struct {
  State forward, backward;
} Ends;

// The states that enter the part to write. It saves those that leave the segment.
INLINE Ends enter(local const Reals* x, Lines p, Turn turn, int line, Four poles, int job, int jobs, global REAL* saved) {
  const Span span = span_of(p, turn);
  global State* lower = (global State*)(saved + 4 * (saved_at(p, turn.lower_slot, job, jobs) + line));
  global State* upper = (global State*)(saved + 4 * (saved_at(p, turn.upper_slot, job, jobs) + line));
  Ends ends = {at_rest(), at_rest()};
  if (turn.has_lower) ends.forward = *lower;
  if (turn.has_upper && turn.finishing) ends.backward = *upper;
  for (int j = 0; j < span.from; ++j) ends.forward = advance(ends.forward, poles, x[j] - x[j + 1]);
  for (int j = span.length; j > span.to; --j) ends.backward = advance(ends.backward, poles, x[j - 1] - x[j]);

  if (!turn.finishing) {
    *upper = ends.forward;
  } else if (turn.has_lower) {
    State leaving = ends.backward;
    for (int j = span.to; j > 0; --j) leaving = advance(leaving, poles, x[j - 1] - x[j]);
    *lower = leaving;
  }
  return ends;
}

INLINE void finish(local const Reals* restrict x, Span span, Ends ends, global const Filter* filter,
                   local Reals* restrict y) {
  const Four poles = filter->poles, forward_gain = filter->forward, backward_gain = filter->backward;
  const REAL own = filter->own.s0;
  for (int j = span.from; j < span.to; ++j) {
    ends.forward = advance(ends.forward, poles, x[j] - x[j + 1]);
    y[j] = respond(ends.forward, forward_gain, (Reals)0);
  }
  for (int j = span.to - 1; j >= span.from; --j) {
    y[j] = own * x[j + 1] + respond(ends.backward, backward_gain, y[j]);
    ends.backward = advance(ends.backward, poles, x[j] - x[j + 1]);
  }
}

#if !ALONG_X

// Along y or z, where neighbouring lines are neighbours in memory. The filters share their poles, and each has a target.
// `room` holds two segments and a pixel for each vector.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void recursive_across(ACROSS_PARAMETERS, local Reals* room) {
  const int lines = lines_of_group(p), vectors = (lines + 15) / 16, pitch = 2 * p.segment + 1;
  local Reals* results = room + p.segment + 1;
  in += start_of(p.in, p, 0);

  for (int number = 0; number <= 2 * top_segment(p); ++number) {
    const Turn turn = turn_of(p, number);
    const Span span = span_of(p, turn);
    for (int j = 0; j <= span.length; ++j) {
      global const IN_T* source = in + max(turn.at + j - 1, 0) * p.in.step;
      for (int v = 0; v < vectors; ++v) room[v * pitch + j] = load(source + 16 * v, lines - 16 * v);
    }
    Ends ends[MOST_VECTORS];
    for (int v = 0; v < vectors; ++v) ends[v] = enter(room + v * pitch, p, turn, 16 * v, filters->poles, 0, 1, saved);

    for (int k = 0; k < p.jobs; ++k) {
      for (int v = 0; v < vectors; ++v) finish(room + v * pitch, span, ends[v], filters + k, results + v * pitch);
      global OUT_T* target = TARGET(k) + (start_of(p.out, p, 0) + (turn.at + span.from) * p.out.step);
      for (int j = span.from; j < span.to; ++j, target += p.out.step) {
        for (int v = 0; v < vectors; ++v) store(target + 16 * v, lines - 16 * v, results[v * pitch + j]);
      }
    }
  }
}

#else
#include "filters/recursive_formulas.cl"

DEFINE_LOAD(load_original, ORIGINAL_T)

// Each round moves one bit of a value's place from its lane's number to its vector's.
INLINE void transpose(Reals* block) {
  UNROLL for (int round = 0; round < 4; ++round) {
    Reals next[16];
    UNROLL for (int i = 0; i < 8; ++i) {
      next[i] = (Reals)(block[2 * i].even, block[2 * i + 1].even);
      next[i + 8] = (Reals)(block[2 * i].odd, block[2 * i + 1].odd);
    }
    UNROLL for (int i = 0; i < 16; ++i) block[i] = next[i];
  }
}

// Along x, for 16 lines. Each term has a source, and the first p.jobs have a filter. `room` holds a segment for each
// term, and one more with the pixel before it.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void recursive_along(ALONG_PARAMETERS, local Reals* room) {
  const int lines = lines_of_group(p);
  local Reals* x = room + TERMS * p.segment;
  original += start_of(p.original, p, 0);
  out += start_of(p.out, p, 0) * COMPONENTS;

  for (int number = 0; number <= 2 * top_segment(p); ++number) {
    const Turn turn = turn_of(p, number);
    const Span span = span_of(p, turn);
    for (int k = 0; k < TERMS; ++k) {
      global const IN_T* in = SOURCE(k) + start_of(p.in, p, 0);
      local Reals* copy = k < p.jobs ? x + 1 : room + k * p.segment;
      for (int j = 0; j < span.length; j += 16) {
        Reals block[16];
        for (int i = 0; i < 16; ++i) {
          const int line = min(i, lines - 1), at = turn.at + j;
          block[i] = FORMULA == UNSHARP && k == 1 ? load_original(original + line * p.original.a + at, p.length - at)
                                                  : load(in + line * p.in.a + at, p.length - at);
        }
        transpose(block);
        UNROLL for (int i = 0; i < 16; ++i) copy[j + i] = block[i];
      }
      if (k >= p.jobs) continue;
      for (int i = 0; i < 16; ++i) ((local REAL*)x)[i] = to_real(in[min(i, lines - 1) * p.in.a + max(turn.at - 1, 0)]);
      finish(x, span, enter(x, p, turn, 0, filters[k].poles, k, p.jobs, saved), filters + k, room + k * p.segment);
    }

    for (int j = span.from; j < span.to; j += 16) {
      // With a pixel's components in successive vectors, transposing also interleaves them.
      Reals values[16 * COMPONENTS];
      for (int i = 0; i < 16; ++i) {
        Reals term[TERMS];
        UNROLL for (int k = 0; k < TERMS; ++k) term[k] = room[k * p.segment + min(j + i, span.to - 1)];
        combine(term, numbers, values + i * COMPONENTS);
      }
      for (int c = 0; c < COMPONENTS; ++c) {
        transpose(values + 16 * c);
        global OUT_T* target = out + ((long)(turn.at + j) * COMPONENTS + 16 * c);
        for (int i = 0; i < lines; ++i, target += p.out.a * COMPONENTS) {
          store(target, (span.to - j) * COMPONENTS - 16 * c, values[16 * c + i]);
        }
      }
    }
  }
}

#endif
