#include "filters/intensity/threshold_methods.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace clvox::detail {
namespace {

/// The counts and first moments of the bins before each, with bin b at position b.
struct RunningMoments {
  void add(double position, std::int64_t count) {
    counts.push_back(counts.back() + static_cast<double>(count));
    moments.push_back(moments.back() + position * static_cast<double>(count));
  }
  double mean(std::size_t first, std::size_t end) const {
    return (moments[end] - moments[first]) / (counts[end] - counts[first]);
  }
  /// What a class adds to the variance between the classes, but for a constant.
  double gain(std::size_t first, std::size_t end) const { return mean(first, end) * (moments[end] - moments[first]); }

  std::vector<double> counts{0};
  std::vector<double> moments{0};
};

/// Adds one class to the best partitions of every number of first bins.
struct OneMoreClass {
  // The best start of the last class never falls as its end rises, so halving the ends also halves the starts.
  void fill(std::size_t first_end, std::size_t last_end, std::size_t first_start, std::size_t last_start) {
    if (first_end > last_end) return;
    const std::size_t end = std::midpoint(first_end, last_end);
    for (std::size_t start = first_start; start <= std::min(last_start, end - 1); ++start) {
      const double gain = before[start] + sums.gain(start, end);
      if (gain <= best[end]) continue;
      best[end] = gain;
      starts[end] = start;
    }
    fill(first_end, end - 1, first_start, starts[end]);
    fill(end + 1, last_end, starts[end], last_start);
  }

  const RunningMoments& sums;
  const std::vector<double>& before;
  std::vector<double> best = std::vector<double>(before.size(), -1);
  std::vector<std::size_t> starts = std::vector<std::size_t>(before.size());
};

}  // namespace

// The iteration of Li and Tam, on the values less the least.
double li_value(const Levels& levels) {
  const std::size_t bins = levels.counts.size();
  const double first = levels.exact ? 0 : 0.5;
  RunningMoments sums;
  for (std::size_t bin = 0; bin < bins; ++bin) sums.add(first + static_cast<double>(bin), levels.counts[bin]);
  double threshold = sums.mean(0, bins);
  for (int turn = 0; turn < 1000 && bins > 1; ++turn) {
    const std::size_t dark = std::min(static_cast<std::size_t>(threshold - first) + 1, bins - 1);
    const double below = sums.mean(0, dark);
    const double above = sums.mean(dark, bins);
    if (!(below > 0 && above > below)) break;
    const double last = std::exchange(threshold, (above - below) / std::log(above / below));
    if (std::abs(threshold - last) <= (levels.exact ? 0.5 : 0)) break;
  }
  return levels.centre(0) + (threshold - first) * levels.width;
}

// The bin that lies deepest below the line from the peak to the far end.
double triangle_value(const Levels& levels) {
  std::vector<std::int64_t> counts = levels.counts;
  const std::size_t last = counts.size() - 1;
  auto peak = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
  const bool tail_is_bright = peak < last - peak;
  if (tail_is_bright) {
    std::ranges::reverse(counts);
    peak = last - peak;
  }
  const auto depth = [&](std::size_t bin) {
    return static_cast<double>(counts[peak]) * static_cast<double>(bin) -
           static_cast<double>(peak) * static_cast<double>(counts[bin]);
  };
  std::size_t deepest = 0;
  for (std::size_t bin = 1; bin < peak; ++bin) deepest = depth(bin) > depth(deepest) ? bin : deepest;
  return levels.centre(tail_is_bright ? last - std::max(deepest, std::min<std::size_t>(last, 1)) : deepest);
}

double yen_value(const Levels& levels) {
  const std::size_t bins = levels.counts.size();
  const auto count = [&](std::size_t bin) { return static_cast<double>(levels.counts[bin]); };
  std::vector<double> squares_from(bins + 1);
  double all = 0;
  for (std::size_t bin = bins; bin-- > 0; all += count(bin))
    squares_from[bin] = squares_from[bin + 1] + count(bin) * count(bin);
  double below = 0;
  double squares = 0;
  double best = 0;
  std::size_t chosen = 0;
  for (std::size_t bin = 0; bin + 1 < bins; ++bin) {
    below += count(bin);
    squares += count(bin) * count(bin);
    const double correlation = std::pow(below * (all - below), 2) / (squares * squares_from[bin + 1]);
    if (!(correlation > best)) continue;
    best = correlation;
    chosen = bin;
  }
  return levels.centre(chosen);
}

std::vector<double> multi_otsu_values(const Levels& levels, int classes) {
  std::vector<std::size_t> used;
  RunningMoments sums;
  for (std::size_t bin = 0; bin < levels.counts.size(); ++bin) {
    if (levels.counts[bin] == 0) continue;
    used.push_back(bin);
    sums.add(static_cast<double>(bin), levels.counts[bin]);
  }
  std::vector<double> best(used.size() + 1);
  for (std::size_t end = 1; end < best.size(); ++end) best[end] = sums.gain(0, end);
  std::vector<std::vector<std::size_t>> starts;
  for (std::size_t have = 1; have < std::min<std::size_t>(classes, used.size()); ++have) {
    OneMoreClass more{sums, best};
    more.fill(have + 1, used.size(), have, used.size() - 1);
    best = std::move(more.best);
    starts.push_back(std::move(more.starts));
  }
  std::vector<double> thresholds(classes - 1, levels.top(used.back()) + (levels.exact ? 0 : levels.width));
  for (std::size_t i = starts.size(), end = used.size(); i-- > 0;) {
    end = starts[i][end];
    thresholds[i] = levels.top(used[end - 1]);
  }
  return thresholds;
}

}  // namespace clvox::detail
