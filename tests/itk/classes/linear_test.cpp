

#include "clvox/itk/convolution.hpp"
#include "clvox/itk/gaussian.hpp"
#include "clvox/itk/recursive.hpp"
#include "itk/classes/twins.hpp"

#if __has_include(<itkVnlFFTImageFilterInitFactory.h>)
#include <itkVnlFFTImageFilterInitFactory.h>
#endif

namespace clvox::test {

using namespace clvox_itk;

TEST_CASE("the discrete Gaussians and the differences equal ITK's classes") {
  const Session session;
  itk::Object::GlobalWarningDisplayOff();  // Of the kernels that are cut short.
  const auto image = sample<Plane>();
  const std::array variance{2.0, 5.0};
  const std::array errors{0.01, 0.2};
  Twins<DiscreteGaussianImageFilter<Plane>>(image)
      .on_device(1e-5)
      .SETTINGS(f.SetVariance(variance.data()), f.SetMaximumError(0.001))
      .on_device(1e-5)
      .SETTINGS(f.SetUseImageSpacing(false), f.SetMaximumKernelWidth(3), f.SetFilterDimensionality(1))
      .on_device(1e-5)
      .SETTINGS(f.SetFilterDimensionality(2), f.SetMaximumError(errors.data()))
      .by_itk();
  Twins<DiscreteGaussianImageFilter<Bytes>>(sample<Bytes>()).SETTINGS(f.SetVariance(2.0)).on_device(2);
  const std::array<unsigned, 2> order{2, 1};
  Twins<DiscreteGaussianDerivativeImageFilter<Plane, Plane>>(image)
      .on_device(1e-5)
      .SETTINGS(f.SetVariance(variance.data()), f.SetOrder(order.data()), f.SetNormalizeAcrossScale(true))
      .on_device(1e-5)
      .SETTINGS(f.SetUseImageSpacing(false), f.SetMaximumKernelWidth(3))
      .on_device(1e-5)
      .SETTINGS(f.SetMaximumError(errors.data()))
      .by_itk();
  itk::Object::GlobalWarningDisplayOn();

  Twins<GradientImageFilter<Plane>>(image)
      .on_device(1e-5)
      .SETTINGS(f.SetUseImageSpacing(false), f.SetUseImageDirection(false))
      .on_device(1e-5)
      .SETTINGS(f.OverrideBoundaryCondition(new itk::PeriodicBoundaryCondition<Plane>), f.Modified())
      .by_itk();
  Twins<GradientMagnitudeImageFilter<Bytes, Bytes>>(sample<Bytes>())
      .on_device(1)
      .SETTINGS(f.SetUseImageSpacing(false))
      .on_device(1);
  Twins<LaplacianImageFilter<Plane, Plane>>(image)
      .on_device(1e-5)
      .SETTINGS(f.SetUseImageSpacing(false))
      .on_device_if(!clvox_itk::detail::itk_before(5, 4), 1e-5);
}

TEST_CASE("the recursive Gaussians equal ITK's classes") {
  const Session session;
  const auto image = sample<Plane>();
  const itk::FixedArray<double, 2> sigmas(std::array{1.5, 3.0});
  const auto scaled = [](auto& f) { f.SetSigma(2.5), f.SetNormalizeAcrossScale(true); };
  Twins<RecursiveGaussianImageFilter<Plane>>(image)
      .on_device(1e-4)
      .with(scaled)
      .SETTINGS(f.SetDirection(1), f.SetSecondOrder())
      .on_device(1e-4)
      .SETTINGS(f.SetZeroOrder(), f.SetSigma(0.04))
      .by_itk();
  Twins<SmoothingRecursiveGaussianImageFilter<Plane>>(image)
      .on_device(1e-4)
      .SETTINGS(f.SetSigmaArray(sigmas))
      .on_device(1e-4)
      .SETTINGS(f.SetSigma(0.04))
      .by_itk();
  Twins<GradientRecursiveGaussianImageFilter<Plane, itk::Image<itk::CovariantVector<float, 2>, 2>>>(image)
      .on_device(1e-4)
      .with(scaled)
      .SETTINGS(f.SetUseImageDirection(false))
      .on_device(1e-4)
      .SETTINGS(f.SetSigmaArray(sigmas))
      .by_itk();
  Twins<GradientMagnitudeRecursiveGaussianImageFilter<Plane>>(image).on_device(1e-4).with(scaled).on_device(1e-4);
  Twins<LaplacianRecursiveGaussianImageFilter<Plane>>(image).on_device(1e-4).with(scaled).on_device(1e-4);
  Twins<UnsharpMaskImageFilter<Plane>>(image)
      .on_device(1e-4)
      .SETTINGS(f.SetSigmas(sigmas), f.SetAmount(2), f.SetThreshold(5))
      .on_device(1e-4);

  using Tensors = itk::Image<itk::SymmetricSecondRankTensor<float, 3>, 3>;
  Twins<HessianRecursiveGaussianImageFilter<Volume, Tensors>> hessian(sample<Volume>());
  hessian.on_device(1e-4).with(scaled).on_device(1e-4);
  const Tensors::Pointer tensors = hessian.stock->GetOutput();
  Twins<SymmetricEigenAnalysisImageFilter<Tensors, itk::Image<itk::Vector<float, 3>, 3>>>(tensors)
      .on_device(1e-4)
      .SETTINGS(f.OrderEigenValuesBy(itk::EigenValueOrderEnum::OrderByMagnitude), f.Modified())
      .on_device(1e-4)
      .SETTINGS(f.OrderEigenValuesBy(itk::EigenValueOrderEnum::DoNotOrder), f.Modified())
      .by_itk();
  Twins<HessianToObjectnessMeasureImageFilter<Tensors, Volume>>(tensors)
      .on_device(1e-4)
      .SETTINGS(f.SetAlpha(0.3), f.SetBeta(0.9), f.SetGamma(12), f.SetBrightObject(false))
      .on_device(1e-4)
      .SETTINGS(f.SetObjectDimension(0), f.SetScaleObjectnessMeasure(false))
      .on_device(1e-4)
      .SETTINGS(f.SetAlpha(-1))
      .by_itk();
}

TEST_CASE("convolution and deconvolution equal ITK's classes") {
#if __has_include(<itkVnlFFTImageFilterInitFactory.h>)
  itk::VnlFFTImageFilterInitFactory::RegisterFactories();
#endif
  const Session session;
  const auto image = sample<Plane>();
  const auto kernel = sample<Plane>(2, {5, 4});
  itk::ConstantBoundaryCondition<Plane> constant;
  constant.SetConstant(40);
  itk::PeriodicBoundaryCondition<Plane> periodic;
  struct : itk::ZeroFluxNeumannBoundaryCondition<Plane> {
  } unknown;
  const auto check = [&](auto twins, double tolerance) {
    twins.SETTINGS(f.SetKernelImage(kernel))
        .on_device(tolerance)
        .SETTINGS(f.SetNormalize(true), f.SetBoundaryCondition(&constant))
        .on_device(tolerance)
        .SETTINGS(f.SetBoundaryCondition(&periodic))
        .on_device(tolerance)
        .SETTINGS(f.SetOutputRegionModeToValid())
        .on_device(tolerance)
        .SETTINGS(f.SetBoundaryCondition(&unknown))
        .by_itk();
  };
  check(Twins<ConvolutionImageFilter<Plane>>(image), 1e-5);
  check(Twins<FFTConvolutionImageFilter<Plane>>(image), 1e-4);

  Twins<RichardsonLucyDeconvolutionImageFilter<Plane>> lucy(image);
  lucy.SETTINGS(f.SetKernelImage(kernel))
      .on_device(1e-4)
      .SETTINGS(f.SetNormalize(true), f.SetNumberOfIterations(4), f.SetSizeGreatestPrimeFactor(3),
                f.SetBoundaryCondition(&constant))
      .on_device(1e-4);
  CHECK(lucy.ours->GetIteration() == lucy.stock->GetIteration());
  lucy.SETTINGS(f.SetKernelImage(sample<Plane>(2, {2, 8})), f.SetInput(sample<Plane>(1, {46, 41}))).on_device(1e-4);
  lucy.SETTINGS(f.SetKernelImage(sample<Plane>(2, {3, 8})));  // 46 + 3 - 1 has no factor above 3.
  lucy.on_device_if(clvox_itk::detail::itk_before(5, 3), 1e-4);
}

}  // namespace clvox::test
