// itk::ResampleImageFilter with a linear transform, and nearest or linear interpolation.
// Macros: those of exact.cl; OFFSET_T, which is long if an int cannot count the input's pixels.
#include "itk/exact.cl"

#ifndef OFFSET_T
#define OFFSET_T int
#endif

// A work-item of a CPU takes 64 pixels of a row, four at once, and one of a GPU takes one. Offsets are reals until they
// are used, which is faster on a CPU.
#if CLVOX_CPU
#define PIXELS 64
#define LANES 4
#define Reals double4
#define Truths long4
#define LANE_NUMBERS (double4)(0, 1, 2, 3)
inline double4 pixels_at(global const IN_T* in, double4 offsets) {
  const VECTOR(OFFSET_T, 4) at = CONVERT(OFFSET_T, 4, offsets);
  return convert_double4((VECTOR(IN_T, 4))(in[at.x], in[at.y], in[at.z], in[at.w]));
}
inline void put_lanes(global OUT_T* first, long room, double4 results) {
  const VECTOR(OUT_T, 4) values = TO_OUTPUT(4, results);
  if (room >= 4) {
    vstore4(values, 0, first);
    return;
  }
  first[0] = values.x;
  if (room > 1) first[1] = values.y;
  if (room > 2) first[2] = values.z;
}
#else
#define PIXELS 1
#define LANES 1
#define Reals double
#define Truths int
#define LANE_NUMBERS 0.0
inline double pixels_at(global const IN_T* in, double offset) { return (double)in[(OFFSET_T)offset]; }
inline void put_lanes(global OUT_T* first, long room, double result) { *first = (OUT_T)result; }
#endif

// As rint(), which a CPU's driver may not inline. Above 2^51 it is only close, and that is far outside any image.
inline Reals to_even(Reals x) { return x + 0x1.8p52 - 0x1.8p52; }

inline Reals between(Reals a, Reals b, Reals fraction) { return fraction > 0 ? a + (b - a) * fraction : a; }

#define ALONG_X(at) between(pixels_at(in, at), pixels_at(in, at + steps[0]), fractions[0])
#define ALONG_Y(at) between(ALONG_X(at), ALONG_X(at + steps[1]), fractions[1])

// `rows` has for each row of `to` the place of its first pixel, and the way from there to the one after its last.
// `numbers`: the index of the input's first pixel; the default value; the least and the greatest output.
kernel void sample_rows(global const IN_T* restrict in, Window from, global OUT_T* restrict out, Window to,
                        global const double* restrict rows, global const double* restrict numbers, int linear) {
  const long4 p = run_start(to, PIXELS);
  if (!contains(to, p)) return;
  global const double* row = rows + 6 * ((p.z - to.z) * to.height + p.y - to.y);
  global OUT_T* results = out + offset(to, p);
  const long count = min((long)PIXELS, to.x + to.width - p.x);

  Truths inside[3];
  Reals offsets[3], steps[3], fractions[3];
  for (long i = 0; i < count; i += LANES) {
    const Reals share = ((double)(p.x + i) + LANE_NUMBERS) / (double)to.whole_x;
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      if (i > 0 && row[3 + axis] == 0) continue;  // Unless the image is turned, only x changes along a row.
      const long held = axis == 0 ? from.width : axis == 1 ? from.height : from.depth;
      const double stride = (double)(axis == 0 ? 1 : axis == 1 ? from.width : from.width * from.height);
      const double first = numbers[axis] + (double)(axis == 0 ? from.x : axis == 1 ? from.y : from.z);
      const double last = first + (double)(held - 1);
      const double end = numbers[axis] + (double)(axis == 0 ? from.whole_x : axis == 1 ? from.whole_y : from.whole_z);
      const Reals place = row[axis] + share * row[3 + axis];
      inside[axis] = (place >= numbers[axis] - 0.5) & (place < end - 0.5);
      // ITK rounds twice the place to even and halves that, which near a tie is not the same as adding a half.
      Reals pixel = to_even(0.5 * to_even(2 * place + (linear ? -0.5 : 0.5)) - 0.25);
      pixel = pixel > first ? pixel : (Reals)first;
      pixel = pixel < last ? pixel : (Reals)last;
      offsets[axis] = (pixel - first) * stride;
      fractions[axis] = pixel < last ? place - pixel : (Reals)0;
      steps[axis] = pixel < last ? (Reals)stride : (Reals)0;
    }

    const Reals at = offsets[0] + offsets[1] + offsets[2];
    Reals value = linear ? between(ALONG_Y(at), ALONG_Y(at + steps[2]), fractions[2]) : pixels_at(in, at);
    value = value <= numbers[4] ? (Reals)numbers[4] : value >= numbers[5] ? (Reals)numbers[5] : value;
    put_lanes(results + i, count - i, (inside[0] & inside[1] & inside[2]) ? value : (Reals)numbers[3]);
  }
}
