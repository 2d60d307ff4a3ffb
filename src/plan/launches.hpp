#pragma once

// Cutting work into launches that end long before a driver's watchdog fires.

#include <algorithm>
#include <vector>

#include "plan/step.hpp"

namespace clvox::detail {

/// The work of one launch, from what takes a compute unit of a large GPU some 30 ms. A unit of Intel's GPUs has an
/// eighth of its lanes or fewer, and any integrated GPU has slow memory.
CLVOX_PRIVATE_API std::int64_t work_per_launch(const DeviceInfo& device, std::int64_t per_unit);

/// Cuts a region along y, and then along z, into even parts of at most `most` pixels, or else of one row of `granule`s.
/// The first begins where the region does.
std::vector<Region> launch_parts(const Region& region, const Index& granule, std::int64_t most);

/// For a kernel that finds its place by get_global_id() alone. On a GPU the launch is cut.
template <class... Items>
void launch_in_parts(Step& step, const Kernel& kernel, Launch shape, std::int64_t items_per_unit,
                     const Items&... items) {
  const DeviceInfo& device = step.context().device();
  if (device.type != DeviceType::cpu) shape.most_at_once = work_per_launch(device, items_per_unit);
  step.launch(kernel, std::move(shape), items...);
}

/// For a kernel that does little for each of `count` elements, in FOR_EACH_ELEMENT of common/each_item.cl.
template <class... Items>
void launch_for_each(Step& step, const Kernel& kernel, std::int64_t count, const Items&... items) {
  const bool on_cpu = step.context().device().type == DeviceType::cpu;
  const Launch shape = on_cpu ? kernel.grid_stride(count) : Launch{.size = {std::min<std::int64_t>(count, 1 << 30)}};
  launch_in_parts(step, kernel, shape, 1 << 23, items...);
}

/// Covers a piece with one work-item per pixel. The kernel's first two arguments are the piece's buffer and window, and
/// the third is the window of the launch's part.
template <class... Items>
void launch_over(Step& step, const Kernel& kernel, const Piece& out, Access access, std::int64_t pixels_per_unit,
                 const Items&... items) {
  for (const Region& part : launch_parts(out.region(), {1, 4, 1}, work_per_launch(step.device(), pixels_per_unit))) {
    step.launch(kernel, {.size = {part.size.begin(), part.size.end()}},
                access == Access::overwrite ? fills(out, part) : updates(out), out.window(),
                Window{part.start, part.size, out.window().whole}, items...);
  }
}

}  // namespace clvox::detail
