#include "filters/measure/label_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "engines/common/pixel_range.hpp"
#include "geometry/grid_parts.hpp"
#include "image/checks.hpp"

namespace clvox {

using namespace detail;

namespace {

Statistics pooled(const Statistics& a, const Statistics& b) {
  if (a.count == 0 || b.count == 0) return a.count == 0 ? b : a;
  const auto in_a = static_cast<double>(a.count);
  const auto in_b = static_cast<double>(b.count);
  const double all = in_a + in_b;
  const double spread =
      a.variance * (in_a - 1) + b.variance * (in_b - 1) + std::pow(a.mean - b.mean, 2) * in_a * in_b / all;
  return {a.count + b.count, std::fmin(a.minimum, b.minimum), std::fmax(a.maximum, b.maximum),
          a.sum + b.sum,     (a.sum + b.sum) / all,           spread / (all - 1)};
}

void absorb(LabelRow& row, const LabelRow& other) {
  row.size += other.size;
  for (int axis = 0; axis < 3; ++axis) {
    row.centroid.at(axis) += other.centroid.at(axis);
    row.first.at(axis) = std::min(row.first.at(axis), other.first.at(axis));
    row.last.at(axis) = std::max(row.last.at(axis), other.last.at(axis));
  }
  row.intensity = pooled(row.intensity, other.intensity);
}

}  // namespace

void detail::add_rows(LabelTable& table, std::vector<LabelRow> rows) {
  std::vector<LabelRow>& all = table.rows;
  if (all.empty()) return all.swap(rows);
  const auto before = std::ssize(all);
  for (const LabelRow& row : rows) {
    const auto known = std::ranges::lower_bound(all.begin(), all.begin() + before, row.label, {}, &LabelRow::label);
    known != all.begin() + before && known->label == row.label ? absorb(*known, row) : all.push_back(row);
  }
  std::ranges::inplace_merge(all, all.begin() + before, {}, &LabelRow::label);
}

std::size_t detail::row_of(const LabelTable& table, std::int64_t label) {
  return std::ranges::lower_bound(table.rows, label, {}, &LabelRow::label) - table.rows.begin();
}

std::int64_t detail::whole_label(const PixelValue& label) {
  if (const auto* exact = std::get_if<std::int64_t>(&label.exact())) return *exact;
  const std::optional<std::int64_t> whole = at_most<std::int64_t>(label);
  if (whole && whole == at_least<std::int64_t>(label)) return *whole;
  throw InvalidArgument(fmt::format(
      "label_statistics: a label is {}; it must be a whole number of at most 63 bits, as relabel makes them",
      text_of(label)));
}

double detail::pixel_size_of(const Grid& grid) {
  // The pixels of a sheared grid, such as a CT's with a tilted gantry, are smaller than their spacings say.
  const double shear = std::abs(determinant(GridParts(grid).direction));
  double size = shear < 1 - 1e-5 ? shear : 1;
  for (int axis = 0; axis < grid.axes(); ++axis) size *= grid.spacing(axis);
  return size;
}

void detail::place_rows(LabelTable& table, const Grid& grid) {
  const int axes = grid.axes();
  const double pixel_size = pixel_size_of(grid);
  std::array<std::int64_t, 3> start{};
  for (int axis = 0; axis < axes; ++axis) start.at(axis) = grid.start(axis);
  for (LabelRow& row : table.rows) {
    const auto pixels = static_cast<double>(row.size);
    row.physical_size = pixels * pixel_size;
    for (int axis = 0; axis < axes; ++axis) {
      row.centroid.at(axis) = static_cast<double>(start.at(axis)) + row.centroid.at(axis) / pixels;
      row.first.at(axis) += start.at(axis);
      row.last.at(axis) += start.at(axis);
    }
    row.centroid = grid.point(row.centroid);
  }
}

std::vector<std::string> detail::column_names(const LabelTable& table) {
  std::vector<std::string> names{"label", "size", "physical_size"};
  for (const std::string_view name : {"centroid", "first", "last"}) {
    for (int axis = 0; axis < table.axes; ++axis) names.push_back(fmt::format("{}_{}", name, axis_name(axis)));
  }
  if (table.has_intensity) names.insert(names.end(), {"minimum", "maximum", "sum", "mean", "variance"});
  for (const LabelColumn& column : table.more) names.push_back(column.name);
  return names;
}

std::string to_csv(const LabelTable& table) {
  std::string text = fmt::format("{}\n", fmt::join(column_names(table), ","));
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const LabelRow& row = table.rows[i];
    text += fmt::format("{},{},{}", row.label, row.size, row.physical_size);
    for (int axis = 0; axis < table.axes; ++axis) text += fmt::format(",{}", row.centroid.at(axis));
    for (const auto& corner : {row.first, row.last}) {
      for (int axis = 0; axis < table.axes; ++axis) text += fmt::format(",{}", corner.at(axis));
    }
    if (const Statistics& of = row.intensity; table.has_intensity) {
      text += fmt::format(",{},{},{},{},{}", of.minimum, of.maximum, of.sum, of.mean, of.variance);
    }
    for (const LabelColumn& column : table.more) text += fmt::format(",{}", column.values.at(i));
    text += '\n';
  }
  return text;
}

}  // namespace clvox
