#include "filters/sweeps.hpp"

#include <algorithm>
#include <cstring>

#include "filters/pixel_range.hpp"
#include "filters/pointwise.hpp"
#include "image/checks.hpp"
#include "runtime/library_kernels.hpp"
#include "runtime/text.hpp"

namespace clvox::detail {
namespace {

SweepShape usual_shape(const DeviceInfo& device) {
  const bool cpu = device.type == DeviceType::cpu;
  return {.for_cpu = cpu, .pixels_per_launch = std::int64_t{device.compute_units} << (cpu ? 22 : 21)};
}

}  // namespace

Sweeps::Sweeps(Step& step, const ForcedShape& shape, int expected)
    : step_(step), shape_(shape.value_or(usual_shape(step.device()))), expected_(expected) {}

Kernel Sweeps::kernel(const std::string& file, std::string_view name, Defines defines) const {
  defines.emplace_back("RUN", run());
  return library_kernel(step_.context(), fmt::format("filters/{}", file), name, defines);
}

void Sweeps::launch_all(const Kernel& kernel, std::int64_t items, const std::vector<Buffer>& filled,
                        const Arguments& rest) {
  const std::int64_t launches = divide_up(input().region().count(), shape_.pixels_per_launch);
  const std::int64_t each = round_up(divide_up(items, launches), 256);
  for (std::int64_t first = 0; first < items; first += each) {
    const std::int64_t end = std::min(first + each, items);
    Arguments targets;
    for (const Buffer& buffer : filled) {
      targets.push_back(Argument::memory(buffer, first == 0 ? Access::overwrite : Access::update));
    }
    Launch shape{.size = {divide_up(end - first, run())}};
    if (step_.device().type == DeviceType::cpu) shape.group = {1};
    step_.launch(kernel, shape, Batch{static_cast<cl_uint>(first), static_cast<cl_uint>(end)}, targets, rest);
    step_.reached(std::min((done_ + static_cast<double>(end) / static_cast<double>(items)) / expected_, 1.0));
  }
  ++done_;
}

void require_sweepable(std::string_view caller, const ImageInfo& image) {
  require_scalar(caller, image);
  const Grid& grid = image.grid;
  const std::int64_t words = divide_up(grid.size(0), 32) * grid.size(1) * grid.size(2);
  if (grid.size(0) > 1 << 30 || words >= 1 << 27) {
    throw InvalidArgument(
        fmt::format("{}: the image is {}; it must have fewer than 2^32 pixels, with each row counted as a multiple of "
                    "32, and at most 2^30 in a row",
                    caller, describe_size(grid)));
  }
}

Plan whole_image_plan(const WholeImageFilter& filter, std::optional<PixelType> asked, const ForcedShape& shape) {
  require_sweepable(filter.name, filter.input);
  const ImageInfo output{filter.input.grid, filter.output_type};
  const auto enqueue = [filter, output, shape](Step& step) {
    try {
      Sweeps sweeps(step, shape, filter.sweeps);
      filter.enqueue(sweeps);
    } catch (const OutOfMemory& error) {
      throw OutOfMemory(fmt::format("cannot be split, and needs up to {} at once; {}",
                                    readable_bytes(filter.input.bytes() + output.bytes() + filter.scratch),
                                    error.what()));
    }
  };
  Plan plan{.name = filter.name,
            .outputs = {output},
            .needs = needs_whole(output.grid),
            .widen = widen_to_whole(output.grid),
            .scratch = [bytes = filter.scratch](const Region&) { return bytes; },
            .enqueue = enqueue};
  return converted(std::move(plan), asked);
}

Argument pixel_argument(std::string_view what, double value, PixelType type) {
  static_cast<void>(pixel_value(what, value, type));
  std::array<std::byte, 8> bytes{};
  visit_type(type, [&]<class T>(T) {
    const T pixel = std::is_floating_point_v<T> ? static_cast<T>(value) : *at_most<T>(value);
    std::memcpy(bytes.data(), &pixel, sizeof(T));
  });
  return Argument::value(bytes.data(), size_of(type), type);
}

Argument pixel_or_greatest(std::string_view what, std::optional<double> value, PixelType type) {
  return pixel_argument(what, value.value_or(range_of(type).second), type);
}

}  // namespace clvox::detail
