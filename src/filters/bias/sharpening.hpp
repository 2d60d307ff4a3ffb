#pragma once

// The step of N4 that looks at the histogram: it guesses what each value would be without the bias.

#include <span>
#include <vector>

#include "base/host_fft.hpp"
#include "clvox/filters/n4.hpp"

namespace clvox::detail {

/// The method is that of Sled, Zijdenbos and Evans (IEEE TMI 17, 1998), with ITK's padding.
class Sharpener {
 public:
  explicit Sharpener(const N4Options& options);

  /// The histogram's bins have their centres from the least value to the greatest, and share each value by its
  /// distance. The device counts in this many narrower bins instead, which takes one atomic addition for each pixel.
  int fine_bins() const { return (bins_ - 1) * parts_; }
  static constexpr int most_fine_bins = 2048;

  /// From those counts: how far each bin's value lies above the mean of the true values that could have given it.
  std::vector<double> residuals(std::span<const std::uint32_t> counts, double range) const;

 private:
  int bins_;
  int parts_;
  double fwhm_;
  double noise_;
  std::size_t padded_;
  HostFft fft_;
};

}  // namespace clvox::detail
