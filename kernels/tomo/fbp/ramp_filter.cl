// FDK's ramp filter in one trip through memory. A group weights its rows, transforms them, multiplies, and transforms
// back.
//
// A line that does not fit in local memory is done in several turns, each with every TURNS-th bin. Those bins are the
// transform of the line folded onto LENGTH values, and the turns' results add up.
//
// Macros: those of ramp_lines.cl and fft_group.cl; TURNS, the line's length over LENGTH.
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

// What value i of a line is multiplied by in that turn.
INLINE Complex turn_root(int turn, int i) {
  float cosine;
  const float sine = sincos((turn * i % (TURNS * LENGTH) - TURNS * LENGTH / 2) * (2 * M_PI_F / (TURNS * LENGTH)), &cosine);
  return turn == 0 ? (Complex)(1, 0) : (Complex)(-cosine, sine);
}

INLINE void fold_line(LINE_SOURCE, int line, int turn, local Complex* values) {
  const RowPair rows = rows_of(part, line);
  for (int first = get_local_id(0); first < LENGTH; first += ITEMS) {
    Complex sum = 0;
    for (int i = first; i < TURNS * LENGTH; i += LENGTH) {
      const int column = i - columns.zeros_before;
      const Complex value = column < 0 || column >= from.width
                                ? padded_value(SAME_SOURCE, rows, line, i)
                                : measured_value(SAME_SOURCE, rows, column, rays_of(SAME_SOURCE, rows, column));
      if (value.x != 0 || value.y != 0) sum += turn == 0 ? value : times(value, turn_root(turn, i));
    }
    values[place_of_value(0, first)] = sum;
  }
}

// Into views of `width` pixels a row and `pitch` from row to row. Zeros fill the rest of each row and one more row, so
// that interpolation may read one past the edge.
INLINE void unpack_line(local const Complex* values, int turn, RampLines part, RowPair rows, global float* views, int width,
                        int pitch) {
  const int row = rows.row - part.first_row;
  views += ((long)rows.view * (part.rows + 1) + row) * pitch;
  for (int i = get_local_id(0); i < pitch; i += ITEMS) {
    Complex value = i < width ? values[place_of_value(0, TURNS == 1 ? i : i % LENGTH)] : (Complex)0;
    if (turn > 0) value = (Complex)(views[i], views[pitch + i]) + times(value, conjugate(turn_root(turn, i)));
    views[i] = value.x;
    views[pitch + i] = rows.both ? value.y : 0;
    if (row + 2 == part.rows) views[2 * pitch + i] = 0;
  }
}

// With `per_view` each view of the batch has its own response. Lines beyond the last repeat it.
FFT_KERNEL filter_rows(KERNEL_SOURCE, global const float* restrict response, int per_view, global float* restrict views,
                       int width, int pitch, global const Complex* restrict roots) {
  local Complex lines[FFT_ROOM];
  const int first = FFT_GROUP * LINES;
  for (int turn = 0; turn < TURNS; ++turn) {
    if (TURNS > 1) barrier(CLK_LOCAL_MEM_FENCE);
    for (int line = 0; line < LINES; ++line) {
      if (TURNS == 1) fill_line(SAME_SOURCE, min(first + line, part.lines - 1), lines + line_start(line));
      if (TURNS > 1) fold_line(SAME_SOURCE, min(first + line, part.lines - 1), turn, lines + line_start(line));
    }
    split(lines, roots);
    EACH_TASK(task, RADIX_3) {
      global const float* gains = response + index_of(task, RADIX_3) * TURNS + turn;
      if (per_view) gains += (long)rows_of(part, min(first + (int)line_of(task, RADIX_3), part.lines - 1)).view * part.length;
      Complex x[MOST_RADIX];
      take(x, last_butterfly(lines, task), RADIX_3, 1);
      dft(x, RADIX_3);
      UNROLL for (int q = 0; q < RADIX_3; ++q) x[q] *= gains[q * BIN_STEP * TURNS];
      inverse_dft(x, RADIX_3);
      leave(x, last_butterfly(lines, task), RADIX_3, 1);
    }
    merge(lines, roots);
    for (int line = 0; line < min(LINES, part.lines - first); ++line)
      unpack_line(lines + line_start(line), turn, part, rows_of(part, first + line), views, width, pitch);
  }
}
