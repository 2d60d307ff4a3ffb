// Between images and the buffers that are transformed. Macros: those of pixel.cl and row_groups.cl, IN_T.
#include "common/boundary.cl"
#include "common/pixel.cl"
#include "common/window.cl"
#include "filters/fft_layout.cl"
#include "filters/row_groups.cl"

// The image's index at place p of a cyclic axis that has `margin` places before the image and is turned by `turn`.
inline long index_at(long p, long period, int margin, int turn) { return (p < turn ? p + period : p) - turn - margin; }

// `numbers` holds the boundary's constant and a factor for the pixels. The rest of each row's pitch is cleared.
ROW_KERNEL pad(long first_slice, global const IN_T* restrict in, Window from, global REAL* restrict out, FftLayout to,
               int4 margin, int4 turn, int boundary, global const REAL* restrict numbers) {
  const REAL outside = numbers[0], factor = numbers[1];
  const long y = source_index(index_at(ROW_Y, to.height, margin.y, turn.y), from.whole_y, boundary);
  const long z = source_index(index_at(ROW_Z, to.depth, margin.z, turn.z), from.whole_z, boundary);
  global REAL* target = out + row_start(to, ROW_Y, ROW_Z);
  const int width = to.width, pitch = to.pitch;
  if (y < 0 || z < 0) {
    FOR_X(x, 0, pitch) target[x] = x < width ? outside : 0;
    return;
  }

  global const IN_T* source = in + offset(from, (long4)(0, y, z, 0));
  const int first = margin.x + turn.x, count = from.whole_x;
  FOR_X(x, 0, count) target[first + x] = factor * to_real(source[x]);
  FOR_X(rest, 0, width - count) {
    const int p = rest < first ? rest : rest + count;
    const long x = source_index(index_at(p, width, margin.x, turn.x), count, boundary);
    target[p] = x < 0 ? outside : factor * to_real(source[x]);
  }
  FOR_X(x, width, pitch) target[x] = 0;
}

// The image's first pixel is at `first` in the buffer.
ROW_KERNEL crop(long first_slice, global const REAL* restrict in, FftLayout from, int4 first,
                global OUT_T* restrict out, Window to) {
  global const REAL* source = in + row_start(from, first.y + ROW_Y, first.z + ROW_Z) + first.x;
  global OUT_T* target = out + offset(to, (long4)(0, ROW_Y, ROW_Z, 0));
  const int width = to.width;
  FOR_X(x, 0, width) target[x] = to_pixel(source[x]);
}
