#include "filters/measure/label_percentiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "base/quantiles.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/measure/label_measures.h"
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

/// It reorders the values.
double percentile_among(std::vector<double>& values, double percent) {
  const double place = percent / 100 * static_cast<double>(values.size() - 1);
  const double below = nth_least(values, static_cast<std::size_t>(place));
  return between(below, nth_least(values, static_cast<std::size_t>(std::ceil(place))), place - std::floor(place));
}

constexpr int least_digit = 2;

/// Takes as many counters as suit the image: longer digits save passes, and copies keep few labels' atomics apart.
DigitPass digit_pass(std::int64_t rows, std::int64_t searches, std::int64_t pixels) {
  const auto each = static_cast<std::uint64_t>(pixels / (4 * rows * searches));
  const int bits = std::clamp(static_cast<int>(std::bit_width(each)) - 1, least_digit, 8);
  const std::int64_t counters = rows * searches << bits;
  const auto copies = std::clamp<std::int64_t>(std::min<std::int64_t>(pixels / 4, 1 << 20) / counters, 1, 32);
  if (counters * copies >= std::int64_t{1} << 31) throw OutOfMemory("takes fewer labels times percentiles at once");
  return {static_cast<cl_uint>(counters), static_cast<cl_uint>(copies), static_cast<int>(searches), bits};
}

}  // namespace

void require_percentiles(const LabelStatisticsOptions& options) {
  for (const double percent : options.percentiles) {
    require(percent >= 0 && percent <= 100, "label_statistics: percentiles", percent, "from 0 to 100");
    if (!options.intensity) throw InvalidArgument("label_statistics: percentiles need an intensity image");
  }
}

std::vector<LabelColumn> percentile_columns(const LabelStatisticsOptions& options) {
  std::vector<LabelColumn> columns(options.percentiles.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    columns[i].name = fmt::format("percentile_{}", options.percentiles[i]);
  return columns;
}

std::vector<cl_ulong> percentile_shares(const LabelStatisticsOptions& options) {
  std::vector<cl_ulong> shares(options.percentiles.size());
  std::ranges::transform(options.percentiles, shares.begin(),
                         [](double percent) { return static_cast<cl_ulong>(percent / 100 * 0x1p63); });
  return shares;
}

Buffer search_percentiles(const LabelRecords& records, const LabelStatisticsOptions& options) {
  const LabelSlots& slots = records.slots();
  LabelLauncher& launcher = slots.launcher();
  Step& step = launcher.step();
  const Piece& values = step.inputs().back();
  const std::string file = "filters/measure/label_percentiles.cl";
  const auto kernel = [&](std::string_view name) { return slots.kernel(file, name, records.defines()); };
  const std::int64_t rows = records.rows();
  const DigitPass pass = digit_pass(rows, 2 * std::ssize(options.percentiles), launcher.region().count());
  Buffer searches = step.scratch(rows * pass.searches * sizeof(RankSearch));
  const Buffer counts = step.scratch(std::uint64_t{pass.counters} * pass.copies * sizeof(cl_uint));
  launcher.launch(kernel("begin_searches"), rows, {searches}, pass, reads(records.places()), reads(records.values()),
                  reads(step.table(percentile_shares(options))));
  for (int known = 0; known < 8 * static_cast<int>(size_of(values.type())); known += pass.bits) {
    launcher.launch(kernel("clear_counts"), std::int64_t{pass.counters} * pass.copies, {counts});
    slots.over_bricks(file, "count_candidates", records.defines(), {}, reads(values), reads(slots.buffer()),
                      reads(searches), updates(counts), pass);
    if (pass.copies > 1) launcher.launch(kernel("join_copies"), pass.counters, {}, updates(counts), pass);
    launcher.launch(kernel("narrow_searches"), rows, {}, updates(searches), reads(counts), pass);
  }
  return searches;
}

std::uint64_t percentile_scratch(std::uint64_t rows, const Region& region, const LabelStatisticsOptions& options) {
  const std::uint64_t searches = 2 * rows * options.percentiles.size();
  return searches == 0 ? 0 : searches * (sizeof(RankSearch) + (sizeof(cl_uint) << least_digit)) + region.count();
}

std::vector<LabelColumn> read_percentiles(const LabelRecords& records, const LabelStatisticsOptions& options) {
  std::vector<LabelColumn> columns = percentile_columns(options);
  if (columns.empty() || records.rows() == 0) return columns;
  const std::vector<cl_ulong> shares = percentile_shares(options);
  const auto searches = search_percentiles(records, options).read<RankSearch>();
  const auto places = records.places().read<PlaceRecord>();
  const auto values = records.values().read<ValueRecord>();
  for (std::size_t row = 0; row < places.size(); ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[i].values.push_back(percentile_of(&searches[2 * (row * columns.size() + i)], shares[i], places[row].size,
                                                values[row].nans, records.value_kind(), options.skip_nan));
    }
  }
  return columns;
}

std::vector<LabelColumn> percentiles_in_tiles(const LabelTable& table, const std::vector<Graph>& inputs,
                                              const LabelStatisticsOptions& options, const Context& context,
                                              const Call& call) {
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
  std::vector<LabelColumn> columns = percentile_columns(options);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const bool spoilt = values[row].empty() || (!options.skip_nan && std::ssize(values[row]) < table.rows[row].size);
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i].values.push_back(spoilt ? NAN : percentile_among(values[row], options.percentiles[i]));
  }
  return columns;
}

}  // namespace clvox::detail
