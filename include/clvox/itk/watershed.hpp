#pragma once

// The classes of classes/watershed.hpp, with the headers of ITK that they need.

#include <itkDoubleThresholdImageFilter.h>
#include <itkHMaximaImageFilter.h>
#include <itkHMinimaImageFilter.h>
#include <itkMorphologicalWatershedFromMarkersImageFilter.h>
#include <itkReconstructionByDilationImageFilter.h>
#include <itkReconstructionByErosionImageFilter.h>

#include "clvox/itk/classes/watershed.hpp"
