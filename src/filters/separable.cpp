#include "filters/separable.hpp"

#include <algorithm>
#include <numeric>

namespace clvox::detail {
namespace {

SeparableShape best_shape(const Separable& filter, const DeviceInfo& device) {
  if (device.type == DeviceType::cpu) {
    if (const auto rows = rows_shape(filter, device)) return *rows;
  } else if (const auto fused = fused_shape(filter, device)) {
    return *fused;
  }
  return passes_shape(filter, device);
}

}  // namespace

PixelType Separable::real_type() const {
  return input.type == PixelType::float64 || output_type == PixelType::float64 ? PixelType::float64
                                                                               : PixelType::float32;
}

std::vector<double> fold_to_length(std::vector<double> taps, std::int64_t length) {
  if (length == 1) return {1};
  if (std::ssize(taps) > length) {
    taps[length - 1] = std::accumulate(taps.rbegin(), taps.rend() - (length - 1), 0.0);
    taps.resize(length);
  }
  return taps;
}

Plan separable_plan(std::string name, Separable filter, const std::optional<SeparableShape>& shape) {
  const ImageInfo input = filter.input;
  for (int axis = 0; axis < 3; ++axis) {
    filter.taps.at(axis) = fold_to_length(std::move(filter.taps.at(axis)), input.grid.size(axis));
  }
  const auto shared = std::make_shared<const Separable>(std::move(filter));
  return {
      .name = std::move(name),
      .outputs = {{input.grid, shared->output_type, input.components}},
      .needs = halo(shared->radii(), input.grid),
      .scratch = [shared](const Region& out) { return passes_scratch(*shared, out); },
      .enqueue =
          [shared, shape](Step& step) {
            std::visit([&](const auto& chosen) { enqueue_separable(*shared, chosen, step); },
                       shape ? *shape : best_shape(*shared, step.device()));
          },
  };
}

Defines pixel_defines(PixelType input, PixelType real, PixelType output) {
  return {{"IN_T", input}, {"REAL", real}, {"OUT_T", output}, {"OUT_IS_INTEGER", !is_floating(output)}};
}

Buffer real_table(Step& step, PixelType real, const std::vector<double>& values) {
  if (real == PixelType::float64) return step.table(values);
  return step.table(std::vector<float>(values.begin(), values.end()));
}

std::int64_t slices_per_launch(const Separable& filter, const Region& region, const DeviceInfo& device) {
  constexpr std::int64_t taps_per_unit = std::int64_t{1} << 30;
  const std::int64_t taps_per_value = 2 * (filter.radius(0) + filter.radius(1) + filter.radius(2)) + 16;
  const std::int64_t values = taps_per_unit * device.compute_units / taps_per_value;
  const std::int64_t slices = values / (region.size[0] * region.size[1] * filter.input.components);
  return divide_up(region.size[2], divide_up(region.size[2], std::max<std::int64_t>(slices, 1)));
}

}  // namespace clvox::detail
