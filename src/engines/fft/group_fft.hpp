#pragma once

// Fourier transforms of lines that fit in a group's local memory. Kernels that include kernels/engines/fft/fft_group.cl
// do their own work on the same trip through memory.

#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <vector>

#include "clvox/runtime/kernel_manager.hpp"
#include "engines/fft/fft.hpp"

namespace clvox::detail {

/// A table for kernels to read as pairs of that type.
Buffer complex_table(Step& step, PixelType real, const std::vector<std::complex<double>>& values);

/// The variant in which longer lines than this are too long for a group.
struct LongestGroupLine {
  std::int64_t length;
};

/// How the lines of a group lie in memory.
enum class LineOrder { consecutive, interleaved };

struct GroupFft {
  std::int64_t length;
  PixelType real;
  LineOrder order;
  std::array<int, 4> radices;
  int lines;  ///< Of a group, and a power of two.
  int items;  ///< Of a group.
  Buffer roots;

  /// The macros of fft_group.cl.
  Defines defines() const;
  /// Launches `groups` of a kernel whose last argument is the table of roots.
  void launch(Step& step, const Kernel& kernel, std::int64_t groups, const Arguments& list) const;
  /// Transforms `count` lines from `first` on in place. The inverse does not divide by the length.
  void transform(Step& step, const Buffer& values, std::int64_t first, std::int64_t count,
                 FftDirection direction) const;
};

/// Gives a group as many lines as have at most `values` between them, or one. Unset if a line does not fit, or if its
/// length is no product of four numbers up to 16.
std::optional<GroupFft> group_fft(Step& step, std::int64_t length, PixelType real, LineOrder order,
                                  std::int64_t values);

/// fft_lines(), but by groups if they can.
void transform_lines(Step& step, const Buffer& lines, std::int64_t length, std::int64_t count, FftDirection direction);

}  // namespace clvox::detail
