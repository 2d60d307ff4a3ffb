// A running sum of counts. They are followed by further levels, each a 32nd as long as the one before, in which a count
// is the total of 32. run_sums() in src/engines/labels/running_sum.hpp goes through the levels.
#pragma once
#include "engines/labels/batch.cl"

// An item turns 32 counts of the level at `start` into the sums of those of them that come before, which nobody needs
// where the count is 0. If the level is `of_bits`, a count is that of the bits in a word's lower half.
kernel void sum_level(Batch batch, global uint* restrict sums, global uint* restrict total, uint start, uint length,
                      int of_bits) {
  FOR_EACH_ITEM(item) {
    uint sum = 0;
    for (uint i = start + item * 32; i < start + min(item * 32 + 32, length); ++i) {
      const uint count = of_bits ? popcount(sums[i] & 0xffff) : sums[i];
      if (count > 0) sums[i] = sum;
      sum += count;
    }
    if (length > 32) sums[start + length + item] = sum;
    else *total = sum;
  }
}

// The sum of all counts before one that is not 0.
inline uint sum_before(global const uint* sums, uint length, uint i) {
  uint sum = sums[i];
  for (; length > 32; length = (length + 31) / 32) sum += (sums += length)[i /= 32];
  return sum;
}
