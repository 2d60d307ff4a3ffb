// Macros: those of neighbourhood.cl.
#include "engines/neighbourhood/neighbourhood.cl"
#include "common/differences.cl"

// A GPU would run out of registers for all sides at once.
#if LANES > 1
#define EACH_SIDE UNROLL
#else
#define EACH_SIDE _Pragma("nounroll")
#endif

// The second derivative along the gradient.
INLINE Reals bend_at(Near near, Scales scale) {
  const Reals squares = gradient_squared(near, scale), inverse = squares > 0 ? 1 / squares : (Reals)0;
  Reals sum = 0;
  EACH_AXIS(a) {
    const Reals slope = central(near, a, scale);
    sum += slope * slope * inverse * second(near, a, scale);
    UNROLL for (int b = 0; b < a; ++b) {
      const Reals mixed = central(moved(near, UNIT(b)), a, scale) - central(moved(near, -UNIT(b)), a, scale);
      sum += slope * central(near, b, scale) * inverse * mixed * ALONG(scale, b);
    }
  }
  return sum;
}

// The gradient's magnitude where that second derivative falls through 0, and elsewhere 0. Of the two pixels beside a
// crossing, the one nearer to it has the edge. `scale` is one over the spacing.
kernel GROUP void edge_strength(NEIGHBOURHOOD, Scales scale) {
  EACH_PIXEL(near) {
    const Reals own = bend_at(near, scale), size = own < 0 ? -own : own;
    Reals squares = 0, change = 0, crossing = 0;
    EACH_SIDE for (int i = 0; i < 2 * AXES; ++i) {
      const int axis = i / 2, side = i % 2 * 2 - 1;
      const Reals slope = central(near, axis, scale), other = bend_at(moved(near, side * UNIT(axis)), scale);
      const Reals other_size = other < 0 ? -other : other;
      squares += slope * slope;
      change += other * slope * (side * ALONG(scale, axis));
      crossing = (((own < 0) != (other < 0)) | ((own == 0) != (other == 0))) & (side > 0 ? size <= other_size : size < other_size)
                     ? (Reals)1
                     : crossing;
    }
    put(near, 0, to_outputs((change <= 0) & (crossing > 0) ? sqrt(squares / 2) : (Reals)0));
  }
}
