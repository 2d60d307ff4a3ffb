// Floods, fronts, and the filters of many labels.

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "clvox/filters/fronts.hpp"
#include "clvox/filters/labels.hpp"
#include "clvox/filters/objects.hpp"
#include "clvox/filters/threshold.hpp"
#include "clvox/filters/watershed.hpp"
#include "selftest/segmentation_checks.hpp"

namespace clvox::selftest {
namespace {

void for_each_face(const Field& u, const Index& p, const std::function<void(const Index&)>& visit) {
  for (int i = 0; i < 6; ++i) {
    if (const Index q = moved(p, i / 2, i % 2 * 2 - 1); u.contains(q)) visit(q);
  }
}

/// Noise in which no two values are equal.
Field shuffled_relief(const Grid& grid) {
  const Field dice = whole_noise(grid, 0, 99);
  return dice.map([&](const Index& p) {
    return dice(p) * static_cast<double>(grid.count()) + static_cast<double>(dice.offset(p));
  });
}

/// Labels from 1 to 3 at one in so many pixels.
Field scattered_labels(const Grid& grid, int one_in) {
  const Field dice = whole_noise(grid, 1, 3 * one_in, 2);
  return dice.map([&](const Index& p) { return dice(p) <= 3 ? dice(p) : 0; });
}

Comparison flooded_basins(const Trial& trial) {
  const Field relief = shuffled_relief(trial.grid());
  const Field markers = scattered_labels(relief.grid, 300);
  Field labels = markers;
  std::set<std::pair<double, Index>> queue;
  for_each_pixel(relief.grid, [&](const Index& p) {
    if (markers(p) != 0) queue.emplace(relief(p), p);
  });
  while (!queue.empty()) {
    const Index p = queue.extract(queue.begin()).value().second;
    for_each_face(relief, p, [&](const Index& q) {
      if (labels(q) != 0) return;
      labels.values[labels.offset(q)] = labels(p);
      queue.emplace(relief(q), q);
    });
  }
  return {watershed(trial.upload(relief), trial.upload(markers, PixelType::uint8)), labels};
}

Comparison levelled_peaks(const Trial& trial) {
  const Field u = whole_noise(trial.grid(), 0, 99);
  Field levels = u.map([&](const Index& p) { return u(p) - 30; });
  for (Values before; before != levels.values;) {
    before = levels.values;
    for_each_pixel(u.grid, [&](const Index& p) {
      double& level = levels.values[u.offset(p)];
      for_each_face(u, p, [&](const Index& q) { level = std::max(level, std::min(levels(q), u(p))); });
    });
  }
  return {h_maxima(trial.upload(u), {30}), levels};
}

Comparison parts_of_labels(const Trial& trial) {
  const Field u = whole_noise(trial.grid(), 0, 2);
  Field parts = u.map([](const Index&) { return 0; });
  double number = 0;
  for_each_pixel(u.grid, [&](const Index& first) {
    if (u(first) == 0 || parts(first) != 0) return;
    parts.values[u.offset(first)] = ++number;
    for (std::vector<Index> front{first}; !front.empty();) {
      const Index p = front.back();
      front.pop_back();
      for_each_face(u, p, [&](const Index& q) {
        if (u(q) != u(p) || parts(q) != 0) return;
        parts.values[u.offset(q)] = number;
        front.push_back(q);
      });
    }
  });
  return {connected_components(trial.upload(u, PixelType::uint8), {.labeled = true}), parts};
}

Comparison outlined_labels(const Trial& trial) {
  const Field specks = scattered_labels(trial.grid(), 20);
  const Field u = specks.map([&](const Index& p) { return specks(p) + 1; });
  return {label_outlines(trial.upload(u, PixelType::uint8)), u.map([&](const Index& p) {
            bool differs = false;
            for_each_face(u, p, [&](const Index& q) { differs |= u(q) != u(p); });
            return differs ? u(p) : 0;
          })};
}

Comparison commonest_labels(const Trial& trial) {
  const Field u = whole_noise(trial.grid(), 0, 3);
  const std::vector<Index> offsets = box_offsets({1, 1, 0});
  return {majority_filter(trial.upload(u, PixelType::uint8), {{1, 1, 0}}), u.map([&](const Index& p) {
            std::map<double, double> votes{{u(p), 0.5}};
            for (const Index& d : offsets) ++votes[u(p + d)];
            return std::ranges::max_element(votes, {}, &std::pair<const double, double>::second)->first;
          })};
}

Comparison expanded_labels(const Trial& trial) {
  const Field u = scattered_labels(Grid(trial.grid().sizes(), {.spacing = {1.0, 1.0, 2.0}}), 40);
  const std::vector<Index> offsets = box_offsets({2, 2, 1});
  return {expand_labels(trial.upload(u, PixelType::uint8), {2.5}), u.map([&](const Index& p) {
            std::pair<std::int64_t, double> nearest{7, 0};
            for (const Index& d : offsets) {
              if (u.contains(p + d) && u(p + d) != 0)
                nearest = std::min(nearest, {d[0] * d[0] + d[1] * d[1] + 4 * d[2] * d[2], u(p + d)});
            }
            return nearest.second;
          })};
}

// The edge of a soft step is the plane that is nearest to its middle.
Comparison edge_of_a_step(const Trial& trial) {
  const Field u(trial.grid(), [](const Index& p) { return std::tanh((static_cast<double>(p[0]) - 17.2) / 3); });
  return {canny(trial.upload(u), {0.0, 0.01, 0.02}), u.map([](const Index& p) { return p[0] == 17 ? 255 : 0; })};
}

// A bar of three by three pixels through the whole image leaves its middle line. Its ends are not judged.
template <bool Plane>
Comparison thinned_bar(const Trial& trial) {
  const auto from_middle = [](const Index& p) { return std::max(std::abs(p[1] - 3), Plane ? 0 : std::abs(p[2] - 3)); };
  const Field u(Plane ? Grid({75, 9}) : Grid(trial.grid().sizes()),
                [&](const Index& p) { return from_middle(p) < 2 ? 1 : 0; });
  return {skeleton(trial.upload(u, PixelType::uint8)), u.map([&](const Index& p) -> double {
            if (p[0] < 2 || p[0] + 2 >= u.size[0]) return NAN;
            return from_middle(p) == 0 ? 1 : 0;
          })};
}

// Two discs that overlap are cut at their neck, and a bar with a notch that is too shallow for a ridge is not.
Comparison cut_discs(const Trial& trial) {
  const Field parts(Grid({44, 28}), [](const Index& p) -> double {
    const auto [x, y, z] = point_at(p);
    if (y >= 16 && y < 27) return (y == 16 || y == 26) && x == 22 ? 0 : 3;
    return std::hypot(std::abs(x - 20.5) - 5.5, y - 7) > 6.5 ? 0 : x < 21 ? 1 : 2;
  });
  return {split_objects(trial.upload(parts, PixelType::uint8)),
          parts.map([&](const Index& p) { return p[1] < 16 && (p[0] == 20 || p[0] == 21) ? NAN : parts(p); })};
}

// Each time must solve the upwind scheme, given its neighbours'. That has one solution.
template <bool Plane>
Comparison arrival_times(const Trial& trial) {
  const Field speed = whole_noise(Plane ? trial.grid({75, 69, 1}, {35, 37, 1}) : trial.grid(), 1, 9);
  const Field seeds(speed.grid, [](const Index& p) { return p == Index{3, 2, 0} ? 1 : 0; });
  const Field times(fast_marching(trial.upload(speed), trial.upload(seeds, PixelType::uint8)));
  const Field products = times.map([&](const Index& p) {
    const double squares = sum_of_axes([&](int axis) {
      const double earlier = std::min({times(p), times(moved(p, axis, -1)), times(moved(p, axis, 1))});
      return std::pow((times(p) - earlier) / times.grid.spacing(axis), 2);
    });
    return seeds(p) != 0 ? 1 + times(p) : std::sqrt(squares) * speed(p);
  });
  return {products.values, Values(products.values.size(), 1)};
}

// A flat contour at an even speed moves a sixth of the finest spacing in each iteration.
Comparison moved_plane(const Trial& trial) {
  const Field start(Grid(trial.grid().sizes()), [](const Index& p) { return point_at(p)[0] - 9.25; });
  const AnyImage speed = trial.upload(start.map([](const Index&) { return 1; }));
  return {geodesic_active_contour(trial.upload(start), speed, {.iterations = 9, .level_set = true}, quietly()).image,
          start.map([&](const Index& p) {
            const double level = start(p) - 1.5;
            return std::abs(level) < 3.5 ? level : std::copysign(4, level);
          })};
}

}  // namespace

Checks shape_checks() {
  return {{"flood/watershed", 0, flooded_basins},
          {"flood/h-maxima", 0, levelled_peaks},
          {"shapes/parts", 0, parts_of_labels},
          {"shapes/outlines", 0, outlined_labels},
          {"shapes/majority", 0, commonest_labels},
          {"shapes/expand", 0, expanded_labels},
          {"shapes/skeleton", 0, thinned_bar<false>},
          {"shapes/skeleton-plane", 0, thinned_bar<true>},
          {"shapes/canny", 0, edge_of_a_step},
          {"shapes/split", 0, cut_discs},
          {"fronts/marching", 1e-3, arrival_times<false>},
          {"fronts/marching-plane", 1e-3, arrival_times<true>},
          {"fronts/contour", 1e-3, moved_plane}};
}

}  // namespace clvox::selftest
