// Backprojection for CPUs. A work-item, alone in its group, takes a block of voxels through all the views, 16 along x
// at a time. The block's sums and the pixels under it stay in the core's cache.
//
// Macros: TILT; BLOCK_X (a multiple of 16), BLOCK_Y, BLOCK_Z.
#include "common/vectors.cl"
#include "tomo/projectors/backproject_blocks.cl"

#define RUNS (BLOCK_X / 16)

// Two neighbouring pixels, which one load fetches.
typedef ulong __attribute__((aligned(4))) Pair;

#define PAIR(pixels, at, i) (*(global const Pair*)((pixels) + (at)[i]))
#define EIGHT_PAIRS(pixels, at, i)                                                                                   \
  as_float16((ulong8)(PAIR(pixels, at, i), PAIR(pixels, at, i + 1), PAIR(pixels, at, i + 2), PAIR(pixels, at, i + 3), \
                      PAIR(pixels, at, i + 4), PAIR(pixels, at, i + 5), PAIR(pixels, at, i + 6), PAIR(pixels, at, i + 7)))

inline float16 along_row(global const float* pixels, const uint* at, float16 fraction) {
  const float16 first = EIGHT_PAIRS(pixels, at, 0), second = EIGHT_PAIRS(pixels, at, 8);
  const float16 left = (float16)(first.even, second.even), right = (float16)(first.odd, second.odd);
  return left + fraction * (right - left);
}

#if CLVOX_CPU && defined(__AVX512F__)
#define WINDOWS 1  // One instruction picks any 16 of 32 values, which is much quicker than fetching each.
#define MOST_ROWS 6

typedef float16 __attribute__((aligned(4))) LooseFloats;

inline bool all_within(int16 values, int most) {
  return __builtin_ia32_ucmpd512_mask(values, (int16)most, 2 /* at most */, 0xFFFF) == 0xFFFF;
}

inline float16 along_window(global const float* window, int16 at, float16 fraction) {
  const float16 low = *(global const LooseFloats*)window, high = *(global const LooseFloats*)(window + 16);
  const float16 left = __builtin_ia32_vpermi2varps512(low, at, high);
  return left + fraction * (__builtin_ia32_vpermi2varps512(low, at + 1, high) - left);
}

// The same as along_row() for both rows, if the lanes lie within 32 columns and a few rows.
inline bool from_windows(global const float* pixels, int pitch, const int16* column, const int16* row, float16 fraction,
                         float16* top, float16* bottom) {
  const int *columns = (const int*)column, *rows = (const int*)row;
  const int left = min(min(columns[0], columns[15]), pitch - 32);
  const int first = min(rows[0], rows[15]), last = max(rows[0], rows[15]);
  const int16 at = *column - left, below = *row - first;
  if (left < 0 || last - first > MOST_ROWS || !all_within(at, 30) || !all_within(below, last - first)) return false;
  global const float* window = pixels + (long)first * pitch + left;
  *top = along_window(window, at, fraction);
  *bottom = along_window(window += pitch, at, fraction);
  float16 upper = *bottom;
  ROLLED for (int i = 1; i <= last - first; ++i) {
    const float16 lower = along_window(window += pitch, at, fraction);
    *top = below == i ? upper : *top;
    *bottom = below == i ? lower : *bottom;
    upper = lower;
  }
  return true;
}
#else
#define WINDOWS 0
#define from_windows(...) false
#endif

// Unlike clamp(), this is two instructions everywhere, and takes NaN to 0.
inline float16 within(float16 value, float last) {
  const float16 positive = value > 0.0f ? value : (float16)0.0f;
  return positive < last ? positive : (float16)last;
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void backproject_vectors(
    global const float* restrict views, ViewLayout layout, global const View* restrict geometry, ViewBatch batch,
    global const float4* restrict field, global float* restrict volume, Window to) {
  const int x0 = batch.x + get_global_id(0) * BLOCK_X, z0 = batch.z + get_global_id(1) * BLOCK_Z;
  const int y0 = batch.y + get_global_id(2) * BLOCK_Y;
  const int height = min((long)BLOCK_Y, to.y + to.height - y0), depth = min((long)BLOCK_Z, to.z + to.depth - z0);
  const float16 lanes = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);

  float16 sums[BLOCK_Z * RUNS][BLOCK_Y];
  for (int run = 0; run < depth * RUNS; ++run) {
    for (int k = 0; k < height; ++k) sums[run][k] = 0;
  }

  const int count = beyond_field(field, batch.limits, (int3)(x0, y0, z0)) ? 0 : batch.views;
  for (int i = 0; i < count; ++i) {
    const View view = geometry[batch.first_view + i];
    global const float* pixels = view_pixels(views, layout, i);
    for (int run = 0; run < depth * RUNS; ++run) {
      const float3 p = from_middle(to, x0 + run % RUNS * 16, y0, z0 + run / RUNS);
      const float16 u0 = apply(view.u, p) + lanes * view.u.x, v0 = apply(view.v, p) + lanes * view.v.x;
      const float16 w0 = apply(view.w, p) + lanes * view.w.x;

      // Positions first and pixels second: the offsets then come back from memory as scalars at no cost.
      uint16 offsets[BLOCK_Y];
      int16 columns[BLOCK_Y], rows[BLOCK_Y];
      float16 across[BLOCK_Y], down[BLOCK_Y], weights[BLOCK_Y];
      for (int k = 0; k < height; ++k) {
        const float16 scale = 1.0f / (TILT == PERSPECTIVE ? w0 + k * view.w.y : w0);
        const float16 u = (TILT == UPRIGHT ? u0 : u0 + k * view.u.y) * scale, v = (v0 + k * view.v.y) * scale;
        const int16 seen = (scale > 0.0f) & (u >= view.bounds.x) & (u < view.bounds.z) & (v >= view.bounds.y) & (v < view.bounds.w);
        const float16 held_u = within(u, layout.width - 1), held_v = within(v - (float)layout.first_row, layout.rows - 1);
        const int16 column = convert_int16(held_u), row = convert_int16(held_v);
        if (WINDOWS) {
          columns[k] = column, rows[k] = row;
        } else {
          offsets[k] = as_uint16(row * layout.pitch + column);
        }
        across[k] = held_u - convert_float16(column);
        down[k] = held_v - convert_float16(row);
        weights[k] = seen ? scale * scale : (float16)0.0f;
      }
      for (int k = 0; k < height; ++k) {
        float16 top, bottom;
        if (!from_windows(pixels, layout.pitch, &columns[k], &rows[k], across[k], &top, &bottom)) {
          if (WINDOWS) offsets[k] = as_uint16(rows[k] * layout.pitch + columns[k]);
          top = along_row(pixels, (const uint*)&offsets[k], across[k]);
          bottom = along_row(pixels + layout.pitch, (const uint*)&offsets[k], across[k]);
        }
        const float16 sum = sums[run][k] + weights[k] * (top + down[k] * (bottom - top));
        sums[run][k] = weights[k] > 0.0f ? sum : sums[run][k];
      }
    }
  }

  for (int run = 0; run < depth * RUNS; ++run) {
    for (int k = 0; k < height; ++k) {
      for (int lane = 0; lane < 16; ++lane) {
        add_to_volume(volume, to, batch, x0 + run % RUNS * 16 + lane, y0 + k, z0 + run / RUNS, ((float*)&sums[run][k])[lane]);
      }
    }
  }
}
