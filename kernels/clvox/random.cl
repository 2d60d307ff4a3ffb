// Random numbers that are a function of a seed and an index, and so do not depend on the launch:
//
//   uint4 clvox_philox(uint4 counter, uint2 key)              Philox 4x32-10
//   float clvox_uniform(ulong seed, ulong index)              from 0 up to but without 1
//   float clvox_normal(ulong seed, ulong index)               mean 0, variance 1
//   float clvox_poisson(ulong seed, ulong index, float mean)  a count; NaN if the mean is negative or NaN
//
// They are the values of random_uniform() and its kin in <clvox/expr/random.hpp>. The other names here are private.
// src/expr/random.cpp does the same steps on the host.
#pragma once

static inline uint4 clvox_philox(uint4 counter, uint2 key) {
#pragma unroll
  for (int turn = 0; turn < 10; ++turn) {
    const ulong low = (ulong)counter.x * 0xD2511F53u;
    const ulong high = (ulong)counter.z * 0xCD9E8D57u;
    counter = (uint4)((uint)(high >> 32) ^ counter.y ^ key.x, (uint)high, (uint)(low >> 32) ^ counter.w ^ key.y,
                      (uint)low);
    key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
  }
  return counter;
}

// Each distribution has a stream of its own, and numbers the blocks that it draws for one index.
static inline uint4 clvox_random_block(ulong seed, ulong index, uint block, uint stream) {
  return clvox_philox((uint4)((uint)index, (uint)(index >> 32), block, stream),
                      (uint2)((uint)seed, (uint)(seed >> 32)));
}

// Above 0 and up to 1, with all 32 bits of resolution near 0.
static inline float clvox_positive_fraction(uint bits) { return ((float)bits + 0.5f) * 0x1p-32f; }

static inline float clvox_uniform(ulong seed, ulong index) {
  return (float)(clvox_random_block(seed, index, 0, 0).x >> 8) * 0x1p-24f;
}

// Box and Muller's transform.
static inline float clvox_normal(ulong seed, ulong index) {
  const uint4 bits = clvox_random_block(seed, index, 0, 1);
  return sqrt(-2 * log(clvox_positive_fraction(bits.x))) * cospi((float)(bits.y >> 8) * 0x1p-23f);
}

// Counts the arrivals of a process of rate 1 before the time `mean`. Short gaps keep their precision, so tiny means
// are right, which they are not when a product of fractions is compared with exp(-mean).
static inline float clvox_poisson_small(ulong seed, ulong index, float mean) {
  float time = 0;
  uint4 bits = 0;
  uint count = 0;
  for (; count < 64; ++count) {
    bits = count % 4 == 0 ? clvox_random_block(seed, index, count / 4, 2) : bits.yzwx;
    time -= log1p(-clvox_positive_fraction(bits.x));
    if (time >= mean) break;
  }
  return (float)count;
}

// The logarithm of the probability of the count k = mean + excess. The terms of k log(mean) - mean - log(k!) would
// cancel to nothing in float, so Stirling's series is put in and the large ones are cancelled on paper.
static inline float clvox_poisson_log_mass(float k, float mean, float excess) {
#pragma OPENCL FP_CONTRACT OFF
  if (k == 0) return -mean;
  const float v = excess / (k + mean);
  const float w = v * v;
  const float deviance = w < 0.01f ? v * (excess + k * w * (2.0f / 3 + w * (2.0f / 5 + w * (2.0f / 7))))
                                   : k * log(k / mean) - excess;
  const float r = 1 / k;
  const float stirling = r * (1.0f / 12 - r * r * (1.0f / 360 - r * r * (1.0f / 1260)));
  return -deviance - 0.5f * log(2 * M_PI_F * k) - stirling;
}

// Hoermann's transformed rejection with squeeze (PTRS, 1993), for means from 10. A try succeeds at least three times
// in four. The candidate is found relative to the mean's whole part, where a float still resolves its fraction.
static inline float clvox_poisson_large(ulong seed, ulong index, float mean) {
#pragma OPENCL FP_CONTRACT OFF
  const float whole = floor(mean);
  const float part = mean - whole;
  const float b = 0.931f + 2.53f * sqrt(mean);
  const float a = 0.02483f * b - 0.059f;
  const float squeeze = 0.9277f - 3.6224f / (b - 2);
  const float scale = 1.1239f + 1.1328f / (b - 3.4f);
  for (uint block = 0; block < 32; ++block) {
    const uint4 bits = clvox_random_block(seed, index, block, 2);
    const float u = ((float)(bits.x >> 8) - 0x1p23f + 0.5f) * 0x1p-24f;
    const float v = clvox_positive_fraction(bits.y);
    const float edge = 0.5f - fabs(u);
    const float offset = floor((2 * a / edge + b) * u + (part + 0.43f));
    const float k = whole + offset;
    if (edge >= 0.07f && v <= squeeze) return k;
    if (k < 0 || (edge < 0.013f && v > edge)) continue;
    if (log(v * scale / (a / (edge * edge) + b)) <= clvox_poisson_log_mass(k, mean, offset - part)) return k;
  }
  return whole;
}

static inline float clvox_poisson(ulong seed, ulong index, float mean) {
  if (!(mean >= 0)) return NAN;
  if (isinf(mean)) return mean;
  return mean < 10 ? clvox_poisson_small(seed, index, mean) : clvox_poisson_large(seed, index, mean);
}
