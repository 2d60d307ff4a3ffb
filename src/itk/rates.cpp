#include "itk/rates.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "clvox/itk/detail/translations.hpp"

namespace clvox_itk::detail {

Rates rates_of(std::string_view name) {
  // Never destroyed, since a static's destructor may run a filter.
  static const auto* const table = new std::map<std::string_view, Rates>{
      {"DiscreteGaussian", {{0, 3.5}, {2, 0.2}}},
      {"DiscreteGaussianDerivative", {{0, 3.5}, {2, 0.1}}},
      {"Gradient", {{35}, {4}}},
      {"GradientMagnitude", {{35}, {4}}},
      {"Laplacian", {{80}, {2}}},
      {"RecursiveGaussian", {{12}, {4}}},
      {"SmoothingRecursiveGaussian", {{35}, {10}, 2}},
      {"GradientRecursiveGaussian", {{130}, {45}, 3}},
      {"GradientMagnitudeRecursiveGaussian", {{110}, {10}, 3}},
      {"LaplacianRecursiveGaussian", {{110}, {10}, 3}},
      {"UnsharpMask", {{40}, {5}, 3}},
      {"HessianRecursiveGaussian", {{250}, {80}, 3}},
      {"SymmetricEigenAnalysis", {{400}, {45}}},
      {"HessianToObjectnessMeasure", {{300}, {205}}},
      {"Convolution", {{0, 3.5}, {2, 0.05}}},
      {"FFTConvolution", {{150}, {12}, 4}},
      {"RichardsonLucyDeconvolution", {{300}, {18}, 5}},
      {"Mean", {{10, 1}, {2, 0.01}}},
      {"BoxMean", {{50}, {2}}},
      {"Median", {{20, 6}, {1, 0.35}, 3}},
      {"Bilateral", {{20, 6}, {2, 0.65}}},
      {"GradientAnisotropicDiffusion", {{150}, {8}, 2}},
      {"CurvatureAnisotropicDiffusion", {{190}, {10}, 2}},
      {"CurvatureFlow", {{75}, {3}}},
      {"Resample", {{2, 9}, {6, 2}}},
      {"MultiResolutionPyramid", {{70}, {10}, 4}},
      {"DemonsRegistrationFilter", {{200}, {25}, 8}},
      {"ImageToImageMetricv4", {{0, 100}, {30, 3}, 3}},
      {"N4BiasFieldCorrection", {{150}, {8}, 8}},
      {"Warp", {{10, 9}, {8, 2}}},
      {"TransformToDisplacementFieldFilter", {{3, 60}, {8, 10}}},
      {"DisplacementFieldJacobianDeterminantFilter", {{45}, {10}}},
      {"ComposeDisplacementFields", {{45}, {20}}},
      {"InvertDisplacementField", {{65}, {28}, 3}},
      {"PermuteAxes", {{18}, {6}}},
      {"Orient", {{22}, {7}}},
      {"GrayscaleDilate", {{40, 4}, {3, 0.1}}},
      {"GrayscaleErode", {{40, 4}, {3, 0.1}}},
      {"GrayscaleMorphologicalOpening", {{70, 7}, {6, 0.2}, 2}},
      {"GrayscaleMorphologicalClosing", {{70, 7}, {6, 0.2}, 2}},
      {"WhiteTopHat", {{70, 7}, {6, 0.2}, 3}},
      {"BlackTopHat", {{70, 7}, {6, 0.2}, 3}},
      {"BinaryDilate", {{25, 0.5}, {3, 0.1}, 2, true}},
      {"BinaryErode", {{25, 0.5}, {3, 0.1}, 2, true}},
      {"BinaryMorphologicalOpening", {{50, 1}, {4, 0.2}, 3, true}},
      {"BinaryMorphologicalClosing", {{50, 1}, {4, 0.2}, 3, true}},
      {"ConnectedComponent", {{3}, {4}, 6}},
      {"BinaryShapeOpening", {{7}, {4}, 6}},
      {"LabelShapeOpening", {{3}, {2}, 4}},
      {"BinaryFillhole", {{25}, {4}, 5}},
      {"RegionalMaxima", {{60}, {7}, 5, true}},
      {"SignedMaurerDistanceMap", {{55}, {28}, 3}},
      {"OtsuThreshold", {{35}, {3}, 3}},
      {"LiThreshold", {{35}, {3}, 3}},
      {"TriangleThreshold", {{35}, {3}, 3}},
      {"YenThreshold", {{35}, {3}, 3}},
      {"OtsuMultipleThresholds", {{25}, {3}, 3, true}},
      {"HistogramMatching", {{70}, {30}, 4, true}},
      {"ReconstructionByDilation", {{80}, {50}, 10, true}},
      {"ReconstructionByErosion", {{80}, {50}, 10, true}},
      {"HMaxima", {{80}, {50}, 10, true}},
      {"HMinima", {{80}, {50}, 10, true}},
      {"DoubleThreshold", {{60}, {6}, 8, true}},
      {"MorphologicalWatershedFromMarkers", {{150}, {80}, 10, true}},
      {"LabelVoting", {{2, 2}, {0, 1}, 2}},
      {"DirectedHausdorffDistance", {{45}, {10}, 5}},
      {"HausdorffDistance", {{90}, {20}, 5}},
      {"ContourMeanDistance", {{100}, {22}, 6}},
      {"Statistics", {{4}, {2}}},
      {"MinimumMaximum", {{1.5}, {2}}},
      {"ImageToHistogramFilter", {{35}, {3}, 2}},
  };
  const auto found = table->find(name.substr(0, name.rfind("ImageFilter")));
  // The others do little but read and write each pixel, so the device pays only for an input that is there already.
  return found != table->end() ? found->second : Rates{{1}, {1}};
}

double box_pixels(const Numbers& radius) {
  double pixels = 1;
  for (const double reach : radius) pixels *= 2 * reach + 1;
  return pixels;
}

double gaussian_taps(const Gaussian& gaussian, const Numbers& spacing) {
  double taps = 0;
  for (unsigned axis = 0; axis < spacing.size() && axis < gaussian.axes; ++axis) {
    const double sigma = std::sqrt(gaussian.variance[axis]) / (gaussian.use_spacing ? spacing[axis] : 1);
    taps += 2 * std::min(std::ceil(2.5 * sigma), gaussian.max_width) + 1;  // As at the default maximum error.
  }
  return taps;
}

// A tap is the time of sampling the nearest pixel through a linear transform.
double resampling_taps(const itk::LightObject* interpolator, bool is_linear) {
  const std::string_view name = interpolator != nullptr ? interpolator->GetNameOfClass() : "";
  if (name.starts_with("WindowedSinc") || name.starts_with("LabelImageGaussian")) return 100;
  return (name.starts_with("BSpline") ? 30 : name.starts_with("Linear") ? 2 : 1) + (is_linear ? 0 : 5);
}

}  // namespace clvox_itk::detail
