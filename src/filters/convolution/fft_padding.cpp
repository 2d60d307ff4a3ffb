#include "filters/convolution/fft_padding.hpp"

#include <cmath>

#include "base/text.hpp"
#include "engines/reduction/row_groups.hpp"
#include "engines/separable/separable.hpp"
#include "filters/convolution/weights.hpp"
#include "image/checks.hpp"
#include "runtime/programs/library_kernels.hpp"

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

// The lack of memory is reported at once, rather than after seconds of compiling and with only the size of the last
// buffer.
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

std::uint64_t gaps_bytes(const Grid& image) { return image.size(1) * image.size(2); }

Kernel padding_kernel(const Step& step, std::string_view name, PixelType input, PixelType real, int items) {
  Defines defines = pixel_defines(input, real, step.outputs()[0].type());
  defines.emplace_back("ITEMS", items);
  return library_kernel(step.context(), "filters/convolution/fft_padding.cl", name, defines);
}

struct Padding {
  FftLayout layout;
  PixelType real;
  int items;
  Index margin{};
  Index turn{};
  Boundary boundary{Boundary::constant};
  double constant{};
  PadLevels levels{};
  /// If it is set, pixels that are not finite get stand-ins from within the reach of a kernel of this size.
  std::optional<Index> kernel_size{};
};

// The arguments that pad and pad_rows end in.
Arguments padding_rules(Step& step, const Padding& pad, const Buffer& gaps) {
  cl_int4 reach{};
  for (int axis = 0; pad.kernel_size && axis < 3; ++axis) {
    reach.s[axis] = static_cast<int>(pad.kernel_size->at(axis) / 2);
    reach.s[3] = 1;
  }
  const Buffer levels =
      real_table(step, pad.real, {pad.constant, pad.levels.factor, pad.levels.lift, pad.levels.lowest});
  return arguments(static_cast<int>(pad.boundary), reads(levels), reach, overwrites(gaps));
}

void launch_padding(Step& step, const Padding& pad, const Piece& in, const Buffer& values, const Buffer& gaps) {
  launch_on_rows(step, padding_kernel(step, "pad", in.type(), pad.real, pad.items), pad.items, pad.layout.size,
                 arguments(reads(in), in.window(), overwrites(values), pad.layout, as_int4(pad.margin),
                           as_int4(pad.turn), padding_rules(step, pad, gaps)));
}

Kernel image_rows_kernel(const Step& step, const Strips& strips, std::string_view name, PixelType input) {
  const PixelType output = step.outputs()[0].type();
  Defines defines = strips.row_defines();
  defines.insert(defines.end(), {{"IN_T", input}, {"OUT_T", output}, {"OUT_IS_INTEGER", !is_floating(output)}});
  return library_kernel(step.context(), "filters/convolution/fft_image_rows.cl", name, defines);
}

void pad_to_strips(Step& step, const Strips& strips, const Padding& pad, const Piece& in, const Buffer& values,
                   const Buffer& gaps) {
  const auto [width, height, depth] = pad.layout.size;
  strips.launch_on_rows(step, image_rows_kernel(step, strips, "pad_rows", in.type()), height, depth,
                        arguments(reads(in), in.window(), overwrites(values), static_cast<int>(height),
                                  as_int4(pad.margin), padding_rules(step, pad, gaps)));
}

// The arguments that crop and crop_rows end in.
Arguments cropping_rules(const Step& step, const Index& first, const Argument& lift, const Buffer& gaps) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  return arguments(as_int4(first), lift, reads(in), reads(gaps),
                   out.buffer() == in.buffer() ? updates(out) : overwrites(out), out.window());
}

}  // namespace

PaddedRun::PaddedRun(Step& step, const CyclicConvolution& cyclic, std::optional<Strips> strips,
                     const FftConvolveOptions& options, double divisor, const PadLevels& levels)
    : step_(step),
      cyclic_(cyclic),
      strips_(std::move(strips)),
      options_(options),
      levels_(levels),
      items_(row_items(cyclic.variant == FftVariant::lanes ? step.device().type : DeviceType::gpu, step.device())),
      gaps_(step.scratch(gaps_bytes(step.inputs()[0].info().grid))),
      transfer_(step.scratch(cyclic.bytes(cyclic.kernel_layout()))) {
  const double factor = 1 / divisor / static_cast<double>(Region{.size = cyclic.period}.count());
  const Padding padding{.layout = cyclic.kernel_layout(), .real = cyclic.real, .items = items_, .levels = {factor}};
  if (strips_) {
    pad_to_strips(step, *strips_, padding, step.inputs()[1], transfer_, gaps_);
    strips_->transform_kernel(step, transfer_);
  } else {
    launch_padding(step, padding, step.inputs()[1], transfer_, gaps_);
    cyclic.transform_kernel(step, transfer_);
  }
}

Buffer PaddedRun::pad(const Index& margin, const Index& turn) const {
  Buffer values = step_.scratch(cyclic_.bytes(cyclic_.layout()));
  launch_padding(step_,
                 {cyclic_.layout(), cyclic_.real, items_, margin, turn, options_.boundary, options_.constant, levels_,
                  cyclic_.kernel_size},
                 step_.inputs()[0], values, gaps_);
  return values;
}

void PaddedRun::crop(const Buffer& values, const Index& first) const {
  launch_on_rows(step_, padding_kernel(step_, "crop", step_.inputs()[0].type(), cyclic_.real, items_), items_,
                 step_.outputs()[0].region().size,
                 arguments(reads(values), cyclic_.layout(),
                           cropping_rules(step_, first, real_argument(cyclic_.real, {levels_.lift}), gaps_)));
}

Buffer PaddedRun::load(const Index& margin, std::int64_t slices) const {
  if (!strips_) return pad(margin);
  Buffer work = step_.scratch(cyclic_.bytes(cyclic_.layout()));
  const FftLayout layout = fft_layout({cyclic_.period[0], cyclic_.period[1], slices});
  pad_to_strips(
      step_, *strips_,
      {layout, cyclic_.real, items_, margin, {}, options_.boundary, options_.constant, levels_, cyclic_.kernel_size},
      step_.inputs()[0], work, gaps_);
  return work;
}

void PaddedRun::convolve_image(const Index& margin, const Index& first) const {
  const Index& size = step_.outputs()[0].region().size;
  const Buffer work = load(margin, first[2] + size[2]);
  if (!strips_) {
    convolve(work);
    step_.reached(0.9);
    crop(work, first);
    return;
  }
  strips_->apply(step_, work, transfer_, false, {first[2] + size[2], first[2]});
  step_.reached(0.9);
  strips_->launch_on_rows(step_, image_rows_kernel(step_, *strips_, "crop_rows", step_.inputs()[0].type()), size[1],
                          size[2],
                          arguments(reads(work), static_cast<int>(cyclic_.period[1]),
                                    cropping_rules(step_, first, real_argument(cyclic_.real, {levels_.lift}), gaps_)));
}

void PaddedRun::convolve(const Buffer& work, bool flipped) const {
  if (strips_) {
    strips_->apply(step_, work, transfer_, flipped, {cyclic_.period[2], 0});
  } else {
    cyclic_.apply(step_, work, transfer_, flipped);
  }
}

void PaddedRun::rework_rows(const Buffer& work, const Arguments& reals, bool corrects,
                            const std::vector<double>& limits) const {
  const Kernel kernel =
      library_kernel(step_.context(), "engines/fft/fft_lucy_rows.cl", "rework_rows", strips_->row_defines());
  strips_->launch_on_rows(
      step_, kernel, cyclic_.period[1], cyclic_.period[2],
      arguments(updates(work), reals, cyclic_.layout(), corrects ? 1 : 0, real_argument(cyclic_.real, limits)));
}

void PaddedRun::divide(const Buffer& work, const Buffer& observed, const LucyLimits& limits) const {
  if (strips_) {
    rework_rows(work, reads(observed), false, {limits.least_blurred, limits.least_share});
  } else {
    const Argument least = real_argument(cyclic_.real, {limits.least_blurred, limits.least_share});
    cyclic_.pointwise(step_, "divide_observed", arguments(updates(work), reads(observed), least));
  }
}

void PaddedRun::correct(const Buffer& work, const Buffer& estimate, const LucyLimits& limits) const {
  if (strips_) {
    rework_rows(work, updates(estimate), true, {limits.lowest, 0});
  } else {
    cyclic_.pointwise(step_, "correct_estimate",
                      arguments(updates(work), updates(estimate), real_argument(cyclic_.real, {limits.lowest})));
  }
}

Plan stand_ins_plan(const std::string& name, const ImageInfo& image, const Index& kernel_size, PixelType real) {
  const Index size = whole(image.grid).size;
  const std::uint64_t bytes = gaps_bytes(image.grid);
  return {.name = name,
          .outputs = {{image.grid, real}},
          .needs = needs_whole(image.grid),
          .widen = widen_to_whole(image.grid),
          .scratch = [bytes](const Region&) { return bytes; },
          .enqueue =
              [=](Step& step) {
                const Padding none{.layout = {size, size[0], size[1]},
                                   .real = real,
                                   .items = row_items(step.device().type, step.device()),
                                   .kernel_size = kernel_size};
                launch_padding(step, none, step.inputs()[0], step.outputs()[0].buffer(), step.scratch(bytes));
              }};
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
  for (const FftVariant variant : {FftVariant::vkfft, FftVariant::lanes}) {
    if (variant == FftVariant::lanes && !may_use_lanes(period, real)) continue;
    const CyclicConvolution cyclic{period, kernel_size, real, variant};
    scratch = std::max(scratch, cyclic.held_bytes(filter.volumes) + cyclic.working_bytes());
  }
  return {
      .name = filter.name,
      .outputs = {{grid, type}},
      .needs = [inputs](int input, const Region&) { return whole((input == 0 ? inputs.image : inputs.kernel).grid); },
      .widen = widen_to_whole(grid),
      .scratch = [all = scratch + gaps_bytes(grid)](const Region&) { return all; },
      .in_place = true,
      .enqueue =
          [=](Step& step) {
            const auto strips = prefers_strips(step) ? Strips::of(step, period, kernel_size, real) : std::nullopt;
            const CyclicConvolution cyclic{period, kernel_size, real,
                                           strips ? FftVariant::strips : fft_variant(period, real, step)};
            require_room(step, cyclic, filter.volumes);
            filter.enqueue(step, PaddedRun(step, cyclic, strips, filter.options,
                                           filter.options.normalize ? inputs.kernel_sum : 1, filter.levels));
          }};
}

}  // namespace clvox::detail
