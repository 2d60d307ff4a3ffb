#pragma once

// Cyclic convolution on GPUs in five trips through memory: along x, along y, along z there and back, along y and along
// x. An image of one slice takes three. Kernels that include kernels/engines/fft/fft_real_rows.cl do those along x.
//
// Between the trips the rows' spectra lie in strips of a few bins: by slice, strip, row and bin. So the lines that a
// group takes along y are one run of memory, however few of them fit in it. Strips take no more than fft_layout().

#include <cstdint>
#include <optional>
#include <utility>

#include "engines/fft/group_fft.hpp"

namespace clvox::detail {

class Strips {
 public:
  /// Unset if the period is a single row, or if a group cannot take one of its axes.
  static std::optional<Strips> of(Step& step, const Index& period, const Index& kernel_size, PixelType real);

  /// The macros of fft_real_rows.cl.
  Defines row_defines() const;
  /// Launches such a kernel on that many rows of that many slices.
  void launch_on_rows(Step& step, const Kernel& kernel, std::int64_t rows, std::int64_t slices,
                      const Arguments& list) const;

  /// Turns the strips of the kernel into the transfer function. It is padded along all axes but the period's last.
  void transform_kernel(Step& step, const Buffer& kernel) const;

  struct Slices {
    std::int64_t given;         ///< The slices from this one on count as zeros.
    std::int64_t first_wanted;  ///< The result is left unfinished before this slice, and from `given` on.
  };
  /// Convolves, or with `flipped` correlates. The result is too large by the number of values in the period.
  void apply(Step& step, const Buffer& values, const Buffer& transfer, bool flipped, const Slices& slices) const;

 private:
  Strips(GroupFft x, GroupFft y, std::optional<GroupFft> z, const Index& kernel_size)
      : x_(std::move(x)), y_(std::move(y)), z_(std::move(z)), kernel_size_(kernel_size) {}

  /// The lines along y of a slice.
  std::int64_t columns() const { return round_up(x_.length / 2 + 1, y_.lines); }

  GroupFft x_;
  GroupFft y_;
  std::optional<GroupFft> z_;
  Index kernel_size_;
};

}  // namespace clvox::detail
