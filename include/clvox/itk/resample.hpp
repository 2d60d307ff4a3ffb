#pragma once

// The classes of classes/resample.hpp, with the headers of ITK that they need.

#include <itkMultiResolutionPyramidImageFilter.h>
#include <itkResampleImageFilter.h>

#include "clvox/itk/classes/resample.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_resample() {
  register_to_same_and_float<Image, ResampleImageFilter>();
  register_to_float<Image, MultiResolutionPyramidImageFilter>();
}

}  // namespace clvox_itk::detail
