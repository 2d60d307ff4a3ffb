// Samples one pixel at a time, on any device. It serves the image that is resampled, and the fields and B-splines whose
// values make up the shifts.
#include "engines/sampling/sampling_places.cl"

typedef JOIN(REAL, 4) Reals;

#if COMPONENTS <= 4
#define EACH_COMPONENT(c) EACH(c, COMPONENTS)
#else
#define EACH_COMPONENT(c) for (int c = 0; c < COMPONENTS; ++c)
#endif

inline int whole_part(long position) { return (int)(position >> 32); }
inline REAL fraction(long position) { return (REAL)(int)((uint)position >> 1) * 0x1p-31f; }
inline OUT_T finished(REAL value) { return to_pixel(OUT_IS_INTEGER && !ROUNDS ? trunc(value) : value); }

// The part of a tap's offset that one axis gives.
#define STRIDE(axis) (INDEX_T)(axis == 0 ? COMPONENTS : at.stride[axis])
#define TAP(axis, index) (axis < AXES ? (clamps ? min(max(index, 0), at.last[axis]) : (index)) * STRIDE(axis) : 0)

#if TAPS == 6 || VOTES
#include "engines/sampling/sinc_and_label.cl"
#elif TAPS == 1

INLINE void interpolate(global const IN_T* restrict in, Places at, long x, long y, long z, bool clamps,
                        OUT_T* values) {
  const INDEX_T nearest = TAP(0, whole_part(x)) + TAP(1, whole_part(y)) + TAP(2, whole_part(z));
  EACH_COMPONENT(c) {
#if IN_IS_INTEGER && OUT_IS_INTEGER
    values[c] = JOIN(JOIN(convert_, OUT_T), _sat)(in[nearest + c]);
#else
    values[c] = finished(to_real(in[nearest + c]));
#endif
  }
}

#elif TAPS == 2

// A neighbour without weight may be NaN.
inline REAL between(REAL a, REAL b, REAL t) { return t > 0 ? a + t * (b - a) : a; }

INLINE void interpolate(global const IN_T* restrict in, Places at, long x, long y, long z, bool clamps,
                        OUT_T* values) {
  const REAL tx = fraction(x), ty = fraction(y), tz = fraction(z);
  const INDEX_T x0 = TAP(0, whole_part(x)), x1 = TAP(0, whole_part(x) + 1);
  const INDEX_T y0 = TAP(1, whole_part(y)), y1 = TAP(1, whole_part(y) + 1);
  const INDEX_T z0 = TAP(2, whole_part(z)), z1 = TAP(2, whole_part(z) + 1);
  const INDEX_T beside = clamps ? x1 - x0 : COMPONENTS;
#define ROW(first) between(to_real((in + (first + x0))[c]), to_real((in + (first + x0))[beside + c]), tx)
#define PLANE(first) (AXES < 2 ? ROW(first) : between(ROW(first + y0), ROW(first + y1), ty))
  EACH_COMPONENT(c) values[c] = finished(AXES < 3 ? PLANE(0) : between(PLANE(z0), PLANE(z1), tz));
}

#else

// Four values at any element's address.
#if CLVOX_CPU
typedef JOIN(IN_T, 4) __attribute__((aligned(sizeof(IN_T)))) LooseInput;
#define FOUR(pointer) to_real4(*(global const LooseInput*)(pointer))
#else
#define FOUR(pointer) to_real4(vload4(0, pointer))
#endif

inline Reals spline_weights(REAL t) {
  const Reals near = (Reals)(1 - t, t, 1 - t, t);
  const REAL sixth = (REAL)1 / 6;
  return near * near * (near * (Reals)(sixth, 0.5f, 0.5f, sixth) - (Reals)(0, 1, 1, 0)) + (Reals)(0, 4, 4, 0) * sixth;
}

inline REAL part(Reals values, int i) { return i == 0 ? values.x : i == 1 ? values.y : i == 2 ? values.z : values.w; }

// The input holds B-spline coefficients, with all the margin that the taps need.
INLINE void interpolate(global const IN_T* restrict in, Places at, long x, long y, long z, bool clamps,
                        OUT_T* values) {
  const Reals wx = spline_weights(fraction(x));
  const Reals wy = AXES > 1 ? spline_weights(fraction(y)) : (Reals)1;
  const Reals wz = AXES > 2 ? spline_weights(fraction(z)) : (Reals)1;
  const INDEX_T corner = TAP(0, whole_part(x)) + TAP(1, whole_part(y)) + TAP(2, whole_part(z));
  // The four pixels of a row are COMPONENTS vectors, whatever component each element belongs to.
  Reals sums[COMPONENTS];
#if COMPONENTS == 1 && AXES > 1 && RUN_AXIS > 0
  // A GPU is bound by the number of its loads. Aligned pairs take three for a row, and give the same sums.
  if (at.stride[1] % 2 == 0) {
    const bool odd = corner & 1;
    Reals four = 0;
    REAL fifth = 0;
    EACH(k, AXES > 2 ? 4 : 1) {
      Reals plane = 0;
      REAL beyond = 0;
      EACH(j, 4) {
        global const IN_T* row = in + (corner - odd + j * STRIDE(1) + k * STRIDE(2));
        global const JOIN(IN_T, 2)* pairs = (global const JOIN(IN_T, 2)*)row;
        plane += part(wy, j) * to_real4((JOIN(IN_T, 4))(pairs[0], pairs[1]));
        beyond += part(wy, j) * to_real(odd ? row[4] : 0);
      }
      four += part(wz, k) * plane;
      fifth += part(wz, k) * beyond;
    }
    sums[0] = odd ? (Reals)(four.yzw, fifth) : four;
  } else
#endif
  EACH_COMPONENT(v) {
    sums[v] = 0;
    EACH(k, AXES > 2 ? 4 : 1) {
      Reals plane = 0;
      EACH(j, AXES > 1 ? 4 : 1) {
        plane += part(wy, j) * FOUR(in + (corner + j * STRIDE(1) + k * STRIDE(2)) + 4 * v);
      }
      sums[v] += part(wz, k) * plane;
    }
  }
  EACH_COMPONENT(c) {
    REAL sum = 0;
    EACH(i, 4) sum += part(wx, i) * part(sums[(i * COMPONENTS + c) / 4], (i * COMPONENTS + c) % 4);
    values[c] = finished(sum);
  }
}

#endif

inline long stride_along(Window w, int axis) { return axis == 0 ? 1 : axis == 1 ? w.width : w.width * w.height; }

kernel void sample(PARAMETERS) {
  const int width = block.width, height = block.height, depth = block.depth;
  const int x = (int)get_global_id(0) * (RUN_AXIS == 0 ? RUN : 1), y = (int)get_global_id(1) * (RUN_AXIS == 1 ? RUN : 1);
  const int z = (int)get_global_id(2) * (RUN_AXIS == 2 ? RUN : 1);
  if (x >= width || y >= height || z >= depth) return;
  const long4 pixel = (long4)(block.x + x, block.y + y, block.z + z, 0);
  out += offset(to, pixel) * COMPONENTS;
#if SHIFTED
  shifts += offset(shifted, pixel) * AXES;
#endif
  long next[3];
  EACH(a, 3) next[a] = position_of(at, a, x, y, z);

  const int count = min(RUN_AXIS == 0 ? width - x : RUN_AXIS == 1 ? height - y : depth - z, RUN);
#if !SHIFTED && TAPS < 4 && RUN_AXIS > 0
#define BATCH (TAPS == 1 ? 4 : 2)
  // Most runs have both their ends well inside. Without branches, the loads of several pixels are under way at once.
  bool clear = count == RUN;
  EACH(a, AXES) EACH(end, 2) {
    const long position = next[a] + end * (RUN - 1) * at.step[3 * RUN_AXIS + a];
    clear &= (uint)whole_part(position) < at.limit[a] & (uint)whole_part(position + at.lift[a]) < (uint)at.last[a];
  }
  if (clear) {
    EACH(a, 3) next[a] += at.lift[a];
    _Pragma("nounroll") for (int n = 0; n < RUN; n += BATCH) {
      OUT_T values[BATCH][COMPONENTS];
      EACH(k, BATCH) {
        interpolate(in, at, next[0], next[1], next[2], false, values[k]);
        EACH(a, 3) next[a] += at.step[3 * RUN_AXIS + a];
      }
      EACH(k, BATCH) {
        EACH_COMPONENT(c) out[c] = values[k][c];
        out += stride_along(to, RUN_AXIS) * COMPONENTS;
      }
    }
    return;
  }
#endif
  for (int n = 0; n < count; ++n) {
    long position[3];
    float carried[3] = {0, 0, 0};
    bool inside = true;
    EACH(a, 3) position[a] = next[a], next[a] += at.step[3 * RUN_AXIS + a];
    EACH(a, AXES) {
#if SHIFTED
      float change = 0;
      EACH(b, AXES) {
        const float shift = shifts[n * stride_along(shifted, RUN_AXIS) * AXES + b];
        change += at.push[3 * a + b] * shift, carried[a] += at.carry[3 * a + b] * shift;
      }
      // NaN fails this too.
      const bool near = change > -0x1p30f & change < 0x1p30f;
      position[a] += (long)((near ? change : 0) * 0x1p32f);
      inside &= near;
#endif
      inside &= (uint)whole_part(position[a]) < at.limit[a];
    }
    OUT_T values[COMPONENTS];
    EACH_COMPONENT(c) values[c] = outside;
    EACH(a, 3) position[a] += at.lift[a];
    if (inside) interpolate(in, at, position[0], position[1], position[2], true, values);
#if CARRIES
    EACH_COMPONENT(c) values[c] += carried[c];
#endif
    EACH_COMPONENT(c) out[n * stride_along(to, RUN_AXIS) * COMPONENTS + c] = values[c];
  }
}
