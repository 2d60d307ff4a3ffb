#pragma once

// Convolution with one even or odd kernel per axis. Edge pixels repeat.

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engines/common/candidates.hpp"
#include "engines/common/reals.hpp"
#include "plan/launches.hpp"
#include "plan/plan.hpp"

namespace clvox::detail {

struct Separable {
  std::array<std::vector<double>, 3> taps;  ///< For the pixel itself, and then for those after it.
  ImageInfo input;
  PixelType output_type;
  std::array<bool, 3> odd{};  ///< The pixels before it get the negated taps.

  int radius(int axis) const { return static_cast<int>(taps.at(axis).size()) - 1; }
  int sign(int axis) const { return odd.at(axis) ? -1 : 1; }
  Index radii() const { return {radius(0), radius(1), radius(2)}; }
  /// The type that sums are kept in.
  PixelType real_type() const;
  /// Whether it has one component, sums in float, radii up to `largest_radius`, and slices that 32 bits can index.
  bool suits_unrolled_kernels(int largest_radius) const;
};

// The kernel variants. Each has its own file here and in kernels/engines/separable.

/// Beyond this radius the fused kernel spills if it has only 128 registers.
inline constexpr int fused_radius_in_few_registers = 5;

/// One kernel for GPUs, for small radii and one float component.
struct FusedVariant {
  int tile_x{};
  int tile_y{};
  int rows_each{};
  int buffers{2};          ///< Of each tile in local memory: 1 or 2.
  int groups_per_unit{2};  ///< How many are thought to run at once on a compute unit.
};

/// Two kernels for GPUs and middling radii: one along z, then one along x and y. A group marches along a strip.
struct StripsVariant {
  int items{};
  int rows{};
  int groups_per_unit{4};
};

/// One kernel for CPUs.
struct RowsVariant {
  int span{};     ///< Pixels of a row that a work-item takes.
  int band{};     ///< Rows that it takes.
  int slices{1};  ///< Up to 8.
};

/// One kernel per axis. It serves any device and image.
struct PassesVariant {
  int values_each{};
  int lines{};
  int runs{};
  int chunk{};
};

using SeparableVariant = std::variant<FusedVariant, RowsVariant, PassesVariant, StripsVariant>;

/// The variants of each kind that can run the filter on the device, the likeliest to be fastest first.
std::vector<FusedVariant> fused_variants(const Separable& filter, const DeviceInfo& device);
std::vector<StripsVariant> strips_variants(const Separable& filter, const DeviceInfo& device);
PassesVariant passes_variant(const Separable& filter, const DeviceInfo& device);
/// The rows variant with as many of `values` and `slices` as fit in local memory, if any does.
std::optional<RowsVariant> rows_variant(const Separable& filter, const DeviceInfo& device, int values, int slices);

Candidates separable_candidates(const Separable& filter, const DeviceInfo& device);
SeparableVariant separable_variant(const Separable& filter, const DeviceInfo& device, const KernelChoice& choice);

void enqueue_separable(const Separable& filter, const FusedVariant& variant, Step& step);
void enqueue_separable(const Separable& filter, const RowsVariant& variant, Step& step);
void enqueue_separable(const Separable& filter, const PassesVariant& variant, Step& step);
void enqueue_separable(const Separable& filter, const StripsVariant& variant, Step& step);

/// The scratch memory that the passes and the strips hold between their kernels. The other variants need none.
std::uint64_t passes_scratch(const Separable& filter, const Region& out);
std::uint64_t strips_scratch(const Separable& filter, const Region& out);

Plan separable_plan(std::string name, Separable filter);

/// How much of an axis each group should march along. A group first runs through 2 * radius places that it does not
/// write, so the axis is cut only as often as it takes to keep the device full.
std::int64_t marching_length(std::int64_t length, int radius, std::int64_t groups_across, std::int64_t groups_at_once);

/// How many slices of `region` one launch should take, so that a slow device still yields and reports in good time.
std::int64_t slices_per_launch(const Separable& filter, const Region& region, const DeviceInfo& device);

}  // namespace clvox::detail
