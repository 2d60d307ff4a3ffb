#pragma once

// A metric of many linear transforms at once, from points that are scattered over one level of the fixed image.

#include <vector>

#include "clvox/registration/register.hpp"
#include "registration/matching/pyramid.hpp"

namespace clvox::detail::matching {

inline constexpr int most_histogram_bins = 32;

/// How well one transform does.
struct Fit {
  double score{};    ///< Greater is better.
  double overlap{};  ///< The share of the points that fall in the moving image.
  /// The score's derivatives by the entries of a small change that comes before the transform. The change's matrix
  /// acts about the centre of the fixed image's extent.
  AffineMap slope{.matrix = {}};
};

/// What a joint histogram shows of one transform.
struct Information {
  double above_chance{};  ///< The mutual information, less what as few unrelated samples would have.
  double by_chance{};
  double overlap{};
};

class PointMetric {
 public:
  /// It takes about that many points, or fewer if the level is small.
  PointMetric(const PyramidPair& images, int level, Metric metric, double points, int bins = most_histogram_bins);

  double spacing() const { return spacing_; }
  std::vector<Fit> fits(const std::vector<AffineMap>& maps) const;
  /// Only for mutual information. It is faster than fits().
  std::vector<Information> information(const std::vector<AffineMap>& maps) const;

 private:
  struct Sampled {
    int parts;
    Buffer samples;
    Buffer moments;
    Buffer tables;
    Buffer summaries;
  };

  Sampled sample(const std::vector<AffineMap>& maps, bool keeps) const;
  Fit fit_of(const AffineMap& map, const std::array<double, 16>& sums) const;

  const PyramidPair& images_;
  double spacing_;
  Metric metric_;
  int bins_;
  Index cells_;  ///< Each has one bundle of eight points.
  Buffer bundles_;
  AffineMap from_middle_;  ///< From the points' coordinates to the level's indices.
};

}  // namespace clvox::detail::matching
