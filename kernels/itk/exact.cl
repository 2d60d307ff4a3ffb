// What the kernels that repeat ITK's arithmetic share. The order of their operations is ITK's, and must stay so.
// Macros: IN_T and OUT_T; VIA_T, the real type that a result is rounded to first; WHOLE_T, the type through which C++
// takes it to OUT_T, so that an integer that is too narrow wraps.
#pragma once
#pragma OPENCL FP_CONTRACT OFF

#include "common/window.cl"

#define RUN 16  // The pixels along a row that one work-item takes.

#define VECTOR(type, lanes) VECTOR_OF(type, lanes)
#define VECTOR_OF(type, lanes) type##lanes
#define CONVERT(type, lanes, value) CONVERT_AS(type, lanes)(value)
#define CONVERT_AS(type, lanes) convert_##type##lanes
#define TO_OUTPUT(lanes, value) CONVERT(OUT_T, lanes, CONVERT(WHOLE_T, lanes, CONVERT(VIA_T, lanes, value)))

// The first pixel of this work-item's run. It is beyond the last slice of `w` if there is none.
inline long4 run_start(Window w, int run) {
  const long per_row = (w.width + run - 1) / run;
  const long row = (long)get_global_id(0) / per_row;
  return (long4)(w.x + ((long)get_global_id(0) - row * per_row) * run, w.y + row % w.height, w.z + row / w.height, 0);
}

// The run that begins at `p`. Beyond the window its edge repeats.
inline double16 run_at(global const IN_T* in, Window w, long4 p) {
  global const IN_T* row =
      in + offset(w, (long4)(w.x, clamp(p.y, w.y, w.y + w.height - 1), clamp(p.z, w.z, w.z + w.depth - 1), 0));
  const long x = p.x - w.x;
  if (x >= 0 && x + RUN <= w.width) return convert_double16(vload16(0, row + x));
  IN_T values[RUN];
  for (int i = 0; i < RUN; ++i) values[i] = row[clamp(x + i, 0L, w.width - 1)];
  return convert_double16(vload16(0, values));
}

inline void put_run(global OUT_T* out, Window w, long4 p, double16 results) {
  global OUT_T* first = out + offset(w, p);
  const long left = w.x + w.width - p.x;
  if (left >= RUN) {
    vstore16(TO_OUTPUT(16, results), 0, first);
    return;
  }
  OUT_T values[RUN];
  vstore16(TO_OUTPUT(16, results), 0, values);
  for (int i = 0; i < left; ++i) first[i] = values[i];
}
