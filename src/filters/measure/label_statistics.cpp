#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>

#include "clvox/filters/label_statistics.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/labels/label_launcher.hpp"
#include "engines/labels/label_slots.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/measure/label_percentiles.hpp"
#include "filters/measure/label_shapes.hpp"
#include "filters/measure/label_table.hpp"
#include "image/checks.hpp"
#include "image/doubles.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr std::string_view caller = "label_statistics";

template <std::size_t Count>
using Words = std::array<cl_uint, Count>;

/// It mirrors Record in kernels/filters/measure/label_statistics.cl.
struct Record {
  Words<3> first{}, last{};
  std::array<Words<2>, 3> index_sums{};
  Words<2> least{}, greatest{};
  cl_uint nans{};
  Words<3> sum{};
  Words<4> squares{};
  cl_long base{};
  cl_int exponent{}, is_finite{};
};

// The inverse of the kernel's ordered().
double value_of(cl_uint high, cl_uint low, PixelType type) {
  const cl_uint sign = 1U << 31;
  if (type == PixelType::float32) return std::bit_cast<float>(high >= sign ? high - sign : ~high);
  if (type == PixelType::float64) {
    const std::uint64_t bits = std::uint64_t{high} << 32 | low;
    return std::bit_cast<double>(high >= sign ? bits - (std::uint64_t{sign} << 32) : ~bits);
  }
  const bool has_sign = type == PixelType::int8 || type == PixelType::int16 || type == PixelType::int32;
  return high - (has_sign ? 0x1p31 : 0);
}

Statistics intensity_of(const Record& record, std::int64_t size, PixelType type) {
  const std::int64_t count = size - record.nans;
  if (count == 0) return {0, NAN, NAN, 0, NAN, NAN};
  const double least = value_of(record.least[1], record.least[0], type);
  const double greatest = value_of(record.greatest[1], record.greatest[0], type);
  if (record.is_finite == 0) {
    const double sum = least + greatest;
    return {count, least, greatest, sum, sum, NAN};
  }
  const int exponent = record.exponent;
  const auto base = static_cast<double>(record.base);
  const auto n = static_cast<double>(count);
  const double above = number_of(record.sum);
  const double spread = least == greatest ? 0 : std::max(number_of(record.squares) - above * above / n, 0.0) / (n - 1);
  // The two terms may all but cancel, so the sum's low word joins them last.
  const double sum = std::fma(base, n, number_of(Words<3>{0, record.sum[1], record.sum[2]})) + record.sum[0];
  return {count,
          least,
          greatest,
          std::ldexp(sum, -exponent),
          std::ldexp(sum / n, -exponent),
          std::ldexp(spread, -2 * exponent)};
}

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

// As add_rows() takes it.
LabelRow shape_of(const CountedLabel& label, PixelType type, const Record& record, const Index& start) {
  LabelRow row{.label = whole_label(label_of(label.label, type)), .size = label.pixels};
  for (int axis = 0; axis < 3; ++axis) {
    row.centroid.at(axis) = number_of(record.index_sums.at(axis)) + static_cast<double>(start.at(axis) * row.size);
    row.first.at(axis) = start.at(axis) + record.first.at(axis);
    row.last.at(axis) = start.at(axis) + record.last.at(axis);
  }
  return row;
}

// The step's second input, if it has one, is the intensity.
std::vector<LabelRow> measure(LabelLauncher& launcher) {
  LabelSlots slots(caller, launcher, LabelSlots::Count::all_pixels);
  std::vector<CountedLabel>& labels = slots.labels();
  if (labels.empty()) return {};
  if (!slots.is_dense()) std::ranges::sort(labels, {}, &CountedLabel::label);
  slots.assign([](std::size_t place) { return static_cast<cl_uint>(place); });

  const std::string file = "filters/measure/label_statistics.cl";
  const Step& step = launcher.step();
  const Piece& values = step.inputs().back();
  const PixelType type = values.type();
  const bool has_values = step.inputs().size() == 2;
  const Defines defines{{"VALUE_T", type}, {"VALUE_BITS", is_floating(type) ? 8 * size_of(type) : 0}};
  const Buffer records = step.scratch(labels.size() * sizeof(Record));
  launcher.launch(slots.kernel(file, "clear_records", defines),
                  static_cast<std::int64_t>(labels.size() * sizeof(Record) / sizeof(cl_uint)), {records});
  const Arguments common = arguments(reads(values), reads(slots.buffer()), updates(records));
  slots.over_bricks(file, "measure_extents", defines, {}, common, cl_int{has_values});
  if (has_values) {
    launcher.launch(slots.kernel(file, "find_scales", defines), std::ssize(labels), {}, updates(records));
    slots.over_bricks(file, "sum_values", defines, {}, common);
  }

  const auto measured = records.read<Record>();
  std::vector<LabelRow> rows;
  rows.reserve(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    LabelRow& row =
        rows.emplace_back(shape_of(labels[i], launcher.input().type(), measured[i], launcher.region().start));
    if (has_values) row.intensity = intensity_of(measured[i], row.size, type);
  }
  return rows;
}

}  // namespace

LabelTable label_statistics(const AnyImage& given, const LabelStatisticsOptions& options, const Call& call) {
  const AnyImage labels = computable_within(caller, 0, given, call);
  require_labelable(caller, labels.info());
  require_percentiles(options);
  std::vector<Graph> inputs{labels};
  if (const auto& values = options.intensity) {
    require_scalar(caller, values->info());
    require_same_grid(caller, "the label image", labels.grid(), "the intensity image", values->grid());
    inputs.push_back(measurable(computable_within(caller, measuring_tolerance, *values, call), call));
  }
  LabelTable table{.axes = labels.grid().axes(), .has_intensity = options.intensity.has_value()};
  const auto scratch = [type = labels.type()](const Region& region) {
    return label_scratch(region,
                         LabelSlots::scratch(type, region) + LabelSlots::most_labels(type, region) * sizeof(Record));
  };
  std::mutex mutex;
  const auto visit = [&](Step& step) {
    LabelLauncher launcher(step, 4);
    std::vector<LabelRow> rows = measure(launcher);
    const std::scoped_lock lock(mutex);
    add_rows(table, std::move(rows));
  };
  run_reduction({std::string(caller), scratch, visit}, labels.context(), inputs, call);
  if (options.shape) add_shapes(table, labels, call);
  if (!options.percentiles.empty()) add_percentiles(table, inputs, options, labels.context(), call);
  place_rows(table, labels.grid());
  for (LabelRow& row : table.rows) {
    Statistics& found = row.intensity;
    if (table.has_intensity && !options.skip_nan && found.count < row.size)
      found = {row.size, found.minimum, found.maximum, NAN, NAN, NAN};
  }
  return table;
}

}  // namespace clvox
