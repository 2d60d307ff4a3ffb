#include <algorithm>
#include <iterator>
#include <mutex>

#include "clvox/filters/label_statistics.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/measure/label_columns.hpp"
#include "filters/measure/label_percentiles.hpp"
#include "filters/measure/label_shapes.hpp"
#include "filters/measure/label_table.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr std::string_view caller = "label_statistics";

// The kernels take integers of up to 32 bits, and reals.
Graph measurable(const AnyImage& values, const Call& call) {
  if (is_floating(values.type()) || size_of(values.type()) < 8) return values;
  const auto [least, greatest] = extremes(values, {.queue = call.queue, .after = call.after});
  const PixelType type = least >= INT32_MIN && greatest <= INT32_MAX ? PixelType::int32
                         : least >= 0 && greatest <= UINT32_MAX      ? PixelType::uint32
                                                                     : PixelType::float64;
  require_support(caller, values.context(), type);
  return {pointwise_plan(std::string(caller), {values.info()}, type, [](const auto& in) { return in[0]; }), {values}};
}

struct LabelInputs {
  LabelInputs(const AnyImage& given, const LabelStatisticsOptions& options, const Call& call)
      : labels(computable_within(caller, 0, given, call)), graphs{labels} {
    require_labelable(caller, labels.info());
    require_percentiles(options);
    if (const auto& values = options.intensity) {
      require_scalar(caller, values->info());
      require_same_grid(caller, "the label image", labels.grid(), "the intensity image", values->grid());
      graphs.push_back(measurable(computable_within(caller, measuring_tolerance, *values, call), call));
    }
  }

  AnyImage labels;
  std::vector<Graph> graphs;  ///< The labels, and the intensity if there is one.
};

/// If `columns` is given and the device can finish them, it gets the result, and the table has no rows.
LabelTable measure_labels(const AnyImage& given, const LabelStatisticsOptions& options, const Call& call,
                          std::optional<AnyImage>* columns) {
  const LabelInputs inputs(given, options, call);
  const AnyImage& labels = inputs.labels;
  const auto is_whole = [&](const Region& region) { return region.count() == labels.grid().count(); };
  const auto scratch = [&, type = labels.type()](const Region& region) {
    const std::uint64_t further = percentile_scratch(LabelSlots::most_labels(type, region), region, options);
    return label_scratch(region, LabelRecords::scratch(type, region) + (is_whole(region) ? further : 0));
  };
  LabelTable table{.axes = labels.grid().axes(), .has_intensity = options.intensity.has_value()};
  std::optional<std::vector<LabelColumn>> percentiles;
  std::mutex mutex;
  const auto visit = [&](Step& step) {
    LabelLauncher launcher(step, options.percentiles.empty() ? 6 : 24);
    const LabelRecords records(launcher);
    if (is_whole(launcher.region())) {
      if (columns != nullptr && (*columns = finished_columns(records, labels.grid(), options))) return;
      percentiles = read_percentiles(records, options);
    }
    std::vector<LabelRow> rows = records.read_rows(options.skip_nan);
    const std::scoped_lock lock(mutex);
    add_rows(table, std::move(rows));
  };
  run_reduction({std::string(caller), scratch, visit}, labels.context(), inputs.graphs, call);
  if (columns != nullptr && *columns) return table;
  if (options.shape) add_shapes(table, labels, call);
  if (!percentiles && !options.percentiles.empty())
    percentiles = percentiles_in_tiles(table, inputs.graphs, options, labels.context(), call);
  if (percentiles) std::ranges::move(*percentiles, std::back_inserter(table.more));
  place_rows(table, labels.grid());
  return table;
}

}  // namespace

LabelTable label_statistics(const AnyImage& labels, const LabelStatisticsOptions& options, const Call& call) {
  return measure_labels(labels, options, call, nullptr);
}

AnyImage detail::label_columns(const AnyImage& labels, const LabelStatisticsOptions& options, const Call& call) {
  std::optional<AnyImage> columns;
  const LabelTable table = measure_labels(labels, options, call, &columns);
  return columns ? *columns : columns_of(table, labels.context());
}

}  // namespace clvox
