// Histograms, floods, outlines and comparisons of masks.

#include <itkBinaryContourImageFilter.h>
#include <itkContourMeanDistanceImageFilter.h>
#include <itkDirectedHausdorffDistanceImageFilter.h>
#include <itkDoubleThresholdImageFilter.h>
#include <itkHMaximaImageFilter.h>
#include <itkHMinimaImageFilter.h>
#include <itkHausdorffDistanceImageFilter.h>
#include <itkHistogramMatchingImageFilter.h>
#include <itkLabelContourImageFilter.h>
#include <itkLabelVotingImageFilter.h>
#include <itkLiThresholdImageFilter.h>
#include <itkMorphologicalWatershedFromMarkersImageFilter.h>
#include <itkOtsuMultipleThresholdsImageFilter.h>
#include <itkReconstructionByDilationImageFilter.h>
#include <itkReconstructionByErosionImageFilter.h>
#include <itkTriangleThresholdImageFilter.h>
#include <itkYenThresholdImageFilter.h>

#include "cases.hpp"

namespace bench {

Cases object_cases() {
  return {
      plain<itk::LiThresholdImageFilter<Floats, Mask>>(),
      plain<itk::TriangleThresholdImageFilter<Floats, Mask>>(),
      with<itk::YenThresholdImageFilter<Floats, Mask>>
          SETUP(f.SetMaskImage(in.mask)),
      with<itk::OtsuMultipleThresholdsImageFilter<Floats, Mask>>
          SETUP(f.SetNumberOfThresholds(2)),
      with<itk::HistogramMatchingImageFilter<Floats, Floats>>
          SETUP(f.SetReferenceImage(in.lowered), f.SetNumberOfMatchPoints(7)),
      with<itk::ReconstructionByDilationImageFilter<Floats, Floats>>
          SETUP(f.SetMarkerImage(in.lowered), f.SetMaskImage(in.image)),
      with<itk::ReconstructionByErosionImageFilter<Floats, Floats>>
          SETUP(f.SetMaskImage(in.lowered)),
      with<itk::HMaximaImageFilter<Floats, Floats>>
          SETUP(f.SetHeight(0.1F)),
      with<itk::HMinimaImageFilter<Floats, Floats>>
          SETUP(f.SetHeight(0.1F)),
      with<itk::DoubleThresholdImageFilter<Floats, Mask>>
          SETUP(f.SetThreshold1(0.6F), f.SetThreshold2(0.8F)),
      with<itk::MorphologicalWatershedFromMarkersImageFilter<Floats, Mask>>
          SETUP(f.SetMarkerImage(in.cores), f.MarkWatershedLineOff()),
      plain<itk::LabelContourImageFilter<Mask, Mask>>(),
      plain<itk::BinaryContourImageFilter<Mask, Mask>>(),
      with<itk::LabelVotingImageFilter<Mask>>
          SETUP(f.SetInput(1, in.cores), f.SetInput(2, in.mask), f.SetLabelForUndecidedPixels(1)),
      with<itk::DirectedHausdorffDistanceImageFilter<Mask, Mask>>
          SETUP(f.SetInput2(in.cores)),
      with<itk::HausdorffDistanceImageFilter<Mask, Mask>>
          SETUP(f.SetInput2(in.cores)),
      with<itk::ContourMeanDistanceImageFilter<Mask, Mask>>
          SETUP(f.SetInput2(in.cores)),
  };
}

}  // namespace bench
