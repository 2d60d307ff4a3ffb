// Transforms complex lines in place. Macros: those of fft_group.cl.
#include "engines/fft/fft_group.cl"

// The lines follow each other. If they are INTERLEAVED, each group's do so value by value.
FFT_KERNEL fft_lines(global Complex* values, long start, long count, int inverse, global const Complex* restrict roots) {
  local Complex lines[FFT_ROOM];
  const long first = FFT_GROUP * LINES;
  transform(lines, roots, values + (start + first) * LENGTH, INTERLEAVED ? 1 : LENGTH, NEXT, min(count - first, (long)LINES), inverse);
}
