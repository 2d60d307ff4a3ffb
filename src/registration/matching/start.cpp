#include "registration/matching/start.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

#include "registration/matching/ascent.hpp"

namespace clvox::detail::matching {
namespace {

/// Halton's sequence in that base, from -1 to 1. Different primes together fill a cube evenly.
double halton(int index, int base) {
  double value = 0;
  double unit = 1;
  for (int rest = index; rest > 0; rest /= base) value += (unit /= base) * (rest % base);
  return 2 * value - 1;
}

/// The rotations of up to `widest` degrees, spread evenly.
AffineMap nth_rotation(int index, double widest, int axes) {
  const double share = halton(index, 7);
  const double height = axes == 2 ? 1 : halton(index, 11);
  const double around = std::numbers::pi * halton(index, 13);
  const double ring = std::sqrt(1 - height * height);
  const Vector axis{ring * std::cos(around), ring * std::sin(around), height};
  const double angle = radians(widest) * (axes == 2 ? share : std::cbrt(share));
  const double cosine = std::cos(angle);
  AffineMap turn;
  for (Vector& row : turn.matrix) {
    row = moved(moved(scaled(row, cosine), cross(row, axis), std::sin(angle)), axis, dot(axis, row) * (1 - cosine));
  }
  return turn;
}

class StartSearch {
 public:
  StartSearch(const PyramidPair& images, const AffineMap& given, Stage freest)
      : images_(images),
        given_(given),
        freest_(freest),
        fixed_(images.fixed.survey()),
        moving_(images.moving.survey()) {}

  /// The given transform, and it with the centres of the extents and of the masses aligned.
  std::vector<AffineMap> plain_starts() const {
    return {given_, taking({}, fixed_.extent.center, moving_.extent.center),
            taking({}, fixed_.mass.center, moving_.mass.center)};
  }

  /// The batches from `first` to before `end`. Each has some 4000 starts, which lie between those of the earlier ones.
  std::vector<AffineMap> further_starts(int first, int end) const {
    const int axes = images_.axes();
    std::vector<AffineMap> all;
    const auto add = [&](int count, const auto& nth) {
      for (int i = first * count + 1; i <= end * count; ++i) nth(i);
    };
    const Vector& center = fixed_.extent.center;
    add(1000, [&](int i) { all.push_back(taking({}, center, place(i, 1))); });
    if (freest_ == Stage::translation) return all;
    add(2000, [&](int i) { all.push_back(taking(nth_rotation(i, 40, axes), center, place(i, 0.5))); });
    add(axes == 2 ? 12 : 80, [&](int i) { add_about_centers(all, nth_rotation(i, 45, axes)); });
    add(axes == 2 ? 36 : 300, [&](int i) { add_about_centers(all, nth_rotation(i, 180, axes)); });
    if (axes == 2) add(1000, [&](int i) { all.push_back(taking(nth_rotation(i, 180, axes), center, place(i, 0.5))); });
    return all;
  }

  /// A small overlap matches by chance more easily, and a symmetric object also matches when it is turned over.
  double merit(const AffineMap& map, const Information& found) const {
    const AffineMap change = given_.inverse() * map;
    const double scale = std::pow(std::abs(determinant(change.matrix)), 1.0 / images_.axes());
    const double trace =
        change.matrix[0][0] + change.matrix[1][1] + (images_.axes() == 3 ? change.matrix[2][2] : scale);
    const double turned = (3 - trace / scale) / 4;  // 1 for half a turn.
    return found.overlap < 0.05 ? 0 : found.above_chance * std::sqrt(found.overlap) * (1 - 0.15 * turned);
  }

  std::vector<double> merits(const PointMetric& metric, const std::vector<AffineMap>& maps) const {
    const std::vector<Information> found = metric.information(maps);
    std::vector<double> all(maps.size());
    for (std::size_t i = 0; i < maps.size(); ++i) all[i] = merit(maps[i], found[i]);
    return all;
  }

  /// Adds the best of `maps` to `kept` until it has `count`, but none that is within `apart` pixels of one in it.
  std::vector<AffineMap> with_best(std::vector<AffineMap> kept, const std::vector<AffineMap>& maps,
                                   const PointMetric& metric, int count, double apart) const {
    const std::vector<double> scores = merits(metric, maps);
    std::vector<std::size_t> order(maps.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return scores[a] > scores[b]; });
    for (const std::size_t i : order) {
      if (std::ssize(kept) >= count) break;
      const auto is_near = [&](const AffineMap& other) { return distance(maps[i], other) < apart * metric.spacing(); };
      if (std::ranges::none_of(kept, is_near)) kept.push_back(maps[i]);
    }
    return kept;
  }

  std::vector<AffineMap> improved(const std::vector<AffineMap>& maps, const PointMetric& metric) const {
    std::vector<Ascent> all;
    all.reserve(maps.size());
    for (const AffineMap& map : maps) all.emplace_back(map, std::min(freest_, Stage::rigid), images_);
    Ascent::climb(all, metric, 0.05, 20);
    std::vector<AffineMap> ends(maps.size());
    std::ranges::transform(all, ends.begin(), &Ascent::map);
    return ends;
  }

 private:
  /// The given transform after `change`, and shifted so that it takes `from` to `to`.
  AffineMap taking(const AffineMap& change, const Vector& from, const Vector& to) const {
    AffineMap map = given_ * change;
    map.offset = moved(map.offset, difference(to, map(from)));
    return map;
  }

  /// Places in and around the moving image. At a `reach` of 1, the fixed one has a quarter of its width in it.
  Vector place(int index, double reach) const {
    constexpr std::array bases{2, 3, 5};
    Vector at = moving_.extent.center;
    for (std::size_t i = 0; i < static_cast<std::size_t>(images_.axes()); ++i) {
      const double own = std::sqrt(3 * fixed_.extent.covariance[i][i]);
      const double other = std::sqrt(3 * moving_.extent.covariance[i][i]);
      at[i] += halton(index, bases.at(i)) * (std::abs(other - own) + 1.5 * reach * std::min(own, other));
    }
    return at;
  }

  void add_about_centers(std::vector<AffineMap>& all, const AffineMap& turn) const {
    all.push_back(taking(turn, fixed_.extent.center, moving_.extent.center));
    all.push_back(taking(turn, fixed_.mass.center, moving_.mass.center));
    // The second moments suggest a scale.
    const double own_scale = std::pow(std::abs(determinant(given_.matrix)), 1.0 / images_.axes());
    const double scale = moving_.mass.radius() / fixed_.mass.radius() / own_scale;
    if (freest_ < Stage::similarity || std::abs(std::log(scale)) < 0.1 || std::abs(std::log(scale)) > 1.1) return;
    AffineMap growth;
    for (std::size_t i = 0; i < static_cast<std::size_t>(images_.axes()); ++i) growth.matrix[i][i] = scale;
    all.push_back(taking(turn * growth, fixed_.mass.center, moving_.mass.center));
  }

  /// The root mean square over the fixed image.
  double distance(const AffineMap& a, const AffineMap& b) const {
    const Vector apart = difference(a(fixed_.extent.center), b(fixed_.extent.center));
    double sum = dot(apart, apart);
    for (std::size_t row = 0; row < 3; ++row) {
      const Vector change = difference(a.matrix[row], b.matrix[row]);
      sum += dot(change, AffineMap{fixed_.extent.covariance}(change));
    }
    return std::sqrt(sum);
  }

  const PyramidPair& images_;
  AffineMap given_;
  Stage freest_;
  const Survey& fixed_;
  const Survey& moving_;
};

}  // namespace

AffineMap find_start(const PyramidPair& images, const AffineMap& given, Stage freest, double margin) {
  constexpr Metric metric = Metric::mutual_information;
  const StartSearch search(images, given, freest);
  const int level = images.coarsest_level();
  const PointMetric rough(images, level, metric, 800, 12);
  const PointMetric coarse(images, level, metric, 2500, 16);
  const PointMetric finer(images, std::max(level - 1, 0), metric, 8000, 24);

  // It goes on with more starts while the best does not stand out from the next.
  std::vector<AffineMap> maps = search.plain_starts();
  for (const auto& [first, end] : {std::pair{0, 1}, {1, 3}, {3, 9}}) {
    const std::vector<AffineMap> likely =
        search.with_best({}, search.further_starts(first, end), rough, 60 * end + 40, 0);
    maps = search.improved(search.with_best(maps, likely, coarse, 5 * end + 15, 1.5), coarse);
    maps = search.improved(search.with_best({}, maps, finer, 4, 1), finer);
    maps = search.with_best({}, maps, finer, 2, 3);
    const std::vector<double> best = search.merits(finer, maps);
    if (best.size() == 1 || best[0] > 1.3 * best[1]) break;
  }
  const std::vector<double> merits = search.merits(finer, {maps[0], given});
  return merits[0] > margin * merits[1] ? maps[0] : given;
}

}  // namespace clvox::detail::matching
