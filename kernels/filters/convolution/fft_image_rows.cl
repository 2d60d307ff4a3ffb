// pad and crop of fft_padding.cl, each on the same trip through memory as the rows' transforms.
//
// Macros: those of padded_pixels.cl and fft_real_rows.cl.
#include "engines/fft/fft_real_rows.cl"
#include "filters/convolution/padded_pixels.cl"

// A work-item loads four columns of both rows before it looks at any, so that they wait for memory together. `y` has
// the image's two rows, or -1 for the constant. @returns Which of them have pixels that are not finite.
INLINE int2 fill_line(local Complex* values, global const IN_T* in, Window from, int2 y, int z, int margin, int boundary,
                      Levels levels) {
  global const IN_T* upper = in + offset(from, (long4)(0, max(y.x, 0), max(z, 0), 0));
  global const IN_T* lower = in + offset(from, (long4)(0, max(y.y, 0), max(z, 0), 0));
  const int width = from.width;
  int2 broken = 0;
  NO_UNROLL for (int first = get_local_id(0); first < LENGTH; first += 4 * ITEMS) {
    Complex pixels[4];
    UNROLL for (int i = 0; i < 4; ++i) {
      const int at = min(first + i * ITEMS, LENGTH - 1) - margin, near = clamp(at, 0, width - 1);
      const int x = at == near || boundary == ZERO_FLUX ? near : (int)source_index(at, width, boundary);
      pixels[i] = (Complex)((x | y.x | z) < 0 ? levels.outside : to_real(upper[x]), (x | y.y | z) < 0 ? levels.outside : to_real(lower[x]));
    }
    UNROLL for (int i = 0; i < 4; ++i) {
      if (first + i * ITEMS >= LENGTH) break;
      broken |= (int2)(!IS_FINITE(pixels[i].x), !IS_FINITE(pixels[i].y));
      values[place_of_value(0, first + i * ITEMS)] = (Complex)(leveled(pixels[i].x, levels), leveled(pixels[i].y, levels));
    }
  }
  return broken;
}

// Puts stand-ins among the work-item's own values of one row, which are every second of `values`.
INLINE void mend_row(local REAL* values, global const IN_T* in, Window from, int y, int z, int margin, int boundary,
                     Levels levels, int4 reach) {
  NO_UNROLL for (int i = get_local_id(0); i < LENGTH; i += ITEMS) {
    const long4 place = (long4)(source_index(i - margin, from.width, boundary), y, z, 0);
    if (place.x >= 0 && !IS_FINITE(to_real(in[offset(from, place)])))
      values[2 * place_of_value(0, i)] = leveled(stand_in(in, from, place, reach), levels);
  }
}

FFT_KERNEL pad_rows(global const IN_T* restrict in, Window from, global Complex* restrict strips, int height, int4 margin,
                    int boundary, global const Levels* restrict given, int4 reach, global uchar* restrict gaps,
                    global const Complex* restrict roots) {
  local Complex lines[FFT_ROOM];
  const Levels levels = *given;
  const int2 rows = rows_of_group(0, height);
  const int first = rows.x - margin.y, slice = rows.y - margin.z, z = source_index(slice, from.depth, boundary);
  const bool mends = IS_REAL(IN_T) && reach.w, reports = mends && z == slice && z >= 0;
  NO_UNROLL for (int row = first + get_local_id(0); reports && row < first + 2 * LINES; row += ITEMS) {
    if (row >= 0 && row < from.height) gaps[z * from.height + row] = 0;
  }
  if (IS_REAL(IN_T)) barrier(CLK_GLOBAL_MEM_FENCE);

  NO_UNROLL for (int line = 0; line < LINES; ++line) {
    const int row = first + 2 * line;
    const int2 y = (int2)((int)source_index(row, from.height, boundary), (int)source_index(row + 1, from.height, boundary));
    const int2 broken = fill_line(lines + line_start(line), in, from, y, z, margin.x, boundary, levels);
    NO_UNROLL for (int part = 0; mends && part < 2; ++part) {
      const int own = part == 0 ? y.x : y.y;
      if (!(part == 0 ? broken.x : broken.y)) continue;
      mend_row((local REAL*)(lines + line_start(line)) + part, in, from, own, z, margin.x, boundary, levels, reach);
      if (reports && own == row + part) gaps[z * from.height + own] = 1;
    }
  }
  split(lines, roots);
  store_spectra(lines, strips + start_in_strips(rows, height), height, height - rows.x);
}

// The image's first pixel is at `first` in the period. Where `image`, which may be `out`, is not finite, it gives NaN.
FFT_KERNEL crop_rows(global const Complex* restrict strips, int height, int4 first, REAL lift, global const IN_T* image,
                     global const uchar* restrict gaps, global OUT_T* out, Window to, global const Complex* restrict roots) {
  local Complex lines[FFT_ROOM];
  const int2 rows = rows_of_group(0, to.height);
  const int left = to.height - rows.x, width = to.width;
  load_spectra(lines, roots, strips + start_in_strips(rows + first.yz, height), height, left);
  stage(lines, roots, RADIX_0, SPAN_0, PART_PITCH, true);
  NO_UNROLL for (int row = 0; row < min(2 * LINES, left); row += 2) {
    const long number = rows.y * to.height + rows.x + row, start = number * width;
    const bool both = row + 1 < left, has_gaps = IS_REAL(IN_T) && (gaps[number] || gaps[number + both]);
    for (int x = get_local_id(0); x < width; x += ITEMS) {
      Complex value = lines[place_of_value(row / 2, first.x + x)] - lift;
      if (has_gaps && !IS_FINITE(to_real(image[start + x]))) value.x = NAN;
      if (has_gaps && both && !IS_FINITE(to_real(image[start + width + x]))) value.y = NAN;
      out[start + x] = to_pixel(value.x);
      if (both) out[start + width + x] = to_pixel(value.y);
    }
  }
}
