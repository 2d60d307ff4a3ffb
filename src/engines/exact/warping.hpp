#pragma once

// ITK's interpolators, at places that a displacement field or a linear transform gives.

#include <functional>
#include <optional>

#include "engines/exact/displacements.hpp"

namespace clvox::detail::exact {

enum class Interpolator { nearest, linear, sinc, labels };

struct Warping {
  Space grid{};  ///< The output's.
  /// Its pixels' points are moved by this field, whose edge pixels repeat.
  std::optional<Placed> field{};
  /// Without a field, each row has two entries: the image's index at its first pixel, and the way from there to that at
  /// the pixel after its last.
  std::vector<Vector> lines{};
  double outside{};  ///< The value beyond the image.

  Interpolator interpolator{};
  /// Of the sinc: the weight of a pixel at a distance below `radius`, and whether those beyond the edges are 0.
  /// Otherwise the edge pixels repeat.
  std::function<double(double distance)> weight{};
  int radius{};
  bool zero_beyond{};
  /// Of labels: the value wins that has the most weight under a Gaussian, which is cut off. Both are in pixels.
  Vector sigma{1, 1, 1};
  Vector cutoff{};
};

/// Fills `call.out`, whose integers are truncated and saturate. It gives the offsets of the pixels whose label it has
/// left open, since two tie or there are too many.
CLVOX_PRIVATE_API std::vector<std::int64_t> warp_image(const Placed& image, const Warping& warping, const Call& call);

}  // namespace clvox::detail::exact
