#include "tomo/fdk.hpp"

#include <algorithm>
#include <cmath>

#include "image/checks.hpp"
#include "tomo/ramp_filter.hpp"
#include "tomo/view_frame.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr std::uint64_t gpu_fft_bytes = 64 << 20;
constexpr std::uint64_t cpu_fft_bytes = 8 << 20;  // Five passes over it stay in the cache.

// Kernels count within a view, and along each axis of the volume, in 32 bits or in float.
constexpr std::int64_t largest_detector_side = 1 << 16;
constexpr std::int64_t largest_detector = 1 << 29;
constexpr std::int64_t largest_volume_side = 1 << 20;

void check_scan(const Grid& projections, const Geometry& geometry) {
  if (projections.size(2) != static_cast<std::int64_t>(geometry.size())) {
    throw InvalidArgument(fmt::format("fdk: the projections hold {} views but the geometry describes {}",
                                      projections.size(2), geometry.size()));
  }
  if (geometry.detector_radius() != 0) throw InvalidArgument("fdk: the detector is cylindrical; it must be flat");
  if (projections.size(0) < 2 || std::max(projections.size(0), projections.size(1)) > largest_detector_side ||
      projections.size(0) * projections.size(1) > largest_detector) {
    throw InvalidArgument(
        fmt::format("fdk: the detector has {} x {} pixels; it may have 2 to 2^16 across, 2^16 down and 2^29 in all",
                    projections.size(0), projections.size(1)));
  }
  if (std::abs(projections.direction(0, 0)) < 0.9 || std::abs(projections.direction(1, 1)) < 0.9) {
    throw InvalidArgument("fdk: the projections' direction must keep their rows along u and their columns along v");
  }
}

void check_volume(const Grid& volume) {
  if (volume.axes() != 3 || std::max({volume.size(0), volume.size(1), volume.size(2)}) > largest_volume_side) {
    throw InvalidArgument(
        fmt::format("fdk: the volume is {}; it must have 3 axes of at most 2^20 voxels", describe_size(volume)));
  }
}

struct Reconstruction {
  FdkWeights weights;
  VoxelProjection projection;
  FdkTuning tuning;

  ViewLayout layout(const Region& out) const {
    const auto [first, count] = projection.rows_under(out);
    return {weights.filtered_width, first, count};
  }

  std::uint64_t scratch(const Region& out) const {
    const std::uint64_t view = layout(out).bytes_per_view();
    return std::max(view, std::min(view * weights.views.size(), tuning.batch_bytes)) + gpu_fft_bytes;
  }

  void enqueue(Step& step) const {
    const Piece& out = step.outputs()[0];
    const DeviceInfo& device = step.device();
    const Backprojector backprojector(step, projection,
                                      tuning.shape ? std::optional(tuning.shape(projection)) : std::nullopt);

    // Under a tight budget batches get smaller, down to one view.
    const std::uint64_t taken = step.inputs()[0].buffer().bytes() + out.buffer().bytes();
    const std::uint64_t room =
        std::min(std::max(step.context().buffers().stats().budget, taken) - taken, device.largest_buffer);
    const std::uint64_t usual_fft = device.type == DeviceType::cpu ? cpu_fft_bytes : gpu_fft_bytes;
    const std::uint64_t fft_bytes = std::min(tuning.fft_bytes != 0 ? tuning.fft_bytes : usual_fft, room / 4);
    const ViewLayout rows = layout(out.region());
    const auto fitting = static_cast<std::int64_t>(std::min(tuning.batch_bytes, room / 2) / rows.bytes_per_view());
    const auto all = static_cast<int>(weights.views.size());
    const auto each = static_cast<int>(
        divide_up(all, divide_up(all, std::clamp<std::int64_t>(fitting, 1, backprojector.most_views()))));

    const RampFilter filter(step, weights, rows, each, fft_bytes);
    const Buffer filtered = step.scratch(rows.bytes_per_view() * each);
    for (int first = 0; first < all; first += each) {
      const FilteredViews views{filtered, rows, first, std::min(each, all - first)};
      filter.enqueue(views);
      backprojector.enqueue(views, [&](double fraction) { step.reached((first + fraction * views.count) / all); });
    }
  }
};

}  // namespace

Plan detail::fdk_plan(const ImageInfo& projections, const Geometry& geometry, const Grid& volume,
                      const FdkOptions& options, const FdkTuning& tuning) {
  check_scan(projections.grid, geometry);
  check_volume(volume);
  if (projections.components != 1) {
    throw InvalidArgument(
        fmt::format("fdk: the projections have {} components; they must have 1", projections.components));
  }
  const FdkWeights weights = fdk_weights(geometry, projections.grid, options);
  const auto work = std::make_shared<const Reconstruction>(Reconstruction{
      weights, {geometry, projections.grid, weights.zeros_before, weights.filtered_width, volume}, tuning});
  return {
      .name = "fdk",
      .outputs = {{volume}},
      .needs =
          [work, all = whole(projections.grid)](int, const Region& out) {
            const ViewLayout layout = work->layout(out);
            return all.with(1, layout.first_row, layout.rows);
          },
      .scratch = [work](const Region& out) { return work->scratch(out); },
      .notices = weights.notices,
      .enqueue = [work](Step& step) { work->enqueue(step); },
  };
}

AnyImage fdk(const AnyImage& projections, const Geometry& geometry, const Grid& volume, const FdkOptions& options,
             const Call& call) {
  require_float_result("fdk", call);
  return execute(fdk_plan(projections.info(), geometry, volume, options), projections.context(), {projections}, call);
}

Grid field_of_view(const Grid& projections, const Geometry& geometry) {
  check_scan(projections, geometry);
  const DetectorAxes axes(projections, geometry);
  const auto edges = [&](int axis, double step) {
    return std::array{axes.start.at(axis) - step / 2,
                      axes.start.at(axis) + step * (static_cast<double>(projections.size(axis)) - 0.5)};
  };
  double radius = INFINITY;
  double half_height = INFINITY;
  double scale = 0;
  for (const CircularView& view : geometry.views()) {
    const double shrink = geometry.parallel() ? 1 : view.source_to_isocenter / view.source_to_detector;
    const auto reach = [&](double v) {
      return std::abs((v + view.projection_offset_y - view.source_offset_y) * shrink + view.source_offset_y);
    };
    const auto [left, right] = edges(0, axes.across[0]);
    const auto [top, bottom] = edges(1, axes.down[1]);
    // The longer side counts: over a turn it sweeps the shorter side's part too.
    radius =
        std::min(radius, std::max(std::abs(distance_from_axis(view, left)), std::abs(distance_from_axis(view, right))));
    half_height = std::min(half_height, std::max(reach(top), reach(bottom)));
    scale += shrink / static_cast<double>(geometry.size());
  }
  const double across = projections.spacing(0) * scale;
  const double down = projections.spacing(1) * scale;
  const auto count = [](double voxels) {
    return static_cast<std::int64_t>(std::clamp(std::ceil(voxels - 1e-6), 1.0, 1e15));
  };
  return Grid::centered({count(2 * radius / across), count(2 * half_height / down), count(2 * radius / across)},
                        {across, down, across});
}

}  // namespace clvox
