#include "engines/sliding/sliding.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "engines/common/pixel_range.hpp"
#include "engines/separable/separable.hpp"
#include "image/checks.hpp"
#include "plan/launches.hpp"

namespace clvox::detail {
namespace {

constexpr int largest_box_radius = 1'000'000;

bool slides_vectors(const DeviceInfo& device) { return device.type == DeviceType::cpu || device.largest_group < 64; }

// A choice is the method and a group's work-items, and for tiles also their width and the rows of a work-item.
SlidingVariant sliding_variant(const Sliding& filter, const Step& step) {
  if (const auto forced = Tuning::of(step.context()).forced<SlidingVariant>()) return *forced;
  const KernelChoice choice = sliding_candidates(filter, step.device()).chosen(step);
  const bool cpu = slides_vectors(step.device());
  const int chunk = cpu || size_of(filter.working_type()) == 8 ? 8 : 16;  // As many as the registers hold.
  return {.method = static_cast<SlidingMethod>(choice[0]),
          .items = choice[1],
          .tile_width = choice[2],
          .rows_each = choice[3],
          .span = cpu ? 4096 : 1024,
          .chunk = {8, chunk, chunk},
          .runs_radius = cpu ? largest_run_radius : -1,
          .effort = work_per_launch(step.device(), 1 << 28)};
}

// A box costs the same at any radius. The other elements cost a load for each of their rows that meets the image.
Workload sliding_workload(const Sliding& filter) {
  if (filter.element == StructuringElement::box) return {};
  const auto across = [&](int axis) {
    return static_cast<double>(std::min(2 * filter.radius.at(axis) + 1, filter.bounds.size.at(axis)));
  };
  const double rows =
      filter.element == StructuringElement::ball ? std::numbers::pi / 4 * across(1) * across(2) : across(1) + across(2);
  // Narrow pixels share a load.
  const double loads = (rows + across(0)) * static_cast<double>(size_of(filter.input.type)) / 4;
  return {loads * static_cast<double>(filter.bounds.count()),
          fmt::format("its element has a radius of {} pixels: lower that, or take a box, which is fast at any radius",
                      std::ranges::max(filter.radius))};
}

}  // namespace

Candidates sliding_candidates(const Sliding& filter, const DeviceInfo& device) {
  const bool box = filter.element == StructuringElement::box;
  const std::int64_t largest = std::ranges::max(filter.radius);
  Candidates all{fmt::format("sliding.{}.{}", box ? "box" : "round",
                             largest <= 2   ? "small"
                             : largest <= 5 ? "medium"
                                            : "large")};
  const bool cpu = slides_vectors(device);
  if (!cpu) add_tiles(all, filter, device);
  const int items = cpu ? 1 : static_cast<int>(std::min<std::size_t>(device.largest_group / 64 * 64, 128));
  // Rows take a step for each pixel of a side, and the steps of reals wait longer for each other.
  const int most_for_rows = is_floating(filter.input.type) ? 5 : largest_rows_radius;
  if (cpu && box && largest <= most_for_rows && filter.input.components == 1)
    all.add({static_cast<int>(SlidingMethod::rows), 1, 0, 0});
  const bool few_rows = (2 * filter.radius[1] + 1) * (2 * filter.radius[2] + 1) <= 25;
  const bool solid = !box && filter.radius[1] > 0 && filter.radius[2] > 0;
  if (solid && !cpu) {
    all.add({static_cast<int>(SlidingMethod::bands), device.largest_group >= 256 ? 256 : 64, 0, 0});
  } else if (!box || (cpu && few_rows && filter.radius[0] <= largest_run_radius && filter.input.components == 1)) {
    all.add({static_cast<int>(SlidingMethod::runs), items, 0, 0});
  }
  if (box) all.add({static_cast<int>(SlidingMethod::passes), items, 0, 0});
  return all;
}

Plan sliding_plan(const std::string& name, const Sliding& filter) {
  return {.name = name,
          .outputs = {{filter.input.grid, filter.output_type, filter.input.components}},
          .needs = [filter](int, const Region& out) { return grown(out, filter.radius, filter.bounds); },
          .scratch = [filter](const Region& out) { return passes_scratch(filter, out) + masks_scratch(filter, out); },
          .enqueue =
              [name, filter](Step& step) {
                require_support(name, step.context(), filter.working_type());
                const SlidingVariant chosen = sliding_variant(filter, step);
                SlidingVariant in_lines = chosen;
                in_lines.items = std::min(chosen.items, 128);
                if (suits_masks(filter, chosen.items == 1) && enqueue_masks(filter, in_lines, step)) return;
                const SlidingTask all{step.inputs()[0], step.outputs()[0], step.outputs()[0].region()};
                if (chosen.method != SlidingMethod::tiles && suits_arms(filter, all))
                  return enqueue_arms(filter, in_lines, step);
                switch (chosen.method) {
                  case SlidingMethod::tiles: return enqueue_tiles(filter, chosen, all, step);
                  case SlidingMethod::runs: return enqueue_runs(filter, chosen, all, false, step);
                  case SlidingMethod::rows: return enqueue_rows(filter, chosen, all, step);
                  case SlidingMethod::bands: return enqueue_bands(filter, chosen, all, step);
                  case SlidingMethod::passes: return enqueue_passes(filter, chosen, step);
                }
              },
          .workload = sliding_workload(filter)};
}

Index checked_radius(const std::string& caller, const PerAxis<int>& radius, const Grid& grid,
                     StructuringElement element) {
  const bool box = element == StructuringElement::box;
  const int most = box ? largest_box_radius : largest_run_radius;
  const auto [x, y, z] = per_axis(
      caller + ": radius", radius, grid.axes(), 0, [most](int r) { return r >= 0 && r <= most; },
      fmt::format("from 0 to {}{}", most, box ? "" : " for a ball or a cross"));
  return {x, y, z};
}

PixelType Sliding::working_type() const {
  if (statistic != Statistic::mean) return input.type;
  if (is_floating(input.type)) return output_type == PixelType::float64 ? output_type : input.type;
  return sum_bound() < 0x1p31 ? PixelType::int32 : sum_bound() < 0x1p63 ? PixelType::int64 : PixelType::float64;
}

double Sliding::sum_bound() const {
  const auto [lowest, highest] = range_of(input.type);
  double bound = std::max(-lowest, highest);
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t width = 2 * radius.at(axis) + 1;
    bound *= static_cast<double>(repeats ? width : std::min(width, bounds.size.at(axis)));
  }
  return bound;
}

SlidingRule::SlidingRule(const Sliding& filter)
    : size(whole(filter.input.grid).size),
      radius{static_cast<int>(filter.radius[0]), static_cast<int>(filter.radius[1]),
             static_cast<int>(filter.radius[2])},
      repeats(filter.repeats ? 1 : 0),
      inverts(filter.statistic == Statistic::least ? 1 : 0),
      rounds(filter.rounds ? 1 : 0) {}

Defines sliding_defines(const Sliding& filter, PixelType working, const SlidingVariant& variant,
                        const SlidingTask& task, std::int64_t row, bool long_vectors) {
  const bool sums = filter.statistic == Statistic::mean;
  const std::int64_t longest =
      long_vectors && !sums && size_of(working) < 4 ? 64 / static_cast<int>(size_of(working)) : 16;
  const std::int64_t lanes = variant.items > 1 || row < 16 ? 1 : row < longest ? 16 : longest;
  const bool doubles = working == PixelType::float64 || task.out.type() == PixelType::float64;
  Defines defines = pixel_defines(task.in.type(), doubles ? PixelType::float64 : PixelType::float32, task.out.type());
  defines.insert(defines.end(), {{"ACC", working},
                                 {"ACC_IS_INTEGER", !is_floating(working)},
                                 {"SUMS", sums},
                                 {"DIVIDES", sums && task.is_last},
                                 {"LANES", lanes},
                                 {"ITEMS", variant.items}});
  return defines;
}

LaunchCut sliding_cut(const SlidingTask& task, const SlidingVariant& variant, std::int64_t cost) {
  // Kernels index within a part in 32 bits, and some drivers take no more than 65,535 groups along y and z.
  const Region& region = task.region;
  std::int64_t room =
      std::clamp<std::int64_t>(variant.effort / cost, 256, largest_sliding_index / 2) / task.out.info().components;
  Index size{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t most = std::clamp<std::int64_t>(room, 1, axis == 0 ? largest_sliding_index : 65'535);
    size.at(axis) = divide_up(region.size.at(axis), divide_up(region.size.at(axis), most));
    room /= axis == 0 ? std::max<std::int64_t>(size[0], variant.items) : size.at(axis);
  }
  return {size};
}

}  // namespace clvox::detail
