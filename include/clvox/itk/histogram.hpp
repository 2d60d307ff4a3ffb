#pragma once

// The classes of classes/histogram.hpp, with the headers of ITK that they need.

#include <itkHistogramMatchingImageFilter.h>
#include <itkLiThresholdImageFilter.h>
#include <itkOtsuMultipleThresholdsImageFilter.h>
#include <itkTriangleThresholdImageFilter.h>
#include <itkYenThresholdImageFilter.h>

#include "clvox/itk/classes/histogram.hpp"
