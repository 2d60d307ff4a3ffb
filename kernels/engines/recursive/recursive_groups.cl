// The recursive Gaussian for GPUs. A work-group holds a segment of a few lines in registers, a chunk per work-item.
// Each item runs through its chunk from rest, a scan over the chunks turns the states that come out into those that
// truly go in, and a second run from these gives the result.
//
// Macros: those of recursive_core.cl, IN_T, ITEMS in a group, CHUNK up to 32, LONG_LINES if they have several segments,
// and ALONG_X. With ALONG_X also ORIGINAL_T, those of recursive_formulas.cl, and its FormulaSpec as FORMULA, TERMS and
// COMPONENTS; MERGES, 1 if the last term is the sum of two sources.
//
// A chunk x[] begins with the pixel before it. Past the end of a line its last pixel repeats.
#include "engines/recursive/recursive_gaps.cl"

// Where a work-item stands in its group.
typedef struct {
  int line, chunk;
  int chunks;  // In a segment.
  int gap;     // The work-items between one chunk of a line and the next.
} Seat;

typedef struct {
  Four forward, backward;
} Ends;

INLINE State unpack(Four w) {
  const State state = {w.s0, w.s1, w.s2, w.s3};
  return state;
}

INLINE Four pack(State w) { return (Four)(w.u0, w.u1, w.v0, w.v1); }

INLINE Four leap(global const Four* weights, Four from, Four sum) {
  return weights[0] * from + (weights[1] * from.s2301 + sum);
}

// Shows the group this item's states, and fetches those that run toward it from `by` chunks away, if there are any.
INLINE Ends trade(Ends own, Ends otherwise, Seat seat, int by, local Four* board) {
  const int item = get_local_id(0);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  board[item] = own.forward, board[ITEMS + item] = own.backward;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (seat.chunk >= by) otherwise.forward = board[item - by * seat.gap];
  if (seat.chunk + by < seat.chunks) otherwise.backward = board[ITEMS + item + by * seat.gap];
  return otherwise;
}

// The states that enter this item's chunk. It saves those that leave the segment.
INLINE Ends enter(const REAL* x, RecursiveLines p, Turn turn, Seat seat, global const Filter* filter, int job, int jobs,
                  global REAL* saved, local Four* board) {
  const bool real_line = seat.line < lines_of_group(p);
  const bool lowest = real_line && turn.has_lower && seat.chunk == 0;
  const bool highest = real_line && turn.has_upper && seat.chunk == seat.chunks - 1;
  global Four* lower = (global Four*)saved + (saved_at(p, turn.lower_slot, job, jobs) + seat.line);
  global Four* upper = (global Four*)saved + (saved_at(p, turn.upper_slot, job, jobs) + seat.line);
  const Ends rest = {(Four)0, (Four)0};
  Ends outer = rest;
  if (lowest) outer.forward = *lower;
  if (highest && turn.finishing) outer.backward = *upper;

  const Four poles = filter->poles;
  State forward = unpack(outer.forward), backward = unpack(outer.backward);
  UNROLL for (int j = 0; j < CHUNK; ++j) {
    forward = advance(forward, poles, x[j] - x[j + 1]);
    backward = advance(backward, poles, x[CHUNK - 1 - j] - x[CHUNK - j]);
  }
  Ends leaving = {pack(forward), pack(backward)};
  for (int level = 0; 1 << level < seat.chunks; ++level) {
    const Ends far = trade(leaving, rest, seat, 1 << level, board);
    leaving.forward = leap(filter->leaps[level], far.forward, leaving.forward);
    leaving.backward = leap(filter->leaps[level], far.backward, leaving.backward);
  }
  if (highest && !turn.finishing) *upper = leaving.forward;
  if (lowest && turn.finishing) *lower = leaving.backward;
  return trade(leaving, outer, seat, 1, board);
}

// Bridges the gaps of a chunk that begins at `at` of a line, or of the sum of two. It returns a bit for each of its
// pixels that lies in one.
INLINE uint bridge(REAL* x, global const IN_T* line, global const IN_T* more, int lines, RecursiveLines p, Turn turn,
                   int at) {
  REAL sum = 0;
  UNROLL for (int j = 0; j <= CHUNK; ++j) sum += x[j];
  if (!IS_REAL(IN_T) || IS_FINITE(sum)) return 0;
  uint gaps = 0;
  UNROLL for (int j = 0; j < CHUNK; ++j) gaps |= (uint)!IS_FINITE(x[j + 1]) << j;
#if ROTATES
  UNROLL for (int j = 0; j <= CHUNK; ++j) x[j] = 0;
  ROLLED for (int k = 0; k < lines; ++k) add_bridged(k == 0 ? line : more, p, turn, at, CHUNK + 1, x, 1);
#else
  REAL bridged[CHUNK + 1];
  ROLLED for (int j = 0; j <= CHUNK; ++j) bridged[j] = 0;
  ROLLED for (int k = 0; k < lines; ++k) add_bridged(k == 0 ? line : more, p, turn, at, CHUNK + 1, bridged, 1);
  UNROLL for (int j = 0; j <= CHUNK; ++j) x[j] = bridged[j];
#endif
  return gaps;
}

// Over the bits that bridge() returns. It is a loop of its own so that a chunk without gaps pays one test.
#define FOR_EACH_GAP(j, gaps) ROLLED for (int j = 0; j < CHUNK && gaps >> j != 0; ++j) if (gaps >> j & 1)

INLINE void finish(const REAL* x, Ends entering, global const Filter* filter, REAL* y) {
  const Four poles = filter->poles, forward_gain = filter->forward, backward_gain = filter->backward;
  const REAL own = filter->own.s0;
  State forward = unpack(entering.forward), backward = unpack(entering.backward);
  UNROLL for (int j = 0; j < CHUNK; ++j) {
    forward = advance(forward, poles, x[j] - x[j + 1]);
    y[j] = respond(forward, forward_gain, (REAL)0);
  }
  UNROLL for (int j = CHUNK - 1; j >= 0; --j) {
    y[j] = own * x[j + 1] + respond(backward, backward_gain, y[j]);
    backward = advance(backward, poles, x[j] - x[j + 1]);
  }
}

#define GROUP __attribute__((reqd_work_group_size(ITEMS, 1, 1)))
// Knowing that lines are one segment saves a GPU a tenth of its time.
#if LONG_LINES
#define TOP(p) top_segment(p)
#define NAMED(name) name
#else
#define TOP(p) 0
#define NAMED(name) name##_short
#endif

#if !ALONG_X

// Along y or z, where neighbouring lines are neighbours in memory. The filters share their poles, and each has a
// target.
INLINE void across(ACROSS_PARAMETERS(), int top, local Four* board) {
  const int item = get_local_id(0), lines = lines_of_group(p), last = p.length - 1;
  const Seat seat = {item & (p.width - 1), item / p.width, p.segment / CHUNK, p.width};
  in += start_of(p.in, p, min(seat.line, lines - 1));

  for (int number = 0; number <= 2 * top; ++number) {
    const Turn turn = turn_of(p, number, top);
    const int at = turn.at + seat.chunk * CHUNK;
    REAL x[CHUNK + 1];
    x[0] = to_real(in[clamp(at - 1, 0, last) * p.in.step]);
    global const IN_T* source = in + min(at, last) * p.in.step;
    UNROLL for (int j = 0; j < CHUNK; ++j) {
      x[j + 1] = to_real(*source);
      if (j < last - at) source += p.in.step;
    }
    const uint gaps = bridge(x, in, in, 1, p, turn, at);
    const Ends entering = enter(x, p, turn, seat, filters, 0, 1, saved, board);

    const int from = p.first - at, to = p.end - at;
    const int jobs = turn.finishing && seat.line < lines && from < CHUNK && to > 0 ? p.jobs : 0;
    for (int k = 0; k < jobs; ++k) {
      REAL y[CHUNK];
      finish(x, entering, filters + k, y);
      global OUT_T* target = TARGET(k) + (start_of(p.out, p, seat.line) + at * p.out.step);
      UNROLL for (int j = 0; j < CHUNK; ++j, target += p.out.step) {
        if (j >= from && j < to) *target = to_pixel(y[j]);
      }
      FOR_EACH_GAP(j, gaps) {
        if (j >= from && j < to) target[(j - CHUNK) * p.out.step] = to_pixel(NAN);
      }
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

kernel GROUP void NAMED(recursive_across)(ACROSS_PARAMETERS(restrict)) {
  local Four board[2 * ITEMS];
  across(p, filters, saved, in, out0, out1, out2, TOP(p), board);
}

#else
#include "engines/recursive/recursive_formulas.cl"

// Along x. Each term has a source, and the first p.jobs have a filter. Neighbouring work-items move neighbouring
// pixels, and find their chunks in a tile of local memory per term. The spare place before each chunk keeps them off
// one bank.
#define TILE (ITEMS * (CHUNK + 1))
#define SPOT(x) (1 + (x) + (uint)(x) / CHUNK)

INLINE void along(ALONG_PARAMETERS(), int top, local Four* board, local REAL* tiles) {
  const int item = get_local_id(0), lines = lines_of_group(p), last = p.length - 1, chunks = p.segment / CHUNK;
  const Seat seat = {item / chunks, item & (chunks - 1), chunks, 1};
  local REAL* row = tiles + seat.line * chunks * (CHUNK + 1);
  const long in_start = start_of(p.in, p, min(seat.line, lines - 1));
  original += start_of(p.original, p, min(seat.line, lines - 1));
  out += start_of(p.out, p, seat.line) * COMPONENTS;

  for (int number = 0; number <= 2 * top; ++number) {
    const Turn turn = turn_of(p, number, top);
    UNROLL for (int k = 0; k < TERMS; ++k) {
      global const IN_T *in = SOURCE(k) + in_start, *more = SOURCE(k + 1) + in_start;
#define TERM(x) (MERGES && k == TERMS - 1 ? to_real(in[x]) + to_real(more[x]) : to_real(in[x]))
      if (seat.chunk == 0) row[k * TILE] = TERM(max(turn.at - 1, 0));
      UNROLL for (int j = 0; j < CHUNK; ++j) {
        const int spot = j * chunks + seat.chunk, x = min(turn.at + spot, last);
        row[k * TILE + SPOT(spot)] = FORMULA == UNSHARP && k == 1 ? to_real(original[x]) : TERM(x);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    for (int k = 0; k < p.jobs; ++k) {
      local REAL* mine = tiles + k * TILE + item * (CHUNK + 1);
      REAL x[CHUNK + 1], y[CHUNK];
      x[0] = mine[seat.chunk == 0 ? 0 : -1];
      UNROLL for (int j = 1; j <= CHUNK; ++j) x[j] = mine[j];
      const uint gaps = bridge(x, SOURCE(k) + in_start, SOURCE(k + 1) + in_start, MERGES && k == TERMS - 1 ? 2 : 1, p,
                               turn, turn.at + seat.chunk * CHUNK);
      finish(x, enter(x, p, turn, seat, filters + k, k, p.jobs, saved, board), filters + k, y);
      UNROLL for (int j = 0; j < CHUNK; ++j) mine[j + 1] = y[j];
      FOR_EACH_GAP(j, gaps) mine[j + 1] = NAN;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int from = clamp(p.first - turn.at, 0, p.segment);
    const int to = turn.finishing && seat.line < lines ? clamp(p.end - turn.at, 0, p.segment) : 0;
    global OUT_T* target = out + (long)turn.at * COMPONENTS;
#if FORMULA == EACH
    for (int i = from * COMPONENTS + seat.chunk; i < to * COMPONENTS; i += chunks) {
      target[i] = to_pixel(row[(uint)i % COMPONENTS * TILE + SPOT((uint)i / COMPONENTS)]);
    }
#else
    const FormulaSpec spec = {FORMULA, TERMS, COMPONENTS};
    for (int spot = from + seat.chunk; spot < to; spot += chunks) {
      REAL result[COMPONENTS];
      combine(spec, row + SPOT(spot), TILE, numbers, result);
      UNROLL for (int c = 0; c < COMPONENTS; ++c) target[spot * COMPONENTS + c] = to_pixel(result[c]);
    }
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

kernel GROUP void NAMED(recursive_along)(ALONG_PARAMETERS(restrict)) {
  local Four board[2 * ITEMS];
  local REAL tiles[TERMS * TILE];
  along(p, filters, saved, in0, in1, in2, in3, in4, in5, original, numbers, out, TOP(p), board, tiles);
}

#endif
