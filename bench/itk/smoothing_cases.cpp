// Gaussians, derivatives, denoising and resampling.

#include <itkBSplineInterpolateImageFunction.h>
#include <itkBilateralImageFilter.h>
#include <itkBoxMeanImageFilter.h>
#include <itkConvolutionImageFilter.h>
#include <itkCurvatureAnisotropicDiffusionImageFilter.h>
#include <itkCurvatureFlowImageFilter.h>
#include <itkDemonsRegistrationFilter.h>
#include <itkDiscreteGaussianDerivativeImageFilter.h>
#include <itkDiscreteGaussianImageFilter.h>
#include <itkFFTConvolutionImageFilter.h>
#include <itkGradientAnisotropicDiffusionImageFilter.h>
#include <itkGradientImageFilter.h>
#include <itkGradientMagnitudeImageFilter.h>
#include <itkGradientMagnitudeRecursiveGaussianImageFilter.h>
#include <itkGradientRecursiveGaussianImageFilter.h>
#include <itkHessianRecursiveGaussianImageFilter.h>
#include <itkHessianToObjectnessMeasureImageFilter.h>
#include <itkLaplacianImageFilter.h>
#include <itkLaplacianRecursiveGaussianImageFilter.h>
#include <itkMeanImageFilter.h>
#include <itkMedianImageFilter.h>
#include <itkMultiResolutionPyramidImageFilter.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkRecursiveGaussianImageFilter.h>
#include <itkResampleImageFilter.h>
#include <itkRichardsonLucyDeconvolutionImageFilter.h>
#include <itkSmoothingRecursiveGaussianImageFilter.h>
#include <itkSymmetricEigenAnalysisImageFilter.h>
#include <itkUnsharpMaskImageFilter.h>

#include "cases.hpp"

namespace bench {
namespace {

using Tensors = itk::Image<itk::SymmetricSecondRankTensor<double, 3>, 3>;

Tensors::Pointer hessian_of(const Inputs& inputs) {
  static Tensors::Pointer hessian;
  if (hessian && hessian->GetBufferedRegion() == inputs.image->GetBufferedRegion()) return hessian;
  const auto filter = itk::HessianRecursiveGaussianImageFilter<Floats>::New();
  filter->SetInput(inputs.image);
  filter->Update();
  hessian = filter->GetOutput();
  hessian->DisconnectPipeline();
  return hessian;
}

void shift(itk::ResampleImageFilter<Floats, Floats>& filter, const Inputs& inputs) {
  filter.SetOutputParametersFromImage(inputs.image);
  filter.SetOutputOrigin(Floats::PointType(0.3));
}

}  // namespace

Cases smoothing_cases() {
  return {
      with<itk::DiscreteGaussianImageFilter<Floats, Floats>>
          SETUP(f.SetVariance(1.0)),
      with<itk::DiscreteGaussianImageFilter<Floats, Floats>>
          SETUP(f.SetVariance(16.0)),
      with<itk::DiscreteGaussianDerivativeImageFilter<Floats, Floats>>
          SETUP(f.SetVariance(1.0)),
      plain<itk::GradientImageFilter<Floats>>(),
      plain<itk::GradientMagnitudeImageFilter<Floats, Floats>>(),
      plain<itk::LaplacianImageFilter<Floats, Floats>>(),
      plain<itk::RecursiveGaussianImageFilter<Floats, Floats>>(),
      plain<itk::SmoothingRecursiveGaussianImageFilter<Floats, Floats>>(),
      plain<itk::GradientRecursiveGaussianImageFilter<Floats>>(),
      plain<itk::GradientMagnitudeRecursiveGaussianImageFilter<Floats, Floats>>(),
      plain<itk::LaplacianRecursiveGaussianImageFilter<Floats, Floats>>(),
      plain<itk::UnsharpMaskImageFilter<Floats, Floats>>(),
      plain<itk::HessianRecursiveGaussianImageFilter<Floats>>(),
      with<itk::SymmetricEigenAnalysisImageFilter<Tensors, itk::Image<itk::FixedArray<double, 3>, 3>>>
          SETUP(f.SetInput(hessian_of(in))),
      with<itk::HessianToObjectnessMeasureImageFilter<Tensors, Floats>>
          SETUP(f.SetInput(hessian_of(in))),
      with<itk::ConvolutionImageFilter<Floats, Floats>>
          SETUP(f.SetKernelImage(in.kernel)),
      with<itk::FFTConvolutionImageFilter<Floats, Floats>>
          SETUP(f.SetKernelImage(in.kernel)),
      with<itk::RichardsonLucyDeconvolutionImageFilter<Floats, Floats>>
          SETUP(f.SetKernelImage(in.kernel), f.SetNumberOfIterations(2)),
      plain<itk::MeanImageFilter<Floats, Floats>>(),
      with<itk::MeanImageFilter<Floats, Floats>>
          SETUP(f.SetRadius(2)),
      plain<itk::BoxMeanImageFilter<Floats, Floats>>(),
      plain<itk::MedianImageFilter<Floats, Floats>>(),
      with<itk::MedianImageFilter<Floats, Floats>>
          SETUP(f.SetRadius(2)),
      with<itk::BilateralImageFilter<Floats, Floats>>
          SETUP(f.SetDomainSigma(0.8), f.SetRangeSigma(0.2)),
      with<itk::GradientAnisotropicDiffusionImageFilter<Floats, Floats>>
          SETUP(f.SetNumberOfIterations(3), f.SetTimeStep(0.05)),
      with<itk::CurvatureAnisotropicDiffusionImageFilter<Floats, Floats>>
          SETUP(f.SetNumberOfIterations(3), f.SetTimeStep(0.05)),
      with<itk::CurvatureFlowImageFilter<Floats, Floats>>
          SETUP(f.SetNumberOfIterations(3), f.SetTimeStep(0.05)),
      with<itk::ResampleImageFilter<Floats, Floats>>
          SETUP(shift(f, in), f.SetInterpolator(itk::NearestNeighborInterpolateImageFunction<Floats>::New())),
      with<itk::ResampleImageFilter<Floats, Floats>>
          SETUP(shift(f, in)),
      with<itk::ResampleImageFilter<Floats, Floats>>
          SETUP(shift(f, in), f.SetInterpolator(itk::BSplineInterpolateImageFunction<Floats>::New())),
      plain<itk::MultiResolutionPyramidImageFilter<Floats, Floats>>(),
      with<itk::DemonsRegistrationFilter<Floats, Floats, itk::Image<itk::Vector<float, 3>, 3>>>
          SETUP(f.SetFixedImage(in.image), f.SetMovingImage(in.image), f.SetNumberOfIterations(2)),
  };
}

}  // namespace bench
