// Objects, labels and distances.

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "clvox/filters/distance.hpp"
#include "clvox/filters/label_statistics.hpp"
#include "clvox/filters/labels.hpp"
#include "clvox/filters/objects.hpp"
#include "filters/measure/label_columns.hpp"
#include "selftest/segmentation_checks.hpp"

namespace clvox::selftest {
namespace {

/// Values from 1 to 3: a solid block, and around it specks at that percentage of the pixels.
Field specks(const Grid& grid, int percent) {
  const Field dice = whole_noise(grid, 0, 299);
  return dice.map([&](const Index& p) -> double {
    if (sum_of_axes([&](int axis) { return p[axis] > 0 && 2 * p[axis] <= dice.size[axis]; }) == 3) return 2;
    return dice(p) < 3 * percent ? 1 + std::fmod(dice(p), 3) : 0;
  });
}

std::vector<Index> neighbours(bool full) {
  std::vector<Index> offsets = box_offsets({1, 1, 1});
  std::erase_if(offsets, [full](const Index& d) { return !full && d[0] * d[0] + d[1] * d[1] + d[2] * d[2] != 1; });
  return offsets;
}

/// Floods each connected set of equal values but 0, in the order of their first pixels. `value` is given its pixels
/// and its number, and says what they become.
Field flooded(const Field& u, bool full, const std::function<double(const std::vector<Index>&, int)>& value) {
  const std::vector<Index> offsets = neighbours(full);
  Field result = u.map([](const Index&) { return 0; });
  std::vector<bool> seen(u.values.size());
  int number = 0;
  for_each_pixel(u.grid, [&](const Index& seed) {
    std::vector<Index> pixels;
    const auto reach = [&](const Index& p) {
      if (!u.contains(p) || u(p) == 0 || u(p) != u(seed) || seen[u.offset(p)]) return;
      seen[u.offset(p)] = true;
      pixels.push_back(p);
    };
    reach(seed);
    for (std::size_t next = 0; next < pixels.size();) {
      const Index p = pixels[next++];
      for (const Index& d : offsets) reach(p + d);
    }
    const double given = pixels.empty() ? 0 : value(pixels, ++number);
    for (const Index& p : pixels) result.values[u.offset(p)] = given;
  });
  return result;
}

Field mask_of(const Field& u) {
  return u.map([&](const Index& p) { return u(p) != 0; });
}

// Near these densities the specks just join up, in long and winding paths.
template <bool Full>
Comparison numbered_objects(const Trial& trial) {
  const Field u = specks(trial.grid(), Full ? 11 : 33);
  return {connected_components(trial.upload(u, PixelType::uint8), {Full}),
          flooded(mask_of(u), Full, [](const auto&, int number) { return number; })};
}

template <bool OnBorder>
Comparison kept_objects(const Trial& trial) {
  const Field u = specks(trial.grid(), 25);
  const auto on_border = [&](const Index& p) { return !u.contains(p + Index{1, 1, 1}) || std::ranges::min(p) == 0; };
  const Field kept = flooded(mask_of(u), false, [&](const std::vector<Index>& pixels, int) {
    return OnBorder ? std::ranges::none_of(pixels, on_border) : pixels.size() >= 5;
  });
  const AnyImage image = trial.upload(u, PixelType::uint8);
  return {OnBorder ? remove_border_objects(image) : remove_small_objects(image, {5}),
          u.map([&](const Index& p) { return kept(p) * u(p); })};
}

Comparison filled_holes(const Trial& trial) {
  const Field u = specks(trial.grid(), 80);
  const auto on_border = [&](const Index& p) { return !u.contains(p + Index{1, 1, 1}) || std::ranges::min(p) == 0; };
  const Field holes =
      flooded(u.map([&](const Index& p) { return u(p) == 0; }), false, [&](const std::vector<Index>& pixels, int) {
        return std::ranges::any_of(pixels, on_border) ? 0 : u(moved(pixels[0], 0, -1));
      });
  return {fill_holes(trial.upload(u, PixelType::uint8)), u.map([&](const Index& p) { return u(p) + holes(p); })};
}

Comparison summits(const Trial& trial) {
  const Field u = specks(trial.grid(), 70);
  const std::vector<Index> offsets = neighbours(false);
  const auto overlooked = [&](const Index& p) {
    return std::ranges::any_of(offsets, [&](const Index& d) { return u(p + d) > u(p); });
  };
  return {
      regional_maxima(trial.upload(u, PixelType::uint8), {.flat_is_maximum = false}),
      flooded(u, false, [&](const auto& pixels, int) { return std::ranges::any_of(pixels, overlooked) ? 0 : 255; })};
}

/// Many labels of many sizes, some of them in several places.
Field patchwork(const Trial& trial) {
  return flooded(specks(trial.grid(), 25), false, [](const auto&, int number) { return number % 211; });
}

/// `raised` is added to the labels.
Comparison ranks_of(const Trial& trial, const Field& u, PixelType type, int raised = 0) {
  std::array<int, 256> sizes{};
  for (const double label : u.values) sizes.at(static_cast<int>(label)) += label > 0 ? 1 : 0;
  std::array<int, 256> ranks{};
  for (int i = 0; i < 256 * 256; ++i) {
    ranks[i / 256] += std::pair(-sizes[i % 256], i % 256) <= std::pair(-sizes[i / 256], i / 256) ? 1 : 0;
  }
  return {relabel(trial.upload(u.map([&](const Index& p) { return u(p) > 0 ? u(p) + raised : 0; }), type)),
          u.map([&](const Index& p) { return u(p) > 0 ? ranks.at(static_cast<int>(u(p))) : 0; })};
}

template <PixelType Type>
Comparison ranked_labels(const Trial& trial) {
  return ranks_of(trial, patchwork(trial), Type, Type == PixelType::int64 ? 1 << 20 : 0);  // Those are hashed.
}

// The labels lie beyond the first table, so the device sorts them.
Comparison ranked_on_device(const Trial& trial) {
  const Grid grid({131, 127});
  const Field dice = whole_noise(grid, 0, 999);
  const Field u = dice.map([&](const Index& p) { return dice(p) < 100 ? std::floor(std::sqrt(dice(p))) : 0; });
  Comparison found = ranks_of(trial, u, PixelType::uint32, 1 << 15);
  // Without sorting by size it only closes the gaps.
  const Field apart = u.map([&](const Index& p) { return u(p) * 3700; });
  const Comparison closed(relabel(trial.upload(apart, PixelType::uint32), {.sort_by_size = false}), u);
  found.actual.insert(found.actual.end(), closed.actual.begin(), closed.actual.end());
  found.expected.insert(found.expected.end(), closed.expected.begin(), closed.expected.end());
  return found;
}

// A box has a closed form: its lines in each direction, each of which crosses it twice.
Comparison shaped_labels(const Trial& trial) {
  const Grid grid({35, 9, 7});
  const Field u(grid,
                [](const Index& p) { return p[0] >= 3 && p[0] < 23 && p[1] < 6 && p[2] >= 2 && p[2] < 5 ? 9 : 0; });
  const std::array<double, 3> sides{20, 6, 3};
  const std::array shares{0.09155578, 0.07396126, 0.07039128};  // Of all directions, by the axes that one runs along.
  double surface = 0;
  for (const Index& d : neighbours(true)) {
    double inner = 1;
    for (int axis = 0; axis < 3; ++axis) inner *= sides.at(axis) - std::abs(point_at(d).at(axis));
    const auto axes = static_cast<std::size_t>(std::ranges::count_if(d, [](auto step) { return step != 0; }));
    if (axes > 0) surface += 2 * shares.at(axes - 1) / std::sqrt(axes) * (20 * 6 * 3 - inner);
  }
  const std::vector<LabelColumn> more = label_statistics(trial.upload(u, PixelType::uint8), {.shape = true}).more;
  const auto length = [](double side) { return std::sqrt((side * side - 1) * 5 / 3); };
  return {
      {more.at(0).values.at(0) / surface, more.at(2).values.at(0) / std::hypot(19, 5, 2),
       more.at(3).values.at(0) / length(20), more.at(7).values.at(0) / length(6), more.at(11).values.at(0) / length(3)},
      Values(5, 1)};
}

Comparison measured_labels(const Trial& trial) {
  const Field u = patchwork(trial);
  const Field intensity = whole_noise(u.grid, -100, 100, 2);
  // Each label's x, y, z and intensities.
  std::map<double, std::array<Values, 4>> members;
  for_each_pixel(u.grid, [&](const Index& p) {
    for (int i = 0; i < 4 && u(p) > 0; ++i) members[u(p)][i].push_back(i < 3 ? point_at(p)[i] : intensity(p));
  });
  Comparison found(Values{}, {});
  for (const auto& [label, lists] : members) {
    const auto count = static_cast<double>(lists[0].size());
    found.expected.insert(found.expected.end(), {label, count});
    for (const Values& list : lists) {
      const auto [least, greatest] = std::ranges::minmax(list);
      found.expected.insert(found.expected.end(), {least, greatest, std::reduce(list.begin(), list.end()) / count});
    }
  }
  for (const LabelRow& row : label_statistics(trial.upload(u, PixelType::uint8), {trial.upload(intensity)}).rows) {
    Values& out = found.actual;
    out.insert(out.end(), {static_cast<double>(row.label), static_cast<double>(row.size)});
    for (int i = 0; i < 3; ++i) {
      out.insert(out.end(), {point_at(row.first)[i], point_at(row.last)[i], row.centroid[i] / u.grid.spacing(i)});
    }
    out.insert(out.end(), {row.intensity.minimum, row.intensity.maximum, row.intensity.mean});
  }
  return found;
}

Comparison label_medians(const Trial& trial, const Field& u) {
  const Field intensity = whole_noise(u.grid, -1000, 1000, 2);
  std::map<double, Values> members;
  for_each_pixel(u.grid, [&](const Index& p) { members[u(p)].push_back(intensity(p)); });
  members.erase(0);
  const LabelStatisticsOptions options{.intensity = trial.upload(intensity), .percentiles = {50}};
  Comparison found(label_statistics(trial.upload(u, PixelType::uint8), options).more.at(0).values, {});
  for (auto& [label, values] : members) {
    std::ranges::sort(values);
    found.expected.push_back((values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2);
  }
  return found;
}

Comparison medians_of_patches(const Trial& trial) { return label_medians(trial, patchwork(trial)); }

// A large label has several copies of its counts.
Comparison median_of_one_label(const Trial& trial) { return label_medians(trial, whole_noise(Grid({70, 60}), 1, 1)); }

Comparison label_table_columns(const Trial& trial) {
  const Grid grid({3, 2}, {.spacing = {0.5, 3}, .origin = {10, 0}});
  const LabelStatisticsOptions options{trial.upload({grid, PixelType::float32}, {1, 2.5, 9, -4, NAN, 3})};
  const AnyImage columns =
      detail::label_columns(trial.upload({grid, PixelType::uint8}, {2, 2, 0, 1, 1, 1}), options, {});
  const Values expected{1, 2, 3, 2,  4.5, 3, 10.5, 10.25, 3,   0,    0,    0,    1,     0, 2,
                        1, 1, 0, -4, 1,   3, 2.5,  -1,    3.5, -0.5, 1.75, 24.5, 1.125, 2, 2};
  Comparison found(Values{}, expected);
  const auto words = columns.buffer().read<std::int64_t>();
  for (std::size_t column = 0; column < expected.size() / 2; ++column) {
    const bool is_real = (column >= 2 && column < 5) || (column >= 9 && column < 14);
    for (const std::int64_t word : {words[3 * column], words[3 * column + 1]})
      found.actual.push_back(is_real ? std::bit_cast<double>(word) : static_cast<double>(word));
  }
  return found;
}

// Two plates of three layers, one of which is moved by two layers. All but their middle pixels are surface.
Comparison surface_distances(const Trial& trial) {
  const Grid grid({37, 3, 6}, {.spacing = {1, 1, 0.25}});
  const auto plate = [&](int first) {
    return trial.upload(Field(grid, [&](const Index& p) { return p[2] >= first && p[2] < first + 3 ? 7 : 0; }),
                        PixelType::uint8);
  };
  const LabelComparison found = compare_labels(plate(0), plate(2));
  return {{found.dice.at(0), found.hausdorff.at(0), found.hausdorff_95.at(0), found.mean_surface_distance.at(0)},
          {1.0 / 3, 0.5, 0.5, 0.25}};
}

Comparison distances(const Trial& trial) {
  const Field u = specks(trial.grid({75, 69, 9}, {19, 35, 2}), 1);
  const std::vector<Index> offsets = neighbours(true);
  Field squares = u.map([&](const Index& p) {
    return u(p) != 0 && std::ranges::any_of(offsets, [&](const Index& d) { return u(p + d) == 0; }) ? 0 : HUGE_VAL;
  });
  for (int axis = 0; axis < 3; ++axis) {
    squares = u.map([&](const Index& p) {
      double least = HUGE_VAL;
      for (std::int64_t d = -p[axis]; p[axis] + d < u.size[axis]; ++d) {
        least =
            std::min(least, squares(moved(p, axis, d)) + std::pow(static_cast<double>(d) * u.grid.spacing(axis), 2));
      }
      return least;
    });
  }
  return {distance_map(trial.upload(u, PixelType::uint8)),
          u.map([&](const Index& p) { return std::sqrt(squares(p)) * (u(p) != 0 ? -1 : 1); })};
}

}  // namespace

Checks segmentation_checks() {
  Checks all{{"objects/face-connected", 0, numbered_objects<false>},
             {"objects/fully-connected", 0, numbered_objects<true>},
             {"objects/remove-small", 0, kept_objects<false>},
             {"objects/remove-border", 0, kept_objects<true>},
             {"objects/fill-holes", 0, filled_holes},
             {"objects/regional-maxima", 0, summits},
             {"labels/relabel", 0, ranked_labels<PixelType::uint8>},
             {"labels/relabel-64-bit", 0, ranked_labels<PixelType::int64>},
             {"labels/relabel-many", 0, ranked_on_device},
             {"labels/shapes", 3e-3, shaped_labels},
             {"labels/statistics", 1e-12, measured_labels},
             {"labels/percentiles", 0, medians_of_patches},
             {"labels/large-percentiles", 0, median_of_one_label},
             {"labels/columns", 1e-14, label_table_columns, Needs::doubles},
             {"labels/compare", 1e-6, surface_distances},
             {"distance/signed", 2e-6, distances}};
  for (const Checks& more : {shape_checks(), contrast_checks()}) all.insert(all.end(), more.begin(), more.end());
  return all;
}

}  // namespace clvox::selftest
