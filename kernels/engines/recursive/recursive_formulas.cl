// What a filter makes of its terms at one pixel. Macros: those of recursive_core.cl, and AXES: those of the image if
// the formula takes eigenvalues, else 0.
#pragma once
#include "engines/recursive/structs.h"
#include "engines/recursive/recursive_core.cl"

// They mirror Combination in src/engines/recursive/recursive.hpp, which says what the numbers are.
#define EACH 0
#define LINEAR 1
#define MAGNITUDE 2
#define UNSHARP 3
#define EIGENVALUES 4
#define OBJECTNESS 5

#if LANES == 1
#define OVER_RECIPE UNROLL
#define RESULT_SPACE private
#else
#define OVER_RECIPE ROLLED
#define RESULT_SPACE local
#endif

#if AXES > 0
#define ENTRIES (AXES * (AXES + 1) / 2)

// A symmetric 3 x 3 matrix is its upper triangle, row by row.
INLINE Reals sum_of_squares(const Reals* m) {
  return m[0] * m[0] + m[3] * m[3] + m[5] * m[5] + 2 * (m[1] * m[1] + m[2] * m[2] + m[4] * m[4]);
}

// Of a matrix whose trace is 0 and whose sum of squares is 6, in ascending order. The cubic's roots lose half their
// digits where two meet, as they do in every tube. So only the one that lies apart comes from the cubic. Taking it out
// leaves a matrix with the eigenvalues 0 and plus or minus half the gap between the others, and its norm gives that.
INLINE void standard_eigenvalues(const Reals* m, Reals* e) {
  const Reals determinant = m[0] * (m[3] * m[5] - m[4] * m[4]) + m[1] * (m[2] * m[4] - m[1] * m[5]) +
                            m[2] * (m[1] * m[4] - m[2] * m[3]);
  // The root of t³ - 3 t = d between √3 and 2: a parabola is within 0.002 of it, and Newton's steps square that.
  const Reals d = fabs(determinant);
  Reals t = (REAL)1.7320508f + d * ((REAL)0.16f - (REAL)0.013f * d);
  UNROLL for (int i = 0; i < (sizeof(REAL) == 4 ? 2 : 3); ++i) t = (2 * t * t * t + d) / (3 * t * t - 3);
  const Reals apart = determinant < (REAL)0 ? -t : t, middle = (REAL)-0.5f * apart;

  // The projector onto its eigenvector is (m² + apart m + t² - 3) / (3 t² - 3).
  Reals square[6];
  square[0] = m[0] * m[0] + m[1] * m[1] + m[2] * m[2], square[1] = m[0] * m[1] + m[1] * m[3] + m[2] * m[4];
  square[2] = m[0] * m[2] + m[1] * m[4] + m[2] * m[5], square[3] = m[1] * m[1] + m[3] * m[3] + m[4] * m[4];
  square[4] = m[1] * m[2] + m[3] * m[4] + m[4] * m[5], square[5] = m[2] * m[2] + m[4] * m[4] + m[5] * m[5];
  const Reals weight = middle / (t * t - 1), shift = weight * (t * t - 3) - middle;
  Reals rest[6];
  UNROLL for (int k = 0; k < 6; ++k) rest[k] = m[k] + weight * (square[k] + apart * m[k]);
  rest[0] += shift, rest[3] += shift, rest[5] += shift;
  const Reals half_gap = sqrt((REAL)0.5f * sum_of_squares(rest));

  e[0] = determinant < (REAL)0 ? apart : middle - half_gap;
  e[1] = determinant < (REAL)0 ? middle - half_gap : middle + half_gap;
  e[2] = determinant < (REAL)0 ? middle + half_gap : apart;
}

INLINE void order_by_magnitude(Reals* e, int k) {
  const Reals first = e[k], second = e[k + 1];
  e[k] = fabs(second) < fabs(first) ? second : first;
  e[k + 1] = fabs(second) < fabs(first) ? first : second;
}

INLINE void eigenvalues(const Reals* h, bool by_magnitude, Reals* e) {
  // Scaled to about 1, no square overflows or vanishes.
  Reals size = (Reals)FLT_MIN, m[ENTRIES];
  UNROLL for (int k = 0; k < ENTRIES; ++k) size += fabs(h[k]);
  const Reals shrink = 1 / size;
  UNROLL for (int k = 0; k < ENTRIES; ++k) m[k] = h[k] * shrink;
#if AXES == 1
  e[0] = h[0];
#elif AXES == 2
  const Reals mean = (REAL)0.5f * (m[0] + m[2]), lean = (REAL)0.5f * (m[0] - m[2]);
  const Reals half_gap = sqrt(lean * lean + m[1] * m[1]);
  e[0] = (mean - half_gap) * size, e[1] = (mean + half_gap) * size;
#else
  const Reals mean = (m[0] + m[3] + m[5]) * ((REAL)1 / 3);
  m[0] -= mean, m[3] -= mean, m[5] = -m[0] - m[3];
  const Reals variance = sum_of_squares(m) * ((REAL)1 / 6), standardise = rsqrt(variance + (REAL)1e-36f);
  UNROLL for (int k = 0; k < 6; ++k) m[k] *= standardise;
  standard_eigenvalues(m, e);
  UNROLL for (int k = 0; k < 3; ++k) e[k] = (mean + variance * standardise * e[k]) * size;
#endif
  if (by_magnitude) {
    UNROLL for (int k = 0; k + 1 < AXES; ++k) order_by_magnitude(e, k);
    if (AXES == 3) order_by_magnitude(e, 0);
  }
}

// 1 - exp(-x). The difference would lose the digits of a small x, and expm1() is slow on CPUs.
INLINE Reals saturation(Reals x) {
  if (sizeof(REAL) == 8) return -expm1(-x);
  const Reals series = x * (1 - x * (0.5f - x * (1.0f / 6 - x * (1.0f / 24 - x * (1.0f / 120)))));
  return x < (REAL)0.125f ? series : 1 - exp(-x);
}

INLINE Reals objectness(const Reals* e, global const REAL* numbers) {
  Reals a[AXES], norm = (Reals)0, across = (Reals)0, along = (Reals)0;
  const int dimension = numbers[0];
  UNROLL for (int k = 0; k < AXES; ++k) a[k] = fabs(e[k]), norm += (a[k] * numbers[3]) * (a[k] * numbers[3]);
  // The square of one magnitude over the geometric mean of the larger ones, and 0 for 0 / 0.
  UNROLL for (int k = 0; k + 1 < AXES; ++k) {
    const Reals ratio = a[k + 1] == (REAL)0 ? (Reals)0 : (a[k] / a[k + 1]) * (a[k] / a[AXES - 1]);
    if (k == dimension) across = ratio;
    if (k == dimension - 1) along = ratio;
  }
  Reals measure = exp(-numbers[2] * along);
  if (numbers[1] != 0 && dimension < AXES - 1) measure *= saturation(numbers[1] * across);
  if (numbers[3] != 0) measure *= saturation(norm);
  if (numbers[5] != 0) measure *= a[AXES - 1];
  UNROLL for (int k = 0; k < AXES; ++k) {
    if (k >= dimension) measure = numbers[4] * e[k] >= (REAL)0 ? (Reals)0 : measure;
  }
  return measure;
}
#endif

// The terms are `pitch` apart. For UNSHARP the last is the pixel of the original image. EACH needs no call.
INLINE void combine(FormulaSpec r, local const Reals* term, int pitch, global const REAL* numbers,
                    RESULT_SPACE Reals* result) {
#if AXES > 0
  Reals h[ENTRIES], e[AXES];
  UNROLL for (int k = 0; k < ENTRIES; ++k) h[k] = term[k * pitch];
  eigenvalues(h, r.formula == OBJECTNESS || numbers[0] != 0, e);
  if (r.formula == OBJECTNESS) {
    result[0] = objectness(e, numbers);
  } else {
    UNROLL for (int k = 0; k < AXES; ++k) result[k] = e[k];
  }
#else
  if (r.formula == UNSHARP) {
    const Reals detail = term[pitch] - term[0], threshold = (Reals)numbers[1];
    const Reals ignored = detail > threshold ? threshold : detail < -threshold ? -threshold : detail;
    result[0] = numbers[0] * (detail - ignored) + term[pitch];
    return;
  }
  OVER_RECIPE for (int c = 0; c < r.components; ++c) {
    Reals sum = (Reals)0;
    OVER_RECIPE for (int k = 0; k < r.terms; ++k) {
      const Reals value = term[k * pitch];
      sum += (r.formula == MAGNITUDE ? value : (Reals)numbers[c * r.terms + k]) * value;
    }
    result[c] = r.formula == MAGNITUDE ? sqrt(sum) : sum;
  }
#endif
}
