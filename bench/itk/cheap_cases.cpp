// Filters that do little but read and write each pixel.

#include <itkAbsImageFilter.h>
#include <itkAbsoluteValueDifferenceImageFilter.h>
#include <itkAcosImageFilter.h>
#include <itkAddImageFilter.h>
#include <itkAndImageFilter.h>
#include <itkAsinImageFilter.h>
#include <itkAtan2ImageFilter.h>
#include <itkAtanImageFilter.h>
#include <itkBinShrinkImageFilter.h>
#include <itkBinaryThresholdImageFilter.h>
#include <itkCastImageFilter.h>
#include <itkChangeInformationImageFilter.h>
#include <itkClampImageFilter.h>
#include <itkComposeImageFilter.h>
#include <itkConstantPadImageFilter.h>
#include <itkCosImageFilter.h>
#include <itkCropImageFilter.h>
#include <itkDivideImageFilter.h>
#include <itkExpImageFilter.h>
#include <itkExtractImageFilter.h>
#include <itkFlipImageFilter.h>
#include <itkIntensityWindowingImageFilter.h>
#include <itkInvertIntensityImageFilter.h>
#include <itkLog10ImageFilter.h>
#include <itkLogImageFilter.h>
#include <itkMaskImageFilter.h>
#include <itkMaskNegatedImageFilter.h>
#include <itkMaximumImageFilter.h>
#include <itkMaximumProjectionImageFilter.h>
#include <itkMeanProjectionImageFilter.h>
#include <itkMinimumImageFilter.h>
#include <itkMirrorPadImageFilter.h>
#include <itkMultiplyImageFilter.h>
#include <itkNotImageFilter.h>
#include <itkOrImageFilter.h>
#include <itkOrientImageFilter.h>
#include <itkPasteImageFilter.h>
#include <itkPermuteAxesImageFilter.h>
#include <itkPowImageFilter.h>
#include <itkRegionOfInterestImageFilter.h>
#include <itkRescaleIntensityImageFilter.h>
#include <itkShiftScaleImageFilter.h>
#include <itkShrinkImageFilter.h>
#include <itkSigmoidImageFilter.h>
#include <itkSinImageFilter.h>
#include <itkSqrtImageFilter.h>
#include <itkSquareImageFilter.h>
#include <itkSquaredDifferenceImageFilter.h>
#include <itkSubtractImageFilter.h>
#include <itkTanImageFilter.h>
#include <itkThresholdImageFilter.h>
#include <itkVectorIndexSelectionCastImageFilter.h>
#include <itkWrapPadImageFilter.h>
#include <itkXorImageFilter.h>
#include <itkZeroFluxNeumannPadImageFilter.h>

#include "cases.hpp"

namespace bench {
namespace {

using Vectors = itk::VectorImage<float, 3>;

Vectors::Pointer vectors_like(const Inputs& inputs) {
  static Vectors::Pointer vectors;
  if (vectors && vectors->GetBufferedRegion() == inputs.image->GetBufferedRegion()) return vectors;
  vectors = Vectors::New();
  vectors->SetRegions(inputs.image->GetBufferedRegion());
  vectors->SetVectorLength(2);
  vectors->Allocate(true);
  return vectors;
}

}  // namespace

Cases cheap_cases() {
  return {
      plain<itk::CastImageFilter<Mask, Floats>>(),
      with<itk::AddImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::SubtractImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::MultiplyImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::DivideImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::MinimumImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::MaximumImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::PowImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::Atan2ImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::AbsoluteValueDifferenceImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::SquaredDifferenceImageFilter<Floats, Floats, Floats>>
          SETUP(f.SetInput2(in.image)),
      plain<itk::AbsImageFilter<Floats, Floats>>(),
      plain<itk::SquareImageFilter<Floats, Floats>>(),
      plain<itk::SqrtImageFilter<Floats, Floats>>(),
      plain<itk::ExpImageFilter<Floats, Floats>>(),
      plain<itk::LogImageFilter<Floats, Floats>>(),
      plain<itk::Log10ImageFilter<Floats, Floats>>(),
      plain<itk::SinImageFilter<Floats, Floats>>(),
      plain<itk::CosImageFilter<Floats, Floats>>(),
      plain<itk::TanImageFilter<Floats, Floats>>(),
      plain<itk::AsinImageFilter<Floats, Floats>>(),
      plain<itk::AcosImageFilter<Floats, Floats>>(),
      plain<itk::AtanImageFilter<Floats, Floats>>(),
      plain<itk::SigmoidImageFilter<Floats, Floats>>(),
      plain<itk::InvertIntensityImageFilter<Floats, Floats>>(),
      plain<itk::ShiftScaleImageFilter<Floats, Floats>>(),
      with<itk::ClampImageFilter<Floats, Floats>>
          SETUP(f.SetBounds(0.2F, 0.8F)),
      plain<itk::RescaleIntensityImageFilter<Floats, Mask>>(),
      with<itk::IntensityWindowingImageFilter<Floats, Mask>>
          SETUP(f.SetWindowMinimum(0), f.SetWindowMaximum(1)),
      with<itk::AndImageFilter<Mask>>
          SETUP(f.SetInput2(in.mask)),
      with<itk::OrImageFilter<Mask>>
          SETUP(f.SetInput2(in.mask)),
      with<itk::XorImageFilter<Mask>>
          SETUP(f.SetInput2(in.mask)),
      plain<itk::NotImageFilter<Mask, Mask>>(),
      plain<itk::ThresholdImageFilter<Floats>>(),
      plain<itk::BinaryThresholdImageFilter<Floats, Mask>>(),
      with<itk::MaskImageFilter<Floats, Mask>>
          SETUP(f.SetMaskImage(in.mask)),
      with<itk::MaskNegatedImageFilter<Floats, Mask>>
          SETUP(f.SetMaskImage(in.mask)),
      with<itk::ComposeImageFilter<Floats>>
          SETUP(f.SetInput2(in.image)),
      with<itk::VectorIndexSelectionCastImageFilter<Vectors, Floats>>
          SETUP(f.SetInput(vectors_like(in))),
      with<itk::ConstantPadImageFilter<Floats, Floats>>
          SETUP(f.SetPadBound(Floats::SizeType::Filled(2))),
      with<itk::ZeroFluxNeumannPadImageFilter<Floats, Floats>>
          SETUP(f.SetPadBound(Floats::SizeType::Filled(2))),
      with<itk::WrapPadImageFilter<Floats, Floats>>
          SETUP(f.SetPadBound(Floats::SizeType::Filled(2))),
      with<itk::MirrorPadImageFilter<Floats, Floats>>
          SETUP(f.SetPadBound(Floats::SizeType::Filled(2))),
      with<itk::CropImageFilter<Floats, Floats>>
          SETUP(f.SetBoundaryCropSize(Floats::SizeType::Filled(2))),
      with<itk::ExtractImageFilter<Floats, Floats>>
          SETUP(f.SetExtractionRegion(Floats::RegionType(Floats::SizeType::Filled(in.side / 2)))),
      with<itk::RegionOfInterestImageFilter<Floats, Floats>>
          SETUP(f.SetRegionOfInterest(Floats::RegionType(Floats::SizeType::Filled(in.side / 2)))),
      with<itk::PasteImageFilter<Floats>>
          SETUP(f.SetSourceImage(in.image),
                f.SetSourceRegion(Floats::RegionType(Floats::SizeType::Filled(in.side / 2)))),
      with<itk::FlipImageFilter<Floats>>
          SETUP(f.SetFlipAxes(itk::FixedArray<bool, 3>(true))),
      with<itk::PermuteAxesImageFilter<Floats>>
          SETUP(f.SetOrder(itk::FixedArray<unsigned, 3>(std::array{2U, 0U, 1U}))),
      with<itk::OrientImageFilter<Floats, Floats>>
          SETUP(f.SetDesiredCoordinateOrientationToSagittal()),
      plain<itk::ChangeInformationImageFilter<Floats>>(),
      with<itk::ShrinkImageFilter<Floats, Floats>>
          SETUP(f.SetShrinkFactors(2)),
      with<itk::BinShrinkImageFilter<Floats, Floats>>
          SETUP(f.SetShrinkFactors(2)),
      plain<itk::MaximumProjectionImageFilter<Floats, Floats>>(),
      plain<itk::MeanProjectionImageFilter<Floats, Floats>>(),
  };
}

}  // namespace bench
