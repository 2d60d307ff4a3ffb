#pragma once

// The host's part of kernels/engines/labels/running_sum.cl.

#include <utility>

#include "engines/labels/label_launcher.hpp"

namespace clvox::detail {

/// Of a buffer that begins with that many counts, and has room for their sums.
inline std::uint64_t running_sum_bytes(std::int64_t length) {
  std::int64_t words = length;
  while (length > 32) words += length = divide_up(length, 32);
  return words * sizeof(cl_uint);
}

/// Prepares such a buffer for sum_before(), and returns one that will hold the total.
inline Buffer run_sums(LabelLauncher& launcher, const Kernel& sum_level, const Buffer& sums, cl_uint length,
                       bool of_bits = false) {
  Buffer total = launcher.step().scratch(sizeof(cl_uint));
  for (cl_uint start = 0;; start += std::exchange(length, (length + 31) / 32)) {
    launcher.launch(sum_level, divide_up(length, 32), {}, updates(sums), updates(total), start, length,
                    cl_int{of_bits && start == 0});
    if (length <= 32) return total;
  }
}

}  // namespace clvox::detail
