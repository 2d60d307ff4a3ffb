#pragma once

// The classes of metric_classes.hpp, with the headers of ITK that they need.

#include <itkANTSNeighborhoodCorrelationImageToImageMetricv4.h>
#include <itkCorrelationImageToImageMetricv4.h>
#include <itkMattesMutualInformationImageToImageMetricv4.h>
#include <itkMeanSquaresImageToImageMetricv4.h>

#include "clvox/itk/registration/metric_classes.hpp"
