#pragma once

// The classes of classes/segmentation.hpp, with the headers of ITK that they need.

#include <itkBinaryFillholeImageFilter.h>
#include <itkBinaryShapeOpeningImageFilter.h>
#include <itkConnectedComponentImageFilter.h>
#include <itkLabelShapeOpeningImageFilter.h>
#include <itkRegionalMaximaImageFilter.h>
#include <itkSignedMaurerDistanceMapImageFilter.h>

#include "clvox/filters/labels.hpp"
#include "clvox/itk/classes/segmentation.hpp"
#include "clvox/itk/detail/registrations.hpp"
#include "clvox/itk/relabel.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_segmentation() {
  register_to_bytes<Image, RegionalMaximaImageFilter>();
  register_to_float<Image, SignedMaurerDistanceMapImageFilter>();
  if constexpr (!is_real<Image>) {
    register_filters<ConnectedComponentImageFilter<Image, itk::Image<unsigned short, Image::ImageDimension>>,
                     ConnectedComponentImageFilter<Image, itk::Image<unsigned int, Image::ImageDimension>>,
                     BinaryShapeOpeningImageFilter<Image>, LabelShapeOpeningImageFilter<Image>,
                     BinaryFillholeImageFilter<Image>>();
  }
}

}  // namespace clvox_itk::detail
