#include <algorithm>

#include "engines/common/part_view.hpp"
#include "engines/rank/rank.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

std::int64_t column_pixels(const Ranking& filter) { return filter.count / (2 * filter.window.radius()[0] + 1); }

PixelType column_type(const Ranking& filter) {
  return column_pixels(filter) <= UINT8_MAX ? PixelType::uint8 : PixelType::uint16;
}

std::int64_t column_bytes(const Ranking& filter) {
  return static_cast<std::int64_t>(size_of(column_type(filter))) * 17 * 16;
}

// The most results in a row of a block. Its histograms stay in the core's cache.
std::int64_t histogram_span(const Ranking& filter, const DeviceInfo& device) {
  const std::int64_t margins = 2 * filter.window.radius()[0];
  const std::int64_t room = static_cast<std::int64_t>(device.local_memory - 1024) / column_bytes(filter) - 1;
  return std::min(room - margins, std::max<std::int64_t>(256, 4 * margins));
}

}  // namespace

bool suits_histograms(const Ranking& filter, const DeviceInfo& device) {
  return device.type == DeviceType::cpu && size_of(filter.image.type) == 1 &&
         filter.window.shape() == StructuringElement::box && filter.count <= INT16_MAX &&
         histogram_span(filter, device) >= 32;
}

void enqueue_rank_histograms(const Ranking& filter, Step& step) {
  const Piece& in = step.inputs()[0];
  const Piece& out = step.outputs()[0];
  Defines defines = key_defines(in.type());
  defines.insert(defines.end(), {{"IN_T", in.type()}, {"COLUMN_T", column_type(filter)}});
  const Kernel kernel =
      library_kernel(step.context(), "engines/rank/rank_histograms.cl", "rank_by_histograms", defines);
  const Index& r = filter.window.radius();
  const cl_int4 radius{{static_cast<int>(r[0]), static_cast<int>(r[1]), static_cast<int>(r[2]), 0}};

  LaunchCut cut = even_cut(out.region(), {1, 256, 1}, work_per_launch(step.device(), 1 << 25) / (2 * r[2] + 3));
  cut.sides[0] = std::min<std::int64_t>(cut.sides[0], 1 << 30);
  step.for_each_part(out.region(), cut, [&](const Region& part) {
    const std::int64_t width = divide_up(part.size[0], divide_up(part.size[0], histogram_span(filter, step.device())));
    const std::int64_t across = divide_up(part.size[0], width);
    // Each block fills its histograms anew, so there are only as many as it takes to occupy the cores.
    const std::int64_t down = divide_up(4 * step.device().compute_units, across * part.size[2]);
    const std::int64_t height = std::max(divide_up(part.size[1], down), 2 * r[1] + 16);
    const std::int64_t pitch = (width + 2 * r[0]) | 1;  // Odd, so that the rows do not share cache sets.
    for (int component = 0; component < filter.image.components; ++component) {
      step.launch(kernel, {.size = {across, divide_up(part.size[1], height), part.size[2]}}, reads(in),
                  view_from(part.start, in, in.region(), component), component == 0 ? fills(out, part) : updates(out),
                  view_from(part.start, out, part, component), radius, static_cast<int>(filter.rank),
                  cl_int4{{static_cast<int>(width), static_cast<int>(height), static_cast<int>(pitch), 0}},
                  local<std::byte>(pitch * column_bytes(filter)));
    }
  });
}

}  // namespace clvox::detail
