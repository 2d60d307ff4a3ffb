#include "filters/operation_cases.hpp"
#include "filters/segmentation/segmentation_support.hpp"

namespace clvox::test {

std::vector<OperationCases> segmentation_cases() {
  const Grid grid = case_grid();
  const OptionSetter corners = with("fully_connected", true);
  const OptionSetter labeled = with("labeled", true);
  const OptionSetter large = with("minimum_size", 7);
  const OptionSetter of_zeros = with("foreground_value", std::optional(PixelValue(0)));
  const auto seeds = [](std::string_view option) -> OptionSetter {
    return [=](OperationRunner& runner, const AnyImage& image) {
      const ImageInfo info{image.grid(), PixelType::uint32};
      runner.set(option, std::optional(image_of(image.context(), info, speckle(info.grid, 0.002, 50, 3))));
    };
  };
  // Objects of a speckle near the share at which they begin to span the image wind through many slabs.
  const std::vector<double> objects = speckle(grid, 0.3, 2000, 1);
  return {
      {"label",
       {{.pixels = objects, .on_two_devices = true},
        {.options = {labeled}, .pixels = hills(grid)},
        {.options = {corners}, .pixels = speckle(grid, 0.09, 1, 1), .on_two_devices = true}}},
      {"relabel", {{.options = {large}, .pixels = objects, .on_two_devices = true}}},
      {"remove-small-objects", {{.pixels = objects}, {.options = {labeled, large}, .pixels = objects}}},
      {"remove-border-objects", {{.pixels = objects}, {.options = {labeled}, .pixels = objects}}},
      {"fill-holes",
       {{.pixels = speckle(grid, 0.7, 2000, 1), .on_two_devices = true},
        {.options = {labeled}, .pixels = speckle(grid, 0.9, 1, 1)},
        {.options = {of_zeros}, .pixels = objects, .on_two_devices = true}}},
      {"regional-maxima",
       {{.pixels = hills(grid)},
        {.options = {corners, with("flat_is_maximum", false)}, .pixels = speckle(grid, 0.1, 2, 1)}}},
      {"watershed", {{}, {.options = {corners}, .pixels = hills(grid)}}, 0, {seeds("markers")}},
      {"split-objects",
       {{.options = {with("prominence", std::optional(PerAxis<double>(0.75)))}, .pixels = hills(grid)}}},
      {"distance",
       {{.pixels = speckle(grid, 0.002, 1, 1), .on_two_devices = true}, {.options = {labeled}, .pixels = hills(grid)}}},
      {"fast-marching", {}, 0, {seeds("seeds")}},
      {"geodesic-active-contour", {}, 0, {with("iterations", 5)}},
      {"skeleton", {}},
      {"local-thickness", {{.pixels = hills(grid)}}},
      {"erode-labels", {{.pixels = hills(grid)}}},
      {"expand-labels", {{.pixels = speckle(grid, 0.02, 9, 1)}}},
      {"majority", {{.pixels = hills(grid)}}},
      {"hysteresis-threshold", {{.options = {with("lower", 1.0), with("upper", 3.0)}, .pixels = hills(grid)}}}};
}

}  // namespace clvox::test
