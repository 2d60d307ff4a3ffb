#include "clvox/filters/watershed.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "clvox/filters/labels.hpp"
#include "clvox/filters/objects.hpp"
#include "engines/common/data_scales.hpp"
#include "engines/common/margins.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "engines/reduction/reduction.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/flood.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "plan/graph.hpp"

namespace clvox {

using namespace detail;

namespace {

// The squared distance to the nearest marker, which is at most 0 on them.
Plan marker_distance_plan(const std::string& name, const ImageInfo& markers) {
  if (!is_floating(markers.type)) return distance_map_plan({.squared = true}, markers, {});
  const Plan marked = pointwise_plan(name, {markers}, PixelType::uint8, [](const auto& in) { return abs(in[0]) > 0; });
  return chain(name, {marked, distance_map_plan({.squared = true}, marked.outputs[0], {})});
}

// Its inputs are the relief, the markers, and perhaps a mask.
Plan basins_plan(const Flood& flood, const ImageInfo& relief, const ImageInfo& markers) {
  const Plan distance = marker_distance_plan(flood.name, markers);
  const auto enqueue = [=](LabelLauncher& launcher) {
    Step& step = launcher.step();
    const std::vector<Piece>& in = step.inputs();
    FloodInputs given{in[0], in.size() > 2 ? std::optional(in[2]) : std::nullopt,
                      step.scratch(distance.outputs[0], launcher.region())};
    step.run(distance, {in[1]}, {*given.distances}, 0, 0);
    flood_from_markers(flood, std::move(given), in[1], launcher);
  };
  const auto passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    std::vector<AnyImage> given = inputs;
    given[1] = execute(distance, inputs[0].context(), {inputs[1]}, call);
    return flood_from_markers_in_passes(flood, given, inputs[1], call);
  };
  const LabelFilter filter{flood.name,    relief, markers.type, std::bind_front(flood_scratch, flood),
                           flood_kernels, enqueue};
  return yielding(Outcome::labels, fitting_its_type(whole_image_plan(filter, passes, {})));
}

Plan watershed_plan(const WatershedOptions& options, const ImageInfo& relief, const ImageInfo& markers,
                    std::optional<PixelType> requested) {
  require_same_grid("watershed", "the image", relief.grid, "the image of markers", markers.grid);
  require_scalar("watershed", markers);
  if (options.mask) {
    require_same_grid("watershed", "the image", relief.grid, "the mask", options.mask->grid());
    require_scalar("watershed", options.mask->info());
  }
  const Flood flood{"watershed", relief.type, options.fully_connected, true};
  return with_labels_in(requested, basins_plan(flood, relief, markers), 1);
}

BoundOptions bind_watershed() {
  const auto given = std::make_shared<std::pair<WatershedOptions, std::optional<AnyImage>>>();
  return {{{"markers", &given->second, "Labels on the same grid, from which the water rises", true},
           {"mask", &given->first.mask, "The water stays where this image is not 0 [everywhere]"},
           connectivity_option(given->first)},
          [given](const ImageInfo& input, std::optional<PixelType> type) {
            return watershed_plan(given->first, input, given->second->info(), type);
          }};
}

std::vector<Option> split_options(SplitObjectsOptions& options) {
  return {{.name = "prominence",
           .value = &options.prominence,
           .help = "By how much a part's radius must exceed its neck's [it follows the part's size and shape]",
           .range = millimetres_from_0},
          connectivity_option(options)};
}

// Along the ridge of a smooth object, the steps of its surface make the distance ripple by up to half the diagonal of
// a square pixel. Thick slices make it ripple more, though less than in proportion.
double ripple_of_distances(const Grid& grid) {
  double coarsest = least_spacing(grid);
  for (int axis = 0; axis < grid.axes(); ++axis) {
    if (grid.size(axis) > 1) coarsest = std::max(coarsest, grid.spacing(axis));
  }
  return 0.75 * std::sqrt(least_spacing(grid) * coarsest);
}

constexpr int steps_in_pixel = 16;
constexpr int widest_ridge = 32 * steps_in_pixel;

// Rays in all physical directions, through a lattice on the surface of a cube: see is_on_ridge() in split_peaks.cl.
std::vector<cl_int4> ridge_rays(const Grid& grid) {
  const Index size = whole(grid).size;
  const int side = std::ranges::min(size) > 1 ? 7 : 12;
  const auto reach = [&](int axis) { return size.at(axis) > 1 || grid.count() == 1 ? side : 0; };
  const auto along = [&](int axis, double share) {
    return static_cast<cl_int>(std::lround(share * least_spacing(grid) / grid.spacing(axis) / steps_in_pixel * 0x1p16));
  };
  std::vector<cl_int4> rays;
  for (int z = -reach(2); z <= reach(2); ++z) {
    for (int y = -reach(1); y <= reach(1); ++y) {
      for (int x = -reach(0); x <= reach(0); ++x) {
        if (std::max({std::abs(x), std::abs(y), std::abs(z)}) < side) continue;
        const double length = std::sqrt(x * x + y * y + z * z);
        rays.push_back({{along(0, x / length), along(1, y / length), along(2, z / length), 0}});
      }
    }
  }
  return rays;
}

// No depth exceeds `deepest`.
Plan lowered_peaks_plan(const ImageInfo& relief, int base, int ripple, double deepest) {
  const Grid& grid = relief.grid;
  const double reach = 4 * std::clamp<double>(deepest, 0, widest_ridge) / steps_in_pixel * least_spacing(grid);
  Index margin{};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size(axis) > 1) margin.at(axis) = std::llround(reach / grid.spacing(axis)) + 1;
  }
  const auto enqueue = [=, rays = ridge_rays(grid)](LabelLauncher& launcher) {
    const auto [width, height, depth] = launcher.region().size;
    const int piece = launcher.for_cpu() ? 256 : 1;
    const Kernel kernel =
        launcher.kernel("filters/segmentation/split_peaks.cl", "lower_peaks",
                        {{"T", relief.type}, {"PIECE", piece}, {"PIXEL", steps_in_pixel}, {"WIDEST", widest_ridge}});
    const cl_int4 size{{static_cast<cl_int>(width), static_cast<cl_int>(height), static_cast<cl_int>(depth), 0}};
    launcher.launch(kernel, divide_up(width, piece) * height * depth, {launcher.output().buffer()},
                    reads(launcher.input()), size, base, ripple, reads(launcher.step().table(rays)),
                    static_cast<cl_int>(rays.size()));
  };
  return tiled_with_margin(relief, margin, [=](const ImageInfo& block) {
    return piecewise_plan(
        {"split_objects", block, block.type, [](const Region&) { return std::uint64_t{0}; }, 1, enqueue});
  });
}

/// The distance to the background in whole steps, which every device rounds alike. Objects stand on a base that is
/// higher than the prominence, so that even the thinnest keeps a peak.
struct SplitRelief {
  SplitRelief(const SplitObjectsOptions& options, const ImageInfo& mask)
      : step(least_spacing(mask.grid) / steps_in_pixel) {
    const auto extent = [&](int axis) {
      return static_cast<double>(mask.grid.size(axis) - 1) * mask.grid.spacing(axis);
    };
    farthest = std::min(std::ceil(std::hypot(extent(0), extent(1), extent(2)) / step) + 1, 0x1p22);
    const double length = options.prominence ? one_length("split_objects: prominence", *options.prominence, mask)
                                             : ripple_of_distances(mask.grid);
    prominence = std::min(std::round(length / step), farthest);
    base = std::floor(options.prominence ? prominence : prominence * 4 / 3) + 1;
    type = farthest + base < UINT16_MAX ? PixelType::uint16 : PixelType::uint32;
  }

  Graph of(const AnyImage& mask) const {
    const auto is_outside = [](const auto& in) { return in[0] == 0; };
    const Graph outside(pointwise_plan("split_objects", {mask.info()}, PixelType::uint8, is_outside), {mask});
    const Graph squares(distance_map_plan({.squared = true}, outside.info(), {}), {outside});
    const auto height = [*this](const auto& in) {
      const Expr square = minimum(in[0] * (1 / (step * step)), farthest * farthest);
      const Expr below = cast<float>(cast<int>(sqrt(square) - 0.25));
      return where(in[0] > 0, below + (square > below * (below + 1)) + base, 0.0);
    };
    return {pointwise_plan("split_objects", {squares.info()}, type, height), {squares}};
  }

  /// The relief without the peaks that stand out too little for their size and shape.
  AnyImage levelled(const AnyImage& relief, bool fully_connected, const Call& call) const {
    const double deepest = extremes(relief, {.queue = call.queue, .after = call.after}).second - base;
    const Plan peaks = lowered_peaks_plan(relief.info(), static_cast<int>(base), static_cast<int>(prominence), deepest);
    return reconstruct_by_dilation(execute(peaks, relief.context(), {relief}, call), relief, {fully_connected}, call);
  }

  double step;
  double farthest{};
  double prominence{};
  double base{};
  PixelType type{};
};

Plan split_objects_plan(const SplitObjectsOptions& options, const ImageInfo& input,
                        std::optional<PixelType> requested) {
  check_ranges("split_objects", options, split_options);
  const SplitRelief heights(options, input);
  const bool full = options.fully_connected;
  const ImageInfo labels{input.grid, requested.value_or(PixelType::uint32)};
  const Flood flood{"split_objects", heights.type, full, true, true};
  const Plan basins = basins_plan(flood, input, labels);
  const auto passes = [=](const std::vector<AnyImage>& inputs, const Call& call) {
    const AnyImage relief = execute(heights.of(inputs[0]), inputs[0].context(), call);
    const AnyImage peaks = regional_maxima(
        options.prominence ? h_maxima(relief, {heights.prominence, full}, call) : heights.levelled(relief, full, call),
        {full}, call);
    Call numbering = call;
    numbering.type = labels.type;
    return Graph(basins, {relief, connected_components(peaks, {full}, numbering), relief});
  };
  return only_in_passes(basins, passes);
}

}  // namespace

AnyImage watershed(const AnyImage& image, const AnyImage& markers, const WatershedOptions& options, const Call& call) {
  std::vector<AnyImage> inputs{image, markers};
  if (options.mask) inputs.push_back(*options.mask);
  const auto plan_for = [&](const std::vector<AnyImage>& in, std::optional<PixelType> type) {
    return watershed_plan(options, in[0].info(), in[1].info(), type);
  };
  return run_on_images(plan_for, inputs, call);
}

AnyImage split_objects(const AnyImage& mask, const SplitObjectsOptions& options, const Call& call) {
  return run_filter(split_objects_plan, options, mask, call);
}

std::vector<Operation> detail::watershed_operations() {
  return {{"watershed", "MorphologicalWatershedFromMarkersImageFilter", "Flood an image from labelled markers",
           bind_watershed, "gradient.mha labels.mha --markers seeds.mha --mask mask.mha"},
          {"split-objects",
           "",
           "Label the objects of a mask, and cut apart those that touch",
           [] { return bind_options(split_objects_plan, split_options); },
           "mask.mha labels.mha",
           {.input = "mask"}}};
}

}  // namespace clvox
