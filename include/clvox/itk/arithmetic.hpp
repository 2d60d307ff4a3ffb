#pragma once

// The classes of classes/arithmetic.hpp, with the headers of ITK that they need.

#include <itkAddImageFilter.h>
#include <itkCastImageFilter.h>
#include <itkComposeImageFilter.h>
#include <itkDivideImageFilter.h>
#include <itkMaximumImageFilter.h>
#include <itkMinimumImageFilter.h>
#include <itkMultiplyImageFilter.h>
#include <itkSubtractImageFilter.h>
#include <itkVectorIndexSelectionCastImageFilter.h>

#include "clvox/itk/classes/arithmetic.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_arithmetic() {
  using Vectors = itk::VectorImage<typename Image::PixelType, Image::ImageDimension>;
  register_filters<AddImageFilter<Image, Image, Image>, SubtractImageFilter<Image, Image, Image>,
                   MultiplyImageFilter<Image, Image, Image>, DivideImageFilter<Image, Image, Image>,
                   MinimumImageFilter<Image, Image, Image>, MaximumImageFilter<Image, Image, Image>,
                   ComposeImageFilter<Image, Vectors>, VectorIndexSelectionCastImageFilter<Vectors, Image>>();
  register_filters<CastImageFilter<Image, FloatImage<Image>>, CastImageFilter<FloatImage<Image>, Image>,
                   CastImageFilter<Image, ByteImage<Image>>>();
}

}  // namespace clvox_itk::detail
