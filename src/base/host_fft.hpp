#pragma once

// The discrete Fourier transform of a short list on the host, for designing filters.

#include <complex>
#include <numbers>
#include <vector>

namespace clvox::detail {

/// exp(-2 pi i k / length) for each k below the length.
inline std::vector<std::complex<double>> roots_of_unity(std::size_t length) {
  std::vector<std::complex<double>> roots(length);
  for (std::size_t k = 0; k < length; ++k)
    roots[k] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(length));
  return roots;
}

/// For lists of one length. It is fast if that is a power of two times a small number.
class HostFft {
 public:
  using Values = std::vector<std::complex<double>>;

  explicit HostFft(std::size_t length) : roots_(roots_of_unity(length)) {}

  Values forward(const Values& values) const {
    Values bins(roots_.size());
    transform(values.data(), 1, bins.data());
    return bins;
  }

  Values inverse(Values bins) const {
    for (auto& bin : bins) bin = std::conj(bin);
    Values values = forward(bins);
    for (auto& value : values) value = std::conj(value) / static_cast<double>(values.size());
    return values;
  }

 private:
  /// Fills `bins` with the spectrum of every `stride`-th value.
  void transform(const std::complex<double>* values, std::size_t stride, std::complex<double>* bins) const {
    const std::size_t count = roots_.size() / stride;
    if (count % 2 != 0) {
      for (std::size_t k = 0; k < count; ++k) {
        bins[k] = values[0];
        for (std::size_t i = 1; i < count; ++i) bins[k] += values[i * stride] * roots_[k * i % count * stride];
      }
      return;
    }
    const std::size_t half = count / 2;
    transform(values, 2 * stride, bins);
    transform(values + stride, 2 * stride, bins + half);
    for (std::size_t k = 0; k < half; ++k) {
      const std::complex<double> turned = bins[half + k] * roots_[k * stride];
      bins[half + k] = bins[k] - turned;
      bins[k] += turned;
    }
  }

  Values roots_;
};

}  // namespace clvox::detail
