#include "filters/operation_cases.hpp"
#include "filters/segmentation/segmentation_support.hpp"

namespace clvox::test {

std::vector<OperationCases> intensity_cases() {
  const OptionSetter like_hills = [](OperationRunner& runner, const AnyImage& image) {
    runner.set("reference",
               std::optional(image_of(image.context(), {case_grid(), PixelType::uint8}, hills(case_grid()))));
  };
  // The usual histograms would fill the smallest budgets.
  const OptionSetter few_bins = with("bins", std::optional(256));
  return {{"match-histogram", {{}}, 0, {like_hills, few_bins}},
          {"li-threshold", {{.options = {few_bins}}}},
          {"binary-threshold", {{.options = {with("lower", PixelValue(1))}, .pixels = hills(case_grid())}}},
          {"rolling-ball", {{}}, 0, {with("radius", PerAxis<int>{3, 2, 1})}},
          {"local-mean-threshold", {{.pixels = hills(case_grid())}}, 0, {with("radius", PerAxis<int>(2))}},
          {"sauvola-threshold", {{.pixels = hills(case_grid())}}, 0, {with("radius", PerAxis<int>(2))}}};
}

}  // namespace clvox::test
