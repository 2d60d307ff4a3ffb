#pragma once

// The plug-in's overrides. They are the classes for which the device can pay with both transfers, since a program that
// was not written for clvox keeps nothing there.

#include <itkBilateralImageFilter.h>
#include <itkBinaryBallStructuringElement.h>
#include <itkBinaryDilateImageFilter.h>
#include <itkBinaryErodeImageFilter.h>
#include <itkCurvatureAnisotropicDiffusionImageFilter.h>
#include <itkCurvatureFlowImageFilter.h>
#include <itkDiscreteGaussianImageFilter.h>
#include <itkFlatStructuringElement.h>
#include <itkGradientAnisotropicDiffusionImageFilter.h>
#include <itkGradientMagnitudeImageFilter.h>
#include <itkMeanImageFilter.h>
#include <itkMedianImageFilter.h>
#include <itkRecursiveGaussianImageFilter.h>
#include <itkResampleImageFilter.h>
#include <itkSignedMaurerDistanceMapImageFilter.h>
#include <itkSmoothingRecursiveGaussianImageFilter.h>

#include <type_traits>

#include "clvox/itk/classes/denoising.hpp"
#include "clvox/itk/classes/gaussian.hpp"
#include "clvox/itk/classes/morphology.hpp"
#include "clvox/itk/classes/recursive.hpp"
#include "clvox/itk/classes/resample.hpp"
#include "clvox/itk/classes/segmentation.hpp"
#include "clvox/itk/registration/bias.hpp"
#include "clvox/itk/registration/metrics.hpp"
#include "itk/plugin/overrides.hpp"

namespace clvox_itk::detail {

template <class... Filters>
void add_to_plugin() {
  (plugin_overrides().emplace(typeid(typename Filters::Superclass).name(), &Filters::CreateOverride), ...);
}

template <class Pixel, unsigned Axes>
bool add_usual_filters() {
  using Image = itk::Image<Pixel, Axes>;
  using Floats = itk::Image<float, Axes>;
  add_to_plugin<DiscreteGaussianImageFilter<Image, Image>, RecursiveGaussianImageFilter<Image, Floats>,
                SmoothingRecursiveGaussianImageFilter<Image, Image>, MedianImageFilter<Image, Image>,
                MeanImageFilter<Image, Image>, ResampleImageFilter<Image, Image>>();
  if constexpr (!std::is_same_v<Pixel, float>) add_to_plugin<RecursiveGaussianImageFilter<Image, Image>>();
  if constexpr (std::is_floating_point_v<Pixel>) {
    add_to_plugin<BilateralImageFilter<Image, Image>, GradientMagnitudeImageFilter<Image, Image>,
                  CurvatureFlowImageFilter<Image, Image>, GradientAnisotropicDiffusionImageFilter<Image, Image>,
                  CurvatureAnisotropicDiffusionImageFilter<Image, Image>>();
  }
  // These take as long to compile as all the others of a type, so only the usual one has them.
  if constexpr (std::is_same_v<Pixel, float> && Axes == 3) {
    add_to_plugin<MeanSquaresImageToImageMetricv4<Image, Image>, CorrelationImageToImageMetricv4<Image, Image>,
                  MattesMutualInformationImageToImageMetricv4<Image, Image>,
                  ANTSNeighborhoodCorrelationImageToImageMetricv4<Image, Image>,
                  N4BiasFieldCorrectionImageFilter<Image, itk::Image<unsigned char, Axes>, Image>>();
  }
  if constexpr (std::is_same_v<Pixel, unsigned char>) {
    using Ball = itk::BinaryBallStructuringElement<Pixel, Axes>;
    using Flat = itk::FlatStructuringElement<Axes>;
    add_to_plugin<BinaryDilateImageFilter<Image, Image, Ball>, BinaryErodeImageFilter<Image, Image, Ball>,
                  BinaryDilateImageFilter<Image, Image, Flat>, BinaryErodeImageFilter<Image, Image, Flat>,
                  SignedMaurerDistanceMapImageFilter<Image, Floats>>();
  }
  return true;
}

}  // namespace clvox_itk::detail
