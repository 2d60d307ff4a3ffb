#include <memory>
#include <utility>

#include "clvox/filters/watershed.hpp"
#include "engines/common/pixel_range.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/segmentation/family.hpp"
#include "filters/segmentation/flood.hpp"
#include "filters/segmentation/segmentation.hpp"
#include "plan/graph.hpp"

namespace clvox {

using namespace detail;

namespace {

// The first of the two types that holds the other's values, or else the narrowest that holds both.
PixelType type_for_both(PixelType a, PixelType b) {
  using enum PixelType;
  const auto holds = [](PixelType wide, PixelType narrow) {
    if (is_floating(wide)) return wide == narrow || size_of(narrow) < size_of(wide);
    return !is_floating(narrow) && range_of(wide).first <= range_of(narrow).first &&
           range_of(wide).second >= range_of(narrow).second;
  };
  for (const PixelType type : {a, b, int16, int32, int64, float32}) {
    if (holds(type, a) && holds(type, b)) return type;
  }
  return float64;
}

// The plan's last input is the relief. If there are two, the first has the sources.
Plan levels_plan(const Flood& flood, const ImageInfo& input, std::optional<PixelType> requested) {
  const auto enqueue = [flood](LabelLauncher& launcher) {
    const std::vector<Piece>& in = launcher.step().inputs();
    reconstruct(flood, {in.back(), in.size() > 1 ? std::optional(in[0]) : std::nullopt}, launcher);
  };
  const auto passes = [flood](const std::vector<AnyImage>& inputs, const Call& call) {
    return reconstruct_in_passes(flood, {inputs.rbegin(), inputs.rend()}, call);
  };
  const LabelFilter filter{flood.name,    input,  flood.type, std::bind_front(flood_scratch, flood),
                           flood_kernels, enqueue};
  return whole_image_plan(filter, passes, requested);
}

Plan reconstruction_plan(bool dilates, const ReconstructionOptions& options, const ImageInfo& marker,
                         const ImageInfo& mask, std::optional<PixelType> requested) {
  const Flood flood{.name = dilates ? "reconstruct_by_dilation" : "reconstruct_by_erosion",
                    .type = type_for_both(mask.type, marker.type),
                    .fully_connected = options.fully_connected,
                    .inverted = dilates};
  require_scalar(flood.name, mask);
  require_same_grid(flood.name, "the marker", marker.grid, "the mask", mask.grid);
  return yielding(Outcome::blended, levels_plan(flood, marker, requested));
}

AnyImage run_reconstruction(bool dilates, const AnyImage& marker, const AnyImage& mask,
                            const ReconstructionOptions& options, const Call& call) {
  const auto plan_for = [&](const std::vector<AnyImage>& in, std::optional<PixelType> type) {
    return reconstruction_plan(dilates, options, in[0].info(), in[1].info(), type);
  };
  return run_on_images(plan_for, {marker, mask}, call);
}

template <bool Dilates>
BoundOptions bind_reconstruction() {
  const auto given = std::make_shared<std::pair<ReconstructionOptions, std::optional<AnyImage>>>();
  return {{{"mask", &given->second, "An image on the same grid, which the result does not pass", true},
           connectivity_option(given->first)},
          [given](const ImageInfo& input, std::optional<PixelType> type) {
            return reconstruction_plan(Dilates, given->first, input, given->second->info(), type);
          }};
}

std::vector<Option> h_extrema_options(HExtremaOptions& options) {
  return {{"height", &options.height, "What stands out by no more than this is levelled", true, finite_from_0},
          connectivity_option(options)};
}

template <bool Maxima>
Plan h_extrema_plan(const HExtremaOptions& options, const ImageInfo& input, std::optional<PixelType> requested) {
  const Flood flood{.name = Maxima ? "h_maxima" : "h_minima",
                    .type = input.type,
                    .fully_connected = options.fully_connected,
                    .inverted = Maxima,
                    .height = options.height};
  check_ranges(flood.name, options, h_extrema_options);
  pixel_argument(flood.name + ": height", options.height, input.type);
  return yielding(Outcome::blended, levels_plan(flood, input, requested));
}

}  // namespace

AnyImage reconstruct_by_dilation(const AnyImage& marker, const AnyImage& mask, const ReconstructionOptions& options,
                                 const Call& call) {
  return run_reconstruction(true, marker, mask, options, call);
}

AnyImage reconstruct_by_erosion(const AnyImage& marker, const AnyImage& mask, const ReconstructionOptions& options,
                                const Call& call) {
  return run_reconstruction(false, marker, mask, options, call);
}

AnyImage h_maxima(const AnyImage& image, const HExtremaOptions& options, const Call& call) {
  return run_filter(h_extrema_plan<true>, options, image, call);
}

AnyImage h_minima(const AnyImage& image, const HExtremaOptions& options, const Call& call) {
  return run_filter(h_extrema_plan<false>, options, image, call);
}

std::vector<Operation> detail::reconstruction_operations() {
  return {{"reconstruct-by-dilation",
           "ReconstructionByDilationImageFilter",
           "Dilate a marker as far as it stays below a mask",
           bind_reconstruction<true>,
           "marker.mha out.mha --mask in.mha",
           {.input = "marker"}},
          {"reconstruct-by-erosion",
           "ReconstructionByErosionImageFilter",
           "Erode a marker as far as it stays above a mask",
           bind_reconstruction<false>,
           "marker.mha out.mha --mask in.mha",
           {.input = "marker"}},
          {"h-maxima", "HMaximaImageFilter", "Level the peaks that are low",
           [] { return bind_options(h_extrema_plan<true>, h_extrema_options); }, "in.mha out.mha --height 10"},
          {"h-minima", "HMinimaImageFilter", "Fill the hollows that are shallow",
           [] { return bind_options(h_extrema_plan<false>, h_extrema_options); }, "in.mha out.mha --height 10"}};
}

}  // namespace clvox
