#pragma once

// The classes of classes/convolution.hpp, with the headers of ITK that they need.

#include <itkConvolutionImageFilter.h>
#include <itkFFTConvolutionImageFilter.h>
#include <itkRichardsonLucyDeconvolutionImageFilter.h>

#include "clvox/itk/classes/convolution.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_convolution() {
  register_filters<ConvolutionImageFilter<Image>,
                   ConvolutionImageFilter<Image, FloatImage<Image>, FloatImage<Image>>>();
  if constexpr (is_real<Image>) {
    register_filters<FFTConvolutionImageFilter<Image>, RichardsonLucyDeconvolutionImageFilter<Image>>();
  }
}

}  // namespace clvox_itk::detail
