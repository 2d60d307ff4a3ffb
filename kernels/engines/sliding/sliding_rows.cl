// A small box in one trip through memory, for CPUs. A work-item, alone in its group, takes a block of the output row by row:
// along z from the input into a ring of rows, along y from the ring into a line, and along x from the line.
//
// Macros: those of sliding.cl; TAPS, which no side of the box exceeds. Rows are at least LANES pixels long.
#include "common/part_view.h"
#include "engines/sliding/sliding.cl"

#define AT(pointer) (*(local LooseValues*)(pointer))
// The last vector overlaps the one before it.
#define EACH_VECTOR(i, count) ROLLED for (int next = 0, i = 0; next < (count); next += LANES, i = min(next, (count) - LANES))

// These combine `taps` rows that begin `at[k]` values after `first`.
APART void combine_input(global const IN_T* first, const long* at, int taps, int count, local ACC* restrict result, int inverts) {
  Rule rule;
  rule.inverts = inverts;
  EACH_VECTOR(i, count) {
    Values v = load(first + i + at[0], rule);
    ROLLED for (int k = 1; k < taps; ++k) v = combine(v, load(first + i + at[k], rule));
    AT(result + i) = v;
  }
}

APART void combine_ring(local const ACC* first, const long* at, int taps, int count, local ACC* restrict result) {
  EACH_VECTOR(i, count) {
    Values v = AT(first + i + at[0]);
    ROLLED for (int k = 1; k < taps; ++k) v = combine(v, AT(first + i + at[k]));
    AT(result + i) = v;
  }
}

// Lists the places from `centre - radius` to `centre + radius` that count, each as (place - origin) % period * stride.
INLINE int list_taps(long* at, int centre, int radius, int low, int high, int origin, int period, long stride, Rule rule) {
  int taps = 0;
  ROLLED for (int place = centre - radius; place <= centre + radius; ++place) {
    const int held = clamp(place, low, high);
    if (held == place || rule.repeats) at[taps++] = (period > 0 ? (held - origin) & (period - 1) : held) * stride;
  }
  return taps;
}

// Work-items: blocks of the part that `to` describes, whose first pixel is `start`. `block` is their height and depth, and
// then the values and the number of the ring's rows, a power of two. The line follows the ring in `memory`.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void sliding_rows(global const IN_T* restrict in, PartView from,
                                                                        global OUT_T* restrict out, PartView to, long4 start,
                                                                        Rule rule, int4 block, local Values* restrict memory) {
  const int rx = rule.radius[0], ry = rule.radius[1], rz = rule.radius[2], pitch = block.z, ring_rows = block.w;
  const long width = to.high_x + 1L;
  const int left = width * get_group_id(0) / get_num_groups(0), count = width * (get_group_id(0) + 1) / get_num_groups(0) - left;
  const int top = get_group_id(1) * block.x, bottom = min(top + block.x, to.high_y + 1);
  const int front = get_group_id(2) * block.y, back = min(front + block.y, to.high_z + 1);
  // What the input holds ends only where the image does or beyond all that is needed.
  const int begin = max(from.low_x - left, -rx), end = min(from.high_x + 1 - left, count + rx);
  const int first_row = max(top - ry, from.low_y);
  global const IN_T* source = in + (from.origin + left + begin);
  local ACC* ring = (local ACC*)memory;
  local ACC* line = ring + ring_rows * pitch + rx;
  long at_y[TAPS], at_z[TAPS];

  ROLLED for (int z = front; z < back; ++z) {
    const int taps_z = list_taps(at_z, z, rz, from.low_z, from.high_z, 0, 0, from.along_z, rule);
    ROLLED for (int y = top, made = first_row; y < bottom; ++y) {
      if (rz == 0) {
        const int taps_y = list_taps(at_y, y, ry, from.low_y, from.high_y, 0, 0, from.along_y, rule);
        combine_input(source + at_z[0], at_y, taps_y, end - begin, line + begin, rule.inverts);
      } else {
        ROLLED for (; made <= min(y + ry, from.high_y); ++made) {
          local ACC* row = ring + ((made - first_row) & (ring_rows - 1)) * pitch;
          combine_input(source + made * from.along_y, at_z, taps_z, end - begin, row, rule.inverts);
        }
        const int taps_y = list_taps(at_y, y, ry, from.low_y, from.high_y, first_row, ring_rows, pitch, rule);
        combine_ring(ring, at_y, taps_y, end - begin, line + begin);
      }
      const Values nothing = NOTHING;
      const ACC none = *(const ACC*)&nothing;
      ROLLED for (int i = -rx; i < begin; ++i) line[i] = rule.repeats ? line[begin] : none;
      ROLLED for (int i = end; i < count + rx; ++i) line[i] = rule.repeats ? line[end - 1] : none;

      global OUT_T* target = out + (to.origin + z * to.along_z + y * to.along_y + left);
      const Values area = count_along(1, start.y, y, rule) * count_along(2, start.z, z, rule);
      EACH_VECTOR(i, count) {
        ASK_FOR(target + to.along_y + i);
        ASK_FOR(source + (y + ry + 2) * from.along_y + (z + rz) * from.along_z + i);
        Values v = AT(line + i - rx);
        ROLLED for (int k = 1 - rx; k < rx; k += 2) v = combine(v, combine(AT(line + i + k), AT(line + i + k + 1)));
        store(target + i, v, area * count_along(0, start.x, left + i + LANE_NUMBERS, rule), rule);
      }
    }
  }
}
