// Integers are ITK's, on flat regions and masks too, or else an override leaves the work to ITK.

#include <itkBSplineInterpolateImageFunction.h>
#include <itkEuler3DTransform.h>
#include <itkNearestNeighborInterpolateImageFunction.h>

#include "clvox/itk/denoising.hpp"
#include "clvox/itk/gaussian.hpp"
#include "clvox/itk/geometry.hpp"
#include "clvox/itk/intensity.hpp"
#include "clvox/itk/recursive.hpp"
#include "clvox/itk/resample.hpp"
#include "itk/classes/twins.hpp"

namespace clvox::test {
namespace {

/// Like a CT: flat air, terraces of every level, and noise.
template <class Image>
typename Image::Pointer terraces() {
  const auto image = sample<Image>(1, {37, 29, 41});
  for (int i = 0; i < 37 * 29 * 41; ++i) {
    auto& pixel = image->GetBufferPointer()[i];
    const int z = i / (37 * 29);
    const int level = z < 10 ? -1000 : z < 30 ? 77 * (i % 37 / 12) + 255 * (z / 20) : 9 * static_cast<int>(pixel) - 900;
    pixel = static_cast<typename Image::PixelType>(level);
  }
  return image;
}

using Nearest = itk::NearestNeighborInterpolateImageFunction<Shorts>;

}  // namespace

using namespace clvox_itk;

TEST_CASE("the Gaussians and the gradient's magnitude truncate where ITK does") {
  const Session session;
  const auto ct = terraces<Shorts>();
  const std::array errors{0.01, 0.2, 0.001};
  Twins<DiscreteGaussianImageFilter<Shorts>>(ct)
      .SETTINGS(f.SetVariance(1.0))
      .on_device()
      .SETTINGS(f.SetVariance(9.0), f.SetUseImageSpacing(false), f.SetMaximumError(errors.data()))
      .on_device()
      .SETTINGS(f.SetFilterDimensionality(2))
      .on_device();
  Twins<DiscreteGaussianImageFilter<Bytes>>(sample<Bytes>()).SETTINGS(f.SetVariance(2.0)).on_device();
  Twins<RecursiveGaussianImageFilter<Shorts>>(ct)
      .on_device()
      .SETTINGS(f.SetDirection(1), f.SetSigma(3), f.SetFirstOrder(), f.SetNormalizeAcrossScale(true))
      .on_device()
      .SETTINGS(f.SetDirection(2), f.SetSecondOrder())
      .on_device();
  Twins<SmoothingRecursiveGaussianImageFilter<Shorts>>(ct).on_device().SETTINGS(f.SetSigma(2.5)).on_device();
  Twins<GradientMagnitudeImageFilter<Shorts, Shorts>>(ct).on_device().SETTINGS(f.SetUseImageSpacing(false)).on_device();

  allow_rounding();
  Twins<DiscreteGaussianImageFilter<Shorts>> rounded(ct);
  rounded.SETTINGS(f.SetVariance(1.0)).on_device(3);
  CHECK(rounded.ours->GetOutput()->GetBufferPointer()[0] == -1000);
}

TEST_CASE("an override's Gaussians of floats have ITK's very bits") {
  const Session session;
  const auto ct = terraces<Volume>();
  Twins<DiscreteGaussianImageFilter<Volume>>(ct).as_override().SETTINGS(f.SetVariance(3.0)).on_device();
  Twins<SmoothingRecursiveGaussianImageFilter<Volume>>(ct).as_override().SETTINGS(f.SetSigma(3.0)).on_device();
}

TEST_CASE("means and lines through the intensities give ITK's integers") {
  const Session session;
  const auto ct = terraces<Shorts>();
  Twins<MeanImageFilter<Shorts, Shorts>>(ct).as_override().on_device().SETTINGS(f.SetRadius(3)).on_device();
  Twins<BoxMeanImageFilter<Shorts, Shorts>>(ct).as_override().SETTINGS(f.SetRadius(3)).on_device();
  Twins<BinShrinkImageFilter<Shorts, Shorts>>(ct)
      .as_override()
      .SETTINGS(f.SetShrinkFactors(2))
      .on_device()
      .SETTINGS(f.SetShrinkFactor(0, 3), f.Modified())
      .on_device()
      .SETTINGS(f.SetShrinkFactors(7), f.SetShrinkFactor(2, 2), f.Modified())
      .by_itk();
  Twins<ShiftScaleImageFilter<Shorts, Shorts>>(ct)
      .as_override()
      .SETTINGS(f.SetShift(1000), f.SetScale(0.7))
      .on_device();
  Twins<RescaleIntensityImageFilter<Shorts, Shorts>>(ct)
      .as_override()
      .on_device()
      .SETTINGS(f.SetOutputMinimum(0), f.SetOutputMaximum(255))
      .on_device();
  Twins<IntensityWindowingImageFilter<Shorts, Shorts>>(ct)
      .as_override()
      .SETTINGS(f.SetWindowMinimum(-160), f.SetWindowMaximum(240), f.SetOutputMinimum(0), f.SetOutputMaximum(120))
      .on_device();
}

TEST_CASE("an override that cannot give ITK's integers leaves the work to ITK, unless rounding is allowed") {
  const Session session;
  Twins<BilateralImageFilter<Bytes, Bytes>> twins(sample<Bytes>());
  twins.as_override().SETTINGS(f.SetDomainSigma(1.0)).by_itk();
  allow_rounding();
  twins.SETTINGS(f.Modified()).on_device(1);
}

TEST_CASE("resampling gives ITK's integers, and its ties fall as ITK's do") {
  const Session session;
  const auto ct = terraces<Shorts>();
  const auto turn = itk::Euler3DTransform<>::New();
  turn->SetRotation(0.1, -0.05, 0.2);
  const auto spline = itk::BSplineInterpolateImageFunction<Shorts>::New();
  Twins<ResampleImageFilter<Shorts, Shorts>>(ct)
      .as_override()
      .SETTINGS(f.SetOutputParametersFromImage(ct), f.SetDefaultPixelValue(-5))
      .on_device()
      .SETTINGS(f.SetOutputSpacing(ct->GetSpacing() * 0.5), f.SetSize({{90, 61, 110}}))
      .on_device()
      .SETTINGS(f.SetInterpolator(Nearest::New()))
      .on_device()
      .SETTINGS(f.SetTransform(turn))
      .on_device()
      .SETTINGS(f.SetInterpolator(itk::LinearInterpolateImageFunction<Shorts>::New()))
      .on_device()
      .SETTINGS(f.SetInterpolator(spline), f.SetSize({{9, 9, 9}}))
      .by_itk();

  const auto row = test::to_itk<Shorts>(
      image_of(test_context(), {Grid({8, 1, 1}, {{0.902, 1, 1}, {-113.3, 0, 0}})}, {0, 1, 2, 3, 4, 5, 6, 7}));
  Twins<ResampleImageFilter<Shorts, Shorts>>(row)
      .SETTINGS(f.SetInterpolator(Nearest::New()), f.SetSize({{4, 1, 1}}),
                f.SetOutputSpacing(std::array{2 * 0.902, 1.0, 1.0}.data()),
                f.SetOutputOrigin(std::array{-113.3 + 0.451, 0.0, 0.0}.data()))
      .on_device();
}

}  // namespace clvox::test
