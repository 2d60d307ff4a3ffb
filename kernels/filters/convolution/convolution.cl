// Macros: those of neighbourhood.cl; TAP_T; with the radii, the kernel's sizes SX, SY and SZ.
#include "engines/neighbourhood/neighbourhood.cl"

#ifdef SX
#define EACH_TAP UNROLL
#define SIZE (int4)(SX, SY, SZ, 0)
#else
#define EACH_TAP
#define SIZE size
#endif

// AMD's compiler loads all that an unrolled stretch needs before it begins, until the registers spill.
#if defined(SX) && SX * SY * SZ > 27 && !CLVOX_CPU && !defined(__NV_CL_C_VERSION)
#define EACH_COLUMN _Pragma("nounroll")
#else
#define EACH_COLUMN EACH_TAP
#endif

kernel GROUP void convolve(NEIGHBOURHOOD, global const TAP_T* restrict taps, int4 size, REAL gain) {
  EACH_CELL(cell) {
    Reals sum[CELL];
    UNROLL for (int k = 0; k < CELL; ++k) sum[k] = 0;
    // The last axis is innermost, since the pixels of a cell share their neighbours along it.
    EACH_COLUMN for (int x = 0; x < SIZE.x; ++x) {
      EACH_TAP for (int y = 0; y < SIZE.y; ++y) {
        EACH_TAP for (int z = 0; z < SIZE.z; ++z) {
          const REAL tap = to_real(taps[(z * SIZE.y + y) * SIZE.x + x]);
          UNROLL for (int k = 0; k < CELL; ++k) {
            sum[k] += tap * toward(IN_CELL(cell, k), cell.radius - (int4)(x, y, z, 0));
          }
        }
      }
    }
    UNROLL for (int k = 0; k < CELL; ++k) put(IN_CELL(cell, k), 0, to_outputs(gain * sum[k]));
  }
}
