// Which kernels run a separable filter. A choice is the kind of variant, followed by its numbers.

#include <fmt/core.h>

#include "engines/separable/separable.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

enum SeparableKind : int { by_fused, by_rows, by_passes, by_strips };

// Radii up to each of these are tuned together, and so are all beyond.
constexpr std::array tuned_radii{2, 4, 6, 8, 16, 40, 64};

bool is_planar(const Separable& filter) { return filter.radius(2) == 0; }

std::string choice_name(const Separable& filter, const DeviceInfo& device) {
  if (device.type == DeviceType::cpu) return "gaussian";
  if (is_planar(filter)) return "gaussian.planes";
  const auto* const limit = std::ranges::lower_bound(tuned_radii, std::ranges::max(filter.radii()));
  return limit == tuned_radii.end() ? "gaussian.wide" : fmt::format("gaussian.radius{}", *limit);
}

// Whether AMD's or Intel's compiler reports that the choice spills registers, or takes so many that fewer than three
// waves fit. Only the tuner picks such a choice.
bool may_spill(const KernelChoice& choice, const Separable& filter, const DeviceInfo& device) {
  if (has_many_registers(device)) return false;
  const std::int64_t radius = std::ranges::max(filter.radii());
  if (choice[0] == by_strips) return radius > (has_few_registers(device) ? 21 : has_wide_waves(device) ? 28 : 40);
  if (choice[0] != by_fused || !has_few_registers(device)) return false;
  if (radius > fused_radius_in_few_registers && !can_double_registers(device)) return true;
  return std::get<FusedVariant>(separable_variant(filter, device, choice)).rows_each > 4;
}

}  // namespace

Candidates separable_candidates(const Separable& filter, const DeviceInfo& device) {
  Candidates all{choice_name(filter, device)};
  if (device.type == DeviceType::cpu) {
    for (const auto& [values, slices] : {std::pair(512, 8), {256, 8}, {1024, 8}, {512, 4}, {128, 8}, {1024, 1}}) {
      if (rows_variant(filter, device, values, slices)) all.add({by_rows, values, slices});
    }
  } else if (filter.radii() != Index{}) {
    for (const FusedVariant& s : !is_planar(filter) ? fused_variants(filter, device) : std::vector<FusedVariant>()) {
      all.add({by_fused, s.tile_x, s.tile_y, s.rows_each, s.buffers, s.groups_per_unit});
    }
    for (const StripsVariant& s : strips_variants(filter, device))
      all.add({by_strips, s.items, s.rows, s.groups_per_unit});
  }
  if (all.choices.empty() || device.type != DeviceType::cpu) all.add({by_passes});
  std::ranges::stable_partition(all.choices, [&](const KernelChoice& c) { return !may_spill(c, filter, device); });
  return all;
}

SeparableVariant separable_variant(const Separable& filter, const DeviceInfo& device, const KernelChoice& c) {
  switch (c[0]) {
    case by_fused: return FusedVariant{c[1], c[2], c[3], c[4], c[5]};
    case by_rows: return *rows_variant(filter, device, c[1], c[2]);
    case by_strips: return StripsVariant{c[1], c[2], c[3]};
    default: return passes_variant(filter, device);
  }
}

}  // namespace clvox::detail
