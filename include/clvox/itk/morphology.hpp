#pragma once

// The classes of classes/morphology.hpp, with the headers of ITK that they need.

#include <itkBinaryBallStructuringElement.h>
#include <itkBinaryDilateImageFilter.h>
#include <itkBinaryErodeImageFilter.h>
#include <itkBinaryMorphologicalClosingImageFilter.h>
#include <itkBinaryMorphologicalOpeningImageFilter.h>
#include <itkBlackTopHatImageFilter.h>
#include <itkFlatStructuringElement.h>
#include <itkGrayscaleDilateImageFilter.h>
#include <itkGrayscaleErodeImageFilter.h>
#include <itkGrayscaleMorphologicalClosingImageFilter.h>
#include <itkGrayscaleMorphologicalOpeningImageFilter.h>
#include <itkWhiteTopHatImageFilter.h>

#include "clvox/itk/classes/morphology.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image, class Element, template <class...> class... Filters>
void register_with_element() {
  register_filters<Filters<Image, Image, Element>...>();
}

template <class Image>
void register_morphology() {
  using Flat = itk::FlatStructuringElement<Image::ImageDimension>;
  using Ball = itk::BinaryBallStructuringElement<typename Image::PixelType, Image::ImageDimension>;
  register_with_element<Image, Flat, GrayscaleDilateImageFilter, GrayscaleErodeImageFilter,
                        GrayscaleMorphologicalOpeningImageFilter, GrayscaleMorphologicalClosingImageFilter,
                        WhiteTopHatImageFilter, BlackTopHatImageFilter>();
  register_with_element<Image, Ball, GrayscaleDilateImageFilter, GrayscaleErodeImageFilter>();
  if constexpr (!is_real<Image>) {
    register_with_element<Image, Flat, BinaryDilateImageFilter, BinaryErodeImageFilter,
                          BinaryMorphologicalOpeningImageFilter, BinaryMorphologicalClosingImageFilter>();
    register_with_element<Image, Ball, BinaryDilateImageFilter, BinaryErodeImageFilter,
                          BinaryMorphologicalOpeningImageFilter, BinaryMorphologicalClosingImageFilter>();
  }
}

}  // namespace clvox_itk::detail
