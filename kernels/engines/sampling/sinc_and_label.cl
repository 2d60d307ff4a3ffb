// Two more forms of interpolate(), for sampling.cl.

#if VOTES

// Each of the pixels around has its weight in linear interpolation, and those of one value add theirs up.
INLINE void interpolate(global const IN_T* restrict in, Places at, long x, long y, long z, bool clamps,
                        OUT_T* values) {
  const REAL tx = fraction(x), ty = fraction(y), tz = fraction(z);
  EACH_COMPONENT(c) {
    IN_T labels[1 << AXES];
    REAL weights[1 << AXES];
    bool alike = true;
    EACH(i, 1 << AXES) {
      labels[i] = in[TAP(0, whole_part(x) + i % 2) + TAP(1, whole_part(y) + i / 2 % 2) + TAP(2, whole_part(z) + i / 4) + c];
      weights[i] = (i % 2 ? tx : 1 - tx) * (AXES < 2 ? 1 : i / 2 % 2 ? ty : 1 - ty) * (AXES < 3 ? 1 : i / 4 ? tz : 1 - tz);
      alike &= labels[i] == labels[0];
    }
    IN_T best = labels[0];
    REAL most = 0;
    if (!alike) EACH(i, 1 << AXES) {
      REAL weight = 0;
      EACH(j, 1 << AXES) weight += labels[j] == labels[i] ? weights[j] : 0;
      if (weight > most || (weight == most && labels[i] < best)) most = weight, best = labels[i];
    }
#if IN_IS_INTEGER && OUT_IS_INTEGER
    values[c] = JOIN(JOIN(convert_, OUT_T), _sat)(best);
#else
    values[c] = finished(to_real(best));
#endif
  }
}

#else

// The weight of tap i is sinc(d) sinc(d / 3), where d = t + 2 - i. All share the factor sin(pi t) but for its sign, and
// that drops out as they are scaled to a sum of 1.
INLINE void lanczos_weights(REAL t, REAL* weights) {
  REAL sum = 0;
  EACH(i, 6) {
    const REAL d = t + (2 - i);
    weights[i] = t == 0 ? (REAL)(i == 2) : t == 1 ? (REAL)(i == 3) : sinpi(d / 3) / (i % 2 ? -d * d : d * d);
    sum += weights[i];
  }
  EACH(i, 6) weights[i] /= sum;
}

// A pixel without weight may be NaN.
inline REAL weighted(REAL weight, REAL value) { return weight != 0 ? weight * value : 0; }

INLINE void interpolate(global const IN_T* restrict in, Places at, long x, long y, long z, bool clamps,
                        OUT_T* values) {
  REAL wx[6], wy[6], wz[6];
  lanczos_weights(fraction(x), wx);
  lanczos_weights(AXES > 1 ? fraction(y) : 0, wy);
  lanczos_weights(AXES > 2 ? fraction(z) : 0, wz);
  EACH_COMPONENT(c) {
    REAL sum = 0;
    _Pragma("nounroll") for (int k = 0; k < (AXES > 2 ? 6 : 1); ++k) {
      REAL plane = 0, along_z = 1;
      EACH(j, AXES > 1 ? 6 : 1) {
        global const IN_T* row = in + (TAP(1, whole_part(y) + j) + TAP(2, whole_part(z) + k) + c);
        REAL line = 0;
        EACH(i, 6) line += weighted(wx[i], to_real(row[TAP(0, whole_part(x) + i)]));
        plane += weighted(AXES > 1 ? wy[j] : 1, line);
      }
      if (AXES > 2) EACH(i, 6) along_z = i == k ? wz[i] : along_z;  // An index would put the array in memory.
      sum += weighted(along_z, plane);
    }
    values[c] = finished(sum);
  }
}

#endif
