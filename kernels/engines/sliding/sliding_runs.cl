// A window of any shape, as runs along x. A group makes part of one row of the result in a line of local memory. It
// takes the window's runs from the longest to the shortest, and adds each one's row of the input to the line as it
// is. Whenever the runs get shorter the line spreads sideways by the difference, so a run costs one load, whatever its
// length. Sums have runs of one length only.
//
// Macros: those of sliding.cl. With vectors, ITEMS is 1 and rows are at least LANES pixels long.
#include "common/window.cl"
#include "engines/sliding/sliding.cl"

#define AT(pointer) (*(local LooseValues*)(pointer))
// The last vector may reach past `end`.
#define EACH(i, begin, end) for (int i = (begin) + (int)get_local_id(0) * LANES; i < (end); i += ITEMS * LANES)

#if ITEMS == 1
#define WAIT_FOR_GROUP()
#else
#define WAIT_FOR_GROUP() barrier(CLK_LOCAL_MEM_FENCE)
#endif

typedef global const IN_T* Row;

// Of `count` places that lie `stride` apart. Taking them in pairs halves the chain of dependent steps.
inline Values combined(local const ACC* first, int count, int stride) {
  Values v = AT(first);
  int k = 1;
  for (; k + 1 < count; k += 2) v = combine(v, combine(AT(first + k * stride), AT(first + (k + 1) * stride)));
  return k < count ? combine(v, AT(first + k * stride)) : v;
}

inline Values of_rows(bool four, Row a, Row b, Row c, Row d, int i, Rule rule) {
  if (!four) return load(a + i, rule);
  return combine(combine(load(a + i, rule), load(b + i, rule)), combine(load(c + i, rule), load(d + i, rule)));
}

// Adds row `a`, or all four, to the line from `begin` to `end`.
inline void add_rows(local ACC* restrict line, int begin, int end, bool four, Row a, Row b, Row c, Row d, Rule rule) {
#if LANES == 1
#pragma unroll 4
#endif
  EACH(i, begin, end - LANES + 1) AT(line + i) = combine(AT(line + i), of_rows(four, a, b, c, d, i, rule));
#if LANES > 1
  const int left_over = (end - begin) % LANES, i = end - LANES;
  if (left_over == 0) return;
  Values last = of_rows(four, a, b, c, d, i, rule);
#if SUMS
  last = CONVERT(ACC)(LANE_NUMBERS) >= (ACC)(LANES - left_over) ? last : NOTHING;
#endif
  AT(line + i) = combine(AT(line + i), last);
#endif
}

// Groups: spans of a row of `part`, its rows, its slices. A run is (dy, dz, half length, -); the last is followed by
// one of negative length. `memory` holds two lines of lines.x values, whose pixels begin at lines.y. lines.z is the
// length of the pieces that the shortest run is put together from.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void sliding_runs(
    global const IN_T* restrict in, Window from, global OUT_T* restrict out, Window to, Window part, Rule rule,
    global const int4* restrict runs, int4 lines, local Values* restrict memory) {
  const int span = get_group_id(0), even = (int)part.width / (int)get_num_groups(0);
  const int longer = (int)part.width - even * (int)get_num_groups(0), count = even + (span < longer ? 1 : 0);
  const long4 first =
      (long4)(part.x + span * even + min(span, longer), part.y + get_group_id(1), part.z + get_group_id(2), 0);
  local ACC* line = (local ACC*)memory + lines.y;
  local ACC* spare = line + lines.x;

  // What the input holds ends only where the image does or beyond all that is needed.
  int reach = runs->z;
  const int begin = max(from.x - first.x, (long)-reach), end = min(from.x + from.width - first.x, (long)count + reach);
  const int2 least = convert_int2(max((long2)(from.y, from.z) - first.yz, (long2)INT_MIN));
  const long2 last = (long2)(from.y + from.height, from.z + from.depth) - 1;
  const int2 most = convert_int2(min(last - first.yz, (long2)INT_MAX));
  const Row centre = in + offset(from, first);
  const long in_slice = from.width * from.height;
  EACH(i, -lines.y, count + reach) AT(line + i) = NOTHING;
  WAIT_FOR_GROUP();

  for (int run = 0;;) {  // Moving the pointer instead crashes Intel's compiler for GPUs.
    Row a = centre, b = centre, c = centre, d = centre;
    int waiting = 0;
    for (; runs[run].z == reach; ++run) {
      const int dy = runs[run].x, dz = runs[run].y;
      const int held_y = min(max(dy, least.x), most.x), held_z = min(max(dz, least.y), most.y);
      if (!rule.repeats && (held_y != dy || held_z != dz)) continue;
      d = c, c = b, b = a, a = centre + held_y * from.width + held_z * in_slice;
      waiting = (waiting + 1) & 3;
      if (waiting == 0) add_rows(line, begin, end, true, a, b, c, d, rule);
    }
    for (; waiting > 0; --waiting, a = b, b = c) add_rows(line, begin, end, false, a, a, a, a, rule);
    WAIT_FOR_GROUP();
    if (SUMS || runs[run].z < 0) break;

    const int spread = reach - runs[run].z;
    reach = runs[run].z;
    EACH(i, -reach, count + reach) AT(spare + i) = combined(line + i - spread, 2 * spread + 1, 1);
    local ACC* const old = line;
    line = spare, spare = old;
    WAIT_FOR_GROUP();
  }

  if (SUMS && rule.repeats) {
    for (int i = (int)get_local_id(0) - reach; i < begin; i += ITEMS) line[i] = line[begin];
    for (int i = (int)get_local_id(0) + end; i < count + reach; i += ITEMS) line[i] = line[end - 1];
  }
  WAIT_FOR_GROUP();
  const int piece = lines.z, pieces = (2 * reach + 1) / piece, rest = 2 * reach + 1 - pieces * piece;
  if (piece > 1) EACH(i, -reach, count + reach - piece + 1) AT(spare + i) = combined(line + i, piece, 1);
  WAIT_FOR_GROUP();

  global OUT_T* target = out + offset(to, first);
  const Values area = count_along(1, first.y, 0, rule) * count_along(2, first.z, 0, rule);
  EACH(place, 0, count) {
    const int i = min(place, count - LANES);
    Values v = combined((piece > 1 ? spare : line) + i - reach, pieces, piece);
    if (rest > 0) v = combine(v, combined(line + i + reach + 1 - rest, rest, 1));
    store(target + i, v, area * count_along(0, first.x, i + LANE_NUMBERS, rule), rule);
  }
}
