#pragma once

// The classes of classes/intensity.hpp, with the headers of ITK that they need.

#include <itkClampImageFilter.h>
#include <itkIntensityWindowingImageFilter.h>
#include <itkInvertIntensityImageFilter.h>
#include <itkRescaleIntensityImageFilter.h>
#include <itkShiftScaleImageFilter.h>

#include "clvox/filters/intensity.hpp"
#include "clvox/itk/classes/intensity.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_intensity() {
  register_to_same_and_float<Image, ShiftScaleImageFilter, RescaleIntensityImageFilter, IntensityWindowingImageFilter,
                             ClampImageFilter>();
  register_to_bytes<Image, RescaleIntensityImageFilter, IntensityWindowingImageFilter, ClampImageFilter>();
}

}  // namespace clvox_itk::detail
