// Nearest and linear sampling for CPUs, 16 pixels of a row at a time. The input has one component, and at least two
// columns. RUN_AXIS is x.
#include "common/vectors.cl"
#include "engines/sampling/sampling_places.cl"

typedef JOIN(REAL, 16) Reals;
typedef JOIN(IN_T, 16) Inputs;
typedef JOIN(OUT_T, 16) Outputs;
typedef JOIN(INDEX_T, 16) Offsets;

// At any element's address.
typedef JOIN(IN_T, 2) __attribute__((aligned(sizeof(IN_T)))) LoosePair;
typedef Outputs __attribute__((aligned(sizeof(OUT_T)))) LooseOutputs;
typedef ulong __attribute__((aligned(4))) LooseBits;  // A pair of floats that the compiler does not take apart.
#define IS_FLOAT_float 1
typedef float16 __attribute__((aligned(4))) LooseFloats;

#define LANES(F) F(0), F(1), F(2), F(3), F(4), F(5), F(6), F(7), F(8), F(9), F(10), F(11), F(12), F(13), F(14), F(15)

// The halves of the positions are apart, so that each fills one vector.
typedef struct {
  int16 whole;
  uint16 fraction;
} Positions;

INLINE Positions split(long16 positions) {
  return (Positions){convert_int16(positions >> 32), convert_uint16(positions)};
}

INLINE Positions plus(Positions a, Positions b) {
  const uint16 fraction = a.fraction + b.fraction;
  // Oclgrind would add 255 for a comparison that is subtracted.
  return (Positions){select(a.whole + b.whole, a.whole + b.whole + 1, fraction < a.fraction), fraction};
}

INLINE Positions from_pixels(float16 pixels) {
  const int16 whole = convert_int16(pixels), rest = convert_int16((pixels - convert_float16(whole)) * 0x1p31f);
  return (Positions){whole + (rest >> 31), as_uint16(rest) << 1};
}

// Where `mask` is set, `a`. It takes reals of either width.
INLINE Reals either(int16 mask, Reals a, Reals b) { return sizeof(REAL) == 4 ? to_real16(mask ? convert_float16(a) : convert_float16(b)) : to_real16(mask) < 0 ? a : b; }

// How one axis weighs its two taps. At the last pixel they move back by one, so that they are always neighbours.
typedef struct {
  Reals t;
  int16 only_first, only_second;
} Weights;

// A neighbour without weight may be NaN.
INLINE Reals between(Reals a, Reals b, Weights w) {
  return either(w.only_second, b, either(w.only_first, a, a + w.t * (b - a)));
}

// The offsets are read from memory, which is faster than taking them out of vectors.
INLINE Reals along_rows(global const IN_T* in, const volatile INDEX_T* offsets, Weights w) {
#define PAIR(lane) *(global const LoosePair*)(in + offsets[lane])
#define EIGHT_PAIRS(i) PAIR(i), PAIR(i + 1), PAIR(i + 4), PAIR(i + 5), PAIR(i + 8), PAIR(i + 9), PAIR(i + 12), PAIR(i + 13)
  // In this order, parting the pairs moves no float across the quarters of a vector.
#if !JOIN(IS_FLOAT_, IN_T)
  const Inputs a = (Inputs)(EIGHT_PAIRS(0)), b = (Inputs)(EIGHT_PAIRS(2));
#else
#undef PAIR
#define PAIR(lane) *(global const LooseBits*)(in + offsets[lane])
  const Inputs a = as_float16((ulong8)(EIGHT_PAIRS(0))), b = as_float16((ulong8)(EIGHT_PAIRS(2)));
#endif
  const Inputs left = (Inputs)(a.s02, b.s02, a.s46, b.s46, a.s8a, b.s8a, a.sce, b.sce);
  const Inputs right = (Inputs)(a.s13, b.s13, a.s57, b.s57, a.s9b, b.s9b, a.sdf, b.sdf);
  return between(to_real16(left), to_real16(right), w);
}

INLINE Outputs finished(Reals values) { return to_pixel16(OUT_IS_INTEGER && !ROUNDS ? trunc(values) : values); }

// The first taps of 16 pixels, and the weights along each axis.
typedef struct {
  union {
    Offsets all;
    INDEX_T lanes[16];
  } offsets;
  Weights weights[3];
} Taps;

// If `inner`, all taps are known to be in the input, and the positions are lifted already.
INLINE void find_taps(Places at, const Positions* positions, bool inner, Taps* taps) {
  Offsets offsets = 0;
  EACH(a, AXES) {
    const Positions tap = inner ? positions[a] : plus(positions[a], split(at.lift[a]));
    const int16 highest = max(at.last[a] - (TAPS - 1), 0);
    const int16 before = inner ? 0 : tap.whole < 0, after = inner ? 0 : tap.whole > highest;
    const int16 index = before ? 0 : after ? highest : tap.whole;
    offsets += JOIN(JOIN(convert_, INDEX_T), 16)(index) * (a == 0 ? 1 : (INDEX_T)at.stride[a]);
    const int16 bits = as_int16(tap.fraction >> 1);
    taps->weights[a].t = to_real16(bits) * (REAL)0x1p-31f;
    if (!inner) taps->weights[a].only_first = before | (bits == 0), taps->weights[a].only_second = after;
  }
  taps->offsets.all = offsets;
}

INLINE Outputs interpolate(global const IN_T* restrict in, Places at, const Taps* taps, bool inner) {
#if TAPS == 1
#define NEAREST(lane) in[taps->offsets.lanes[lane]]
#if IN_IS_INTEGER && OUT_IS_INTEGER
  return JOIN(JOIN(JOIN(convert_, OUT_T), 16), _sat)((Inputs)(LANES(NEAREST)));
#else
  return finished(to_real16((Inputs)(LANES(NEAREST))));
#endif
#else
  Weights weights[3];
  EACH(a, AXES) weights[a] = inner ? (Weights){taps->weights[a].t, convert_int16(taps->weights[a].t == 0), 0} : taps->weights[a];
  const long down = at.last[1] > 0 ? at.stride[1] : 0, back = at.last[2] > 0 ? at.stride[2] : 0;
#define ROW(first) along_rows(first, taps->offsets.lanes, weights[0])
#define PLANE(first) (AXES < 2 ? ROW(first) : between(ROW(first), ROW(first + down), weights[1]))
  return finished(AXES < 3 ? PLANE(in) : between(PLANE(in), PLANE(in + back), weights[2]));
#endif
}

// One component of the shifts of 16 pixels.
INLINE float16 shifts_along(int axis, const float16* interleaved) {
#define SHIFT(lane) ((const float*)interleaved)[lane * AXES + axis]
  return (float16)(LANES(SHIFT));
}

// Whether a whole run from this position on lies in the image, and has all its taps in the input.
INLINE bool is_inner(Places at, int axis, long first) {
  const long last = first + (RUN - 1) * at.step[axis], low = min(first, last), high = max(first, last);
  return low >= 0 && high >> 32 < at.limit[axis] && low + at.lift[axis] >= 0 && (high + at.lift[axis]) >> 32 <= at.last[axis] - (TAPS - 1);
}

// Whether all of it lies beyond one side.
INLINE bool is_outer(Places at, int axis, long first) {
  const long last = first + (RUN - 1) * at.step[axis];
  return max(first, last) < 0 || min(first, last) >> 32 >= at.limit[axis];
}

// Most runs need no care for edges. Meanwhile it asks for the pixels of the block after the next.
INLINE void sample_inner_run(global const IN_T* restrict in, Places at, const long* first, global OUT_T* restrict out) {
  Positions positions[3];
  EACH(a, AXES) positions[a] = split(first[a] + at.lift[a] + (long16)(LANES()) * at.step[a]);
  // Two short chains of steps overlap better than one long one.
  Taps taps[(RUN + 15) / 16];
  ROLLED for (int i = 0; i < RUN / 16; ++i) {
    find_taps(at, positions, true, taps + i);
    EACH(a, AXES) positions[a] = plus(positions[a], split(16 * at.step[a]));
  }
  long ahead = 0;
  EACH(a, AXES) ahead += (2 * RUN * at.step[a] >> 32) * at.stride[a];
  ROLLED for (int i = 0; i < RUN / 16; ++i) {
    ASK_FOR(in + ahead + taps[i].offsets.lanes[0]);
    ASK_FOR(in + ahead + taps[i].offsets.lanes[15] + (AXES > 1 ? at.stride[1] : 0));
    ASK_FOR(out + 16 * i + 2 * RUN);
    *(global LooseOutputs*)(out + 16 * i) = interpolate(in, at, taps + i, true);
  }
}

kernel void sample_vectors(PARAMETERS) {
  const int x = get_global_id(0) * RUN, y = get_global_id(1), z = get_global_id(2);
  if (y >= block.height || z >= block.depth) return;
  const long4 pixel = (long4)(block.x + x, block.y + y, block.z + z, 0);
  out += offset(to, pixel);
#if SHIFTED
  shifts += offset(shifted, pixel) * AXES;
#endif
  long first[3];
  const bool straight = !SHIFTED && RUN % 16 == 0 && x + RUN <= block.width;
  bool inner = straight, outer = false;
  EACH(a, AXES) {
    first[a] = position_of(at, a, x, y, z);
    inner = inner && is_inner(at, a, first[a]);
    outer = outer || is_outer(at, a, first[a]);
  }
  if (straight && outer) {
    ROLLED for (int i = 0; i < RUN; i += 16) *(global LooseOutputs*)(out + i) = outside;
    return;
  }
  if (inner) {
    sample_inner_run(in, at, first, out);
    return;
  }
  Positions next[3];
  EACH(a, AXES) next[a] = split(first[a] + (long16)(LANES()) * at.step[a]);

  for (int left = min((int)block.width - x, RUN); left > 0; left -= 16, out += 16) {
#if SHIFTED
    float16 interleaved[AXES];
    if (left >= 16) {
      EACH(b, AXES) interleaved[b] = ((global const LooseFloats*)shifts)[b];
    } else {
      float16 few[AXES] = {0};
      for (int i = 0; i < left * AXES; ++i) ((float*)few)[i] = shifts[i];
      EACH(b, AXES) interleaved[b] = few[b];
    }
    shifts += 16 * AXES;
#endif
    Positions positions[3];
    int16 inside = -1;
    EACH(a, AXES) {
      positions[a] = next[a];
      next[a] = plus(next[a], split(16 * at.step[a]));
#if SHIFTED
      float16 change = 0;
      EACH(b, AXES) change += at.push[3 * a + b] * shifts_along(b, interleaved);
      const int16 near = (change > -0x1p30f) & (change < 0x1p30f);
      positions[a] = plus(positions[a], from_pixels(near ? change : 0));
      inside &= near;
#endif
      inside &= as_uint16(positions[a].whole) < at.limit[a];
    }
    Taps taps;
    find_taps(at, positions, false, &taps);
    const Outputs values =
        JOIN(JOIN(convert_, OUT_T), 16)(inside) != (OUT_T)0 ? interpolate(in, at, &taps, false) : (Outputs)outside;
    if (left >= 16) {
      *(global LooseOutputs*)out = values;
    } else {
      const Outputs few = values;
      for (int i = 0; i < left; ++i) out[i] = ((const OUT_T*)&few)[i];
    }
  }
}
