// Macros: those of neighbourhood.cl.
#include "engines/neighbourhood/neighbourhood.cl"

INLINE Reals value_at(Near near, int4 p) { return at(near, p.x, p.y, p.z); }
INLINE REAL along(JOIN(REAL, 4) scale, int axis) { return axis == 0 ? scale.x : axis == 1 ? scale.y : scale.z; }

INLINE Reals slope_at(Near near, int4 p, int axis, JOIN(REAL, 4) scale) {
  return (value_at(near, p + UNIT(axis)) - value_at(near, p - UNIT(axis))) * (along(scale, axis) / 2);
}

// The second derivative along the gradient.
INLINE Reals bend_at(Near near, int4 p, JOIN(REAL, 4) scale) {
  Reals slopes[AXES], squares = 0, sum = 0;
  EACH_AXIS(a) slopes[a] = slope_at(near, p, a, scale), squares += slopes[a] * slopes[a];
  const Reals inverse = squares > 0 ? 1 / squares : (Reals)0, own = value_at(near, p);
  EACH_AXIS(a) {
    const Reals second = (value_at(near, p + UNIT(a)) - own) + (value_at(near, p - UNIT(a)) - own);
    sum += slopes[a] * slopes[a] * inverse * second * (along(scale, a) * along(scale, a));
    UNROLL for (int b = 0; b < a; ++b) {
      const Reals mixed = slope_at(near, p + UNIT(b), a, scale) - slope_at(near, p - UNIT(b), a, scale);
      sum += slopes[a] * slopes[b] * inverse * mixed * along(scale, b);
    }
  }
  return sum;
}

// The gradient's magnitude where that second derivative falls through 0, and elsewhere 0. Of the two pixels beside a
// crossing, the one nearer to it has the edge. `scale` is one over the spacing.
kernel GROUP void edge_strength(NEIGHBOURHOOD, JOIN(REAL, 4) scale) {
  EACH_PIXEL(near) {
    const Reals own = bend_at(near, (int4)0, scale), size = own < 0 ? -own : own;
    Reals squares = 0, change = 0, crossing = 0;
    _Pragma("nounroll") for (int i = 0; i < 2 * AXES; ++i) {
      const int axis = i / 2, side = i % 2 * 2 - 1;
      const Reals slope = slope_at(near, (int4)0, axis, scale), other = bend_at(near, side * UNIT(axis), scale);
      const Reals other_size = other < 0 ? -other : other;
      squares += slope * slope;
      change += other * slope * (side * along(scale, axis));
      crossing = ((own < 0) != (other < 0) | (own == 0) != (other == 0)) & (side > 0 ? size <= other_size : size < other_size)
                     ? (Reals)1
                     : crossing;
    }
    put(near, 0, to_outputs((change <= 0) & (crossing > 0) ? sqrt(squares / 2) : (Reals)0));
  }
}
