// What the device gathers for each label. Numbers of several words begin with the lowest. Both languages include this file.
#pragma once

#include "common/structs.h"

#ifndef __cplusplus
#define cl_ulong ulong
#endif

BEGIN_STRUCTS

typedef struct {
  cl_ulong key;  // As key_of() gives it.
  cl_uint size;
  ARRAY(cl_uint, first, 3);
  ARRAY(cl_uint, last, 3);
  ARRAY(cl_uint, index_sums, 6);  // Two words for each axis.
  cl_uint unused;
} PlaceRecord;

typedef struct {
  ARRAY(cl_uint, least, 2);  // The extremes are as ordered() gives them.
  ARRAY(cl_uint, greatest, 2);
  cl_uint nans;
  ARRAY(cl_uint, sum, 3);
  ARRAY(cl_uint, squares, 4);
  cl_long base;  // A value counts as the whole number value * 2^exponent - base, which is below 2^48.
  int exponent, is_finite;
} ValueRecord;

// The search for the value of one rank among a label's. It is the one of that `rank` among those that ordered() takes
// to at least `low`, and less than 2^`bits` of its steps further.
typedef struct {
  cl_ulong low;
  cl_uint rank;
  int bits;
} RankSearch;

// One pass of those searches, which counts the next digit of the values that are left.
typedef struct {
  cl_uint counters, copies;  // There is a counter for each row, search and digit, and there are copies of them all.
  int searches;              // Of each row.
  int bits;                  // Of a digit.
} DigitPass;

// How to read a key, or what ordered() gives.
enum NumberKind { unsigned_number, signed_number, float_number, double_number };

// The rank at or below a percentile of `count` values. The `share` counts 2^63 as the whole.
#define RANK_OF(share, count) ((((share) >> 32) * ((count) - 1) + (((share) & 0xffffffff) * ((count) - 1) >> 32)) >> 31)

END_STRUCTS
