// The pointwise steps of Richardson-Lucy, between the rows' inverse transforms and their next forward ones.
//
// Macros: those of fft_real_rows.cl.
#include "engines/fft/fft_layout.cl"
#include "engines/fft/fft_real_rows.cl"
#include "engines/fft/lucy_steps.cl"

// The reals can wait for memory during a butterfly where there are registers for both.
#ifdef __NV_CL_C_VERSION
#define LOADS_EARLY 1
#else
#define LOADS_EARLY 0
#endif

// If it `corrects`, `reals` is the estimate and limits.x its lowest value. Otherwise they are the observed image and the
// quotient's limits.
FFT_KERNEL rework_rows(global Complex* strips, global REAL* reals, FftLayout layout, int corrects, Complex limits,
                       global const Complex* restrict roots) {
  local Complex lines[FFT_ROOM];
  const int height = layout.height;
  const int2 rows = rows_of_group(0, height);
  const int left = height - rows.x;
  strips += start_in_strips(rows, height);
  load_spectra(lines, roots, strips, height, left);
  EACH_TASK(task, RADIX_0) {
    const int line = line_of(task, RADIX_0), j = index_of(task, RADIX_0);
    if (2 * line >= left) continue;
    global REAL* upper = reals + row_start(layout, rows.x + 2 * line, rows.y) + j;
    global REAL* lower = 2 * line + 1 < left ? upper + layout.pitch : upper;
    Complex given[RADIX_0], x[MOST_RADIX];
    if (!LOADS_EARLY) merge_first(x, lines, roots, line, j);
    UNROLL for (int q = 0; q < RADIX_0; ++q) given[q] = (Complex)(upper[q * SPAN_0], lower[q * SPAN_0]);
    if (LOADS_EARLY) merge_first(x, lines, roots, line, j);
    if (corrects) {
      UNROLL for (int q = 0; q < RADIX_0; ++q) {
        x[q] = CORRECTED(given[q], x[q], limits.x);
        lower[q * SPAN_0] = x[q].y, upper[q * SPAN_0] = x[q].x;
      }
    } else {
      UNROLL for (int q = 0; q < RADIX_0; ++q) x[q] = QUOTIENT(given[q], x[q], limits);
    }
    split_first(x, lines, roots, line, j);
  }
  split_after_first(lines, roots);
  store_spectra(lines, strips, height, left);
}
