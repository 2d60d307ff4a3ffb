// A vector of random values for the indices from `first` on.
#pragma once
#include "clvox/random.cl"
#include "expr/walk.cl"

#define RETURN_LANES(value_at_k)                                          \
  WIDE(float) values = 0;                                                 \
  for (int k = 0; k < LANES; ++k) LANE_OF(float, values, k) = value_at_k; \
  return values

static inline WIDE(float) uniform_lanes(ulong seed, long first) { RETURN_LANES(clvox_uniform(seed, first + k)); }

static inline WIDE(float) normal_lanes(ulong seed, long first) { RETURN_LANES(clvox_normal(seed, first + k)); }

static inline WIDE(float) poisson_lanes(ulong seed, long first, WIDE(float) mean) {
  RETURN_LANES(clvox_poisson(seed, first + k, LANE_OF(float, mean, k)));
}
