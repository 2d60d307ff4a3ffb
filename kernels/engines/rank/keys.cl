// Pixels are ranked by keys: unsigned integers that are in the same order, and have no NaN.
//
// Macros: IN_T; KEY_T, the unsigned type of its size; BITS, that size; IS_SIGNED; IS_FLOATING.
#pragma once

#include "common/macros.cl"

#define TOP_BIT (KEY_T)((KEY_T)1 << (BITS - 1))
#define FLIP(type, negative) (!IS_FLOATING ? (type)(KEY_T)(IS_SIGNED ? TOP_BIT : 0) : (negative) ? (type)(KEY_T)-1 : (type)TOP_BIT)

// `type` is KEY_T or a vector of it.
#define KEYS_OF(type, pixels) (type)(JOIN(as_, type)(pixels) ^ FLIP(type, JOIN(as_, type)(pixels) >= TOP_BIT))
#define BITS_OF(type, keys) (type)((keys) ^ FLIP(type, (keys) < TOP_BIT))

INLINE KEY_T key_of(IN_T pixel) { return KEYS_OF(KEY_T, pixel); }
INLINE IN_T pixel_of(KEY_T key) { return JOIN(as_, IN_T)(BITS_OF(KEY_T, key)); }
