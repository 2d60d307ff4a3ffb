#include "engines/fft/strips.hpp"

#include <algorithm>

#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {

std::optional<Strips> Strips::of(Step& step, const Index& period, const Index& kernel_size, PixelType real) {
  constexpr std::int64_t widest = 16;  // As fft_layout() rounds its rows.
  // Of a group. More columns make longer runs of memory.
  constexpr std::int64_t values_in_rows = 2400;
  constexpr std::int64_t values_in_columns = 4800;
  if (period[1] * period[2] == 1) return std::nullopt;
  const auto along = [&](std::size_t axis, std::int64_t values, std::int64_t most_lines) {
    return group_fft(step, period.at(axis), real, axis == 0 ? LineOrder::consecutive : LineOrder::interleaved,
                     std::min(values, most_lines * period.at(axis)));
  };
  const auto x = along(0, values_in_rows, widest);
  const auto y = along(1, values_in_columns, widest);
  const auto z = period[2] > 1 ? along(2, values_in_columns, 64) : std::nullopt;
  if (!x || !y || (!z && period[2] > 1)) return std::nullopt;
  return Strips(*x, *y, z, kernel_size);
}

Defines Strips::row_defines() const {
  Defines defines = x_.defines();
  defines.emplace_back("STRIP", y_.lines);
  return defines;
}

void Strips::launch_on_rows(Step& step, const Kernel& kernel, std::int64_t rows, std::int64_t slices,
                            const Arguments& list) const {
  x_.launch(step, kernel, divide_up(rows, 2 * x_.lines) * slices, list);
}

void Strips::transform_kernel(Step& step, const Buffer& kernel) const {
  if (z_) y_.transform(step, kernel, 0, kernel_size_[2] * columns(), FftDirection::forward);
}

void Strips::apply(Step& step, const Buffer& values, const Buffer& transfer, bool flipped, const Slices& slices) const {
  const GroupFft& last = z_ ? *z_ : y_;
  const std::int64_t count = columns() * (z_ ? y_.length : 1);
  const std::int64_t lines = last.lines;
  const cl_long2 apart = z_ ? cl_long2{{lines, lines}} : cl_long2{{lines * y_.length, lines * kernel_size_[1]}};
  const cl_int2 held{{static_cast<int>(z_ ? slices.given : y_.length), static_cast<int>(kernel_size_[z_ ? 2 : 1])}};
  if (z_) y_.transform(step, values, 0, slices.given * columns(), FftDirection::forward);
  last.launch(step,
              library_kernel(step.context(), "engines/fft/fft_strip_product.cl", "convolve_strips", last.defines()),
              divide_up(count, lines),
              arguments(updates(values), reads(transfer), apart, z_ ? count : lines, held, count, flipped ? 1 : 0));
  if (z_) {
    y_.transform(step, values, slices.first_wanted * columns(), (slices.given - slices.first_wanted) * columns(),
                 FftDirection::inverse);
  }
}

}  // namespace clvox::detail
