// Fourier transforms of lines in a group's local memory, from which a kernel is put together with what comes before
// and after them. The stages work in place: forward they split a line into ever shorter transforms, and back they merge
// those. So a spectrum lies in local memory with the digits of its bins reversed.
//
// Macros, which GroupFft in src/engines/fft/group_fft.hpp gives: REAL; LENGTH; LINES and ITEMS of a group;
// RADIX_0 to RADIX_3, some of which may be 1; INTERLEAVED, whether neighbouring work-items take neighbouring lines.
#pragma once

#include "engines/fft/fft_registers.cl"

#define FFT_KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
#define FFT_GROUP ((long)(get_global_id(0) / ITEMS))

// How far apart the values of a stage's butterflies are.
#define SPAN_0 (LENGTH / RADIX_0)
#define SPAN_1 (SPAN_0 / RADIX_1)
#define SPAN_2 RADIX_3

// The parts that the first stage makes begin an odd distance apart, and so in different banks. So do a few parts of
// neighbouring lines.
#define PART_PITCH (SPAN_0 | 1)
#define LINE_PITCH (RADIX_0 * PART_PITCH + (INTERLEAVED || LINES == 1 ? 0 : 4 * PART_PITCH % 16))
#define FFT_ROOM (LINES * LINE_PITCH)
#define NEXT (INTERLEAVED ? LINES : 1)

// The butterflies of one stage are shared out as tasks.
#define EACH_TASK(task, radix) \
  NO_UNROLL for (uint task = get_local_id(0); task < LINES * (LENGTH / (radix)); task += ITEMS)
INLINE uint line_of(uint task, uint radix) { return INTERLEAVED ? task % LINES : LINES == 1 ? 0 : task / (LENGTH / radix); }
INLINE uint index_of(uint task, uint radix) { return INTERLEAVED ? task / LINES : LINES == 1 ? task : task % (LENGTH / radix); }

INLINE uint line_start(uint line) { return INTERLEAVED ? line : line * LINE_PITCH; }

// Where a line's value i lies in local memory, and where its bin k does.
INLINE uint place_of_value(uint line, uint i) { return line_start(line) + (i + i / SPAN_0 * (PART_PITCH - SPAN_0)) * NEXT; }
INLINE uint place_of_bin(uint line, uint k) {
  const uint second = k / RADIX_0, third = second / RADIX_1;
  return line_start(line) +
         (k % RADIX_0 * PART_PITCH + second % RADIX_1 * SPAN_1 + third % RADIX_2 * SPAN_2 + third / RADIX_2) * NEXT;
}

INLINE void take(Complex* x, local const Complex* first, int radix, int pitch) {
  UNROLL for (int q = 0; q < radix; ++q) x[q] = first[q * pitch * NEXT];
}

INLINE void leave(const Complex* x, local Complex* first, int radix, int pitch) {
  UNROLL for (int q = 0; q < radix; ++q) first[q * pitch * NEXT] = x[q];
}

// One butterfly of any stage but the last, at place j of its span. The table has each stage's roots, by q and then j.
INLINE void butterfly(Complex* x, global const Complex* roots, int radix, int span, uint j, bool back) {
  roots += LENGTH - radix * span + j;
  if (!back) dft(x, radix);
  UNROLL for (int q = 1; q < radix; ++q) x[q] = times(x[q], back ? conjugate(roots[(q - 1) * span]) : roots[(q - 1) * span]);
  if (back) inverse_dft(x, radix);
}

INLINE void stage(local Complex* lines, global const Complex* roots, int radix, uint span, int pitch, bool back) {
  if (radix == 1) return;
  EACH_TASK(task, radix) {
    const uint i = index_of(task, radix), j = i % span;
    local Complex* first = lines + place_of_value(line_of(task, radix), (i - j) * radix + j);
    Complex x[MOST_RADIX];
    take(x, first, radix, pitch);
    butterfly(x, roots, radix, span, j, back);
    leave(x, first, radix, pitch);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// These four wait for the group before they begin and when they end. The last stage is left to the caller: task i of
// it makes the bins i + q * (LENGTH / RADIX_3) from the values from place_of_bin(line, i) on.

INLINE void split_after_first(local Complex* lines, global const Complex* roots) {
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);  // What has been loaded may be overwritten after this.
  stage(lines, roots, RADIX_1, SPAN_1, SPAN_1, false);
  stage(lines, roots, RADIX_2, SPAN_2, SPAN_2, false);
}

INLINE void merge_before_first(local Complex* lines, global const Complex* roots) {
  barrier(CLK_LOCAL_MEM_FENCE);
  stage(lines, roots, RADIX_2, SPAN_2, SPAN_2, true);
  stage(lines, roots, RADIX_1, SPAN_1, SPAN_1, true);
}

INLINE void split(local Complex* lines, global const Complex* roots) {
  barrier(CLK_LOCAL_MEM_FENCE);
  stage(lines, roots, RADIX_0, SPAN_0, PART_PITCH, false);
  stage(lines, roots, RADIX_1, SPAN_1, SPAN_1, false);
  stage(lines, roots, RADIX_2, SPAN_2, SPAN_2, false);
}

INLINE void merge(local Complex* lines, global const Complex* roots) {
  merge_before_first(lines, roots);
  stage(lines, roots, RADIX_0, SPAN_0, PART_PITCH, true);
}

// Butterfly j of the first stage, which has the line's values j + q * SPAN_0 in x[q].
INLINE void split_first(Complex* x, local Complex* lines, global const Complex* roots, uint line, uint j) {
  butterfly(x, roots, RADIX_0, SPAN_0, j, false);
  leave(x, lines + line_start(line) + j * NEXT, RADIX_0, PART_PITCH);
}

INLINE void merge_first(Complex* x, local const Complex* lines, global const Complex* roots, uint line, uint j) {
  take(x, lines + line_start(line) + j * NEXT, RADIX_0, PART_PITCH);
  butterfly(x, roots, RADIX_0, SPAN_0, j, true);
}

#define BIN_STEP (LENGTH / RADIX_3)

INLINE local Complex* last_butterfly(local Complex* lines, uint task) {
  return lines + place_of_bin(line_of(task, RADIX_3), index_of(task, RADIX_3));
}

INLINE void last_stage(local Complex* lines, bool back) {
  EACH_TASK(task, RADIX_3) {
    Complex x[MOST_RADIX];
    take(x, last_butterfly(lines, task), RADIX_3, 1);
    if (back) inverse_dft(x, RADIX_3);
    if (!back) dft(x, RADIX_3);
    leave(x, last_butterfly(lines, task), RADIX_3, 1);
  }
}

// In global memory, value i of the group's line l is at values[l * apart + i * stride]. There are `count` lines, and
// the group's others repeat the last.

// All stages but the last, on lines of which only the first `held` values are not zero.
INLINE void load_and_split(local Complex* lines, global const Complex* roots, global const Complex* values,
                           uint apart, long stride, uint count, uint held, bool swapped) {
  EACH_TASK(task, RADIX_0) {
    const uint line = line_of(task, RADIX_0), j = index_of(task, RADIX_0) % SPAN_0;
    global const Complex* first = values + min(line, count - 1) * apart + j * stride;
    Complex x[MOST_RADIX];
    UNROLL for (int q = 0; q < RADIX_0; ++q) {
      x[q] = j + q * SPAN_0 < held ? first[q * SPAN_0 * stride] : (Complex)0;
      x[q] = swapped ? x[q].yx : x[q];
    }
    split_first(x, lines, roots, line, j);
  }
  split_after_first(lines, roots);
}

// Transforms lines in global memory. Swapping the real and imaginary parts before and after makes it the inverse.
INLINE void transform(local Complex* lines, global const Complex* roots, global Complex* values, uint apart,
                      long stride, uint count, bool inverse) {
  load_and_split(lines, roots, values, apart, stride, count, LENGTH, inverse);
  EACH_TASK(task, RADIX_3) {
    const uint line = line_of(task, RADIX_3);
    global Complex* first = values + line * apart + index_of(task, RADIX_3) * stride;
    Complex x[MOST_RADIX];
    take(x, last_butterfly(lines, task), RADIX_3, 1);
    dft(x, RADIX_3);
    if (line >= count) continue;
    UNROLL for (int q = 0; q < RADIX_3; ++q) first[q * BIN_STEP * stride] = inverse ? x[q].yx : x[q];
  }
}
