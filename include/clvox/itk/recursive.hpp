#pragma once

// The classes of classes/recursive.hpp, with the headers of ITK that they need.

#include <itkGradientMagnitudeRecursiveGaussianImageFilter.h>
#include <itkGradientRecursiveGaussianImageFilter.h>
#include <itkHessianRecursiveGaussianImageFilter.h>
#include <itkHessianToObjectnessMeasureImageFilter.h>
#include <itkLaplacianRecursiveGaussianImageFilter.h>
#include <itkRecursiveGaussianImageFilter.h>
#include <itkSmoothingRecursiveGaussianImageFilter.h>
#include <itkSymmetricEigenAnalysisImageFilter.h>
#include <itkUnsharpMaskImageFilter.h>

#include "clvox/itk/classes/recursive.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_recursive() {
  register_to_same_and_float<Image, RecursiveGaussianImageFilter, SmoothingRecursiveGaussianImageFilter>();
  register_to_float<Image, GradientMagnitudeRecursiveGaussianImageFilter, LaplacianRecursiveGaussianImageFilter>();
  register_filters<UnsharpMaskImageFilter<Image>, GradientRecursiveGaussianImageFilter<Image>,
                   HessianRecursiveGaussianImageFilter<Image>>();
  if constexpr (is_real<Image>) {
    constexpr unsigned axes = Image::ImageDimension;
    using Hessian = itk::Image<itk::SymmetricSecondRankTensor<double, axes>, axes>;
    register_filters<HessianToObjectnessMeasureImageFilter<Hessian, Image>,
                     SymmetricEigenAnalysisImageFilter<Hessian, itk::Image<itk::FixedArray<double, axes>, axes>>>();
  }
}

}  // namespace clvox_itk::detail
