#include "tomo/fbp/fourier_slices.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "engines/fft/group_fft.hpp"
#include "plan/launches.hpp"
#include "runtime/programs/library_kernels.hpp"

namespace clvox::detail {
namespace {

constexpr std::int64_t slices_in_bundle = 8;
constexpr std::int64_t samples_per_unit_and_gather = 1 << 19;

double sinc_of(double angle) { return angle == 0 ? 1 : std::sin(angle) / angle; }

// A line must hold the row, and reach from either end of that to the farthest voxel.
std::int64_t slice_line_length(const VoxelProjection& projection) {
  const auto width = static_cast<double>(projection.width());
  double least = width;
  for (const ProjectionMatrix& matrix : projection.matrices()) {
    double spread = 0;
    for (std::size_t axis = 0; axis < 3; ++axis)
      spread += std::abs(matrix[0][axis]) * static_cast<double>(projection.volume_size()[axis]) / 2;
    least = std::max({least, matrix[0][3] + spread, width - matrix[0][3] + spread});
  }
  return fast_fft_length(static_cast<std::int64_t>(std::min(least, 0x1p28)) + 4);
}

// The window's transform is small enough beyond two thirds of such a grid.
std::int64_t cells_for(std::int64_t voxels) { return fast_fft_length(divide_up(3 * voxels, 2)); }

std::vector<SliceView> slice_views(const VoxelProjection& projection, int first, int count) {
  std::vector<SliceView> views;
  for (int i = first; i < first + count; ++i) {
    const auto& [u, v, w] = projection.matrices()[i];
    const double slant = (v[0] * u[0] + v[2] * u[2]) / (u[0] * u[0] + u[2] * u[2]);
    const std::array<float, 4> bounds = projection.bounds(i);
    views.push_back({static_cast<float>(u[3]), static_cast<float>(u[1]), static_cast<float>(v[3] - slant * u[3]),
                     static_cast<float>(v[1] - slant * u[1]), static_cast<float>(slant), bounds[1], bounds[3]});
  }
  return views;
}

// The spectrum of linear interpolation, over the length for the inverse transform's sake.
std::vector<float> interpolation_gains(const FourierSizes& sizes) {
  const auto length = static_cast<double>(sizes.length);
  std::vector<float> gains;
  for (std::int64_t k = 0; k <= sizes.reach; ++k) {
    const double box = sinc_of(std::numbers::pi * static_cast<double>(k) / length);
    gains.push_back(static_cast<float>(box * box / length));
  }
  return gains;
}

// For each voxel along an axis, 1 over the transform of window_at() in fourier_slices.cl.
std::vector<float> window_corrections(std::int64_t voxels, std::int64_t cells) {
  constexpr double beta = GRIDDING_BETA;
  std::vector<float> corrections;
  for (std::int64_t i = -(voxels / 2); i < voxels - voxels / 2; ++i) {
    const double angle = 2 * std::numbers::pi * GRIDDING_RADIUS * static_cast<double>(i) / static_cast<double>(cells);
    const double root = std::sqrt(beta * beta - angle * angle);
    corrections.push_back(static_cast<float>(0.5 / GRIDDING_RADIUS / (std::sinh(root) / root - sinc_of(angle))));
  }
  return corrections;
}

// It mirrors direction_bin() in fourier_slices.cl.
int direction_bin(const Spoke& spoke, int bins) {
  const double rise =
      (spoke.step_z < 0 ? -spoke.step_x : spoke.step_x) / (std::abs(spoke.step_z) + std::abs(spoke.step_x));
  return std::clamp(static_cast<int>((rise + 1) / 2 * bins), 0, bins - 1);
}

float finite_inverse(float step) { return 1 / (std::abs(step) > 1e-12F ? step : 1e-12F); }

}  // namespace

// The spectrum of linear interpolation has its first zero at one cycle per pixel. Ending it anywhere else would ring.
FourierSizes::FourierSizes(const VoxelProjection& projection)
    : views(std::ssize(projection.matrices())),
      depth(projection.volume_size()[2]),
      length(slice_line_length(projection)),
      reach(length - 1),
      cells_x(cells_for(projection.volume_size()[0])),
      cells_z(cells_for(depth)) {}

double FourierSizes::cost() const {
  constexpr double per_sample = 45;
  constexpr double per_cell = 25;
  return per_sample * static_cast<double>(views * 2 * reach) + per_cell * static_cast<double>(cells_x * cells_z);
}

std::array<std::uint64_t, 2> FourierSizes::buffer_bytes(std::int64_t slices) const {
  const std::int64_t pairs = divide_up(slices, 2);
  const std::int64_t samples = round_up(slices, slices_in_bundle) / 2 * views * (2 * reach + 1);
  return {sizeof(cl_float2) * pairs * std::max(views * length, cells_x * cells_z),
          sizeof(cl_float2) * std::max(samples, pairs * cells_x * depth)};
}

std::int64_t FourierSizes::slices_in(std::uint64_t room, std::int64_t slices) const {
  const auto bundles = static_cast<std::int64_t>(room / bytes(slices_in_bundle));
  if (bundles == 0) return slices > 2 && bytes(4) <= room ? 4 : 2;
  const std::int64_t even = divide_up(slices, divide_up(slices, bundles * slices_in_bundle));
  return std::min(round_up(even, slices_in_bundle), round_up(slices, 2));
}

FourierSlices::FourierSlices(Step& step, const VoxelProjection& projection, const FourierSizes& sizes,
                             std::int64_t most_slices)
    : step_(step),
      sizes_(sizes),
      pairs_(static_cast<int>(divide_up(most_slices, 2))),
      first_view_(static_cast<int>(step.inputs()[0].region().start[2])),
      views_(static_cast<int>(step.inputs()[0].region().size[2])),
      first_(step.scratch(sizes.buffer_bytes(most_slices)[0])),
      second_(step.scratch(sizes.buffer_bytes(most_slices)[1])),
      geometry_(step.table(slice_views(projection, first_view_, views_))),
      gains_(step.table(interpolation_gains(sizes))),
      along_x_(step.table(window_corrections(projection.volume_size()[0], sizes.cells_x))),
      along_z_(step.table(window_corrections(sizes.depth, sizes.cells_z))),
      spokes_(spokes_of(projection)) {}

FourierSlices::Spokes FourierSlices::spokes_of(const VoxelProjection& projection) const {
  std::vector<Spoke> spokes;
  cl_float4 farthest{};
  const auto length = static_cast<double>(sizes_.length);
  for (int i = 0; i < views_; ++i) {
    const auto& u = projection.matrices()[first_view_ + i][0];
    const auto z = static_cast<float>(u[2] * static_cast<double>(sizes_.cells_z) / length);
    const auto x = static_cast<float>(u[0] * static_cast<double>(sizes_.cells_x) / length);
    spokes.push_back({z, x, finite_inverse(z), finite_inverse(x), i});
    const std::array steps{std::abs(z), std::abs(x), std::hypot(z, x)};
    for (std::size_t j = 0; j < steps.size(); ++j)
      farthest.s[j] = std::max(farthest.s[j], steps.at(j) * static_cast<float>(sizes_.reach) + 2 * GRIDDING_RADIUS);
  }
  const int bins = 4 * views_;
  const auto bin_of = [bins](const Spoke& spoke) { return direction_bin(spoke, bins); };
  std::ranges::stable_sort(spokes, {}, bin_of);
  std::vector<int> firsts(bins + 1);
  for (const Spoke& spoke : spokes) ++firsts[bin_of(spoke) + 1];
  for (int bin = 0; bin < bins; ++bin) firsts[bin + 1] += firsts[bin];
  return {step_.table(spokes), step_.table(firsts), bins, farthest};
}

Kernel FourierSlices::kernel_named(std::string_view name) const {
  return library_kernel(step_.context(), "tomo/fbp/fourier_slices.cl", name);
}

SliceSlab FourierSlices::described(const Region& slab) const {
  return {static_cast<int>(slab.start[1] - step_.outputs()[0].info().grid.size(1) / 2),
          static_cast<int>(slab.size[1]),
          pairs_,
          views_,
          static_cast<int>(sizes_.length),
          static_cast<int>(sizes_.reach),
          static_cast<int>(sizes_.cells_x),
          static_cast<int>(sizes_.cells_z)};
}

void FourierSlices::take(const FilteredViews& views, const Region& slab) const {
  const int first = views.first_view - first_view_;
  step_.launch(kernel_named("cut_slices"), {.size = {sizes_.length, views.count, pairs_}}, reads(views.buffer),
               views.layout, reads(geometry_), first, views.count, described(slab),
               first == 0 ? overwrites(first_) : updates(first_));
}

void FourierSlices::gather(const SliceSlab& slab, Share share) const {
  const DeviceInfo& device = step_.device();
  const int most =
      device.type == DeviceType::cpu || device.largest_group < 32 ? 0 : std::clamp(views_ / 32 * 2, 8, 128);
  const cl_int2 core{{std::min(most, slab.cells_z / 4 * 2), std::min(most, slab.cells_x / 4 * 2)}};
  const Arguments source = arguments(reads(second_), reads(spokes_.sorted), reads(spokes_.firsts), spokes_.bins,
                                     spokes_.farthest, slab, core);
  const std::int64_t bundles = divide_up(pairs_, 4);
  const Kernel kernel = kernel_named("gather_cells");
  // Neighbouring squares share most of their samples, so a group takes a block of them.
  const Index group = kernel.largest_group() >= 128 ? Index{8, 16, 1} : Index{1, 1, 1};
  const std::int64_t rows = sizes_.cells_x / 2;
  const std::int64_t parts =
      divide_up(2 * sizes_.reach * views_ * bundles, work_per_launch(device, samples_per_unit_and_gather));
  const auto launch = [&](std::int64_t first, std::int64_t end) {
    step_.launch(kernel,
                 {.size = {sizes_.cells_z / 2, end - first, bundles},
                  .group = {group.begin(), group.end()},
                  .offset = {0, first}},
                 source, overwrites(first_));
  };
  step_.for_each_range(rows, round_up(divide_up(rows, parts), group[1]), launch, share);
  if (most > 0)
    step_.launch(kernel_named("gather_core"), {.size = {32 * core.s[0], core.s[1], bundles}}, source, updates(first_));
}

void FourierSlices::finish(const Region& slab, Share share) const {
  const SliceSlab all = described(slab);
  const Piece& out = step_.outputs()[0];
  transform_lines(step_, first_, sizes_.length, std::int64_t{pairs_} * views_, FftDirection::forward);
  step_.launch(kernel_named("arrange_samples"), {.size = {sizes_.reach + 1, views_, divide_up(pairs_, 4)}},
               reads(first_), reads(geometry_), reads(gains_), all, overwrites(second_));
  gather(all, {share.from, share.at(0.7)});
  transform_lines(step_, first_, sizes_.cells_z, pairs_ * sizes_.cells_x, FftDirection::inverse);
  step_.launch(kernel_named("turn_grids"), {.size = {sizes_.cells_x, divide_up(slab.size[2], 4), pairs_}},
               reads(first_), all, out.window(), overwrites(second_));
  transform_lines(step_, second_, sizes_.cells_x, pairs_ * slab.size[2], FftDirection::inverse);
  step_.launch(kernel_named("store_slices"), {.size = {slab.size[0], slab.size[2], pairs_}}, reads(second_), all,
               reads(along_x_), reads(along_z_), step_.adds() ? 1 : 0, step_.adds() ? updates(out) : fills(out, slab),
               out.window());
  step_.reached(share.to);
}

}  // namespace clvox::detail
