// Over a whole scan, neighbouring pixels see nearly the same values, in another order. So a pixel's error at each level
// shows when its sorted values are compared with those of its neighbours (Vo, Atwood and Drakopoulos, 2018). Here the
// sorted values are the means of eight classes, which the device measures. The host compares them, row by row.

#include "tomo/preprocess/stripes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>

#include "base/quantiles.hpp"
#include "plan/launches.hpp"
#include "runtime/memory/transfers.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

// As in the kernels.
constexpr int classes = 8;
constexpr int profile_numbers = classes + 1;
constexpr int table_numbers = 2 * classes;

constexpr int widest_dead_stripe = 32;
constexpr int fewest_views_for_flicker = 12;

using Line = std::vector<double>;
using ClassLines = std::array<Line, classes>;

/// The median within `reach` of each value, with the ends repeated.
Line running_median(const Line& line, int reach) {
  const auto at = [&](std::int64_t i) { return line[std::clamp<std::int64_t>(i, 0, std::ssize(line) - 1)]; };
  Line sorted;
  for (int i = -reach; i <= reach; ++i) sorted.push_back(at(i));
  std::ranges::sort(sorted);
  Line medians(line.size());
  for (std::int64_t i = 0; i < std::ssize(line); ++i) {
    medians[i] = sorted[reach];
    sorted.erase(std::ranges::lower_bound(sorted, at(i - reach)));
    sorted.insert(std::ranges::lower_bound(sorted, at(i + reach + 1)), at(i + reach + 1));
  }
  return medians;
}

Line above_median(Line line, int reach) {
  std::ranges::transform(line, running_median(line, reach), line.begin(), std::minus());
  return line;
}

double median_of_classes(const ClassLines& lines, std::size_t x, int first, int end) {
  std::array<double, classes> values{};
  const int count = end - first;
  for (int k = 0; k < count; ++k) {
    int at = k;
    for (; at > 0 && values[at - 1] > lines[first + k][x]; --at) values[at] = values[at - 1];
    values[at] = lines[first + k][x];
  }
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/// Removes stripes by the jumps at their edges, which all classes share. Unlike a median of the values, that works on
/// a slope. A jump with no opposite within `width` is an edge of the object, and stays.
void level_jumps(ClassLines& means, int width, bool only_large) {
  ClassLines bends;
  for (int k = 0; k < classes; ++k) {
    Line steps(means[k].size());
    std::adjacent_difference(means[k].begin(), means[k].end(), steps.begin());
    steps[0] = steps[std::min<std::size_t>(1, steps.size() - 1)];
    bends[k] = above_median(steps, 5);
  }
  Line jumps(means[0].size());
  Line sizes(jumps.size());
  for (std::size_t x = 0; x < jumps.size(); ++x) {
    jumps[x] = median_of_classes(bends, x, 0, classes);
    sizes[x] = std::abs(jumps[x]);
  }
  const double least = only_large ? 3 * quantile_of(sizes, 0.75) : 0;
  for (double& jump : jumps) jump = std::abs(jump) > least ? jump : 0;
  std::partial_sum(jumps.begin(), jumps.end(), jumps.begin());
  const Line stripes = above_median(jumps, width);
  for (Line& line : means) std::ranges::transform(line, stripes, line.begin(), std::minus());
}

/// Removes narrow stripes whose strength depends on the level. What shows in one or two classes only is the object's.
void level_classes(ClassLines& means, int width) {
  ClassLines excess;
  for (int k = 0; k < classes; ++k) excess[k] = above_median(means[k], width);
  for (int k = 0; k < classes; ++k) {
    const int first = std::clamp(k - 2, -1, classes - 4);
    for (std::size_t x = 0; x < means[k].size(); ++x)
      means[k][x] -= median_of_classes(excess, x, std::max(first, 0), std::min(first + 5, classes));
  }
}

/// For each pixel: how far the good pixels are to its left and to its right, which is 0 and 0 for a good one. A dead
/// pixel flickers far less than those around it, or far more.
std::vector<std::array<int, 2>> gaps_in(const Line& flicker, const Line& level) {
  const Line usual = running_median(flicker, widest_dead_stripe);
  const auto is_dead = [&](int x) {
    // Data without noise are still in air, and so are their neighbours there.
    const bool in_air = std::abs(level[x]) < 1e-4;
    return usual[x] > 1e-5 && ((flicker[x] < usual[x] / 10 && !in_air) || flicker[x] > 5 * usual[x] + 0.02);
  };
  const auto width = static_cast<int>(flicker.size());
  std::vector<std::array<int, 2>> gaps(width);
  for (int first = 0, end = 0; first < width; first = std::max(end, first + 1)) {
    for (end = first; end < width && is_dead(end);) ++end;
    if (first == 0 || end == width || end - first > widest_dead_stripe) continue;
    for (int x = first; x < end; ++x) gaps[x] = {x - first + 1, end - x};
  }
  return gaps;
}

/// Fills one row of the kernel's table, and returns how far its dead pixels reach.
int tabulate_row(std::span<const float> profiles, std::span<float> table, int width, bool finds_dead) {
  const std::size_t columns = profiles.size() / profile_numbers;
  const auto line_of = [&](int number) {
    Line line(columns);
    for (std::size_t x = 0; x < columns; ++x) {
      const float value = profiles[x * profile_numbers + number];
      line[x] = std::isfinite(value) ? value : 0;
    }
    return line;
  };
  const auto gaps =
      finds_dead ? gaps_in(line_of(classes), line_of(classes - 1)) : std::vector<std::array<int, 2>>(columns);
  ClassLines means;
  for (int k = 0; k < classes; ++k) {
    Line& line = means[k] = line_of(k);
    for (std::size_t x = 0; x < columns; ++x) {
      const auto [left, right] = gaps[x];
      if (left > 0) line[x] = std::lerp(line[x - left], line[x + right], static_cast<double>(left) / (left + right));
    }
  }
  // Clear edges go first, since levelling the classes would blunt them.
  ClassLines wanted = means;
  level_jumps(wanted, width, true);
  level_classes(wanted, std::min(width, 2));
  level_jumps(wanted, width, false);
  int reach = 0;
  for (std::size_t x = 0; x < columns; ++x) {
    const std::span own = table.subspan(x * table_numbers, table_numbers);
    for (int k = 0; k < classes; ++k) {
      own[k] = static_cast<float>(means[k][x]);
      own[classes + k] = static_cast<float>(means[k][x] - wanted[k][x]);
    }
    const auto [left, right] = gaps[x];
    if (left > 0) std::ranges::copy(std::array{NAN, static_cast<float>(left), static_cast<float>(right)}, own.begin());
    reach = std::max({reach, left, right});
  }
  return reach;
}

Plan profile_plan(const Grid& lines) {
  const std::int64_t views = lines.size(2);
  const auto enqueue = [views](Step& step) {
    const Piece& in = step.inputs()[0];
    launch_over(step, library_kernel(step.context(), "tomo/preprocess/stripes.cl", "profile_pixels"), step.outputs()[0],
                Access::overwrite, divide_up(1 << 23, views + 13 * std::min<std::int64_t>(views, 256)), reads(in),
                in.window());
  };
  return {.name = "preprocess",
          .outputs = {{Grid({lines.size(0), lines.size(1), 1}), PixelType::float32, profile_numbers}},
          .needs = [views](int, const Region& out) { return out.with(2, 0, views); },
          .enqueue = enqueue};
}

Plan stripe_removal_plan(const ImageInfo& lines, int reach) {
  const auto needs = [reach, all = whole(lines.grid)](int input, const Region& out) {
    const Region around = grown(out, {reach, 0, 0}, all);
    return input == 0 ? around : around.with(2, 0, 1);
  };
  const auto enqueue = [](Step& step) {
    const auto& in = step.inputs();
    launch_over(step, library_kernel(step.context(), "tomo/preprocess/stripes.cl", "remove_stripes"), step.outputs()[0],
                Access::overwrite, 1 << 21, reads(in[0]), in[0].window(), reads(in[1].buffer()), in[1].window());
  };
  return {.name = "preprocess", .outputs = {lines}, .needs = needs, .enqueue = enqueue};
}

}  // namespace

Graph without_stripes(const Graph& lines, int width, const Context& context, const Call& call) {
  const Grid& grid = lines.info().grid;
  const AnyImage measured = execute(Graph(profile_plan(grid), {lines}), context, call);
  const Image<float> table(context, measured.grid(), table_numbers);
  std::vector<int> reaches(grid.size(1));
  const auto profiles = measured.read<float>();
  auto numbers = table.overwrite();
  const auto columns = static_cast<std::size_t>(grid.size(0));
  const auto tabulate = [&](std::uint64_t first, std::uint64_t count) {
    for (std::uint64_t row = first; row < first + count; ++row) {
      reaches[row] = tabulate_row({&profiles[row * columns * profile_numbers], columns * profile_numbers},
                                  {&numbers[row * columns * table_numbers], columns * table_numbers}, width,
                                  grid.size(2) >= fewest_views_for_flicker);
    }
  };
  in_parallel_chunks(reaches.size(), tabulate, 4);
  numbers.close();
  return {stripe_removal_plan(lines.info(), std::ranges::max(reaches)), {lines, table}};
}

}  // namespace clvox::detail
