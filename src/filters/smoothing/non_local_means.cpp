#include <algorithm>
#include <cmath>
#include <numbers>

#include "clvox/filters/diffusion.hpp"
#include "engines/common/data_scales.hpp"
#include "engines/common/reals.hpp"
#include "engines/neighbourhood/neighbourhood.hpp"
#include "engines/pointwise/narrowing.hpp"
#include "filters/smoothing/family.hpp"
#include "image/lengths.hpp"

namespace clvox {

using namespace detail;

namespace {

constexpr ValueRange patch_radii{"from 0 to 7", 0, 7};

std::vector<Option> non_local_means_options(NonLocalMeansOptions& options) {
  return {{"noise", &options.noise, "Its standard deviation [measured from the image]", false, finite_from_0},
          {"h", &options.h, "Patches that differ by this much more than noise count little [0.8 times the noise]",
           false, finite_above_0},
          {"patch_radius", &options.patch_radius, "In pixels: one value, or one per axis [2, or 1 in a volume]", false,
           length_in(BareUnit::pixels, patch_radii)},
          {"search_radius", &options.search_radius, "In pixels: one value, or one per axis [6, or 3 in a volume]",
           false, pixels_from_0}};
}

// A radius that is not given is `usual` pixels of the finest spacing, and as long along the other axes.
Index means_radius(const std::string& what, const PerAxis<int>& given, int usual, const ImageInfo& input) {
  const Grid& grid = input.grid;
  const bool is_given = !given.values().empty() || !given.lengths().empty();
  const auto chosen = per_axis(what, is_given ? in_pixels(what, given, input) : PerAxis<int>(0), grid.axes());
  Index radius{};
  for (int axis = 0; axis < grid.axes(); ++axis) {
    if (grid.size(axis) == 1) continue;
    radius.at(axis) = is_given ? chosen.at(axis) : std::llround(usual * least_spacing(grid) / grid.spacing(axis));
  }
  return radius;
}

Plan non_local_means_plan(const NonLocalMeansOptions& options, const ImageInfo& input, std::optional<PixelType> type) {
  const std::string name = "non_local_means";
  check_ranges(name, options, non_local_means_options);
  const bool is_volume = std::ranges::min(whole(input.grid).size) > 1;
  const Index patch = means_radius(name + ": patch_radius", options.patch_radius, is_volume ? 1 : 2, input);
  const Index search = means_radius(name + ": search_radius", options.search_radius, is_volume ? 3 : 6, input);
  require(patch_radii.contains(static_cast<double>(std::ranges::max(patch))), name + ": patch_radius in pixels",
          std::ranges::max(patch), patch_radii.words);
  const auto pixels = static_cast<double>((2 * patch[0] + 1) * (2 * patch[1] + 1) * (2 * patch[2] + 1));
  return following_contrast(options.noise.has_value(), [=](const Contrast& contrast) {
    const double noise = options.noise.value_or(contrast.noise);
    const double per_square = std::min(std::numbers::log2e / std::pow(options.h.value_or(0.8 * noise), 2), 1e37);
    const Neighbourhood filter{
        .file = "filters/smoothing/non_local_means.cl",
        .kernel = "non_local_means",
        .radius = {patch[0] + search[0], patch[1] + search[1], patch[2] + search[2]},
        .cell = input.grid.axes() == 1 ? 1 : 4,
        .work = 16 + pixels,
        .defines = {{"PX", patch[0]}, {"PY", patch[1]}, {"PZ", patch[2]}},
        .arguments = [=](Step&, PixelType real) {
          return arguments(real_argument(real, {per_square / pixels, 2 * noise * noise * per_square}));
        }};
    const ImageInfo output{input.grid, type.value_or(input.type), input.components};
    return yielding(Outcome::blended, neighbourhood_plan(name, filter, input, output));
  });
}

}  // namespace

AnyImage non_local_means(const AnyImage& image, const NonLocalMeansOptions& options, const Call& call) {
  return run_filter(non_local_means_plan, options, image, call);
}

Operation detail::non_local_means_operation() {
  return {"non-local-means", "", "Average the pixels whose surroundings look alike",
          [] { return bind_options(non_local_means_plan, non_local_means_options); }};
}

}  // namespace clvox
