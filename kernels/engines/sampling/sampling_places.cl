// Shared by the kernels that read an image at an affine map of the output's indices, plus a shift per pixel.
//
// Positions are integers with 32 bits of fraction. A float would place pixel 2000 only to a ten-thousandth of a pixel.
//
// Macros: those of pixel.cl, IN_T, IN_IS_INTEGER; AXES; COMPONENTS; TAPS per axis: 1, 2, 4 or 6; VOTES, for labels;
// ROUNDS, or else integers
// truncate; INDEX_T, which holds any offset into the input; SHIFTED; CARRIES, if the output is the next shifts; and the
// RUN of pixels that a work-item takes along RUN_AXIS, a multiple of 4.
#pragma once
#include "common/pixel.cl"
#include "common/window.cl"

// It mirrors Places in src/engines/sampling/sampling.cpp. Matrices are flat: rusticl 22 gets the size of nested arrays wrong.
typedef struct {
  long first[3], step[9];     // The position of the block's first pixel, and from 3 * a the step to the next along axis a.
  long lift[3];               // From a position to its first tap, in the input's buffer.
  long stride[3];             // Of that buffer, in values.
  uint limit[3];              // The image is at the positions from 0 to just below this.
  int last[3];                // The highest index that a tap may have; for four taps, the first of them.
  float push[9];              // From a shift to a change of position, in pixels.
  float carry[9];             // From a shift to its part in the next.
} Places;

// The kernels fill the part `block` of `to`. `shifts` has AXES components.
#if SHIFTED
#define SHIFT_PARAMETERS , global const float *restrict shifts, Window shifted
#else
#define SHIFT_PARAMETERS
#endif
#define PARAMETERS \
  global const IN_T *restrict in, Places at, global OUT_T *restrict out, Window to, Window block, \
      OUT_T outside SHIFT_PARAMETERS

#define EACH(i, count) UNROLL for (int i = 0; i < (count); ++i)

INLINE long position_of(Places at, int axis, int x, int y, int z) {
  return at.first[axis] + x * at.step[axis] + y * at.step[3 + axis] + z * at.step[6 + axis];
}
