// One pass of a radix selection: counts the next digit of the keys that begin with one of two prefixes.
//
// Macros: IN_T; BITS_T, the unsigned type of its size; IS_SIGNED; MASK_T and HAS_MASK; ITEMS; DIGIT, the most bits.
#include "common/finite.cl"
#include "common/ordered.h"
#include "engines/reduction/reduction.cl"

#define TOP (BITS_T)((BITS_T)1 << (8 * sizeof(BITS_T) - 1))

// Keys are ordered as the values are.
inline BITS_T key_of(IN_T value) {
  const BITS_T bits = JOIN(as_, BITS_T)(value);
  return ORDERED_BITS(bits, TOP, IS_REAL(IN_T), IS_SIGNED);
}

kernel void clear_digits(global uint* out) {
  if (get_global_id(0) < 2 << DIGIT) out[get_global_id(0)] = 0;
}

// The digit is `width` bits from bit `shift` up. The counts of the second prefix follow those of the first.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void count_digits(global const IN_T* restrict in,
                                                                            global const MASK_T* restrict mask,
                                                                            long skipped, long count, ulong first,
                                                                            ulong second, int shift, int width,
                                                                            global uint* out) {
  local uint counts[2 << DIGIT];
  for (int i = get_local_id(0); i < 2 << DIGIT; i += ITEMS) counts[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  long i = skipped + first_value(count);
  const long end = skipped + end_value(count);
  // In the first pass every key has the one prefix. A CPU counts in both tables in turn, so as not to wait for a counter.
  for (; ITEMS == 1 && shift + width == 8 * sizeof(BITS_T) && i + 4 <= end; i += 4) {
    UNROLL for (int k = 0; k < 4; ++k) {
      const IN_T value = in[i + k];
      const uint digit = key_of(value) >> (sizeof(BITS_T) == 1 ? 0 : 8 * sizeof(BITS_T) - DIGIT);
      counts[(k % 2 << DIGIT) + digit] += (value == value) & (!HAS_MASK || mask[i + k] != 0);
    }
  }
  for (; i < end; i += VALUE_STEP) {
#if ITEMS == 1
    // After the first pass few values have the prefixes, so a CPU looks at many at once.
    if (i % 32 == 0 && i + 32 <= end) {
      int found = 0;
      for (int k = 0; k < 32; ++k) {
        const BITS_T begins = key_of(in[i + k]) >> shift >> width;
        found |= (begins == (BITS_T)first) | (begins == (BITS_T)second);
      }
      if (!found) {
        i += 31;
        continue;
      }
    }
#endif
    const IN_T value = in[i];
    const BITS_T key = key_of(value) >> shift, prefix = key >> width;
    if (((prefix != (BITS_T)first) & (prefix != (BITS_T)second)) || value != value || (HAS_MASK && mask[i] == 0)) continue;
    local uint* place = counts + (prefix != (BITS_T)first) * (1 << DIGIT) + (key & ((1 << width) - 1));
#if ITEMS == 1
    ++*place;
#else
    atomic_inc(place);
#endif
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_local_id(0); i < 2 << DIGIT; i += ITEMS) {
    if (counts[i] != 0) atomic_add(out + i, counts[i]);
  }
}
