#include "filters/measure/label_percentiles.hpp"

#include <cmath>
#include <mutex>

#include "base/quantiles.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/measure/label_table.hpp"
#include "image/checks.hpp"
#include "runtime/pixel_types.hpp"

namespace clvox::detail {
namespace {

/// Pixels that follow each other, and have the label of one row.
struct RowRun {
  std::size_t row, first, end;
};

std::vector<RowRun> runs_of(const LabelTable& table, const Piece& labels) {
  return visit_type(labels.type(), [&]<class T>(T) {
    const auto pixels = labels.buffer().read<T>();
    const auto count = static_cast<std::size_t>(labels.region().count());
    std::vector<RowRun> runs;
    for (std::size_t first = 0, end = 1; first < count; first = end++) {
      while (end < count && pixels[end] == pixels[first]) ++end;
      if (pixels[first] != 0 && !std::isnan(static_cast<double>(pixels[first])))
        runs.push_back({row_of(table, whole_label(pixels[first])), first, end});
    }
    return runs;
  });
}

}  // namespace

void require_percentiles(const LabelStatisticsOptions& options) {
  for (const double percent : options.percentiles) {
    require(percent >= 0 && percent <= 100, "label_statistics: percentiles", percent, "from 0 to 100");
    if (!options.intensity) throw InvalidArgument("label_statistics: percentiles need an intensity image");
  }
}

void add_percentiles(LabelTable& table, const std::vector<Graph>& inputs, const LabelStatisticsOptions& options,
                     const Context& context, const Call& call) {
  std::vector<std::vector<double>> values(table.rows.size());
  for (std::size_t row = 0; row < values.size(); ++row) values[row].reserve(table.rows[row].intensity.count);
  std::mutex mutex;
  const auto visit = [&](Step& step) {
    const std::vector<RowRun> runs = runs_of(table, step.inputs()[0]);
    visit_type(step.inputs()[1].type(), [&]<class T>(T) {
      const auto pixels = step.inputs()[1].buffer().read<T>();
      const std::scoped_lock lock(mutex);
      for (const RowRun& run : runs) {
        for (std::size_t i = run.first; i < run.end; ++i) {
          if (const auto value = static_cast<double>(pixels[i]); !std::isnan(value)) values[run.row].push_back(value);
        }
      }
    });
  };
  run_reduction({"label_statistics", [](const Region&) { return std::uint64_t{0}; }, visit}, context, inputs, call);
  for (const double percent : options.percentiles) {
    LabelColumn& column = table.more.emplace_back(LabelColumn{fmt::format("percentile_{}", percent)});
    for (std::size_t row = 0; row < values.size(); ++row) {
      const bool spoilt = values[row].empty() || (!options.skip_nan && std::ssize(values[row]) < table.rows[row].size);
      column.values.push_back(spoilt ? NAN : quantile_of(values[row], percent / 100));
    }
  }
}

}  // namespace clvox::detail
