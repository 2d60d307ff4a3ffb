#pragma once

// The class of bias_classes.hpp, with the header of ITK that it needs.

#include <itkN4BiasFieldCorrectionImageFilter.h>

#include "clvox/itk/registration/bias_classes.hpp"
