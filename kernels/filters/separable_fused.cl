// All three passes of a symmetric separable filter in one kernel, for GPUs and small radii. It moves the image
// through memory once. A group owns a TX x TY tile and marches along z: X and Y go through local memory, and the
// unfinished Z sums wait in registers.
//
// Macros: those of pixel.cl with REAL float, IN_T; the radii RX, RY, RZ and signs SX, SY, SZ;
// TX (a multiple of 4), TY; PER, the rows of one work-item; LANES, 4 if rows of the input and of the tile begin on
// multiples of 4 pixels, else 1.
#include "common/pixel.cl"
#include "common/window.cl"
#include "filters/symmetric.cl"

#define MARGIN ((RX + 3) / 4 * 4)
#define ROWS (TY + 2 * RY)
#define ITEMS (TX * TY / PER)
#define RAW_WIDTH (TX + 2 * MARGIN)
#define RAW_LOADS (ROWS * RAW_WIDTH / LANES)
#define LOADS_EACH ((RAW_LOADS + ITEMS - 1) / ITEMS)
#define QUADS (ROWS * TX / 4)

#if LANES == 4
typedef JOIN(IN_T, 4) Load;
#else
typedef IN_T Load;
#endif

typedef struct {
  float x[RX + 1], y[RY + 1], z[RZ + 1];
} Taps;

// Computes the slices of `to` from slices.x up to slices.y, slices.z of them in each group.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void separable_fused(global const IN_T* restrict in,
                                                                               Window from, global OUT_T* restrict out,
                                                                               Window to, int4 slices, Taps taps) {
  local float4 raw[2][ROWS * RAW_WIDTH / 4];
  local float4 along_x[2][QUADS];

  const int item = get_local_id(0);
  const int tiles_across = ((int)to.width + TX - 1) / TX;
  const int tile_x = (int)get_group_id(0) % tiles_across * TX, tile_y = (int)get_group_id(0) / tiles_across * TY;
  const int first = slices.x + (int)get_group_id(1) * slices.z, end = min(first + slices.z, slices.y);

  // What the input holds ends only where the image does or beyond all that is needed, so clamping to it repeats the
  // image's edge.
  const int width = from.width, left = (int)(to.x - from.x) + tile_x - MARGIN, top = (int)(to.y - from.y) + tile_y - RY;
  const int shift = to.z - from.z, last_slice = from.depth - 1;
  const long in_slice = from.width * from.height;
  const bool at_side = left < 0 || left + RAW_WIDTH > width;

  int source[LOADS_EACH];
  Load next[LOADS_EACH];
#pragma unroll
  for (int l = 0; l < LOADS_EACH; ++l) {
    const int i = min(l * ITEMS + item, RAW_LOADS - 1);
    const int x = left + i % (RAW_WIDTH / LANES) * LANES, y = top + i / (RAW_WIDTH / LANES);
    source[l] = (clamp(y, 0, (int)from.height - 1) * width + clamp(x, 0, width - LANES)) / LANES;
    next[l] = ((global const Load*)(in + clamp(first - RZ + shift, 0, last_slice) * in_slice))[source[l]];
  }

  const int column = item % TX, row = item / TX * PER;
  const int rows_to_write = tile_x + column < to.width ? (int)to.height - tile_y - row : 0;
  const int out_width = to.width;
  const long out_slice = to.width * to.height;
  global OUT_T* target = out + first * out_slice + (tile_y + row) * out_width + tile_x + column;

  float pending[PER][2 * RZ + 1] = {{0}};

  // One barrier a slice: while slice z + 1 loads, slice z gets its X pass, and slice z - 1 its Y and Z passes. The
  // first turn's Y pass has nothing to read yet; its sums leave `pending` before anything is written.
  for (int z = first - RZ; z <= end + RZ; ++z) {
    const int side = z & 1;
    global const Load* plane = (global const Load*)(in + clamp(min(z + 1, end + RZ - 1) + shift, 0, last_slice) * in_slice);
#pragma unroll
    for (int l = 0; l < LOADS_EACH; ++l) {
      const int i = l * ITEMS + item;
      if ((l + 1) * ITEMS <= RAW_LOADS || i < RAW_LOADS) {
#if LANES == 4
        float4 value = convert_float4(next[l]);
        if (at_side) {
          const int x = left + i % (RAW_WIDTH / 4) * 4;
          value = x < 0 ? value.xxxx : x >= width ? value.wwww : value;
        }
        raw[side][i] = value;
#else
        ((local float*)raw[side])[i] = (float)next[l];
#endif
        next[l] = plane[source[l]];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
    for (int batch = 0; batch < QUADS; batch += ITEMS) {
      const int quad = batch + item;
      if (batch + ITEMS <= QUADS || quad < QUADS) {
        FILTER_QUAD(along_x[side][quad], raw[side] + quad / (TX / 4) * (RAW_WIDTH / 4) + quad % (TX / 4), MARGIN - RX, taps.x, SX, RX)
      }
    }

    local const float* above = (local const float*)along_x[side ^ 1] + row * TX + column;
    float v[PER + 2 * RY];
#pragma unroll
    for (int k = 0; k < PER + 2 * RY; ++k) v[k] = above[k * TX];
    const bool writing = z - 1 - RZ >= first;
#pragma unroll
    for (int p = 0; p < PER; ++p) {
      float sum = TAP(taps.y, SY, RY, 0) * v[p];
#pragma unroll
      for (int k = 1; k <= 2 * RY; ++k) sum += TAP(taps.y, SY, RY, k) * v[p + k];
      FILTER_NEXT(sum, pending[p], taps.z, SZ, RZ)
      if (writing && p < rows_to_write) target[p * out_width] = to_pixel(sum);
    }
    if (writing) target += out_slice;
  }
}
