#pragma once

// The classes of classes/gaussian.hpp, with the headers of ITK that they need.

#include <itkDiscreteGaussianDerivativeImageFilter.h>
#include <itkDiscreteGaussianImageFilter.h>
#include <itkGradientImageFilter.h>
#include <itkGradientMagnitudeImageFilter.h>
#include <itkLaplacianImageFilter.h>

#include "clvox/itk/classes/gaussian.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_gaussian() {
  register_to_same_and_float<Image, DiscreteGaussianImageFilter, GradientMagnitudeImageFilter>();
  register_filters<GradientImageFilter<Image>>();
  if constexpr (is_real<Image>) register_to_same<Image, DiscreteGaussianDerivativeImageFilter, LaplacianImageFilter>();
}

}  // namespace clvox_itk::detail
