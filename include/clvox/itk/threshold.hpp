#pragma once

// The classes of classes/threshold.hpp, with the headers of ITK that they need.

#include <itkBinaryThresholdImageFilter.h>
#include <itkMaskImageFilter.h>
#include <itkMaskNegatedImageFilter.h>
#include <itkOtsuThresholdImageFilter.h>
#include <itkThresholdImageFilter.h>

#include "clvox/filters/threshold.hpp"
#include "clvox/itk/classes/threshold.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_threshold() {
  register_filters<ThresholdImageFilter<Image>>();
  register_to_same<Image, BinaryThresholdImageFilter, MaskImageFilter>();
  register_to_bytes<Image, BinaryThresholdImageFilter, OtsuThresholdImageFilter, MaskImageFilter>();
}

}  // namespace clvox_itk::detail
