#pragma once

// The classes of field_classes.hpp, with the headers of ITK that they need.

#include <itkComposeDisplacementFieldsImageFilter.h>
#include <itkDisplacementFieldJacobianDeterminantFilter.h>
#include <itkInvertDisplacementFieldImageFilter.h>
#include <itkTransformToDisplacementFieldFilter.h>
#include <itkVectorLinearInterpolateImageFunction.h>
#include <itkWarpImageFilter.h>

#include "clvox/itk/registration/field_classes.hpp"
