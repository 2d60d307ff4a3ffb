#pragma once

// The classes of classes/denoising.hpp, with the headers of ITK that they need.

#include <itkBilateralImageFilter.h>
#include <itkBoxMeanImageFilter.h>
#include <itkCurvatureAnisotropicDiffusionImageFilter.h>
#include <itkCurvatureFlowImageFilter.h>
#include <itkGradientAnisotropicDiffusionImageFilter.h>
#include <itkMeanImageFilter.h>
#include <itkMedianImageFilter.h>

#include "clvox/itk/classes/denoising.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_denoising() {
  register_to_same<Image, MeanImageFilter, BoxMeanImageFilter, MedianImageFilter, BilateralImageFilter>();
  register_to_float<Image, MeanImageFilter, GradientAnisotropicDiffusionImageFilter,
                    CurvatureAnisotropicDiffusionImageFilter, CurvatureFlowImageFilter>();
}

}  // namespace clvox_itk::detail
