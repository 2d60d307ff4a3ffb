// The last axis of a cyclic convolution: forward, times the transfer function, and back, in one trip through memory.
// The transfer function is kept as thin as the kernel, and takes its last transform here.
//
// Macros: those of fft_group.cl, with INTERLEAVED.
#include "engines/fft/fft_group.cl"

#define TASKS (LINES * BIN_STEP)
#define ROUNDS ((TASKS + ITEMS - 1) / ITEMS)
#if ROUNDS <= 4
#define EACH_ROUND UNROLL for (uint round = 0; round < ROUNDS; ++round)
#else
#define EACH_ROUND for (uint round = 0; round < ROUNDS; ++round)
#endif

// A group's lines begin apart.x values after those of the group before, and apart.y in the transfer function. Their
// first held.x and held.y values are not zero. There are `count` lines.
FFT_KERNEL convolve_strips(global Complex* values, global const Complex* restrict transfer, long2 apart, long stride,
                           int2 held, long count, int flipped, global const Complex* restrict roots) {
  local Complex lines[FFT_ROOM];
  const uint own = min(count - FFT_GROUP * LINES, (long)LINES);
  values += FFT_GROUP * apart.x;

  Complex gains[ROUNDS][RADIX_3];
  load_and_split(lines, roots, transfer + FFT_GROUP * apart.y, 1, stride, own, held.y, false);
  EACH_ROUND {
    take(gains[round], last_butterfly(lines, min((uint)get_local_id(0) + round * ITEMS, TASKS - 1u)), RADIX_3, 1);
    dft(gains[round], RADIX_3);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  load_and_split(lines, roots, values, 1, stride, own, held.x, false);
  EACH_ROUND {
    const uint task = get_local_id(0) + round * ITEMS;
    if (task >= TASKS) continue;
    Complex x[MOST_RADIX];
    take(x, last_butterfly(lines, task), RADIX_3, 1);
    dft(x, RADIX_3);
    UNROLL for (int q = 0; q < RADIX_3; ++q) x[q] = times(x[q], flipped ? conjugate(gains[round][q]) : gains[round][q]);
    inverse_dft(x, RADIX_3);
    leave(x, last_butterfly(lines, task), RADIX_3, 1);
  }
  merge_before_first(lines, roots);
  EACH_TASK(task, RADIX_0) {
    const uint line = line_of(task, RADIX_0), j = index_of(task, RADIX_0);
    if (line >= own) continue;
    Complex x[MOST_RADIX];
    merge_first(x, lines, roots, line, j);
    global Complex* first = values + line + j * stride;
    UNROLL for (int q = 0; q < RADIX_0; ++q) first[q * SPAN_0 * stride] = x[q];
  }
}
