#pragma once

// Fourier transforms. VkFFT is behind this one file.

#include <cstdint>

#include "plan/step.hpp"

namespace clvox::detail {

/// A length that transforms quickly, at least `least` and a multiple of 4. There are three between one power of two
/// and the next, since each takes a compilation.
std::int64_t fast_fft_length(std::int64_t least);

enum class FftDirection { forward, inverse };

/// Transforms `count` lines of `length` complex floats in place. The inverse does not divide by the length.
void fft_lines(Step& step, const Buffer& lines, std::int64_t length, std::int64_t count, FftDirection direction);

}  // namespace clvox::detail
