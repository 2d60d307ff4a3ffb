// The variants of the recursive passes. A choice is a group's work-items and the chunk of each, or with vectors the
// lines of a work-item.

#include <bit>

#include "engines/recursive/recursive.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/registers.hpp"

namespace clvox::detail {
namespace {

int most_recursive_items(const DeviceInfo& device) {
  return static_cast<int>(
      std::bit_floor(std::min<std::size_t>({device.largest_group, device.largest_group_sides[0], 256})));
}

bool takes_vectors(const DeviceInfo& device) {
  return device.type == DeviceType::cpu || most_recursive_items(device) < 32;
}

RecursiveVariant recursive_variant_of(const DeviceInfo& device, const KernelChoice& across, const KernelChoice& along) {
  RecursiveVariant variant{.vectors = takes_vectors(device)};
  // Half of a core's cache, or what every GPU has.
  variant.local_memory =
      std::min<std::uint64_t>(device.local_memory, device.type == DeviceType::cpu ? 520 << 10 : 32 << 10);
  variant.pixels_per_launch = std::min<std::int64_t>(work_per_launch(device, 1 << 23), 1 << 28);
  if (variant.vectors) {
    variant.most_lines = across[0];
    variant.items_across = std::min(variant.items_across, most_recursive_items(device));
  } else {
    variant.items_across = across[0];
    variant.chunk_across = across[1];
  }
  variant.items_along = along[0];
  variant.chunk_along = along[1];
  return variant;
}

}  // namespace

Candidates recursive_candidates(bool along_x, const DeviceInfo& device) {
  Candidates all{along_x ? "recursive.along" : "recursive.across"};
  if (takes_vectors(device) && !along_x) return {all.name, {{256}, {128}, {64}, {32}}};
  // Long chunks are fastest on NVIDIA's GPUs. On the others they spill, or leave room for too few waves.
  if (!takes_vectors(device) && !has_many_registers(device)) {
    all.add({std::min(along_x ? 128 : 256, most_recursive_items(device)), along_x ? 8 : 16});
  }
  for (const auto& [items, chunk] :
       along_x ? std::array{std::pair(64, 16), std::pair(128, 16), std::pair(64, 32), std::pair(128, 8)}
               : std::array{std::pair(128, 32), std::pair(256, 32), std::pair(256, 16), std::pair(64, 32)}) {
    if (all.choices.empty() || !takes_vectors(device)) all.add({std::min(items, most_recursive_items(device)), chunk});
  }
  return all;
}

RecursiveVariant recursive_variant(const DeviceInfo& device) {
  return recursive_variant_of(device, recursive_candidates(false, device).choices[0],
                              recursive_candidates(true, device).choices[0]);
}

RecursiveVariant recursive_variant(const Step& step) {
  if (const auto forced = Tuning::of(step.context()).forced<RecursiveVariant>()) return *forced;
  const DeviceInfo& device = step.device();
  return recursive_variant_of(device, recursive_candidates(false, device).chosen(step),
                              recursive_candidates(true, device).chosen(step));
}

}  // namespace clvox::detail
