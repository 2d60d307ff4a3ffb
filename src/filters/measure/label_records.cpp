#include "filters/measure/label_records.hpp"

#include <algorithm>

#include "engines/common/pixel_range.hpp"
#include "engines/labels/label_order.hpp"
#include "filters/measure/label_measures.h"
#include "filters/measure/label_table.hpp"

namespace clvox::detail {
namespace {

static_assert(sizeof(PlaceRecord) == 64 && sizeof(ValueRecord) == 64, "begin_records writes each as 16 words");

NumberKind number_kind(PixelType type) {
  if (is_floating(type)) return type == PixelType::float64 ? double_number : float_number;
  return range_of(type).first < 0 ? signed_number : unsigned_number;
}

std::int64_t label_of_record(const PlaceRecord& place, PixelType type) {
  const bool is_plain = !is_floating(type) && place.key < 1U << 31;
  return is_plain ? static_cast<std::int64_t>(place.key) : whole_label(label_of(code_of(place.key, type), type));
}

}  // namespace

LabelRecords::LabelRecords(LabelLauncher& launcher)
    : slots_("label_statistics", launcher, LabelSlots::Count::all_pixels),
      places_(launcher.step().scratch(std::max(rows(), 1U) * sizeof(PlaceRecord))),
      values_(launcher.step().scratch((has_values() ? std::max(rows(), 1U) : 1) * sizeof(ValueRecord))) {
  if (rows() == 0) return;
  const std::string file = "filters/measure/label_statistics.cl";
  const bool has_gaps = !slots_.has_no_gaps();
  const Buffer order = has_gaps ? slots_in_order(slots_) : launcher.input().buffer();
  launcher.launch(slots_.kernel(file, "begin_records", defines()), rows(), {places_, values_}, updates(slots_.buffer()),
                  reads(launcher.input()), reads(order), cl_int{has_gaps}, cl_int{slots_.is_dense()},
                  cl_int{launcher.region().size[2] == 1}, cl_int{has_values()});
  const Arguments common = arguments(reads(launcher.step().inputs().back()), reads(slots_.buffer()));
  slots_.over_bricks(file, "measure_extents", defines(), {}, common, updates(places_), updates(values_),
                     cl_int{has_values()});
  if (!has_values()) return;
  launcher.launch(slots_.kernel(file, "find_scales", defines()), rows(), {}, updates(values_));
  slots_.over_bricks(file, "sum_values", defines(), {}, common, updates(values_));
}

std::uint64_t LabelRecords::scratch(PixelType type, const Region& region) {
  return LabelSlots::scratch(type, region) + label_order_scratch(type, region) +
         LabelSlots::most_labels(type, region) * (sizeof(PlaceRecord) + sizeof(ValueRecord));
}

NumberKind LabelRecords::label_kind() const { return number_kind(slots_.launcher().input().type()); }
NumberKind LabelRecords::value_kind() const { return number_kind(slots_.launcher().step().inputs().back().type()); }

Defines LabelRecords::defines() const {
  const PixelType type = slots_.launcher().step().inputs().back().type();
  return {{"VALUE_T", type}, {"VALUE_BITS", is_floating(type) ? 8 * size_of(type) : 0}};
}

std::vector<LabelRow> LabelRecords::read_rows(bool skips_nan) const {
  std::vector<LabelRow> all;
  if (rows() == 0) return all;
  all.reserve(rows());
  const PixelType type = slots_.launcher().input().type();
  const Index& start = slots_.launcher().region().start;
  for (const auto view = places_.read<PlaceRecord>(); const PlaceRecord& place : view) {
    LabelRow& row = all.emplace_back(LabelRow{.label = label_of_record(place, type), .size = place.size});
    for (std::size_t axis = 0; axis < 3; ++axis) {
      row.centroid[axis] = number_of_words(0, place.index_sums[2 * axis + 1], place.index_sums[2 * axis]) +
                           static_cast<double>(start[axis] * row.size);
      row.first[axis] = start[axis] + place.first[axis];
      row.last[axis] = start[axis] + place.last[axis];
    }
  }
  if (!has_values()) return all;
  const auto records = values_.read<ValueRecord>();
  const NumberKind kind = value_kind();
  for (std::size_t i = 0; i < all.size(); ++i) {
    std::array<double, 5> found{};
    const cl_long count = measure_values(found.data(), 1, &records[i], all[i].size, kind, skips_nan);
    all[i].intensity = {count, found[0], found[1], found[2], found[3], found[4]};
  }
  return all;
}

void LabelRecords::require_whole_labels() const {
  const PixelType type = slots_.launcher().input().type();
  if (slots_.is_dense() || (!is_floating(type) && type != PixelType::uint64)) return;
  for (const auto view = places_.read<PlaceRecord>(); const PlaceRecord& place : view) label_of_record(place, type);
}

}  // namespace clvox::detail
