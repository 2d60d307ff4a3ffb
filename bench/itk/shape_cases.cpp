// Morphology, labels, distances and statistics.

#include <itkBinaryDilateImageFilter.h>
#include <itkBinaryErodeImageFilter.h>
#include <itkBinaryFillholeImageFilter.h>
#include <itkBinaryMorphologicalClosingImageFilter.h>
#include <itkBinaryMorphologicalOpeningImageFilter.h>
#include <itkBinaryShapeOpeningImageFilter.h>
#include <itkBlackTopHatImageFilter.h>
#include <itkConnectedComponentImageFilter.h>
#include <itkFlatStructuringElement.h>
#include <itkGrayscaleDilateImageFilter.h>
#include <itkGrayscaleErodeImageFilter.h>
#include <itkGrayscaleMorphologicalClosingImageFilter.h>
#include <itkGrayscaleMorphologicalOpeningImageFilter.h>
#include <itkImageToHistogramFilter.h>
#include <itkLabelShapeOpeningImageFilter.h>
#include <itkMinimumMaximumImageFilter.h>
#include <itkOtsuThresholdImageFilter.h>
#include <itkRegionalMaximaImageFilter.h>
#include <itkSignedMaurerDistanceMapImageFilter.h>
#include <itkStatisticsImageFilter.h>
#include <itkWhiteTopHatImageFilter.h>

#include "cases.hpp"

namespace bench {

Cases shape_cases() {
  using Flat = itk::FlatStructuringElement<3>;
  return {
      with<itk::GrayscaleDilateImageFilter<Floats, Floats, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::GrayscaleDilateImageFilter<Floats, Floats, Flat>>
          SETUP(f.SetKernel(Flat::Box(Flat::RadiusType::Filled(5)))),
      with<itk::GrayscaleErodeImageFilter<Floats, Floats, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::GrayscaleMorphologicalOpeningImageFilter<Floats, Floats, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::GrayscaleMorphologicalClosingImageFilter<Floats, Floats, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::WhiteTopHatImageFilter<Floats, Floats, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::BlackTopHatImageFilter<Floats, Floats, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::BinaryDilateImageFilter<Mask, Mask, Flat>>
          SETUP(f.SetKernel(Flat::Box(Flat::RadiusType::Filled(5)))),
      with<itk::BinaryDilateImageFilter<Mask, Mask, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::BinaryErodeImageFilter<Mask, Mask, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::BinaryMorphologicalOpeningImageFilter<Mask, Mask, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      with<itk::BinaryMorphologicalClosingImageFilter<Mask, Mask, Flat>>
          SETUP(f.SetKernel(Flat::Ball(Flat::RadiusType::Filled(2)))),
      plain<itk::ConnectedComponentImageFilter<Mask, itk::Image<unsigned, 3>>>(),
      with<itk::BinaryShapeOpeningImageFilter<Mask>>
          SETUP(f.SetLambda(50)),
      with<itk::LabelShapeOpeningImageFilter<Mask>>
          SETUP(f.SetLambda(50)),
      plain<itk::BinaryFillholeImageFilter<Mask>>(),
      plain<itk::RegionalMaximaImageFilter<Floats, Mask>>(),
      plain<itk::SignedMaurerDistanceMapImageFilter<Mask, Floats>>(),
      plain<itk::OtsuThresholdImageFilter<Floats, Mask>>(),
      plain<itk::StatisticsImageFilter<Floats>>(),
      plain<itk::MinimumMaximumImageFilter<Floats>>(),
      with<itk::Statistics::ImageToHistogramFilter<Floats>>
          SETUP(f.SetAutoMinimumMaximum(true)),
  };
}

}  // namespace bench
