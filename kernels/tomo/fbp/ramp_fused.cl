// FDK's ramp filter in one trip through memory. A group weights its rows, transforms them, multiplies, and transforms
// back.
//
// Macros: those of ramp_lines.cl and fft_group.cl.
#include "engines/fft/fft_group.cl"
#include "tomo/fbp/ramp_lines.cl"

// A work-item loads four columns before it looks at any, so that they wait for memory together.
INLINE void fill_line(LINE_SOURCE, int line, local Complex* values) {
  const RowPair rows = rows_of(part, line);
  const int width = from.width, view = part.first_view + rows.view;
  for (int first = get_local_id(0); first < width; first += 4 * ITEMS) {
    const int4 four = min(first + ITEMS * (int4)(0, 1, 2, 3), (int4)(width - 1));
    const float4 upper = unmended_rays_at(in, from, means, four, rows.row, view);
    const float4 lower = unmended_rays_at(in, from, means, four, rows.row + rows.both, view);
    const float2 loaded[4] = {(float2)(upper.x, lower.x), (float2)(upper.y, lower.y), (float2)(upper.z, lower.z), (float2)(upper.w, lower.w)};
    UNROLL for (int i = 0; i < 4; ++i) {
      const int column = first + i * ITEMS;
      if (column >= width) break;
      const bool broken = FINITE && !(fabs(loaded[i].x + loaded[i].y) <= FLT_MAX);
      const float2 rays = broken ? rays_of(SAME_SOURCE, rows, column) : loaded[i];
      values[place_of_value(0, column + columns.zeros_before)] = measured_value(SAME_SOURCE, rows, column, rays);
    }
  }
  const bool padded = CONTINUED ? any(ends[2 * line].xz != 0) || any(ends[2 * line + 1].xz != 0) : columns.padding > 0;
  for (int rest = get_local_id(0); rest < LENGTH - width; rest += ITEMS) {
    const int i = rest < columns.zeros_before ? rest : rest + width;
    values[place_of_value(0, i)] = padded ? padded_value(SAME_SOURCE, rows, line, i) : (float2)0;
  }
}

// With `per_view` each view of the batch has its own response. Lines beyond the last repeat it.
FFT_KERNEL filter_rows(KERNEL_SOURCE, global const float* restrict response, int per_view, global float* restrict views,
                       int width, int pitch, global const Complex* restrict roots) {
  local Complex lines[FFT_ROOM];
  const int first = FFT_GROUP * LINES;
  for (int line = 0; line < LINES; ++line) fill_line(SAME_SOURCE, min(first + line, part.lines - 1), lines + line_start(line));
  split(lines, roots);
  EACH_TASK(task, RADIX_3) {
    global const float* gains = response + index_of(task, RADIX_3);
    if (per_view) gains += (long)rows_of(part, min(first + (int)line_of(task, RADIX_3), part.lines - 1)).view * LENGTH;
    Complex x[MOST_RADIX];
    take(x, last_butterfly(lines, task), RADIX_3, 1);
    dft(x, RADIX_3);
    UNROLL for (int q = 0; q < RADIX_3; ++q) x[q] *= gains[q * BIN_STEP];
    inverse_dft(x, RADIX_3);
    leave(x, last_butterfly(lines, task), RADIX_3, 1);
  }
  merge(lines, roots);
  for (int line = 0; line < min(LINES, part.lines - first); ++line) {
    const RowPair rows = rows_of(part, first + line);
    for (int i = get_local_id(0); i < pitch; i += ITEMS)
      unpack(views, pitch, part, rows, i, i < width ? lines[place_of_value(line, i)] : (float2)0);
  }
}
