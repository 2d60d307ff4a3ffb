// Between images and the buffers that are transformed. Macros: those of pixel.cl and row_groups.cl, IN_T.
#include "engines/fft/fft_layout.cl"
#include "engines/reduction/row_groups.cl"
#include "filters/convolution/padded_pixels.cl"

// The rest of each row's pitch is cleared. With reach.w, `gaps` says for each of the image's rows whether it has pixels
// that are not finite, and these get stand-ins.
ROW_KERNEL pad(long first_slice, global const IN_T* restrict in, Window from, global REAL* restrict out, FftLayout to,
               int4 margin, int4 turn, int boundary, global const Levels* restrict given, int4 reach,
               global uchar* restrict gaps) {
  const Levels levels = *given;
  const REAL outside = leveled(levels.outside, levels);
  const long row = index_at(ROW_Y, to.height, margin.y, turn.y), slice = index_at(ROW_Z, to.depth, margin.z, turn.z);
  const long y = source_index(row, from.whole_y, boundary), z = source_index(slice, from.whole_z, boundary);
  const bool mends = IS_REAL(IN_T) && reach.w, reports = mends && y == row && z == slice && y >= 0 && z >= 0;
  if (reports && get_local_id(0) == 0) gaps[z * from.height + y] = 0;
  if (IS_REAL(IN_T) && ITEMS > 1) barrier(CLK_GLOBAL_MEM_FENCE);

  global REAL* target = out + row_start(to, ROW_Y, ROW_Z);
  const int width = to.width, pitch = to.pitch;
  if (y < 0 || z < 0) {
    FOR_X(x, 0, pitch) target[x] = x < width ? outside : 0;
    return;
  }

  global const IN_T* source = in + offset(from, (long4)(0, y, z, 0));
#define MENDED(x) \
  leveled(!mends || IS_FINITE(to_real(source[x])) ? to_real(source[x]) : stand_in(in, from, (long4)(x, y, z, 0), reach), levels)
  const int first = margin.x + turn.x, count = from.whole_x;
  int has_gaps = 0;
  FOR_X(x, 0, count) {
    const REAL pixel = to_real(source[x]);
    target[first + x] = leveled(pixel, levels), has_gaps |= !IS_FINITE(pixel);
  }
  if (mends && has_gaps) {
    NO_UNROLL FOR_X(x, 0, count) target[first + x] = MENDED(x);
    if (reports) gaps[z * from.height + y] = 1;
  }
  NO_UNROLL FOR_X(rest, 0, width - count) {
    const int p = rest < first ? rest : rest + count;
    const long x = source_index(index_at(p, width, margin.x, turn.x), count, boundary);
    target[p] = x < 0 ? outside : MENDED(x);
  }
  NO_UNROLL FOR_X(x, width, pitch) target[x] = 0;
}

// The image's first pixel is at `first` in the buffer. Where `image`, which may be `out`, is not finite, it gives NaN.
ROW_KERNEL crop(long first_slice, global const REAL* restrict in, FftLayout from, int4 first, REAL lift,
                global const IN_T* image, global const uchar* restrict gaps, global OUT_T* out, Window to) {
  global const REAL* source = in + row_start(from, first.y + ROW_Y, first.z + ROW_Z) + first.x;
  const long start = offset(to, (long4)(0, ROW_Y, ROW_Z, 0));
  const int width = to.width;
  if (IS_REAL(IN_T) && gaps[ROW_Z * to.height + ROW_Y]) {
    FOR_X(x, 0, width) out[start + x] = to_pixel(IS_FINITE(to_real(image[start + x])) ? source[x] - lift : NAN);
  } else {
    FOR_X(x, 0, width) out[start + x] = to_pixel(source[x] - lift);
  }
}
