#include <itkImageBufferRange.h>

#include "clvox/itk/denoising.hpp"
#include "clvox/itk/morphology.hpp"
#include "clvox/itk/registration.hpp"
#include "itk/classes/twins.hpp"

namespace clvox::test {

using namespace clvox_itk;

TEST_CASE("the means and the denoising filters equal ITK's classes") {
  const Session session;
  const auto image = sample<Plane>();
  const auto wide = [](auto& f) { f.SetRadius(itk::Size<2>{{2, 1}}); };
  Twins<MeanImageFilter<Plane, Plane>>(image).on_device(1e-5).with(wide).on_device(1e-5);
  Twins<BoxMeanImageFilter<Plane, Plane>>(image).on_device(1e-5).with(wide).on_device(1e-5);
  Twins<MedianImageFilter<Plane, Plane>>(image).on_device().with(wide).on_device();
  Twins<BilateralImageFilter<Plane, Plane>>(image)
      .on_device(1e-3)
      .SETTINGS(f.SetDomainSigma(1.5), f.SetDomainMu(2), f.SetRangeSigma(20), f.SetNumberOfRangeGaussianSamples(300))
      .on_device(1e-3)
      .SETTINGS(f.SetAutomaticKernelSize(false))
      .with(wide)
      .on_device(1e-3);

  itk::Object::GlobalWarningDisplayOff();  // The default time step is too long for this spacing.
  const auto diffuse = [](auto twins) {
    twins.on_device(1e-4)
        .SETTINGS(f.SetNumberOfIterations(3), f.SetTimeStep(0.04), f.SetConductanceParameter(2))
        .on_device(1e-4);
    CHECK(twins.ours->GetElapsedIterations() == 3);
    twins.SETTINGS(f.SetUseImageSpacing(false), f.SetFixedAverageGradientMagnitude(9))
        .on_device(1e-4)
        .SETTINGS(f.SetConductanceScalingUpdateInterval(2))
        .by_itk();
  };
  diffuse(Twins<GradientAnisotropicDiffusionImageFilter<Plane, Plane>>(image));
  diffuse(Twins<CurvatureAnisotropicDiffusionImageFilter<Plane, Plane>>(image));
  itk::Object::GlobalWarningDisplayOn();
  int iterations = 0;
  Twins<CurvatureFlowImageFilter<Plane, Plane>>(image)
      .on_device(1e-4)
      .SETTINGS(f.SetNumberOfIterations(3), f.SetTimeStep(0.03))
      .on_device(1e-4)
      .SETTINGS(f.AddObserver(itk::IterationEvent(), [&](const itk::EventObject&) { ++iterations; }), f.Modified())
      .by_itk();
  CHECK(iterations == 9);  // Ours runs twice.
}

TEST_CASE("morphology equals ITK's classes") {
  const Session session;
  using Element = itk::FlatStructuringElement<2>;
  Element odd = Element::Ball({{2, 1}});
  odd[0] = !odd[0];
  const auto shapes = [&](auto& twins) -> auto& {
    twins.on_device().SETTINGS(f.SetKernel(odd)).by_itk();
    if (full_run()) twins.SETTINGS(f.SetKernel(Element::Cross({{1, 3}}))).on_device();
    return twins.SETTINGS(f.SetKernel(Element::Ball({{3, 2}}))).on_device();
  };
  const auto image = sample<Bytes>();
  const auto gray = [&](auto twins, const auto& unsupported) {
    shapes(twins).with(unsupported).SETTINGS(f.Modified()).by_itk();
  };
  const auto boundary = [](auto& f) { f.SetBoundary(120); };
  const auto unsafe = [](auto& f) { f.SetSafeBorder(false); };
  gray(Twins<GrayscaleDilateImageFilter<Bytes, Bytes, Element>>(image).SETTINGS(f.SetKernel(Element::Cross({{1, 3}}))),
       boundary);
  gray(Twins<GrayscaleErodeImageFilter<Bytes, Bytes, Element>>(image), boundary);
  gray(Twins<GrayscaleMorphologicalOpeningImageFilter<Bytes, Bytes, Element>>(image), unsafe);
  gray(Twins<GrayscaleMorphologicalClosingImageFilter<Bytes, Bytes, Element>>(image), unsafe);
  gray(Twins<WhiteTopHatImageFilter<Bytes, Bytes, Element>>(image), unsafe);
  gray(Twins<BlackTopHatImageFilter<Bytes, Bytes, Element>>(image), unsafe);

  const auto mask = sample<Bytes>();
  for (unsigned char& pixel : itk::ImageBufferRange(*mask)) pixel = pixel > 135 ? 255 : pixel > 100 ? 7 : 0;
  const auto binary = [&](auto twins) {
    return shapes(twins).SETTINGS(f.SetKernel(Element::Box({{1, 1}})), f.SetForegroundValue(7)).on_device();
  };
  binary(Twins<BinaryDilateImageFilter<Bytes, Bytes, Element>>(mask))
      .SETTINGS(f.SetBoundaryToForeground(true))
      .by_itk();
  binary(Twins<BinaryErodeImageFilter<Bytes, Bytes, Element>>(mask))
      .SETTINGS(f.SetBackgroundValue(3))
      .on_device()
      .SETTINGS(f.SetBoundaryToForeground(false))
      .by_itk();
  binary(Twins<BinaryMorphologicalOpeningImageFilter<Bytes, Bytes, Element>>(mask))
      .SETTINGS(f.SetBackgroundValue(3))
      .on_device();
  binary(Twins<BinaryMorphologicalClosingImageFilter<Bytes, Bytes, Element>>(mask)).with(unsafe).by_itk();
}

TEST_CASE("Demons equals ITK's class, also in what it reports") {
  const Session session;
  using Field = itk::Image<itk::Vector<float, 2>, 2>;
  Twins<DemonsRegistrationFilter<Plane, Plane, Field>> twins;
  const auto moving = sample<Plane>();
  moving->SetOrigin(moving->GetOrigin() + itk::Vector<double, 2>(0.31));
  const auto check = [&] {
    twins.on_device(1e-2);
    CHECK(twins.ours->GetElapsedIterations() == twins.stock->GetElapsedIterations());
    CHECK(twins.ours->GetMetric() == doctest::Approx(twins.stock->GetMetric()).epsilon(1e-3));
    CHECK(twins.ours->GetRMSChange() == doctest::Approx(twins.stock->GetRMSChange()).epsilon(1e-3));
  };
  twins.SETTINGS(f.SetFixedImage(sample<Plane>()), f.SetMovingImage(moving));
  check();
  const double last_change = twins.stock->GetRMSChange();
  twins.SETTINGS(f.SetMaximumRMSError(1.2 * last_change));
  check();
  CHECK(twins.ours->GetElapsedIterations() < 10);

  const Field::Pointer initial = twins.stock->GetOutput();
  initial->DisconnectPipeline();
  twins.SETTINGS(f.SetMaximumRMSError(0), f.SetInitialDisplacementField(initial), f.SetNumberOfIterations(3),
                 f.SetStandardDeviations(1.4), f.SetSmoothUpdateField(true), f.SetMaximumError(0.05),
                 f.SetIntensityDifferenceThreshold(2), f.SetUseMovingImageGradient(true));
  check();
  twins.SETTINGS(f.AddObserver(itk::IterationEvent(), [](const itk::EventObject&) {}), f.Modified()).by_itk();
}

}  // namespace clvox::test
