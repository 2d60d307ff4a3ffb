// One step of each diffusion. Macros: those of neighbourhood.cl, and the name of the kernel that is wanted, in capitals.
#include "common/neighbourhood.cl"
#include "common/falloff.cl"
#include "filters/differences.cl"

#define SQUARE(x) ((x) * (x))

#if defined(MEAN_GRADIENT) || defined(EDGE_EXPONENT)

// For the first work-item.
INLINE REAL group_sum(REAL mine, local REAL* all) {
  const int item = get_local_id(0);
  for (int others = ITEMS / 2; others > 0; others /= 2) {
    if (item >= others && item < 2 * others) all[item] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < others) mine += all[item + others];
  }
  return mine;
}

#endif
#if defined(MEAN_GRADIENT)

// Writes each block's part of the mean squared gradient. `scale` includes the root of 1 / pixels.
kernel GROUP void mean_gradient(NEIGHBOURHOOD, Scales scale) {
  Reals sums = 0;
  EACH_PIXEL(near) {
#if LANES == 1
    if (lanes_inside(near)) sums += gradient_squared(near, scale);
#else
    sums += (Reals)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) < (REAL)lanes_inside(near)
                ? gradient_squared(near, scale)
                : (Reals)0;
#endif
  }
  REAL sum = 0;
  for (int lane = 0; lane < LANES; ++lane) sum += ((const REAL*)&sums)[lane];
  local REAL all[ITEMS];
  sum = group_sum(sum, all);
  if (get_local_id(0) == 0) out[blocks.first + get_group_id(0)] = sum;
}

#elif defined(EDGE_EXPONENT)

// One group adds up the parts, and gives the e that makes the conductance 2^(e * gradient^2).
kernel GROUP void edge_exponent(global const REAL* parts, long count, REAL factor, global REAL* exponent) {
  REAL sum = 0, rest = 0;
  for (long i = get_local_id(0); i < count; i += ITEMS) {
    const REAL term = parts[i] + rest, grown = sum + term;
    rest = term - (grown - sum), sum = grown;
  }
  local REAL all[ITEMS];
  sum = group_sum(sum, all);
  if (get_local_id(0) == 0) *exponent = factor / sum;
}

#elif defined(CURVATURE_FLOW)

kernel GROUP void curvature_flow(NEIGHBOURHOOD, Scales scale, Scales time) {
  EACH_PIXEL(near) {
    const Reals length = gradient_squared(near, scale), inverse = 1 / length;
    Reals change = 0;
    EACH_AXIS(i) {
      // Divided first, since the cube of a gradient may overflow.
      const Reals share = central(near, i, scale) * inverse;
      EACH_AXIS(j) {
        if (j != i) change += share * central(near, i, scale) * second(near, j, scale);
        if (j > i) {
          const Reals mixed = central(moved(near, UNIT(j)), i, scale) - central(moved(near, -UNIT(j)), i, scale);
          change -= share * central(near, j, scale) * mixed * ALONG(scale, j);
        }
      }
    }
    put(near, 0, to_outputs(at(near, 0, 0, 0) + (length < 1e-9f ? (Reals)0 : time.x * change)));
  }
}

#else

// What flows across the face between a pixel and the next along an axis.
INLINE Reals flux(Near near, int axis, Scales scale, REAL exponent) {
  const Reals across = forward(near, axis, scale);
  Reals length = SQUARE(across);
  EACH_AXIS(j) {
    if (j != axis) length += 0.25f * SQUARE(central(near, j, scale) + central(moved(near, UNIT(axis)), j, scale));
  }
#ifdef CURVATURE_DIFFUSION
  return across * falloff(length * exponent) * rsqrt(length + 1e-10f);
#else
  return across * falloff(length * exponent);
#endif
}

INLINE Reals diffused(Near near, Scales scale, REAL time, REAL exponent) {
  Reals speed = 0;
  EACH_AXIS(axis) speed += flux(near, axis, scale, exponent) - flux(moved(near, -UNIT(axis)), axis, scale, exponent);
#ifdef CURVATURE_DIFFUSION
  // The gradient's length, from the differences that lie upwind.
  const Reals sign = speed > 0 ? (Reals)1 : (Reals)-1;
  Reals upwind = 0;
  EACH_AXIS(axis) {
    const Reals ahead = sign * forward(near, axis, scale), behind = sign * backward(near, axis, scale);
    upwind += (ahead > 0 ? SQUARE(ahead) : (Reals)0) + (behind < 0 ? SQUARE(behind) : (Reals)0);
  }
  speed *= sqrt(upwind);
#endif
  // With no gradient or no conductance the exponent is infinite, and nothing flows.
  return isinf(exponent) ? at(near, 0, 0, 0) : at(near, 0, 0, 0) + time * speed;
}

#ifdef CURVATURE_DIFFUSION
kernel GROUP void curvature_diffusion(NEIGHBOURHOOD, Scales scale, Scales time, global const REAL* restrict exponent) {
#else
kernel GROUP void gradient_diffusion(NEIGHBOURHOOD, Scales scale, Scales time, global const REAL* restrict exponent) {
#endif
  EACH_PIXEL(near) put(near, 0, to_outputs(diffused(near, scale, time.x, *exponent)));
}

#endif
