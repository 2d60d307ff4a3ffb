#include "engines/separable/separable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "engines/common/fallback.hpp"
#include "plan/launches.hpp"

namespace clvox::detail {
namespace {

void enqueue_best_variant(const Separable& filter, Step& step) {
  const auto enqueue = [&](const SeparableVariant& variant) {
    std::visit([&](const auto& chosen) { enqueue_separable(filter, chosen, step); }, variant);
  };
  if (const auto forced = Tuning::of(step.context()).forced<SeparableVariant>()) return enqueue(*forced);
  try {
    enqueue_with_fallback(separable_candidates(filter, step.device()), step, [&](const KernelChoice& choice) {
      enqueue(separable_variant(filter, step.device(), choice));
    });
  } catch (const MiscompiledKernel&) {
    enqueue(passes_variant(filter, step.device()));  // They are no candidate on a CPU.
  }
}

// The taps that reach past the image all meet the edge pixel, so they fold into the last that does not. An axis that
// is left with one tap gets no pass, and its gain goes to another.
void fit_to_image(Separable& filter) {
  double gain = 1;
  int longest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double>& taps = filter.taps.at(axis);
    const std::int64_t length = std::min(filter.input.grid.size(axis), std::ssize(taps));
    const double beyond = std::accumulate(taps.rbegin(), taps.rend() - length, 0.0);
    taps.resize(length);
    taps.back() += length > 1 ? beyond : (1 + filter.sign(axis)) * beyond;
    if (length == 1) {
      gain *= std::exchange(taps[0], 1);
      filter.odd.at(axis) = false;
    }
    if (filter.radius(axis) > filter.radius(longest)) longest = axis;
  }
  if (std::abs(gain - 1) < 1e-12) return;  // Taps that were meant to sum to 1.
  for (double& tap : filter.taps.at(longest)) tap *= gain;
}

}  // namespace

PixelType Separable::real_type() const { return reals_for(input.type, output_type); }

bool Separable::suits_unrolled_kernels(int largest_radius) const {
  constexpr std::int64_t largest_index = 1 << 30;
  const Grid& grid = input.grid;
  return input.components == 1 && real_type() == PixelType::float32 && grid.axes() > 1 &&
         grid.size(0) * grid.size(1) <= largest_index && grid.size(2) <= largest_index &&
         std::max({radius(0), radius(1), radius(2)}) <= largest_radius;
}

Plan separable_plan(std::string name, Separable filter) {
  const ImageInfo input = filter.input;
  fit_to_image(filter);
  const auto shared = std::make_shared<const Separable>(std::move(filter));
  const auto [x, y, z] = shared->radii();
  return {
      .name = std::move(name),
      .outputs = {{input.grid, shared->output_type, input.components}},
      .needs = halo(shared->radii(), input.grid),
      .scratch =
          [shared](const Region& out) { return std::max(passes_scratch(*shared, out), strips_scratch(*shared, out)); },
      .enqueue = [shared](Step& step) { enqueue_best_variant(*shared, step); },
      .workload = {static_cast<double>(input.values()) * static_cast<double>(4 * (x + y + z + 1)),
                   fmt::format(
                       "its radii are {}, {} and {} pixels: lower them, or use the recursive Gaussian, which is "
                       "as fast at any sigma",
                       x, y, z)},
  };
}

std::int64_t marching_length(std::int64_t length, int radius, std::int64_t groups_across, std::int64_t groups_at_once) {
  std::int64_t best = length;
  std::int64_t least_turns = std::numeric_limits<std::int64_t>::max();
  for (std::int64_t cuts = 1; cuts <= std::min(length, 4 * groups_at_once / groups_across + 4); ++cuts) {
    const std::int64_t each = divide_up(length, cuts);
    const std::int64_t turns =
        divide_up(groups_across * divide_up(length, each), groups_at_once) * (each + 2 * radius + 2);
    if (turns < least_turns) {
      least_turns = turns;
      best = each;
    }
  }
  return best;
}

std::int64_t slices_per_launch(const Separable& filter, const Region& region, const DeviceInfo& device) {
  constexpr std::int64_t taps_per_unit = std::int64_t{1} << 30;
  const std::int64_t taps_per_value = 2 * (filter.radius(0) + filter.radius(1) + filter.radius(2)) + 16;
  const std::int64_t values = work_per_launch(device, taps_per_unit) / taps_per_value;
  const std::int64_t slices = values / (region.size[0] * region.size[1] * filter.input.components);
  return divide_up(region.size[2], divide_up(region.size[2], std::max<std::int64_t>(slices, 1)));
}

}  // namespace clvox::detail
