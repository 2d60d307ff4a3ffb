// One pass of a separable filter, of any radius. A work-item makes PER neighbouring values along the filtered axis,
// so that each value that it reads serves PER sums.
//
// Macros: those of pixel.cl, IN_T, PER; SIGN, -1 for odd taps; ALONG_X (0 or 1) for the kernel; the group's sides LINES and RUNS; and along
// x, CHUNK, the taps that one filling of local memory serves, a multiple of PER and of LINES, and COMPONENTS, 1 or 0
// for any; otherwise STEP_T, an unsigned type that holds the distance between neighbours along the axis.
#include "engines/separable/structs.h"
#include "common/pixel.cl"

// Adds `count` taps, from `weights` on, to `sum`. On entry near[j] is the value under the tap before them for output
// j, and NEXT(i) must give the one i + 1 places beyond near[PER - 1]. Taps past `count` are skipped, not zeroed: a
// zero would still spread NaN. The loop over `pair` walks through all of near[], so that Mesa unrolls it: see UNROLL.
#define SLIDE(weights, count, NEXT)                                                  \
  for (int done = 0; done < (count); done += PER) {                                  \
    REAL far[PER];                                                                   \
    UNROLL for (int j = 0; j < PER; ++j) far[j] = NEXT(done + j);                    \
    UNROLL for (long pair = 0; pair < PER; ++pair) {                                 \
      if (pair % 2 == 0 && done + (int)pair < (count)) {                                  \
        const JOIN(REAL, 2) two = (weights)[(done + (int)pair) / 2];                      \
        UNROLL for (int j = 0; j < PER; ++j) sum[j] += two.x * WINDOW(pair + j + 1); \
        UNROLL for (int j = 0; j < PER; ++j) sum[j] += two.y * WINDOW(pair + j + 2); \
      }                                                                              \
      near[pair] = far[pair];                                                        \
    }                                                                                \
  }
#define WINDOW(i) ((i) < PER ? near[(i) % PER] : far[(i) % PER])

// `taps` holds the 2 * radius weights that follow the first, which is SIGN times the last.
#define FIRST_TAP (SIGN * taps[max(radius - 1, 0)].y)

#if !ALONG_X

// Neighbouring work-items take neighbouring lines, so their loads merge.
kernel __attribute__((reqd_work_group_size(LINES * RUNS, 1, 1))) void separable_across(
    global const IN_T* restrict in, global OUT_T* restrict out, SeparablePass pass, global const JOIN(REAL,
    2) * restrict taps,
    int radius) {
  const uint groups_a = (pass.count_a + LINES - 1) / LINES, groups_along = (pass.length + RUNS * PER - 1) / (RUNS * PER);
  const uint group = get_group_id(0), item = get_local_id(0);
  const long a = (long)(group % groups_a) * LINES + item % LINES;
  const int at = (group / groups_a % groups_along * RUNS + item / LINES) * PER;
  const long b = group / groups_a / groups_along;
  if (a >= pass.count_a || at >= pass.length) return;

  global const IN_T* line = in + pass.in_start + a + b * pass.in_b;
  const int leftmost = (int)pass.first + at - radius, last = pass.held - 1;
#define SAMPLE(i) to_real(line[(ulong)(uint)clamp(leftmost + (i), 0, last) * (STEP_T)pass.in_step])
#define BEYOND(i) SAMPLE(PER + (i))
  REAL near[PER], sum[PER];
#pragma unroll
  for (int j = 0; j < PER; ++j) near[j] = SAMPLE(j);
#pragma unroll
  for (int j = 0; j < PER; ++j) sum[j] = FIRST_TAP * near[j];
  SLIDE(taps, 2 * radius, BEYOND)

  global OUT_T* target = out + pass.out_start + a + b * pass.out_b + at * pass.out_step;
  const int left = pass.length - at;
#pragma unroll
  for (int j = 0; j < PER; ++j, target += pass.out_step) {
    if (j < left) *target = to_pixel(sum[j]);
  }
}

#else

#define SPAN (RUNS * PER)
#define PITCH (SPAN + CHUNK + 1)  // Odd, so that the lines of a column fall in different banks.

// A line is one component of one row. The group reads and writes along its lines, and turns the tile in local memory
// so that it can compute across them.
kernel __attribute__((reqd_work_group_size(LINES * RUNS, 1, 1))) void separable_along(
    global const IN_T* restrict in, global OUT_T* restrict out, SeparablePass pass, global const JOIN(REAL,
    2) * restrict taps,
    int radius) {
  local REAL tile[LINES * PITCH];

  const uint groups_along = (pass.length + SPAN - 1) / SPAN, groups_a = (pass.count_a + LINES - 1) / LINES;
  const uint group = get_group_id(0);
  const long at = (long)(group % groups_along) * SPAN;
  const int first_line = group / groups_along % groups_a * LINES;
  const long b = group / groups_along / groups_a;
  const int lane = get_local_id(0) % LINES, run = get_local_id(0) / LINES;
  const int components = COMPONENTS == 1 ? 1 : pass.components;

  local REAL* mine = tile + lane * PITCH + run * PER;
#define BEYOND(i) mine[PER + (i)]
  REAL near[PER], sum[PER];
  int served = 0;
  do {
    const int count = min(2 * radius - served, CHUNK);
    // Positions relative to the tile's first column, so that they are small however long the line is.
    const long leftmost = pass.first + at - radius + served;
    const long base = clamp(leftmost, 0L, pass.held - 1);
    const int lag = max(leftmost - base, (long)-PITCH), last = min(pass.held - 1 - base, (long)PITCH);
    const int filled = SPAN + (count + PER - 1) / PER * PER;
#pragma unroll
    for (int k = 0; k < LINES; k += RUNS) {
      const int line = min(first_line + k + run, (int)pass.count_a - 1);
      global const IN_T* from = in + pass.in_start + b * pass.in_b + line / components * pass.in_a + line % components +
                                base * components;
#pragma unroll
      for (int i = 0; i < SPAN + CHUNK; i += LINES) {
        if (i < SPAN || i < filled) {
          tile[(k + run) * PITCH + i + lane] = to_real(from[clamp(lag + i + lane, 0, last) * components]);
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int j = 0; j < PER; ++j) near[j] = mine[j];
    if (served == 0) {
#pragma unroll
      for (int j = 0; j < PER; ++j) sum[j] = FIRST_TAP * near[j];
    }
    SLIDE(taps + served / 2, count, BEYOND)
    served += count;
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (served < 2 * radius);

#pragma unroll
  for (int j = 0; j < PER; ++j) mine[j] = sum[j];
  barrier(CLK_LOCAL_MEM_FENCE);
  const int left = min(pass.length - at, (long)SPAN);
#pragma unroll
  for (int k = 0; k < LINES; k += RUNS) {
    const int line = first_line + k + run;
    global OUT_T* to = out + pass.out_start + b * pass.out_b + line / components * pass.out_a + line % components +
                       at * components;
#pragma unroll
    for (int i = 0; i < SPAN; i += LINES) {
      if (line < pass.count_a && i + lane < left) to[(i + lane) * components] = to_pixel(tile[(k + run) * PITCH + i + lane]);
    }
  }
}

#endif
