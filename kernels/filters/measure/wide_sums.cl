// Atomic sums of several words, which begin with the lowest.
#pragma once
#include "engines/labels/batch.cl"

// Whoever makes a word wrap round carries the one.
inline void add_wide(volatile global uint* words, int count, ulong low, ulong high) {
  ulong carry = 0;
  UNROLL_INNER for (int i = 0; i < count; ++i) {
    carry += (uint)((i < 2 ? low : high) >> i % 2 * 32);
    const uint part = carry;
    carry >>= 32;
    if (part != 0) carry += atomic_add(words + i, part) > ~part;
  }
}
