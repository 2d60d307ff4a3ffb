#pragma once

// Cutting work into launches that end long before a driver's watchdog fires.

#include <vector>

#include "plan/step.hpp"

namespace clvox::detail {

/// The work of one launch, from what takes a compute unit of a large GPU some 30 ms. A unit of Intel's GPUs has an
/// eighth of its lanes or fewer, and any integrated GPU has slow memory.
std::int64_t work_per_launch(const DeviceInfo& device, std::int64_t per_unit);

/// Cuts a region along y, and then along z, into even parts of at most `most` pixels, or else of one row of `granule`s.
/// The first begins where the region does.
std::vector<Region> launch_parts(const Region& region, const Index& granule, std::int64_t most);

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
