#pragma once

// The classes of classes/geometry.hpp, with the headers of ITK that they need.

#include <itkBinShrinkImageFilter.h>
#include <itkChangeInformationImageFilter.h>
#include <itkConstantPadImageFilter.h>
#include <itkCropImageFilter.h>
#include <itkExtractImageFilter.h>
#include <itkFlipImageFilter.h>
#include <itkMaximumProjectionImageFilter.h>
#include <itkMeanProjectionImageFilter.h>
#include <itkMirrorPadImageFilter.h>
#include <itkOrientImageFilter.h>
#include <itkPasteImageFilter.h>
#include <itkPermuteAxesImageFilter.h>
#include <itkRegionOfInterestImageFilter.h>
#include <itkShrinkImageFilter.h>
#include <itkWrapPadImageFilter.h>
#include <itkZeroFluxNeumannPadImageFilter.h>

#include "clvox/itk/classes/geometry.hpp"
#include "clvox/itk/detail/registrations.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_geometry() {
  register_to_same<Image, ConstantPadImageFilter, ZeroFluxNeumannPadImageFilter, WrapPadImageFilter,
                   MirrorPadImageFilter, CropImageFilter, ShrinkImageFilter, BinShrinkImageFilter,
                   MaximumProjectionImageFilter, MeanProjectionImageFilter>();
  register_filters<FlipImageFilter<Image>, PermuteAxesImageFilter<Image>>();
}

}  // namespace clvox_itk::detail
