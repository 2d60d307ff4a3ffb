#pragma once

// The classes of classes/maths.hpp, with the headers of ITK that they need.

#include <itkAbsImageFilter.h>
#include <itkAbsoluteValueDifferenceImageFilter.h>
#include <itkAcosImageFilter.h>
#include <itkAndImageFilter.h>
#include <itkAsinImageFilter.h>
#include <itkAtan2ImageFilter.h>
#include <itkAtanImageFilter.h>
#include <itkCosImageFilter.h>
#include <itkExpImageFilter.h>
#include <itkLog10ImageFilter.h>
#include <itkLogImageFilter.h>
#include <itkNotImageFilter.h>
#include <itkOrImageFilter.h>
#include <itkPowImageFilter.h>
#include <itkSigmoidImageFilter.h>
#include <itkSinImageFilter.h>
#include <itkSqrtImageFilter.h>
#include <itkSquareImageFilter.h>
#include <itkSquaredDifferenceImageFilter.h>
#include <itkTanImageFilter.h>
#include <itkXorImageFilter.h>

#include "clvox/itk/classes/maths.hpp"
#include "clvox/itk/factories.hpp"
