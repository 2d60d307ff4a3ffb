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
#include "filters/measure/label_table.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr std::string_view caller = "label_statistics";

template <std::size_t Count>
using Words = std::array<cl_uint, Count>;

/// These two structs mirror Record and Scale in kernels/filters/measure/label_statistics.cl.
struct Record {
  Words<3> first{}, last{};
  std::array<Words<2>, 3> index_sums{};
  Words<2> least{}, greatest{};
  cl_uint nans{};
  Words<3> sum{};
  Words<4> squares{};
};

template <class Real>
struct FixedPointScale {
  cl_long base;
  Real a, b;
};

template <std::size_t Count>
double number_of(const Words<Count>& words) {
  double number = 0;
  for (std::size_t i = Count; i-- > 0;) number = number * 0x1p32 + words.at(i);
  return number;
}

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

/// A label's values count as the whole numbers value * 2^exponent - base.
struct Quantum {
  bool finite{};
  int exponent{};
  double base{};
};

// From the extremes' high words alone, since those of doubles get their low words together with the sums.
Quantum quantum_of(const Record& record, PixelType type) {
  const double least = value_of(record.least[1], 0, type);
  const double greatest = value_of(record.greatest[1], ~0U, type);
  if (!std::isfinite(least) || !std::isfinite(greatest)) return {};
  const double largest = std::max(-least, greatest);
  const int exponent = is_floating(type) && largest > 0 ? 46 - std::ilogb(largest) : 0;
  return {true, exponent, std::trunc(std::ldexp(least, exponent))};
}

// Two factors, since one could lie beyond the range of the type.
template <class Real>
Buffer scales_of(const Buffer& records, PixelType type, const Step& step) {
  const auto all = records.read<Record>();
  Buffer buffer = step.scratch(all.size() * sizeof(FixedPointScale<Real>));
  const auto scales = buffer.overwrite<FixedPointScale<Real>>();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto [finite, exponent, base] = quantum_of(all[i], type);
    scales[i] = {static_cast<cl_long>(base), finite ? std::ldexp(Real{1}, exponent / 2) : 0,
                 std::ldexp(Real{1}, exponent - exponent / 2)};
  }
  return buffer;
}

Statistics intensity_of(const Record& record, std::int64_t size, PixelType type) {
  const std::int64_t count = size - record.nans;
  if (count == 0) return {0, NAN, NAN, 0, NAN, NAN};
  const double least = value_of(record.least[1], record.least[0], type);
  const double greatest = value_of(record.greatest[1], record.greatest[0], type);
  const auto [finite, exponent, base] = quantum_of(record, type);
  if (!finite) {
    const double sum = least + greatest;
    return {count, least, greatest, sum, sum, NAN};
  }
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

std::int64_t whole_label(LabelCode code, PixelType type) {
  const PixelValue label = label_of(code, type);
  if (size_of(type) < 8 && !is_floating(type)) return static_cast<std::int64_t>(static_cast<double>(label));
  const std::optional<std::int64_t> whole = at_most<std::int64_t>(label);
  require(whole && whole == at_least<std::int64_t>(label), "label_statistics: a label", text_of(label),
          "a whole number of at most 63 bits, as relabel makes them");
  return *whole;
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
  LabelRow row{.label = whole_label(label.label, type), .size = label.pixels};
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

  const Step& step = launcher.step();
  const Piece& values = step.inputs().back();
  const PixelType type = values.type();
  const bool has_values = step.inputs().size() == 2;
  const Defines defines{{"VALUE_T", type}, {"VALUE_BITS", is_floating(type) ? 8 * size_of(type) : 0}};
  const Buffer records = step.scratch(labels.size() * sizeof(Record));
  launcher.launch(slots.kernel("filters/measure/label_statistics.cl", "clear_records", defines),
                  static_cast<std::int64_t>(labels.size() * sizeof(Record) / sizeof(cl_uint)), {records});
  const Arguments common = arguments(reads(values), reads(slots.buffer()), updates(records));
  slots.over_bricks("filters/measure/label_statistics.cl", "measure_extents", defines, {}, common, cl_int{has_values});
  if (has_values) {
    const Buffer scales = (type == PixelType::float64 ? scales_of<double> : scales_of<float>)(records, type, step);
    slots.over_bricks("filters/measure/label_statistics.cl", "sum_values", defines, {}, common, reads(scales));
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

LabelTable label_statistics(const AnyImage& labels, const LabelStatisticsOptions& options, const Call& call) {
  require_labelable(caller, labels.info());
  std::vector<Graph> inputs{labels};
  if (const auto& values = options.intensity) {
    require_scalar(caller, values->info());
    require_same_grid(caller, "the label image", labels.grid(), "the intensity image", values->grid());
    inputs.push_back(measurable(*values, call));
  }
  LabelTable table{.axes = labels.grid().axes(), .has_intensity = options.intensity.has_value()};
  const auto scratch = [type = labels.type()](const Region& region) {
    const std::uint64_t per_label = sizeof(Record) + sizeof(FixedPointScale<double>);
    return label_scratch(region, LabelSlots::scratch(type, region) + LabelSlots::most_labels(type, region) * per_label);
  };
  std::mutex mutex;
  const auto visit = [&](Step& step) {
    LabelLauncher launcher(step, 4);
    std::vector<LabelRow> rows = measure(launcher);
    const std::scoped_lock lock(mutex);
    add_rows(table, std::move(rows));
  };
  run_reduction({std::string(caller), scratch, visit}, labels.context(), inputs, call);
  place_rows(table, labels.grid());
  for (LabelRow& row : table.rows) {
    Statistics& found = row.intensity;
    if (table.has_intensity && !options.skip_nan && found.count < row.size)
      found = {row.size, found.minimum, found.maximum, NAN, NAN, NAN};
  }
  return table;
}

}  // namespace clvox
