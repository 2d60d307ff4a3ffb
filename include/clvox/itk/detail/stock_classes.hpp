#pragma once

// ITK's classes that clvox derives from. They are only declared, so that a source parses no more of ITK than it uses.

// clang-format off
namespace itk {

template <class> class BinaryFillholeImageFilter;
template <class> class BinaryShapeOpeningImageFilter;
template <class> class ChangeInformationImageFilter;
template <class> class FlipImageFilter;
template <class> class LabelShapeOpeningImageFilter;
template <class> class MinimumMaximumImageFilter;
template <class> class PermuteAxesImageFilter;
template <class> class StatisticsImageFilter;
template <class> class ThresholdImageFilter;

template <class, class> class AbsImageFilter;
template <class, class> class AcosImageFilter;
template <class, class> class AsinImageFilter;
template <class, class> class AtanImageFilter;
template <class, class> class BilateralImageFilter;
template <class, class> class BinShrinkImageFilter;
template <class, class> class BinaryContourImageFilter;
template <class, class> class BinaryThresholdImageFilter;
template <class, class> class BoxMeanImageFilter;
template <class, class> class CastImageFilter;
template <class, class> class ClampImageFilter;
template <class, class> class ComposeImageFilter;
template <class, class> class ConstantPadImageFilter;
template <class, class> class ContourMeanDistanceImageFilter;
template <class, class> class CosImageFilter;
template <class, class> class CropImageFilter;
template <class, class> class CurvatureAnisotropicDiffusionImageFilter;
template <class, class> class CurvatureFlowImageFilter;
template <class, class> class DirectedHausdorffDistanceImageFilter;
template <class, class> class DiscreteGaussianDerivativeImageFilter;
template <class, class> class DiscreteGaussianImageFilter;
template <class, class> class DoubleThresholdImageFilter;
template <class, class> class ExpImageFilter;
template <class, class> class ExtractImageFilter;
template <class, class> class GradientAnisotropicDiffusionImageFilter;
template <class, class> class GradientMagnitudeImageFilter;
template <class, class> class GradientMagnitudeRecursiveGaussianImageFilter;
template <class, class> class GradientRecursiveGaussianImageFilter;
template <class, class> class HMaximaImageFilter;
template <class, class> class HMinimaImageFilter;
template <class, class> class HausdorffDistanceImageFilter;
template <class, class> class HessianRecursiveGaussianImageFilter;
template <class, class> class HessianToObjectnessMeasureImageFilter;
template <class, class> class IntensityWindowingImageFilter;
template <class, class> class InvertIntensityImageFilter;
template <class, class> class LabelContourImageFilter;
template <class, class> class LabelVotingImageFilter;
template <class, class> class LaplacianImageFilter;
template <class, class> class LaplacianRecursiveGaussianImageFilter;
template <class, class> class Log10ImageFilter;
template <class, class> class LogImageFilter;
template <class, class> class MaximumProjectionImageFilter;
template <class, class> class MeanImageFilter;
template <class, class> class MedianImageFilter;
template <class, class> class MirrorPadImageFilter;
template <class, class> class MorphologicalWatershedFromMarkersImageFilter;
template <class, class> class MultiResolutionPyramidImageFilter;
template <class, class> class NotImageFilter;
template <class, class> class OrientImageFilter;
template <class, class> class OtsuMultipleThresholdsImageFilter;
template <class, class> class ReconstructionByDilationImageFilter;
template <class, class> class ReconstructionByErosionImageFilter;
template <class, class> class RecursiveGaussianImageFilter;
template <class, class> class RegionOfInterestImageFilter;
template <class, class> class RegionalMaximaImageFilter;
template <class, class> class RescaleIntensityImageFilter;
template <class, class> class ShiftScaleImageFilter;
template <class, class> class ShrinkImageFilter;
template <class, class> class SigmoidImageFilter;
template <class, class> class SignedMaurerDistanceMapImageFilter;
template <class, class> class SinImageFilter;
template <class, class> class SmoothingRecursiveGaussianImageFilter;
template <class, class> class SqrtImageFilter;
template <class, class> class SquareImageFilter;
template <class, class> class SymmetricEigenAnalysisImageFilter;
template <class, class> class TanImageFilter;
template <class, class> class VectorIndexSelectionCastImageFilter;
template <class, class> class WrapPadImageFilter;
template <class, class> class ZeroFluxNeumannPadImageFilter;

template <class, class, class> class AbsoluteValueDifferenceImageFilter;
template <class, class, class> class AddImageFilter;
template <class, class, class> class AndImageFilter;
template <class, class, class> class Atan2ImageFilter;
template <class, class, class> class BinaryDilateImageFilter;
template <class, class, class> class BinaryErodeImageFilter;
template <class, class, class> class BinaryMorphologicalClosingImageFilter;
template <class, class, class> class BinaryMorphologicalOpeningImageFilter;
template <class, class, class> class BlackTopHatImageFilter;
template <class, class, class> class ConnectedComponentImageFilter;
template <class, class, class> class ConvolutionImageFilter;
template <class, class, class> class DemonsRegistrationFilter;
template <class, class, class> class DivideImageFilter;
template <class, class, class> class GrayscaleDilateImageFilter;
template <class, class, class> class GrayscaleErodeImageFilter;
template <class, class, class> class GrayscaleMorphologicalClosingImageFilter;
template <class, class, class> class GrayscaleMorphologicalOpeningImageFilter;
template <class, class, class> class HistogramMatchingImageFilter;
template <class, class, class> class LiThresholdImageFilter;
template <class, class, class> class MaskImageFilter;
template <class, class, class> class MaskNegatedImageFilter;
template <class, class, class> class MaximumImageFilter;
template <class, class, class> class MeanProjectionImageFilter;
template <class, class, class> class MinimumImageFilter;
template <class, class, class> class MultiplyImageFilter;
template <class, class, class> class OrImageFilter;
template <class, class, class> class OtsuThresholdImageFilter;
template <class, class, class> class PasteImageFilter;
template <class, class, class> class PowImageFilter;
template <class, class, class> class SquaredDifferenceImageFilter;
template <class, class, class> class SubtractImageFilter;
template <class, class, class> class TriangleThresholdImageFilter;
template <class, class, class> class UnsharpMaskImageFilter;
template <class, class, class> class WhiteTopHatImageFilter;
template <class, class, class> class XorImageFilter;
template <class, class, class> class YenThresholdImageFilter;

template <class, class, class, class> class FFTConvolutionImageFilter;
template <class, class, class, class> class GradientImageFilter;
template <class, class, class, class> class ResampleImageFilter;
template <class, class, class, class> class RichardsonLucyDeconvolutionImageFilter;

template <class, class> class InPlaceImageFilter;

namespace Statistics {
template <class> class ImageToHistogramFilter;
}  // namespace Statistics

}  // namespace itk
// clang-format on
