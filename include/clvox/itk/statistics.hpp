#pragma once

// The classes of classes/statistics.hpp, with the headers of ITK that they need.

#include <itkImageToHistogramFilter.h>
#include <itkMinimumMaximumImageFilter.h>
#include <itkStatisticsImageFilter.h>

#include "clvox/itk/classes/statistics.hpp"
#include "clvox/itk/detail/registrations.hpp"
#include "clvox/itk/label_statistics.hpp"

namespace clvox_itk::detail {

template <class Image>
void register_statistics() {
  register_filters<StatisticsImageFilter<Image>, ImageToHistogramFilter<Image>>();
}

}  // namespace clvox_itk::detail
