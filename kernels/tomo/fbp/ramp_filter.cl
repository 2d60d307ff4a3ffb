// FDK's ramp filter in one trip through memory. A group weights its rows, transforms them, multiplies, and transforms
// back.
//
// A line that does not fit in local memory is done in several turns, each with every TURNS-th bin. Those bins are the
// transform of the line folded onto LENGTH values, and the turns' results add up.
//
// Macros: those of ramp_lines.cl and fft_group.cl; TURNS, the line's length over LENGTH.
#include "engines/fft/fft_group.cl"
#include "tomo/fbp/ramp_lines.cl"

// What value i of a line is multiplied by in a turn. `circle` has the roots of unity of the line's length.
INLINE Complex turned(Complex value, global const Complex* circle, int turn, int i, bool back) {
  if (turn == 0) return value;
  const Complex root = circle[(uint)(turn * i) % (TURNS * LENGTH)];
  return times(value, back ? conjugate(root) : root);
}

// Puts in the columns from `start` to `end`, or with several turns adds them. A work-item loads four before it looks at
// any, so that they wait for memory together.
INLINE void put_columns(LINE_SOURCE, RowPair rows, int start, int end, global const Complex* circle, int turn,
                        local Complex* values) {
  const int view = part.first_view + rows.view;
  NO_UNROLL for (int first = start + get_local_id(0); first < end; first += 4 * ITEMS) {
    const int4 four = min(first + ITEMS * (int4)(0, 1, 2, 3), (int4)(end - 1));
    const float8 rays = unmended_rays_at(in, from, means, four, rows.row, rows.row + rows.both, view);
    float4 upper = rays.lo, lower = rays.hi;
    const float4 sums = upper + lower;
    if (FINITE && !(fabs(sums.x + sums.y + sums.z + sums.w) <= FLT_MAX)) {
      // The rays go once round in their registers, so that the code that mends them stands only once.
      NO_UNROLL for (int k = 0; k < 8; ++k) {
        const float ray = ray_at(in, from, means, min(first + k % 4 * ITEMS, end - 1), rows.row + (k >= 4 && rows.both), view);
        upper = (float4)(upper.yzw, lower.x), lower = (float4)(lower.yzw, ray);
      }
    }
    UNROLL for (int k = 0; k < 4; ++k) {
      const int column = first + k * ITEMS, i = column + columns.zeros_before;
      if (column >= end) break;
      const Complex value = measured_value(SAME_SOURCE, rows, column, (float2)(LANE_OF(float, upper, k), LANE_OF(float, lower, k)));
      if (TURNS == 1) values[place_of_value(0, i)] = value;
      if (TURNS > 1) values[place_of_value(0, i % LENGTH)] += turned(value, circle, turn, i, false);
    }
  }
}

INLINE void fill_line(LINE_SOURCE, int line, global const Complex* circle, int turn, local Complex* values) {
  const RowPair rows = rows_of(part, line);
  const int width = from.width;
  const bool padded = CONTINUED ? any(ends[2 * line].xz != 0) || any(ends[2 * line + 1].xz != 0) : columns.padding > 0;
#if TURNS == 1
  put_columns(SAME_SOURCE, rows, 0, width, circle, 0, values);
  NO_UNROLL for (int rest = get_local_id(0); rest < LENGTH - width; rest += ITEMS) {
    const int i = rest < columns.zeros_before ? rest : rest + width;
    values[place_of_value(0, i)] = padded ? padded_value(SAME_SOURCE, rows, line, i) : (float2)0;
  }
#else
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int first = get_local_id(0); first < LENGTH; first += ITEMS) {
    Complex sum = 0;
    for (int i = first; padded && i < TURNS * LENGTH; i += LENGTH) {
      if (i < columns.zeros_before || i >= columns.zeros_before + width)
        sum += turned(padded_value(SAME_SOURCE, rows, line, i), circle, turn, i, false);
    }
    values[place_of_value(0, first)] = sum;
  }
  for (int start = 0; start < width; start += LENGTH) {
    barrier(CLK_LOCAL_MEM_FENCE);
    put_columns(SAME_SOURCE, rows, start, min(start + LENGTH, width), circle, turn, values);
  }
#endif
}

// Into views of `width` pixels a row and `pitch` from row to row. Zeros fill the rest of each row and one more row, so
// that interpolation may read one past the edge.
INLINE void unpack_line(local const Complex* values, global const Complex* circle, int turn, RampLines part, RowPair rows,
                        global float* views, int width, int pitch) {
  const int row = rows.row - part.first_row;
  views += ((long)rows.view * (part.rows + 1) + row) * pitch;
  for (int i = get_local_id(0); i < pitch; i += ITEMS) {
    Complex value = i < width ? values[place_of_value(0, TURNS == 1 ? i : i % LENGTH)] : (Complex)0;
    if (turn > 0) value = (Complex)(views[i], views[pitch + i]) + turned(value, circle, turn, i, true);
    views[i] = value.x;
    views[pitch + i] = rows.both ? value.y : 0;
    if (row + 2 == part.rows) views[2 * pitch + i] = 0;
  }
}

// With `per_view` each view of the batch has its own response. Lines beyond the last repeat it.
FFT_KERNEL filter_rows(KERNEL_SOURCE, global const float* restrict response, int per_view, global float* restrict views,
                       int width, int pitch, global const Complex* restrict circle, global const Complex* restrict roots) {
  local Complex lines[FFT_ROOM];
  const int first = FFT_GROUP * LINES;
  for (int turn = 0; turn < TURNS; ++turn) {
    NO_UNROLL for (int line = 0; line < LINES; ++line)
      fill_line(SAME_SOURCE, min(first + line, part.lines - 1), circle, turn, lines + line_start(line));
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
    NO_UNROLL for (int line = 0; line < min(LINES, part.lines - first); ++line)
      unpack_line(lines + line_start(line), circle, turn, part, rows_of(part, first + line), views, width, pitch);
  }
}
