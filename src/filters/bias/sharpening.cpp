#include "filters/bias/sharpening.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clvox::detail {

Sharpener::Sharpener(const N4Options& options)
    : bins_(options.bins),
      parts_(std::min(most_fine_bins / (bins_ - 1), 10)),
      fwhm_(options.fwhm),
      noise_(options.wiener_noise),
      padded_(2 * std::size_t{std::bit_ceil(static_cast<unsigned>(bins_))}),
      fft_(padded_) {}

std::vector<double> Sharpener::residuals(std::span<const std::uint32_t> counts, double range) const {
  const std::size_t margin = (padded_ - bins_) / 2;
  HostFft::Values histogram(padded_);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double beyond = (static_cast<double>(i % parts_) + 0.5) / parts_;
    histogram[margin + i / parts_] += counts[i] * (1 - beyond);
    histogram[margin + i / parts_ + 1] += counts[i] * beyond;
  }

  const double bin_width = range / (bins_ - 1);
  const double width = fwhm_ / bin_width;
  const double peak = 2 * std::sqrt(std::numbers::ln2 / std::numbers::pi) / width;
  HostFft::Values blur(padded_);
  for (std::size_t i = 0; i <= padded_ / 2; ++i) {
    const double widths = static_cast<double>(i) / width;
    blur[i] = blur[(padded_ - i) % padded_] = peak * std::exp2(-4 * widths * widths);
  }
  blur = fft_.forward(blur);

  HostFft::Values sharp = fft_.forward(histogram);
  for (std::size_t k = 0; k < padded_; ++k) sharp[k] *= blur[k].real() / (std::norm(blur[k]) + noise_);
  sharp = fft_.inverse(sharp);

  // The real parts are the sharp counts, and the imaginary ones their moments, so one convolution blurs both.
  for (std::size_t i = 0; i < padded_; ++i) {
    const double count = std::max(sharp[i].real(), 0.0);
    sharp[i] = {count, count * static_cast<double>(i)};
  }
  sharp = fft_.forward(sharp);
  for (std::size_t k = 0; k < padded_; ++k) sharp[k] *= blur[k].real();
  sharp = fft_.inverse(sharp);

  std::vector<double> all(bins_);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const std::complex<double> sums = sharp[margin + i];
    // Far from any sharp count the sums are rounding noise.
    if (sums.real() > 1e-6) all[i] = (static_cast<double>(margin + i) - sums.imag() / sums.real()) * bin_width;
  }
  return all;
}

}  // namespace clvox::detail
