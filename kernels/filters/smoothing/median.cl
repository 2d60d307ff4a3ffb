// The median of a small box, by a sorting network.
//
// Macros: those of neighbourhood.cl and keys.cl, with OUT_T as IN_T and VALUE_T as KEY_T; NETWORK, the steps that give a
// cell's medians, or else LAYER and the steps of median_columns: see src/filters/smoothing/median_network.hpp.
#include "common/vectors.cl"
#include "engines/rank/keys.cl"
#define TO_VALUES KEYS_OF
#include "engines/neighbourhood/neighbourhood.cl"

// On a CPU a cell is as long as a register, in a row of the block.
#if LANES > 1 && HAS_LONG_VECTORS && BITS <= 16 && BX >= 64
#define IN_ROWS
#if defined(__AVX512BW__) && BITS == 8
#define LONG_LANES 64
#elif defined(__AVX512BW__) || BITS == 8
#define LONG_LANES 32
#else
#define LONG_LANES 16
#endif
typedef JOIN(KEY_T, LONG_LANES) Keys;
typedef Keys __attribute__((aligned(sizeof(KEY_T)))) LooseKeys;
#define AT(dx, dy, dz) *(local const LooseKeys*)(centre + x + (((dz) * (BY + 2 * RY) + (dy)) * (BX + 2 * RX) + (dx)))
#define LESSER(a, b) (a < b ? a : b)
#define GREATER(a, b) (a < b ? b : a)
#else
typedef Values Keys;
#define AT(dx, dy, dz) at(cell, dx, dy, dz)
#define LESSER min
#define GREATER max
#endif

// No value is const: Clang would then try to evaluate each choice through all before it, and never end.
#define GET(n, dx, dy, dz) Keys v##n = AT(dx, dy, dz);
#define LOW(n, a, b) Keys v##n = LESSER(v##a, v##b);
#define HIGH(n, a, b) Keys v##n = GREATER(v##a, v##b);
// The greater of two whose lesser is known. NVIDIA's GPUs compare at half their rate, and multiply in other units. So
// there two in three of these are a + b - low, with a factor that the compiler cannot see through.
#ifdef __NV_CL_C_VERSION
#define BY_SUM(number) (BITS == 32 && number % 3 != 0)
#else
#define BY_SUM(number) (BITS >= 32 && CLVOX_CPU && LANES == 1)  // Or Intel's CPU compiler crashes on a GPU's variant.
#endif
#define REST(n, a, b, low, number) \
  Keys v##n = BY_SUM(number) ? v##low * (VALUE_T)minus_one + (v##a + v##b) : GREATER(v##a, v##b);

#ifdef LAYER

#define TAKE(n, place) Keys v##n = kept[place];
#define KEEP(place, n) kept[place] = v##n;
#define PUT(k, n) put(IN_CELL(column, z + second), 0, JOIN(as_, LANES_OF(OUT_T))(BITS_OF(Values, v##n)));

// A box of five layers. Unrolled for a whole cell its network would take seconds to compile, so this one loops
// over pairs of pixels. They share two pairs of layers, and the later pair also serves the next two pixels.
kernel GROUP void median_columns(NEIGHBOURHOOD, int minus_one) {
  EACH_CELL(column) {
    // Sorted lists: a layer and the one before it, a pair of layers and the one before it, and the middle of those pairs.
    Keys kept[7 * LAYER + 1];
#pragma nounroll
    for (int z = -4; z < CELL; z += 2) {
      if (z >= -2) {
        const Near cell = IN_CELL(column, z + 2);
        UNROLL for (int i = 0; i < LAYER; ++i) kept[LAYER + i] = kept[i];
        { SORT_LAYER }
        { MERGE_LAYERS }
        if (z >= 0) { MERGE_PAIRS }
        UNROLL for (int i = 2 * LAYER; i < 4 * LAYER; ++i) kept[2 * LAYER + i] = kept[i];
      }
      // Each pixel has one layer of its own. The first pixel's is sorted again, since the registers cannot keep it.
#pragma nounroll
      for (int second = z < 0; second < 2; ++second) {
        const Near cell = IN_CELL(column, z - 2 + 5 * second);
        { SORT_LAYER }
        if (z >= 0) { SELECT }
      }
    }
  }
}

#elif defined(IN_ROWS)

#define PUT(k, n) medians[k] = v##n ^ (Keys)(KEY_T)(IS_SIGNED ? TOP_BIT : 0);

kernel GROUP void median(NEIGHBOURHOOD, int minus_one) {
  Near cell = open_block(in, out, blocks, beyond, tile);
  const int4 ends = room(cell);
  const int stride = blocks.out_components;
  const long next = (AXES == 3 ? blocks.to.height : 1) * blocks.to.width * stride;
  // While this block is computed, the next one comes into the cache.
  const Window from = blocks.from;
  const bool row_ends = cell.corner.x + BX >= blocks.to.x + blocks.to.width;
  const long4 ahead = (row_ends ? (long4)(blocks.to.x - cell.corner.x, BY, 0, 0) : (long4)(BX, 0, 0, 0)) + cell.corner;
  const long in_next = (AXES == 3 ? from.height : 1) * from.width;
  ROLLED for (cell.place.z = 0; cell.place.z < ends.z; cell.place.z += CELL_SIZE.z) {
    ROLLED for (cell.place.y = 0; cell.place.y < ends.y; cell.place.y += CELL_SIZE.y) {
      local const KEY_T* centre = tile + (((cell.place.z + RZ) * (BY + 2 * RY) + cell.place.y + RY) * (BX + 2 * RX) + RX);
      global KEY_T* target = (global KEY_T*)cell.out + pixels_before(cell) * stride;
      global const IN_T* coming = in + offset(from, ahead + convert_long4(cell.place));
      const bool whole = stride == 1 && lanes_inside(cell) > 0 && lanes_inside(IN_CELL(cell, CELL - 1)) > 0;
      ROLLED for (int x = 0; x < ends.x; x += LONG_LANES) {
        UNROLL for (int k = 0; k < CELL; ++k) ASK_FOR(coming + k * in_next + x);
        Keys medians[CELL];
        NETWORK
        if (whole && x + LONG_LANES <= ends.x) {
          UNROLL for (int k = 0; k < CELL; ++k) *(global LooseKeys*)(target + k * next + x) = medians[k];
          continue;
        }
        Keys copies[CELL];
        UNROLL for (int k = 0; k < CELL; ++k) copies[k] = medians[k];
        ROLLED for (int i = 0; i < CELL * LONG_LANES; i += LANES) {
          put(moved(IN_CELL(cell, i / LONG_LANES), UNIT(0) * (x + i % LONG_LANES)), 0, ((const Outputs*)copies)[i / LANES]);
        }
      }
    }
  }
}

#else

#define PUT(k, n) put(IN_CELL(cell, k), 0, JOIN(as_, LANES_OF(OUT_T))(BITS_OF(Values, v##n)));

kernel GROUP void median(NEIGHBOURHOOD, int minus_one) {
  EACH_CELL(cell) { NETWORK }
}

#endif
