#pragma once

// Linking clvox::itk includes this header at the top of every source. The compiler then builds an override for each of
// ITK's filters that the source uses, and register_factories() puts them to work.

#include <itkObjectFactory.h>

#include "clvox/itk/classes/arithmetic.hpp"
#include "clvox/itk/classes/convolution.hpp"
#include "clvox/itk/classes/denoising.hpp"
#include "clvox/itk/classes/gaussian.hpp"
#include "clvox/itk/classes/geometry.hpp"
#include "clvox/itk/classes/histogram.hpp"
#include "clvox/itk/classes/intensity.hpp"
#include "clvox/itk/classes/labels.hpp"
#include "clvox/itk/classes/maths.hpp"
#include "clvox/itk/classes/morphology.hpp"
#include "clvox/itk/classes/recursive.hpp"
#include "clvox/itk/classes/registration.hpp"
#include "clvox/itk/classes/resample.hpp"
#include "clvox/itk/classes/segmentation.hpp"
#include "clvox/itk/classes/statistics.hpp"
#include "clvox/itk/classes/threshold.hpp"
#include "clvox/itk/classes/watershed.hpp"
#include "clvox/itk/detail/offer.hpp"
#include "clvox/itk/registration/bias_classes.hpp"
#include "clvox/itk/registration/field_classes.hpp"
#include "clvox/itk/registration/metric_classes.hpp"

/// @cond
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are templates.
#define CLVOX_OFFER(Name, suits)                                                                                       \
  template <class... T>                                                                                                \
  class ObjectFactory<Name<T...>>                                                                                      \
      : public clvox_itk::detail::OfferingFactory<Name<T...>, clvox_itk::Name<T...>, clvox_itk::detail::suits<T...>> { \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace itk {

CLVOX_OFFER(AbsImageFilter, has_scalars);
CLVOX_OFFER(AbsoluteValueDifferenceImageFilter, has_scalars);
CLVOX_OFFER(AcosImageFilter, has_scalars);
CLVOX_OFFER(AddImageFilter, has_scalars);
CLVOX_OFFER(AndImageFilter, has_scalars);
CLVOX_OFFER(AsinImageFilter, has_scalars);
CLVOX_OFFER(Atan2ImageFilter, has_scalars);
CLVOX_OFFER(AtanImageFilter, has_scalars);
CLVOX_OFFER(BilateralImageFilter, has_scalars);
CLVOX_OFFER(BinShrinkImageFilter, has_scalars);
CLVOX_OFFER(BinaryContourImageFilter, has_scalars);
CLVOX_OFFER(BinaryDilateImageFilter, has_scalars);
CLVOX_OFFER(BinaryErodeImageFilter, has_scalars);
CLVOX_OFFER(BinaryFillholeImageFilter, has_scalars);
CLVOX_OFFER(BinaryMorphologicalClosingImageFilter, has_scalars);
CLVOX_OFFER(BinaryMorphologicalOpeningImageFilter, has_scalars);
CLVOX_OFFER(BinaryShapeOpeningImageFilter, has_scalars);
CLVOX_OFFER(BinaryThresholdImageFilter, has_scalars);
CLVOX_OFFER(BlackTopHatImageFilter, has_scalars);
CLVOX_OFFER(BoxMeanImageFilter, has_scalars);
CLVOX_OFFER(CastImageFilter, has_numbers);
CLVOX_OFFER(ChangeInformationImageFilter, has_numbers);
CLVOX_OFFER(ClampImageFilter, has_scalars);
CLVOX_OFFER(ComposeDisplacementFieldsImageFilter, has_numbers);
CLVOX_OFFER(ComposeImageFilter, has_numbers);
CLVOX_OFFER(ConnectedComponentImageFilter, has_scalars);
CLVOX_OFFER(ConstantPadImageFilter, has_scalars);
CLVOX_OFFER(ContourMeanDistanceImageFilter, has_scalars);
CLVOX_OFFER(ConvolutionImageFilter, has_scalars);
CLVOX_OFFER(CosImageFilter, has_scalars);
CLVOX_OFFER(CropImageFilter, has_numbers);
CLVOX_OFFER(CurvatureAnisotropicDiffusionImageFilter, has_scalars);
CLVOX_OFFER(CurvatureFlowImageFilter, has_scalars);
CLVOX_OFFER(DemonsRegistrationFilter, has_numbers);
CLVOX_OFFER(DirectedHausdorffDistanceImageFilter, has_scalars);
CLVOX_OFFER(DiscreteGaussianDerivativeImageFilter, has_scalars);
CLVOX_OFFER(DiscreteGaussianImageFilter, has_scalars);
CLVOX_OFFER(DisplacementFieldJacobianDeterminantFilter, has_numbers);
CLVOX_OFFER(DivideImageFilter, has_scalars);
CLVOX_OFFER(DoubleThresholdImageFilter, has_scalars);
CLVOX_OFFER(ExpImageFilter, has_scalars);
CLVOX_OFFER(ExtractImageFilter, has_numbers);
CLVOX_OFFER(FFTConvolutionImageFilter, has_scalars);
CLVOX_OFFER(FlipImageFilter, has_numbers);
CLVOX_OFFER(GradientAnisotropicDiffusionImageFilter, has_scalars);
CLVOX_OFFER(GradientImageFilter, has_numbers);
CLVOX_OFFER(GradientMagnitudeImageFilter, has_scalars);
CLVOX_OFFER(GradientMagnitudeRecursiveGaussianImageFilter, has_scalars);
CLVOX_OFFER(GradientRecursiveGaussianImageFilter, has_numbers);
CLVOX_OFFER(GrayscaleDilateImageFilter, has_scalars);
CLVOX_OFFER(GrayscaleErodeImageFilter, has_scalars);
CLVOX_OFFER(GrayscaleMorphologicalClosingImageFilter, has_scalars);
CLVOX_OFFER(GrayscaleMorphologicalOpeningImageFilter, has_scalars);
CLVOX_OFFER(HMaximaImageFilter, has_scalars);
CLVOX_OFFER(HMinimaImageFilter, has_scalars);
CLVOX_OFFER(HausdorffDistanceImageFilter, has_scalars);
CLVOX_OFFER(HessianRecursiveGaussianImageFilter, has_numbers);
CLVOX_OFFER(HessianToObjectnessMeasureImageFilter, has_numbers);
CLVOX_OFFER(HistogramMatchingImageFilter, has_scalars);
CLVOX_OFFER(IntensityWindowingImageFilter, has_scalars);
CLVOX_OFFER(InvertDisplacementFieldImageFilter, has_numbers);
CLVOX_OFFER(InvertIntensityImageFilter, has_scalars);
CLVOX_OFFER(LabelContourImageFilter, has_scalars);
CLVOX_OFFER(LabelShapeOpeningImageFilter, has_scalars);
CLVOX_OFFER(LabelVotingImageFilter, has_scalars);
CLVOX_OFFER(LaplacianImageFilter, has_scalars);
CLVOX_OFFER(LaplacianRecursiveGaussianImageFilter, has_scalars);
CLVOX_OFFER(LiThresholdImageFilter, has_scalars);
CLVOX_OFFER(Log10ImageFilter, has_scalars);
CLVOX_OFFER(LogImageFilter, has_scalars);
CLVOX_OFFER(MaskImageFilter, has_scalars);
CLVOX_OFFER(MaskNegatedImageFilter, has_scalars);
CLVOX_OFFER(MaximumImageFilter, has_scalars);
CLVOX_OFFER(MaximumProjectionImageFilter, has_scalars);
CLVOX_OFFER(MeanImageFilter, has_scalars);
CLVOX_OFFER(MeanProjectionImageFilter, has_scalars);
CLVOX_OFFER(MedianImageFilter, has_scalars);
CLVOX_OFFER(MinimumImageFilter, has_scalars);
CLVOX_OFFER(MinimumMaximumImageFilter, has_scalars);
CLVOX_OFFER(MirrorPadImageFilter, has_numbers);
CLVOX_OFFER(MorphologicalWatershedFromMarkersImageFilter, has_scalars);
CLVOX_OFFER(MultiResolutionPyramidImageFilter, has_real_output);
CLVOX_OFFER(MultiplyImageFilter, has_scalars);
CLVOX_OFFER(N4BiasFieldCorrectionImageFilter, has_scalars);
CLVOX_OFFER(NotImageFilter, has_scalars);
CLVOX_OFFER(OrImageFilter, has_scalars);
CLVOX_OFFER(OrientImageFilter, has_scalars);
CLVOX_OFFER(OtsuMultipleThresholdsImageFilter, has_scalars);
CLVOX_OFFER(OtsuThresholdImageFilter, has_scalars);
CLVOX_OFFER(PasteImageFilter, has_scalars);
CLVOX_OFFER(PermuteAxesImageFilter, has_numbers);
CLVOX_OFFER(PowImageFilter, has_scalars);
CLVOX_OFFER(ReconstructionByDilationImageFilter, has_scalars);
CLVOX_OFFER(ReconstructionByErosionImageFilter, has_scalars);
CLVOX_OFFER(RecursiveGaussianImageFilter, has_scalars);
CLVOX_OFFER(RegionOfInterestImageFilter, has_numbers);
CLVOX_OFFER(RegionalMaximaImageFilter, has_scalars);
CLVOX_OFFER(ResampleImageFilter, has_scalars);
CLVOX_OFFER(RescaleIntensityImageFilter, has_scalars);
CLVOX_OFFER(RichardsonLucyDeconvolutionImageFilter, has_scalars);
CLVOX_OFFER(ShiftScaleImageFilter, has_scalars);
CLVOX_OFFER(ShrinkImageFilter, has_numbers);
CLVOX_OFFER(SigmoidImageFilter, has_scalars);
CLVOX_OFFER(SignedMaurerDistanceMapImageFilter, has_scalars);
CLVOX_OFFER(SinImageFilter, has_scalars);
CLVOX_OFFER(SmoothingRecursiveGaussianImageFilter, has_scalars);
CLVOX_OFFER(SqrtImageFilter, has_scalars);
CLVOX_OFFER(SquareImageFilter, has_scalars);
CLVOX_OFFER(SquaredDifferenceImageFilter, has_scalars);
CLVOX_OFFER(StatisticsImageFilter, has_scalars);
CLVOX_OFFER(SubtractImageFilter, has_scalars);
CLVOX_OFFER(SymmetricEigenAnalysisImageFilter, has_numbers);
CLVOX_OFFER(TanImageFilter, has_scalars);
CLVOX_OFFER(ThresholdImageFilter, has_scalars);
CLVOX_OFFER(TransformToDisplacementFieldFilter, has_numbers);
CLVOX_OFFER(TriangleThresholdImageFilter, has_scalars);
CLVOX_OFFER(UnsharpMaskImageFilter, has_scalars);
CLVOX_OFFER(VectorIndexSelectionCastImageFilter, has_numbers);
CLVOX_OFFER(WarpImageFilter, warps_scalars);
CLVOX_OFFER(WhiteTopHatImageFilter, has_scalars);
CLVOX_OFFER(WrapPadImageFilter, has_numbers);
CLVOX_OFFER(XorImageFilter, has_scalars);
CLVOX_OFFER(YenThresholdImageFilter, has_scalars);
CLVOX_OFFER(ZeroFluxNeumannPadImageFilter, has_numbers);

CLVOX_OFFER(ANTSNeighborhoodCorrelationImageToImageMetricv4, is_plain_metric);
CLVOX_OFFER(CorrelationImageToImageMetricv4, is_plain_metric);
CLVOX_OFFER(MattesMutualInformationImageToImageMetricv4, is_plain_metric);
CLVOX_OFFER(MeanSquaresImageToImageMetricv4, is_plain_metric);

template <class Image>
class ObjectFactory<Statistics::ImageToHistogramFilter<Image>>
    : public clvox_itk::detail::OfferingFactory<Statistics::ImageToHistogramFilter<Image>,
                                                clvox_itk::ImageToHistogramFilter<Image>,
                                                clvox_itk::detail::has_scalars<Image>> {};

}  // namespace itk

#undef CLVOX_OFFER
/// @endcond
