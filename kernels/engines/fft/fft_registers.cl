// Fourier transforms of up to 16 values in a work-item's registers. Lengths are constants where these functions are
// called, so the loops and the roots are worked out by the compiler. Macros: REAL.
#pragma once

#include "common/macros.cl"

#define MOST_RADIX 16

typedef JOIN(REAL, 2) Complex;

INLINE Complex times(Complex a, Complex b) { return (Complex)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
INLINE Complex conjugate(Complex a) { return (Complex)(a.x, -a.y); }

// a * (-i)^quarters
INLINE Complex quarter_turns(Complex a, int quarters) {
  const Complex once = quarters % 2 == 0 ? a : (Complex)(a.y, -a.x);
  return quarters % 4 < 2 ? once : -once;
}

// exp(-2 pi i k / n), by Taylor's series about the nearest quarter turn. Not every compiler folds sin() and cos().
INLINE Complex unit_root(int k, int n) {
  const int quarters = (8 * k + n) / (2 * n);
  const REAL half_pi = (REAL)0x1.921fb4p0f + (REAL)0x1.4442d0p-24f + (REAL)0x1.846988p-48f;
  const REAL angle = half_pi * (4 * k - quarters * n) / n;
  REAL cosine = 1, sine = 1;
  UNROLL for (int i = 16; i > 0; i -= 2) {
    cosine = 1 - angle * angle * cosine / (i * (i - 1));
    sine = 1 - angle * angle * sine / (i * (i + 1));
  }
  return quarter_turns((Complex)(cosine, -angle * sine), quarters);
}

// Bins k and length - k of a transform of odd length, if there are such.
INLINE void odd_bins(Complex* x, int stride, int length, int k, Complex first, const Complex* sums, const Complex* differences) {
  if (k > length / 2) return;
  Complex even = first + unit_root(k, length).x * sums[1], odd = unit_root(k, length).y * differences[1];
  UNROLL for (int q = 2; q <= length / 2; ++q) {
    const Complex root = unit_root(k * q % length, length);
    even += root.x * sums[q], odd += root.y * differences[q];
  }
  x[k * stride] = even - quarter_turns(odd, 1), x[(length - k) * stride] = even + quarter_turns(odd, 1);
}

// Transforms x[0], x[stride], ... for a length of 1, 2, 4 or an odd one up to 13.
INLINE void short_dft(Complex* x, int stride, int length) {
  if (length == 2) {
    const Complex sum = x[0] + x[stride];
    x[stride] = x[0] - x[stride], x[0] = sum;
  } else if (length == 4) {
    const Complex a = x[0] + x[2 * stride], b = x[0] - x[2 * stride];
    const Complex c = x[stride] + x[3 * stride], d = quarter_turns(x[stride] - x[3 * stride], 1);
    x[0] = a + c, x[stride] = b + d, x[2 * stride] = a - c, x[3 * stride] = b - d;
  } else {
    // Inputs q and length - q meet conjugate roots, so their sum needs only cosines and their difference only sines.
    Complex sums[MOST_RADIX / 2], differences[MOST_RADIX / 2];
    const Complex first = x[0];
    UNROLL for (int q = 1; q <= length / 2; ++q) {
      sums[q] = x[q * stride] + x[(length - q) * stride], differences[q] = x[q * stride] - x[(length - q) * stride];
      x[0] += sums[q];
    }
    // Written out, since Mesa would not unroll a loop with such a body.
#define BINS(k) odd_bins(x, stride, length, k, first, sums, differences)
    BINS(1), BINS(2), BINS(3), BINS(4), BINS(5), BINS(6);
  }
}

INLINE void dft(Complex* x, int length) {
  const int rows = length % 4 == 0 ? 4 : length % 2 == 0 ? 2 : length % 3 == 0 ? 3 : 1, columns = length / rows;
  Complex y[MOST_RADIX];
  UNROLL for (int column = 0; column < columns; ++column) short_dft(x + column, columns, rows);
  UNROLL for (int i = 0; i < length; ++i) {
    const int k = i / columns * (i % columns);
    y[i] = 4 * k % length == 0 ? quarter_turns(x[i], 4 * k / length) : times(x[i], unit_root(k, length));
  }
  UNROLL for (int row = 0; row < rows; ++row) short_dft(y + row * columns, 1, columns);
  UNROLL for (int k = 0; k < length; ++k) x[k] = y[k % rows * columns + k / rows];
}

// It does not divide by the length.
INLINE void inverse_dft(Complex* x, int length) {
  UNROLL for (int i = 0; i < length; ++i) x[i] = x[i].yx;
  dft(x, length);
  UNROLL for (int i = 0; i < length; ++i) x[i] = x[i].yx;
}
