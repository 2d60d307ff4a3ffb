#include "clvox/filters/morphology.hpp"
#include "filters/operation_cases.hpp"

namespace clvox::test {

std::vector<OperationCases> smoothing_cases() {
  return {{"recursive-gaussian", {{.options = {with("axis", std::optional(2))}}}},
          {"smoothing-recursive-gaussian", {{.options = {with("sigma", PerAxis(6.0))}}}},
          {"unsharp-mask", {{.on_two_devices = true}}},
          {"median", {{.on_two_devices = true}}},
          {"percentile",
           {{.options = {with("percentile", 20.0), with("radius", PerAxis(3)),
                         with_choice("element", StructuringElement::ball)}}}},
          {.operation = "bilateral", .always = {with("domain_sigma", PerAxis(1.0))}},
          {.operation = "gradient-diffusion", .tolerance = 1e-5},
          {.operation = "curvature-diffusion", .tolerance = 1e-5},
          {"total-variation", {{.options = {with("iterations", 2)}}}}};
}

}  // namespace clvox::test
