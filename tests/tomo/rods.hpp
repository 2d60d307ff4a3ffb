#pragma once

// A scan of two rods, whose densities FDK must give.

#include <cmath>

#include "support/pieces.hpp"
#include "support/support.hpp"
#include "tomo/fdk_support.hpp"

namespace clvox::test {

inline const CircularView cone{.source_to_isocenter = 300, .source_to_detector = 450};
inline const Grid detector = Grid::centered({128, 32}, 1.0);
inline const Grid slab = Grid::centered({64, 3, 64}, 1.0);
// A long rod of 0.5 with a denser one off its axis, which shows a mirrored or turned volume.
inline const Phantom rods{{.semi_axes = {30, 1e4, 30}, .density = 0.5},
                          {.center = {14, 0, -8}, .semi_axes = {8, 1e4, 8}, .density = 0.25}};

struct Result {
  AnyImage volume;
  std::vector<Notice> notices;
};

inline Result reconstruct(const Geometry& geometry, const Grid& pixels = detector, const FdkOptions& options = {}) {
  std::vector<Notice> notices;
  const AnyImage volume = fdk(scan_of(rods, geometry, pixels).projections, geometry, slab, options,
                              {.notify = [&](const Notice& notice) { notices.push_back(notice); }});
  return {volume, notices};
}

// The worst relative error of the mean over a few uniform squares.
inline double density_error(const AnyImage& volume) {
  double worst = 0;
  for (const auto& [x, z, density] :
       {std::tuple(43, 21, 0.75), {15, 21, 0.5}, {43, 40, 0.5}, {28, 30, 0.5}, {29, 50, 0.5}}) {
    double sum = 0;
    for (const double value : values_in(volume, {{x, 1, z}, {6, 1, 6}})) sum += value;
    const double error = std::abs(sum / 36 / density - 1);
    worst = error <= worst ? worst : error;  // Keeps NaN.
  }
  return worst;
}

inline bool says(const Result& result, Notice::Level level, const std::string& text) {
  return result.notices.size() == 1 && result.notices[0].level == level &&
         result.notices[0].text.find(text) != std::string::npos;
}

}  // namespace clvox::test
