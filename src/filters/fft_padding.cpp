#include "filters/fft_padding.hpp"

#include <cmath>

#include "filters/row_groups.hpp"
#include "filters/separable.hpp"
#include "filters/weights.hpp"
#include "image/checks.hpp"
#include "runtime/library_kernels.hpp"
#include "runtime/text.hpp"

namespace clvox::detail {
namespace {

constexpr std::int64_t longest_axis = 1 << 29;  // Padded, it can still be indexed with an int.

cl_int4 as_int4(const Index& index) {
  return {{static_cast<int>(index[0]), static_cast<int>(index[1]), static_cast<int>(index[2]), 0}};
}

void check(const PaddedFilter& filter, const FourierInputs& inputs) {
  const std::string& name = filter.name;
  require_scalar(name, inputs.image);
  check_weights(name, inputs.image, inputs.kernel, filter.options.normalize ? inputs.kernel_sum : 1);
  require(std::isfinite(filter.options.constant), name + ": constant", filter.options.constant, "finite");
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t both = inputs.image.grid.size(axis) + inputs.kernel.grid.size(axis);
    require(both <= longest_axis, fmt::format("{}: the length of image and kernel along {}", name, axis_name(axis)),
            both, "at most 2^29");
  }
}

// Said at once, rather than after seconds of compiling and with only the size of the last buffer.
void require_room(const Step& step, const CyclicConvolution& cyclic, int volumes) {
  const DeviceInfo& device = step.device();
  const std::uint64_t budget = step.context().buffers().stats().budget;
  const std::uint64_t needed = cyclic.held_bytes(volumes) + step.inputs()[0].buffer().bytes() +
                               step.inputs()[1].buffer().bytes() + step.outputs()[0].buffer().bytes();
  if (needed > budget) {
    throw OutOfMemory(fmt::format("needs {} at once but the budget on {} is {}; raise it or crop the image",
                                  readable_bytes(needed), device.name, readable_bytes(budget)));
  }
  if (const std::uint64_t one = cyclic.bytes(cyclic.layout()); one > device.largest_buffer) {
    throw OutOfMemory(fmt::format("needs {} in one buffer but the largest on {} is {}; crop the image",
                                  readable_bytes(one), device.name, readable_bytes(device.largest_buffer)));
  }
}

}  // namespace

PaddedRun::PaddedRun(Step& step, const CyclicConvolution& cyclic, const FftConvolveOptions& options, double divisor)
    : step_(step),
      cyclic_(cyclic),
      options_(options),
      items_(row_items(cyclic.shape == FftShape::lanes ? step.device().type : DeviceType::gpu, step.device())),
      transfer_(padded(step.inputs()[1], cyclic.kernel_layout(), {}, {}, Boundary::constant, 0,
                       1 / divisor / static_cast<double>(Region{.size = cyclic.period}.count()))) {
  cyclic.transform_kernel(step, transfer_);
}

Kernel PaddedRun::kernel_named(std::string_view name, PixelType input) const {
  Defines defines = pixel_defines(input, cyclic_.real, step_.outputs()[0].type());
  defines.emplace_back("ITEMS", items_);
  return library_kernel(step_.context(), "filters/fft_padding.cl", name, defines);
}

Buffer PaddedRun::padded(const Piece& in, const FftLayout& layout, const Index& margin, const Index& turn,
                         Boundary boundary, double constant, double factor) const {
  Buffer values = step_.scratch(cyclic_.bytes(layout));
  launch_on_rows(step_, kernel_named("pad", in.type()), items_, layout.size,
                 arguments(reads(in), in.window(), overwrites(values), layout, as_int4(margin), as_int4(turn),
                           static_cast<int>(boundary), reads(real_table(step_, cyclic_.real, {constant, factor}))));
  return values;
}

Buffer PaddedRun::pad(const Index& margin, const Index& turn) const {
  return padded(step_.inputs()[0], cyclic_.layout(), margin, turn, options_.boundary, options_.constant, 1);
}

void PaddedRun::crop(const Buffer& values, const Index& first) const {
  const Piece& out = step_.outputs()[0];
  launch_on_rows(step_, kernel_named("crop", step_.inputs()[0].type()), items_, out.region().size,
                 arguments(reads(values), cyclic_.layout(), as_int4(first), overwrites(out), out.window()));
}

Index period_of(const PaddedFilter& filter, const FourierInputs& inputs) {
  Index period{1, 1, 1};
  for (int axis = 0; axis < inputs.image.grid.axes(); ++axis)
    period.at(axis) = filter.length(inputs.image.grid.size(axis), inputs.kernel.grid.size(axis));
  period[0] = std::max<std::int64_t>(period[0], 2);
  return period;
}

Plan padded_plan(const PaddedFilter& filter, const FourierInputs& inputs) {
  check(filter, inputs);
  const Grid& grid = inputs.image.grid;
  const PixelType type = inputs.type.value_or(reals_for(inputs.image.type));
  const PixelType real = reals_for(inputs.image.type, type);
  const Index kernel_size = whole(inputs.kernel.grid).size;
  const Index period = period_of(filter, inputs);

  std::uint64_t scratch = 0;
  for (const FftShape shape : {FftShape::vkfft, FftShape::lanes}) {
    if (inputs.shape ? shape != inputs.shape : shape == FftShape::lanes && !may_use_lanes(period, real)) continue;
    const CyclicConvolution cyclic{period, kernel_size, real, shape};
    scratch = std::max(scratch, cyclic.held_bytes(filter.volumes) + cyclic.working_bytes());
  }
  return {
      .name = filter.name,
      .outputs = {{grid, type}},
      .needs = [inputs](int input, const Region&) { return whole((input == 0 ? inputs.image : inputs.kernel).grid); },
      .widen = widen_to_whole(grid),
      .scratch = [scratch](const Region&) { return scratch; },
      .in_place = true,
      .enqueue =
          [=](Step& step) {
            const CyclicConvolution cyclic{period, kernel_size, real,
                                           inputs.shape.value_or(best_fft_shape(period, real, step.device()))};
            require_room(step, cyclic, filter.volumes);
            filter.enqueue(step,
                           PaddedRun(step, cyclic, filter.options, filter.options.normalize ? inputs.kernel_sum : 1));
          }};
}

}  // namespace clvox::detail
