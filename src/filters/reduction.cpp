#include "filters/reduction.hpp"

#include <algorithm>
#include <bit>

namespace clvox::detail {

std::int64_t ReductionShape::groups(std::int64_t values) const {
  return std::max(std::min<std::int64_t>(most_groups, divide_up(values, 4096)),
                  divide_up(values, std::int64_t{1} << 31));
}

ReductionShape reduction_shape(DeviceType type, const DeviceInfo& device) {
  const auto items =
      type == DeviceType::cpu ? 1 : static_cast<int>(std::bit_floor(std::min<std::size_t>(device.largest_group, 256)));
  return {.items = items, .most_groups = 4 * device.compute_units};
}

Buffer reduce(std::string name, const AnyImage& image, std::int64_t bytes, std::function<void(Step&)> enqueue,
              const Call& call) {
  const Plan plan{.name = std::move(name),
                  .outputs = {{Grid({bytes}), PixelType::uint8}},
                  .needs = needs_whole(image.grid()),
                  .enqueue = std::move(enqueue)};
  return execute(plan, image.context(), {image}, {.queue = call.queue, .after = call.after, .progress = call.progress})
      .buffer();
}

PixelType real_type_for(PixelType pixels, const DeviceInfo& device) {
  const bool long_pixels = size_of(pixels) >= 4 && pixels != PixelType::float32;
  return long_pixels && device.has_doubles ? PixelType::float64 : PixelType::float32;
}

}  // namespace clvox::detail
