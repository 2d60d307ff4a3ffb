// The classes that move pixels as none of clvox's operations does.

#include <algorithm>

#include "clvox/itk/detail/translations.hpp"
#include "engines/pointwise/pointwise.hpp"
#include "engines/sampling/pixel_moves.hpp"
#include "itk/job_state.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox_itk::detail {

using clvox::detail::converted;
using clvox::detail::moves_plan;

namespace {

/// The box with this index and size, counted from the image's first pixel. An axis of size 0 has one pixel.
Region box_in(const Operand& image, const Numbers& index, const Numbers& size) {
  Region box;
  for (int axis = 0; axis < image.info.grid.axes(); ++axis) {
    box = box.with(axis, to_int(index.at(axis)) - image.info.grid.start(axis), std::max(1, to_int(size.at(axis))));
  }
  return box;
}

}  // namespace

void describe_shrink(Job& job, const Numbers& factors, const Numbers& first_index) {
  Job::State& state = job.vectors().copies().state();
  const clvox::ImageInfo& input = state.inputs.at(0).info;
  const clvox::ImageInfo& output = state.outputs.at(0).info;
  clvox::detail::PixelMoves moves;
  for (int axis = 0; axis < input.grid.axes(); ++axis) {
    const std::int64_t step = moves.step.at(axis) = to_int(factors[axis]);
    const std::int64_t first = moves.first.at(axis) =
        std::max(static_cast<std::int64_t>(first_index[axis]), output.grid.start(axis) * step) - input.grid.start(axis);
    require(first >= 0 && first + (output.grid.size(axis) - 1) * step < input.grid.size(axis),
            "it reads beyond its input");
  }
  state.plan = converted(moves_plan("shrink", moves, input, output.grid), output.type);
}

void describe_extract(Job& job, const Numbers& index, const Numbers& size) {
  Job::State& state = job.vectors().copies().state();
  const Operand& input = state.inputs.at(0);
  const clvox::ImageInfo& output = state.outputs.at(0).info;
  const Region box = box_in(input, index, size);
  require(input.whole().contains(box), "it reads beyond its input");
  clvox::detail::PixelMoves reorder;
  std::stable_partition(reorder.from.begin(), reorder.from.begin() + std::ssize(size),
                        [&](int axis) { return size[axis] > 0; });
  if (std::ranges::is_sorted(reorder.from)) {
    state.plan = converted(moves_plan("extract", {.first = box.start}, input.info, output.grid), output.type);
    return;
  }
  const clvox::ImageInfo slab = part_of(input.info, box);
  const Plan cutting = moves_plan("extract", {.first = box.start}, input.info, slab.grid);
  state.plan = converted(clvox::detail::chain("extract", {cutting, moves_plan("extract", reorder, slab, output.grid)}),
                         output.type);
}

void describe_orient(Job& job, const Numbers& order, const Numbers& flips) {
  Job::State& state = job.copies().state();
  const clvox::ImageInfo& input = state.inputs.at(0).info;
  const clvox::ImageInfo& output = state.outputs.at(0).info;
  clvox::detail::PixelMoves reorder;
  clvox::detail::PixelMoves flip;
  for (int axis = 0; axis < input.grid.axes(); ++axis) {
    reorder.from.at(axis) = to_int(order.at(axis));
    if (flips.at(axis) == 0) continue;
    flip.first.at(axis) = output.grid.size(axis) - 1;
    flip.step.at(axis) = -1;
  }
  const Plan flipping = moves_plan("orient", flip, {output.grid, input.type}, output.grid);
  state.plan =
      converted(std::ranges::is_sorted(reorder.from)
                    ? flipping
                    : clvox::detail::chain("orient", {moves_plan("orient", reorder, input, output.grid), flipping}),
                output.type);
}

void describe_paste(Job& job, const Numbers& index, const Numbers& size, const Numbers& destination) {
  Job::State& state = job.state();
  const Operand& base = state.inputs.at(0);
  const Operand& source = state.inputs.at(1);
  require(source.info.grid.axes() == base.info.grid.axes(), "its source has fewer axes");
  require(std::ranges::min(size) > 0, "its region is empty");
  const Region from = box_in(source, index, size);
  const clvox::detail::Window to{box_in(base, destination, size).start, from.size, base.whole().size};
  require(source.whole().contains(from), "it reads beyond its input");
  const clvox::PixelType type = state.outputs.at(0).info.type;
  require(base.info.type == type && source.info.type == type, "its images differ in type");
  const auto enqueue = [=](clvox::detail::Step& step) {
    const auto kernel = clvox::detail::library_kernel(step.context(), "itk/paste.cl", "paste", {{"PIXEL_T", type}});
    const Piece& out = step.outputs()[0];
    launch_for_each(step, kernel, out.region().count(), reads(step.inputs()[0].buffer()),
                    reads(step.inputs()[1].buffer()), to, overwrites(out.buffer()), out.window());
  };
  state.plan = {.name = "paste",
                .outputs = {base.info},
                .needs = [from](int input, const Region& out) { return input == 0 ? out : from; },
                .in_place = true,
                .enqueue = enqueue};
}

}  // namespace clvox_itk::detail
