#include "filters/measure/label_shapes.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

#include "engines/labels/label_slots.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/measure/label_shapes.h"
#include "filters/measure/label_table.hpp"
#include "filters/measure/shape_geometry.hpp"
#include "image/checks.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

/// What the parts of the image add up to for one label.
struct ShapeSums {
  double area{};                    ///< In the units of surface_plan().
  std::array<double, 6> moments{};  ///< As ShapeRecord's.
  std::vector<Vector> corners{};    ///< Indices.
};

/// Its weights are whole numbers of `unit`, so that their sums do not depend on the order.
Plan surface_plan(const ImageInfo& labels, const std::vector<double>& weights, double unit) {
  std::vector<cl_uint> whole(weights.size());
  std::ranges::transform(weights, whole.begin(), [&](double weight) { return std::lround(weight / unit); });
  return {.name = "label_statistics",
          .outputs = {{labels.grid, PixelType::uint32}},
          .needs = halo({1, 1, 1}, labels.grid),
          .enqueue = [whole](Step& step) {
            const Piece& in = step.inputs()[0];
            const Kernel kernel = library_kernel(step.context(), "filters/measure/label_surface.cl", "weigh_surface",
                                                 {{"T", in.type()}, {"AXES", in.info().grid.axes()}});
            launch_over(step, kernel, step.outputs()[0], Access::overwrite, 1 << 20, reads(in), in.window(),
                        reads(step.table(whole)));
          }};
}

/// The step's inputs are the labels and their surface.
void sum_part(Step& step, const LabelTable& table, std::vector<ShapeSums>& sums, std::mutex& mutex) {
  LabelLauncher launcher(step, 4);
  LabelSlots slots("label_statistics", launcher, LabelSlots::Count::all_pixels);
  if (slots.labels().empty()) return;
  slots.assign([](std::size_t place) { return static_cast<cl_uint>(place); });
  const Region& region = launcher.region();
  std::vector<std::size_t> rows;
  const Buffer records = step.scratch(slots.labels().size() * sizeof(ShapeRecord));
  for (const auto view = records.overwrite<ShapeRecord>(); ShapeRecord & record : view) {
    rows.push_back(row_of(table, whole_label(label_of(slots.labels()[rows.size()].label, launcher.input().type()))));
    record = {};
    for (int axis = 0; axis < 3; ++axis)
      record.origin.at(axis) = table.rows[rows.back()].first.at(axis) - region.start.at(axis);
  }
  const Buffer count = step.scratch(sizeof(cl_uint));
  count.overwrite<cl_uint>()[0] = 0;
  const std::string file = "filters/measure/label_shapes.cl";
  const Arguments common = arguments(reads(step.inputs()[1]), reads(slots.buffer()));
  slots.over_bricks(file, "sum_shapes", {}, {}, common, updates(records), updates(count));
  const std::size_t corners = count.read<cl_uint>()[0];
  const Buffer list = step.scratch(std::max<std::size_t>(corners, 1) * 2 * sizeof(cl_uint));
  slots.over_bricks(file, "list_corners", {}, {}, common, updates(list), updates(count));

  const auto found = records.read<ShapeRecord>();
  const auto pairs = list.read<cl_uint>();
  const std::scoped_lock lock(mutex);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ShapeSums& own = sums[rows[i]];
    own.area += number_of(found[i].area);
    for (std::size_t k = 0; k < 6; ++k) own.moments.at(k) += number_of(std::span(found[i].moments).subspan(3 * k, 3));
  }
  for (std::size_t i = 0; i < corners; ++i) {
    Vector& corner = sums[rows[pairs[2 * i]]].corners.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      corner.at(axis) =
          static_cast<double>(region.start.at(axis) + pairs[2 * i + 1] / region.stride(axis) % region.size.at(axis));
    }
  }
}

/// Of the physical positions of a label's pixels.
std::array<Vector, 3> covariance_of(const LabelRow& row, const ShapeSums& sums, const AffineMap& to_point) {
  const auto pixels = static_cast<double>(row.size);
  const auto mean = [&](std::size_t a) { return row.centroid.at(a) / pixels - static_cast<double>(row.first.at(a)); };
  AffineMap of_indices;
  AffineMap transposed;
  for (std::size_t a = 0; a < 3; ++a) {
    const std::size_t b = (a + 1) % 3;
    of_indices.matrix[a][a] = sums.moments.at(a) / pixels - mean(a) * mean(a);
    of_indices.matrix[a][b] = of_indices.matrix[b][a] = sums.moments.at(3 + a) / pixels - mean(a) * mean(b);
    for (std::size_t c = 0; c < 3; ++c) transposed.matrix[a][c] = to_point.matrix[c][a];
  }
  return (to_point * of_indices * transposed).matrix;
}

/// Of the ball, the disc or the stretch of that size.
double least_surface(double size, int axes) {
  if (axes == 3) return std::cbrt(36 * std::numbers::pi * size * size);
  return axes == 2 ? std::sqrt(4 * std::numbers::pi * size) : 2;
}

std::vector<LabelColumn> shape_columns(int axes) {
  std::vector<LabelColumn> columns{{"surface_area"}, {"sphericity"}, {"feret_diameter"}};
  for (int i = 1; i <= axes; ++i) {
    columns.push_back({fmt::format("axis_{}_length", i)});
    for (int axis = 0; axis < axes; ++axis) columns.push_back({fmt::format("axis_{}_{}", i, axis_name(axis))});
  }
  return columns;
}

}  // namespace

void add_shapes(LabelTable& table, const AnyImage& labels, const Call& call) {
  const int axes = table.axes;
  const AffineMap to_point{.matrix = index_to_point(labels.grid()).matrix};
  const std::vector<double> weights = crofton_weights(to_point, axes);
  const double unit = std::ranges::max(weights) * 0x1p-24;
  std::vector<ShapeSums> sums(table.rows.size());
  std::mutex mutex;
  const auto scratch = [type = labels.type()](const Region& region) {
    const std::uint64_t records = LabelSlots::most_labels(type, region) * sizeof(ShapeRecord);
    return label_scratch(region,
                         LabelSlots::scratch(type, region) + records + 2 * sizeof(cl_uint) * (region.count() + 1));
  };
  run_reduction({"label_statistics", scratch, [&](Step& step) { sum_part(step, table, sums, mutex); }},
                labels.context(), {labels, Graph(surface_plan(labels.info(), weights, unit), {labels})}, call);

  std::vector<LabelColumn> columns = shape_columns(axes);
  const double pixel_size = std::abs(determinant(to_point.matrix));
  for (std::size_t i = 0; i < sums.size(); ++i) {
    auto next = [column = columns.begin()](double value) mutable { (column++)->values.push_back(value); };
    const double area = sums[i].area * unit;
    next(area);
    next(least_surface(static_cast<double>(table.rows[i].size) * pixel_size, axes) / area);
    for (Vector& corner : sums[i].corners) corner = to_point(corner);
    next(diameter_of(std::move(sums[i].corners)));
    for (const PrincipalAxis& principal : principal_axes(covariance_of(table.rows[i], sums[i], to_point), axes)) {
      next(2 * std::sqrt((axes + 2) * principal.variance));  // That of the ellipsoid with the same moments.
      for (int axis = 0; axis < axes; ++axis) next(principal.direction.at(axis));
    }
  }
  table.more.insert(table.more.end(), columns.begin(), columns.end());
}

}  // namespace clvox::detail
