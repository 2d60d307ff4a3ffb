#include "filters/measure/label_columns.hpp"

#include <bit>
#include <utility>

#include "filters/measure/label_measures.h"
#include "filters/measure/label_percentiles.hpp"
#include "filters/measure/label_table.hpp"

namespace clvox::detail {
namespace {

/// `table` gives only the names.
AnyImage image_for_columns(const LabelTable& table, std::int64_t rows, const Context& context) {
  Metadata metadata{.content = Content::derived, .channel_names = column_names(table)};
  if (table.has_intensity) metadata.channel_names.emplace_back("count");
  const Grid grid({rows + 1, std::ssize(metadata.channel_names)});
  return {
      context, {grid, PixelType::int64, 1, std::make_shared<const Metadata>(std::move(metadata))}, HostMemory::pinned};
}

ColumnGrid column_grid(const Grid& grid) {
  ColumnGrid placed{};
  placed.pixel_size = pixel_size_of(grid);
  for (int axis = 0; axis < grid.axes(); ++axis) {
    placed.origin.at(axis) = grid.origin(axis);
    placed.start.at(axis) = grid.start(axis);
    for (int row = 0; row < grid.axes(); ++row)
      placed.to_point.at(3 * row + axis) = grid.direction(row, axis) * grid.spacing(axis);
  }
  return placed;
}

}  // namespace

std::optional<AnyImage> finished_columns(const LabelRecords& records, const Grid& grid,
                                         const LabelStatisticsOptions& options) {
  LabelLauncher& launcher = records.slots().launcher();
  Step& step = launcher.step();
  if (!step.device().has_doubles || options.shape || records.rows() == 0) return std::nullopt;
  records.require_whole_labels();
  const bool searches = !options.percentiles.empty();
  const Buffer found = searches ? search_percentiles(records, options) : records.places();
  const Buffer shares = searches ? step.table(percentile_shares(options)) : records.places();
  const LabelTable names{
      .axes = grid.axes(), .has_intensity = records.has_values(), .more = percentile_columns(options)};
  AnyImage image = image_for_columns(names, records.rows(), step.context());
  launcher.launch(launcher.kernel("filters/measure/label_columns.cl", "finish_columns"), image.grid().size(0),
                  {image.buffer()}, records.rows(), static_cast<cl_int>(image.grid().size(1)), reads(records.places()),
                  reads(records.values()), reads(found), reads(shares), static_cast<cl_int>(options.percentiles.size()),
                  reads(step.table(std::vector{column_grid(grid)})), grid.axes(),
                  static_cast<cl_int>(records.label_kind()), cl_int{size_of(launcher.input().type()) == 8},
                  records.has_values() ? static_cast<cl_int>(records.value_kind()) : -1, cl_int{options.skip_nan});
  return image;
}

AnyImage columns_of(const LabelTable& table, const Context& context) {
  AnyImage image = image_for_columns(table, std::ssize(table.rows), context);
  const auto out = image.buffer().overwrite<std::int64_t>();
  const std::size_t apart = table.rows.size() + 1;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const LabelRow& row = table.rows[i];
    std::size_t place = i;
    const auto put = [&](auto value) { out[std::exchange(place, place + apart)] = std::bit_cast<std::int64_t>(value); };
    put(row.label);
    put(row.size);
    put(row.physical_size);
    for (int axis = 0; axis < table.axes; ++axis) put(row.centroid.at(axis));
    for (int axis = 0; axis < table.axes; ++axis) put(row.first.at(axis));
    for (int axis = 0; axis < table.axes; ++axis) put(row.last.at(axis));
    if (const Statistics& of = row.intensity; table.has_intensity) {
      for (const double value : {of.minimum, of.maximum, of.sum, of.mean, of.variance}) put(value);
    }
    for (const LabelColumn& column : table.more) put(column.values.at(i));
    if (table.has_intensity) put(row.intensity.count);
  }
  for (std::size_t end = apart; end <= out.size(); end += apart) out[end - 1] = 0;
  return image;
}

}  // namespace clvox::detail
