// Turns a number's bits into an unsigned integer that is ordered as the numbers are, and back. `top` is the sign bit, and
// the result needs a cast to the bits' type. Both languages include this file.
#pragma once

#define ORDERED_BITS(bits, top, is_real, is_signed) \
  ((is_real) && (bits) >= (top) ? ~(bits) : (is_signed) ? (bits) ^ (top) : (bits))
#define UNORDERED_BITS(key, top, is_real, is_signed) \
  ((is_real) && (key) < (top) ? ~(key) : (is_signed) ? (key) ^ (top) : (key))
