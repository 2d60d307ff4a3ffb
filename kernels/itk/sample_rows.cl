// itk::ResampleImageFilter with a linear transform, and nearest or linear interpolation. Macros: those of exact.cl.
#include "itk/exact.cl"

// A CPU takes a run at once, and a GPU one pixel.
#if CLVOX_CPU
#define LANES RUN
#define Reals double16
#define Wholes long16
#define TO_WHOLES convert_long16
#define LANE_NUMBERS (double16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#define FOUR(in, at) in[at.s0], in[at.s1], in[at.s2], in[at.s3]
#define PIXELS(in, at) (double16)(FOUR(in, at.s0123), FOUR(in, at.s4567), FOUR(in, at.s89ab), FOUR(in, at.scdef))
#else
#define LANES 1
#define Reals double
#define Wholes long
#define TO_WHOLES convert_long
#define LANE_NUMBERS 0.0
#define PIXELS(in, at) (double)in[at]
#endif

inline Reals pixels_at(global const IN_T* in, Wholes at) { return PIXELS(in, at); }

inline Reals between(Reals a, Reals b, Reals fraction) { return fraction > 0 ? a + (b - a) * fraction : a; }

inline Reals along_x(global const IN_T* in, Wholes at, Wholes step, Reals fraction) {
  return between(pixels_at(in, at), pixels_at(in, at + step), fraction);
}

// `rows` has for each row of `to` the place of its first pixel, and the way from there to the one after its last.
// `numbers`: the index of the input's first pixel; the default value; the least and the greatest output.
kernel void sample_rows(global const IN_T* restrict in, Window from, global OUT_T* restrict out, Window to,
                        global const double* restrict rows, global const double* restrict numbers, int linear) {
  const long4 p = run_start(to, LANES);
  if (!contains(to, p)) return;
  global const double* row = rows + 6 * ((p.z - to.z) * to.height + p.y - to.y);
  const Reals share = ((double)p.x + LANE_NUMBERS) / (double)to.whole_x;

  Wholes inside = -1, at = 0, steps[3];
  Reals fractions[3];
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) {
    const long held = axis == 0 ? from.width : axis == 1 ? from.height : from.depth;
    const long stride = axis == 0 ? 1 : axis == 1 ? from.width : from.width * from.height;
    const double first = numbers[axis] + (double)(axis == 0 ? from.x : axis == 1 ? from.y : from.z);
    const double last = first + (double)(held - 1);
    const double end = numbers[axis] + (double)(axis == 0 ? from.whole_x : axis == 1 ? from.whole_y : from.whole_z);
    const Reals place = row[axis] + share * row[3 + axis];
    inside = inside && place >= numbers[axis] - 0.5 && place < end - 0.5;
    // ITK rounds twice the place to even and halves that, which near a tie is not the same as adding a half.
    Reals pixel = floor(0.5 * rint(2 * place + (linear ? -0.5 : 0.5)));
    pixel = pixel > first ? pixel : (Reals)first;
    pixel = pixel < last ? pixel : (Reals)last;
    at += TO_WHOLES(pixel - first) * stride;
    fractions[axis] = pixel < last ? place - pixel : (Reals)0;
    steps[axis] = pixel < last ? (Wholes)stride : (Wholes)0;
  }

  Reals value;
  if (linear) {
    const Wholes above = at + steps[2];
    value = between(between(along_x(in, at, steps[0], fractions[0]), along_x(in, at + steps[1], steps[0], fractions[0]), fractions[1]),
                    between(along_x(in, above, steps[0], fractions[0]), along_x(in, above + steps[1], steps[0], fractions[0]), fractions[1]),
                    fractions[2]);
  } else {
    value = pixels_at(in, at);
  }
  value = value <= numbers[4] ? (Reals)numbers[4] : value >= numbers[5] ? (Reals)numbers[5] : value;
  value = inside ? value : (Reals)numbers[3];
#if CLVOX_CPU
  put_run(out, to, p, value);
#else
  out[offset(to, p)] = (OUT_T)value;
#endif
}
