#include <algorithm>
#include <limits>

#include "clvox/error.hpp"
#include "engines/separable/separable.hpp"
#include "engines/separable/structs.h"
#include "runtime/programs/library_kernels.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

// z goes first: it alone needs other slices, and those it reads from the input. The rest can then work in slabs.
std::vector<int> axes_in_turn(const Separable& filter) {
  std::vector<int> axes;
  for (const int axis : {2, 1, 0}) {
    if (filter.radius(axis) > 0 || (axis == 0 && axes.empty())) axes.push_back(axis);
  }
  return axes;
}

// What the pass along `axis` must make, for the later passes to make `out`.
Region made_by(int axis, const Separable& filter, const Region& out) {
  const Index later{axis > 0 ? filter.radius(0) : 0, axis > 1 ? filter.radius(1) : 0, 0};
  return grown(out, later, whole(filter.input.grid));
}

// The slabs between passes together take no more than the region would as float, unless single slices do.
Region thickest_slab(const Separable& filter, const Region& out) {
  const auto shares =
      (std::ssize(axes_in_turn(filter)) - 1) * static_cast<std::int64_t>(size_of(filter.real_type()) / 4);
  return out.with(2, out.start[2], std::max<std::int64_t>(out.size[2] / std::max<std::int64_t>(shares, 1), 1));
}

std::uint64_t real_bytes(const Separable& filter, const Region& region) {
  return region.count() * filter.input.components * size_of(filter.real_type());
}

SeparablePass describe(int axis, const Piece& in, const Piece& out, const Region& region) {
  const std::int64_t components = in.info().components;
  const Region& from = in.region();
  const Region& to = out.region();
  const int b = axis == 2 ? 1 : 2;
  return {
      .in_start = components * from.offset(region.with(axis, from.start.at(axis), 1).start),
      .in_step = components * from.stride(axis),
      .in_b = components * from.stride(b),
      .out_start = components * to.offset(region.start),
      .out_step = components * to.stride(axis),
      .out_b = components * to.stride(b),
      .in_a = components * from.stride(1),
      .out_a = components * to.stride(1),
      .held = in.region().size.at(axis),
      .first = region.start.at(axis) - in.region().start.at(axis),
      .length = region.size.at(axis),
      .count_a = region.size[axis == 0 ? 1 : 0] * components,
      .components = components,
  };
}

void launch_separable_pass(const Separable& filter, const PassesVariant& variant, int axis, const Piece& in,
                           const Piece& out, const Region& region, Step& step) {
  const SeparablePass pass = describe(axis, in, out, region);
  if ((axis == 0 ? pass.count_a : pass.held) > (1 << 30)) {
    throw InvalidArgument("an image may have at most 2^30 rows and slices");
  }
  Defines defines = pixel_defines(in.type(), filter.real_type(), out.type());
  defines.insert(defines.end(), {{"ALONG_X", axis == 0},
                                 {"SIGN", filter.sign(axis)},
                                 {"PER", variant.values_each},
                                 {"LINES", variant.lines},
                                 {"RUNS", variant.runs}});
  if (axis == 0) {
    defines.insert(defines.end(), {{"CHUNK", variant.chunk}, {"COMPONENTS", pass.components == 1}});
  } else {
    defines.emplace_back("STEP_T", pass.in_step <= std::numeric_limits<cl_uint>::max() ? "uint" : "ulong");
  }
  const Kernel kernel = library_kernel(step.context(), "engines/separable/separable_passes.cl",
                                       axis == 0 ? "separable_along" : "separable_across", defines);

  // All but the first, in pairs. The last gives the first, so a lone tap is given twice.
  const std::vector<double>& half = filter.taps.at(axis);
  std::vector<double> taps(half.rbegin() + (half.size() > 1 ? 1 : 0), half.rend());
  std::for_each(taps.begin(), taps.end() - 1, [&](double& tap) { tap *= filter.sign(axis); });
  taps.insert(taps.end(), half.begin() + (half.size() > 1 ? 1 : 0), half.end());

  const std::int64_t groups = divide_up(pass.count_a, variant.lines) *
                              divide_up(pass.length, variant.runs * variant.values_each) *
                              region.size[axis == 2 ? 1 : 2];
  step.launch(kernel, {.size = {groups * variant.lines * variant.runs}}, reads(in), fills(out, region), pass,
              reads(real_table(step, filter.real_type(), taps)), filter.radius(axis));
}

}  // namespace

PassesVariant passes_variant(const Separable& filter, const DeviceInfo& device) {
  const int lines = device.largest_group >= 32 ? 32 : 1;
  int runs = has_wide_waves(device) ? 8 : 4;
  while (runs > 1 && static_cast<std::size_t>(runs) * lines > device.largest_group) runs /= 2;
  // Up to 25 KiB of local memory. A group's span must be whole multiples of its lines.
  const bool doubles = filter.real_type() == PixelType::float64;
  const int each = (doubles ? 16 : 32) / (has_few_registers(device) || has_wide_waves(device) ? 2 : 1);
  const int chunk = doubles || has_wide_waves(device) ? 32 : 64;
  return {.values_each = each, .lines = std::min(lines, runs * each), .runs = runs, .chunk = chunk};
}

std::uint64_t passes_scratch(const Separable& filter, const Region& out) {
  const std::vector<int> axes = axes_in_turn(filter);
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i + 1 < axes.size(); ++i) {
    bytes += real_bytes(filter, made_by(axes[i], filter, thickest_slab(filter, out)));
  }
  return bytes;
}

void enqueue_separable(const Separable& filter, const PassesVariant& variant, Step& step) {
  const Piece& out = step.outputs()[0];
  const Region& region = out.region();
  const std::vector<int> axes = axes_in_turn(filter);
  const ImageInfo reals{filter.input.grid, filter.real_type(), filter.input.components};
  const std::int64_t thickness =
      std::min(thickest_slab(filter, region).size[2], slices_per_launch(filter, region, step.device()));

  std::vector<Buffer> between;
  for (std::size_t i = 0; i + 1 < axes.size(); ++i) {
    between.push_back(step.scratch(real_bytes(filter, made_by(axes[i], filter, region.with(2, 0, thickness)))));
  }
  step.for_each_part(region, slab_cut(region, thickness), [&](const Region& slab) {
    Piece source = step.inputs()[0];
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const bool last = i + 1 == axes.size();
      const Region made = last ? slab : made_by(axes[i], filter, slab);
      const Piece target = last ? out : Piece(between[i], reals, made);
      launch_separable_pass(filter, variant, axes[i], source, target, made, step);
      source = target;
    }
  });
}

}  // namespace clvox::detail
