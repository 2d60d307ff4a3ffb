#include "tomo/fbp/fdk.hpp"

#include <algorithm>
#include <cmath>

#include "image/checks.hpp"
#include "image/doubles.hpp"
#include "tomo/family.hpp"
#include "tomo/fbp/field_of_view.hpp"
#include "tomo/fbp/fourier_slices.hpp"
#include "tomo/fbp/ramp_filter.hpp"
#include "tomo/geometry/view_frame.hpp"
#include "tomo/preprocess/line_integrals.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr double filtering_share = 0.1;

// Kernels count within a view, and along each axis of the volume, in 32 bits or in float.
constexpr std::int64_t largest_detector_side = 1 << 16;
constexpr std::int64_t largest_detector = 1 << 29;
constexpr std::int64_t largest_volume_side = 1 << 20;

// Gantries sag and wobble, but what they look at does not move by a fifth of the detector, nor do they nod by 20°.
void check_orbit(const Grid& projections, const Geometry& geometry) {
  const double height = DetectorAxes(projections, geometry).down[1] * static_cast<double>(projections.size(1));
  std::vector<double> aims;
  std::vector<double> nods;
  double allowed = 0;
  for (const CircularView& view : geometry.views()) {
    const double shrink = geometry.parallel() ? 1 : view.source_to_isocenter / view.source_to_detector;
    const Rotation rotation = rotation_of(view);
    const Vector aim{std::lerp(view.source_offset_x, view.projection_offset_x, shrink),
                     std::lerp(view.source_offset_y, view.projection_offset_y, shrink), 0};
    aims.push_back(to_world(rotation, aim)[1]);
    nods.push_back(degrees(std::asin(std::clamp(rotation[2][1], -1.0, 1.0))));
    allowed = std::max({allowed, std::abs(height * shrink) / 5, std::abs(view.source_to_isocenter) / 1000});
    if (std::abs(std::sin(radians(view.in_plane_angle))) > 0.7) {
      throw InvalidArgument(
          fmt::format("fdk: the detector is turned by {:.4g} degrees, so its rows run along y; "
                      "transpose the views, or use the solvers",
                      view.in_plane_angle));
    }
  }
  const auto spread = [](const std::vector<double>& values) {
    return std::ranges::max(values) - std::ranges::min(values);
  };
  if (spread(aims) > allowed || spread(nods) > 20) {
    throw InvalidArgument(
        fmt::format("fdk: the views move by {:.4g} along y and nod by {:.3g} degrees, so the orbit is a helix, or no "
                    "circle about y; use the solvers",
                    spread(aims), spread(nods)));
  }
}

void check_scan(const Grid& projections, const Geometry& geometry) {
  require_views_of("fdk", projections, geometry);
  if (geometry.detector_radius() != 0)
    throw InvalidArgument("fdk: the detector is cylindrical; it must be flat, or else use the solvers");
  if (projections.size(0) < 2 || std::max(projections.size(0), projections.size(1)) > largest_detector_side ||
      projections.size(0) * projections.size(1) > largest_detector) {
    throw InvalidArgument(
        fmt::format("fdk: the detector has {} x {} pixels; it may have 2 to 2^16 across, 2^16 down and 2^29 in all",
                    projections.size(0), projections.size(1)));
  }
  if (std::abs(projections.direction(0, 0)) < 0.9 || std::abs(projections.direction(1, 1)) < 0.9) {
    throw InvalidArgument("fdk: the projections' direction must keep their rows along u and their columns along v");
  }
  check_orbit(projections, geometry);
}

void check_volume(const Grid& volume) {
  if (volume.axes() != 3 || std::max({volume.size(0), volume.size(1), volume.size(2)}) > largest_volume_side) {
    throw InvalidArgument(
        fmt::format("fdk: the volume is {}; it must have 3 axes of at most 2^20 voxels", describe_size(volume)));
  }
}

// A detector that is slightly turned in its plane misses the outer slices by a few rows at one end. Its last row stands
// in for them.
double spare_rows(const Grid& projections, const Geometry& geometry) {
  constexpr double most = 4;
  const DetectorAxes axes(projections, geometry);
  double sine = 0;
  for (const CircularView& view : geometry.views())
    sine = std::max(sine, std::abs(std::sin(radians(view.in_plane_angle))));
  return std::min(sine * std::abs(axes.across[0] / axes.down[1]) * static_cast<double>(projections.size(0)), most);
}

struct Reconstruction {
  RowFiltering filtering;
  VoxelProjection projection;
  double spare_rows;
  FdkTuning tuning;
  FieldOfView mask{};
  std::optional<FourierSizes> fourier{};  ///< Unset for direct sums.

  /// The voxels whose rays a view measures, or others measure from opposite.
  std::array<HalfSpace, 4> seen_by(std::size_t view) const {
    const FdkWeights& weights = filtering.weights;
    const VoxelFootprint& footprint = filtering.footprint;
    const double first = weights.mirrored(view) ? 0 : weights.zeros_before;
    const auto width = static_cast<double>(weights.mirrored(view) ? weights.filtered_width : footprint.pixels.size[0]);
    return projection.beam(view, {first - 0.5, footprint.filtered_row(-0.5 - spare_rows)},
                           {first + width - 0.5,
                            footprint.filtered_row(static_cast<double>(footprint.pixels.size[1]) - 0.5 + spare_rows)});
  }

  ViewLayout layout(const Region& out) const {
    const auto [first, count] = projection.rows_under(out);
    return {filtering.weights.filtered_width, first, count};
  }

  std::uint64_t bytes_per_view(const ViewLayout& rows) const {
    return rows.bytes_per_view() + filtering.bytes_per_view(rows);
  }

  /// The slices that the Fourier method takes at once.
  std::int64_t slab_height(const Region& out) const { return fourier->slices_in(tuning.slab_bytes, out.size[1]); }

  std::uint64_t scratch(const Region& out) const {
    const ViewLayout rows = layout(out);
    const std::uint64_t views = filtering.weights.views.size();
    const std::uint64_t view = bytes_per_view(rows);
    return std::max(view, std::min(view * views, tuning.batch_bytes)) +
           (fourier ? fourier->bytes(slab_height(out)) : 0);
  }

  void sum_directly(Step& step) const {
    const Piece& out = step.outputs()[0];
    const Backprojector backprojector(step, projection, mask);
    const ViewLayout rows = layout(out.region());
    const auto fitting = static_cast<std::int64_t>(tuning.batch_bytes / bytes_per_view(rows));
    const auto start = static_cast<int>(step.inputs()[0].region().start[2]);
    const auto all = static_cast<int>(step.inputs()[0].region().size[2]);
    const int each = backprojector.batch_size(all, fitting);

    const RampFilter filter(step, filtering, rows, each);
    // All tiles take a block of the same size, so that the pool can hand it on.
    const bool same_block = out.region() != whole(out.info().grid) && fitting < std::ssize(filtering.weights.views);
    const std::uint64_t block =
        tuning.batch_bytes - std::min(tuning.batch_bytes, filtering.bytes_per_view(rows) * each);
    const Buffer filtered = step.scratch(std::max(rows.bytes_per_view() * each, same_block ? block : 0));
    for (int first = 0; first < all; first += each) {
      const FilteredViews views{filtered, rows, start + first, std::min(each, all - first)};
      const Share share{(first + filtering_share * views.count) / all, static_cast<double>(first + views.count) / all};
      filter.enqueue(views);
      step.reached(share.from);
      backprojector.enqueue(views, share);
    }
  }

  void sum_spectra(Step& step) const {
    const Region& out = step.outputs()[0].region();
    const std::int64_t height = slab_height(out);
    std::vector<std::pair<Region, ViewLayout>> slabs;
    for (std::int64_t y = out.start[1]; y < out.end(1); y += height) {
      const Region slab = out.with(1, y, std::min(height, out.end(1) - y));
      slabs.emplace_back(slab, layout(slab));
    }
    const ViewLayout tallest = std::ranges::max(slabs, {}, [](const auto& slab) { return slab.second.rows; }).second;
    const auto start = static_cast<int>(step.inputs()[0].region().start[2]);
    const auto all = static_cast<int>(step.inputs()[0].region().size[2]);
    const auto each = static_cast<int>(std::clamp<std::uint64_t>(tuning.batch_bytes / bytes_per_view(tallest), 1, all));

    const FourierSlices slices(step, projection, *fourier, height);
    const RampFilter filter(step, filtering, tallest, each);
    const Buffer filtered = step.scratch(tallest.bytes_per_view() * each);
    const auto done_at = [&](std::int64_t y) {
      return static_cast<double>(y - out.start[1]) / static_cast<double>(out.size[1]);
    };
    for (const auto& [slab, rows] : slabs) {
      for (int first = 0; first < all; first += each) {
        const FilteredViews views{filtered, rows, start + first, std::min(each, all - first)};
        filter.enqueue(views);
        slices.take(views, slab);
      }
      slices.finish(slab, {done_at(slab.start[1]), done_at(slab.end(1))});
    }
  }

  void enqueue(Step& step) const {
    if (fourier) {
      sum_spectra(step);
    } else {
      sum_directly(step);
    }
    if (!mask.empty()) mask_outside(step, mask);
  }
};

std::optional<FourierSizes> fourier_sizes(const VoxelProjection& projection, const FdkOptions& options,
                                          const FdkTuning& tuning) {
  if (options.method == FdkMethod::fourier) {
    if (projection.in_slices()) return FourierSizes(projection);
    throw InvalidArgument(
        "fdk: the Fourier method needs parallel rays that lie in the volume's slices across y; use "
        "the direct method");
  }
  if (options.method == FdkMethod::direct || options.plain || !projection.in_slices()) return std::nullopt;
  const FourierSizes sizes(projection);
  const Index& volume = projection.volume_size();
  const double direct_cost = static_cast<double>(volume[0] * volume[2]) * static_cast<double>(sizes.views);
  const bool suits = 1.5 * sizes.cost() < direct_cost && sizes.bytes(2) <= tuning.most_slab_bytes;
  return suits ? std::optional(sizes) : std::nullopt;
}

Reconstruction reconstruction_of(const Grid& projections, const Geometry& given, const Grid& volume,
                                 const FdkOptions& options, const FdkTuning& tuning) {
  VoxelFootprint footprint = options.plain ? VoxelFootprint(projections) : VoxelFootprint(given, projections, volume);
  // From here on the detector is that of the filtered rows.
  const Grid rows = DetectorAxes(projections, given)
                        .with_rows(footprint.means.first, footprint.means.step,
                                   {projections.size(0), footprint.rows, projections.size(2)});
  const Geometry geometry = given.with_pixel_size({});
  FdkWeights weights = fdk_weights(geometry, rows, options);
  const double spare = spare_rows(projections, given);
  VoxelProjection projection(geometry, rows, weights.zeros_before, weights.filtered_width, volume,
                             options.plain ? std::nullopt : std::optional(spare / footprint.means.step));
  Reconstruction work{{std::move(weights), std::move(footprint), options}, std::move(projection), spare, tuning};
  work.fourier = fourier_sizes(work.projection, options, tuning);
  if (options.mask.value_or(!options.plain)) {
    for (const std::size_t view : bounding_views(geometry))
      std::ranges::copy(work.seen_by(view), std::back_inserter(work.mask));
  }
  return work;
}

// Without the mask, what any view sees of the volume is asked for.
void require_seen(const Reconstruction& work, const Grid& projections, const Geometry& geometry) {
  const Index& size = work.projection.volume_size();
  const auto seen_by = [&](std::size_t view) {
    const auto sides = work.seen_by(view);
    return holds_a_voxel({sides.begin(), sides.end()}, size);
  };
  if (work.mask.empty() ? std::ranges::any_of(bounding_views(geometry), seen_by) : holds_a_voxel(work.mask, size))
    return;
  const Grid field = field_of_view(projections, geometry);
  throw InvalidArgument(fmt::format(
      "fdk: the volume is outside the field of view, which reaches at most {:.4g} from the axis and from y = {:.4g} to "
      "{:.4g}; check the volume's origin and the geometry",
      field.spacing(0) / 2 - field.origin(0), field.origin(1) - field.spacing(1) / 2,
      field.origin(1) + field.spacing(1) * (static_cast<double>(field.size(1)) - 0.5)));
}

}  // namespace

FdkTuning detail::fdk_tuning_for(const Context& context) {
  std::uint64_t room = context.buffers().stats().budget / 8;
  for (const DeviceInfo& device : context.devices())
    room = std::min({room, device.memory / 8, device.largest_buffer / 2});
  const FdkTuning defaults;
  return {.batch_bytes = std::min(defaults.batch_bytes, room),
          .slab_bytes = std::min(defaults.slab_bytes, 2 * room),
          .most_slab_bytes = 2 * room};
}

Plan detail::fdk_plan(const ImageInfo& projections, const Geometry& geometry, const Grid& volume,
                      const FdkOptions& options, const FdkTuning& tuning) {
  check_scan(projections.grid, geometry);
  check_volume(volume);
  check_ranges("fdk", options, fdk_options);
  if (projections.components != 1) {
    throw InvalidArgument(
        fmt::format("fdk: the projections have {} components; they must have 1", projections.components));
  }
  const auto work =
      std::make_shared<const Reconstruction>(reconstruction_of(projections.grid, geometry, volume, options, tuning));
  if (!options.plain) require_seen(*work, projections.grid, geometry);
  Plan plan{
      .name = "fdk",
      .outputs = {{volume}},
      .needs =
          [work](int, const Region& out) {
            const ViewLayout layout = work->layout(out);
            return work->filtering.footprint.pixels_for(layout.first_row, layout.rows);
          },
      .scratch = [work](const Region& out) { return work->scratch(out); },
      .sum_axis = 2,
      .effort = [views = geometry.size()](const Region& out) { return backprojection_effort(out, views); },
      .notices = work->filtering.weights.notices,
      .enqueue = [work](Step& step) { work->enqueue(step); },
      .workload = backprojection_workload(volume, geometry.size()),
  };
  if (work->fourier) {
    // Part of a slice, or some of the views, would take nearly as long as all.
    plan.widen = [all = whole(volume)](const Region& out) { return all.with(1, out.start[1], out.size[1]); };
    plan.sum_axis.reset();
    plan.effort = nullptr;
    plan.workload.steps *= work->fourier->cost() / static_cast<double>(volume.size(0) * volume.size(2)) /
                           static_cast<double>(geometry.size());
  }
  return plan;
}

AnyImage fdk(const AnyImage& projections, const Geometry& geometry, const Grid& volume, const FdkOptions& options,
             const Call& call) {
  require_float_result("fdk", call);
  const Context context = projections.context();
  const AnyImage views = computable(projections, call);
  const Plan plan = fdk_plan(views.info(), geometry, volume, options, fdk_tuning_for(context));
  if (!options.line_integrals && !options.plain) require_line_integrals("fdk", views);
  return execute(plan, context, {views}, call);
}

}  // namespace clvox
