// The enumerators of clvox::Boundary, and what they mean.
#pragma once

#define ZERO_FLUX 0
#define CONSTANT 1
#define PERIODIC 2
#define MIRROR 3

// The pixel that stands at index i, however far that is outside an axis of `size` pixels. -1 for the constant.
inline long source_index(long i, long size, int boundary) {
  if (boundary == ZERO_FLUX) return clamp(i, 0L, size - 1);
  if (i >= 0 && i < size) return i;
  if (boundary == CONSTANT) return -1;
  const long period = boundary == PERIODIC ? size : 2 * size;
  const long rest = i % period, phase = rest < 0 ? rest + period : rest;
  return phase < size ? phase : period - 1 - phase;
}
