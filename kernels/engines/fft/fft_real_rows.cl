// The first axis of a cyclic convolution, between rows of reals and the strips that src/engines/fft/strips.hpp
// describes. Two rows pass as one complex line, and the symmetry of their spectra tells them apart. A group takes
// 2 * LINES rows of a slice.
//
// Macros: those of fft_group.cl, without INTERLEAVED; STRIP, the bins of a strip's row.
#pragma once

#include "engines/fft/fft_group.cl"

#define STRIPS (LENGTH / 2 / STRIP + 1)
#define STRIP_TASKS (STRIPS * LINES * STRIP)

// The group's first row and its slice, among `count` rows from `first` on in each slice from first.y on.
INLINE int2 rows_of_group(int2 first, int count) {
  const uint groups = (count + 2 * LINES - 1) / (2 * LINES), group = FFT_GROUP;
  return first + (int2)(group % groups * 2 * LINES, group / groups);
}

INLINE long start_in_strips(int2 rows, int height) { return ((long)rows.y * STRIPS * height + rows.x) * STRIP; }

// After all stages but the last, finishes the transforms and stores them from `strips` on. `left` rows are there.
INLINE void store_spectra(local Complex* lines, global Complex* strips, int height, int left) {
  last_stage(lines, false);
  barrier(CLK_LOCAL_MEM_FENCE);
  NO_UNROLL for (uint task = get_local_id(0); task < STRIP_TASKS; task += ITEMS) {
    const uint line = task / STRIP % LINES, strip = task / (STRIP * LINES), k = min(strip * STRIP + task % STRIP, LENGTH / 2u);
    const Complex up = lines[place_of_bin(line, k)], down = lines[place_of_bin(line, k == 0 ? 0 : LENGTH - k)];
    global Complex* bin = strips + (strip * height + 2 * line) * STRIP + task % STRIP;
    if (2 * (int)line < left) bin[0] = (REAL)0.5f * (Complex)(up.x + down.x, up.y - down.y);
    if (2 * (int)line + 1 < left) bin[STRIP] = (REAL)0.5f * (Complex)(up.y + down.y, down.x - up.x);
  }
}

// The reverse, up to but without the first stage. Rows that are not there repeat the last. A work-item loads for four
// tasks before it looks at any, so that they wait for memory together.
INLINE void load_spectra(local Complex* lines, global const Complex* roots, global const Complex* strips,
                         int height, int left) {
  NO_UNROLL for (uint first = get_local_id(0); first < STRIP_TASKS; first += 4 * ITEMS) {
    Complex a[4], b[4];
    UNROLL for (int i = 0; i < 4; ++i) {
      const uint task = min(first + i * ITEMS, STRIP_TASKS - 1u), row = 2 * (task / STRIP % LINES);
      global const Complex* bin = strips + task / (STRIP * LINES) * height * STRIP + task % STRIP;
      a[i] = bin[min(row, left - 1u) * STRIP], b[i] = bin[min(row + 1, left - 1u) * STRIP];
    }
    UNROLL for (int i = 0; i < 4; ++i) {
      const uint task = first + i * ITEMS, line = task / STRIP % LINES, k = task / (STRIP * LINES) * STRIP + task % STRIP;
      if (k > LENGTH / 2) break;
      lines[place_of_bin(line, k == 0 ? 0 : LENGTH - k)] = (Complex)(a[i].x + b[i].y, b[i].x - a[i].y);
      lines[place_of_bin(line, k)] = (Complex)(a[i].x - b[i].y, a[i].y + b[i].x);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  last_stage(lines, true);
  merge_before_first(lines, roots);
}
