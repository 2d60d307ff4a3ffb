// N4, the filters of displacement fields and the interpolators that weigh a box, against ITK's.

#include <itkAffineTransform.h>
#include <itkBSplineTransform.h>
#include <itkLabelImageGaussianInterpolateImageFunction.h>
#include <itkWindowedSincInterpolateImageFunction.h>

#include "clvox/itk/registration/bias.hpp"
#include "clvox/itk/registration/fields.hpp"
#include "clvox/itk/resample.hpp"
#include "itk/classes/twins.hpp"

namespace clvox::test {
namespace {

using Vectors = itk::Image<itk::Vector<float, 3>, 3>;
using PlaneVectors = itk::Image<itk::Vector<double, 2>, 2>;

/// Smooth displacements of up to `reach`, on the grid of `like`.
template <class Field>
typename Field::Pointer field_like(const itk::ImageBase<Field::ImageDimension>& like, double reach) {
  const auto field = Field::New();
  field->CopyInformation(&like);
  field->SetRegions(like.GetLargestPossibleRegion());
  field->Allocate();
  for (itk::ImageRegionIteratorWithIndex<Field> pixel(field, field->GetBufferedRegion()); !pixel.IsAtEnd(); ++pixel) {
    const auto index = pixel.GetIndex();
    for (unsigned axis = 0; axis < Field::ImageDimension; ++axis)
      pixel.Value()[axis] =
          reach * std::sin(0.17 * index[axis] + 0.11 * index[(axis + 1) % Field::ImageDimension] + reach);
  }
  return field;
}

template <class Image>
auto from_index_zero(const itk::SmartPointer<Image>& image) {
  image->SetRegions(image->GetBufferedRegion().GetSize());
  return image;
}

auto bending_spline() {
  const auto spline = itk::BSplineTransform<double, 3, 3>::New();
  spline->SetTransformDomainOrigin(itk::Point<double, 3>(-40.0));
  spline->SetTransformDomainPhysicalDimensions(itk::Vector<double, 3>(100.0));
  auto parameters = spline->GetParameters();
  for (unsigned i = 0; i < parameters.size(); ++i) parameters[i] = 9 * std::sin(i * i);
  spline->SetParametersByValue(parameters);
  return spline;
}

template <class Ours>
void check_fields(const typename Ours::Superclass::InputFieldType::Pointer& field) {
  using Field = typename Ours::Superclass::InputFieldType;
  Twins<Ours>()
      .SETTINGS(f.SetDisplacementField(field); f.SetWarpingField(field_like<Field>(*field, 3)))
      .on_device(1e-6);

  Twins<clvox_itk::DisplacementFieldJacobianDeterminantFilter<Field>> determinants(field);
  determinants.on_device(1e-6);
  CHECK(determinants.ours->GetDerivativeWeights() == determinants.stock->GetDerivativeWeights());
  determinants.SETTINGS(f.SetUseImageSpacing(false)).on_device(1e-6);

  Twins<clvox_itk::InvertDisplacementFieldImageFilter<Field>> inverse(field);
  inverse.on_device(1e-5);
  inverse.SETTINGS(f.SetEnforceBoundaryCondition(false); f.SetMaxErrorToleranceThreshold(0.5)).on_device(1e-5);
  inverse.SETTINGS(f.SetInverseFieldInitialEstimate(field_like<Field>(*field, -1)); f.SetMaximumNumberOfIterations(2));
  inverse.on_device(1e-5);
  CHECK(inverse.ours->GetMaxErrorNorm() == doctest::Approx(inverse.stock->GetMaxErrorNorm()).epsilon(1e-4));
  CHECK(inverse.ours->GetMeanErrorNorm() == doctest::Approx(inverse.stock->GetMeanErrorNorm()).epsilon(1e-4));
}

}  // namespace

TEST_CASE("Warp gives ITK's pixels") {
  const Session session;
  const auto image = sample<Shorts>();
  Twins<clvox_itk::WarpImageFilter<Shorts, Shorts, Vectors>> warp(image);
  warp.as_override().SETTINGS(f.SetOutputParametersFromImage(image); f.SetEdgePaddingValue(-7));
  warp.SETTINGS(f.SetDisplacementField(field_like<Vectors>(*image, 2))).on_device();
  // Each pixel falls a rounding away from its own centre.
  warp.SETTINGS(f.SetDisplacementField(field_like<Vectors>(*image, 0))).on_device();
  const auto coarse = sample<Shorts>(1, {7, 9, 5});
  coarse->SetSpacing(1.9);
  warp.SETTINGS(f.SetDisplacementField(field_like<Vectors>(*coarse, 2))).on_device();
  warp.SETTINGS(f.SetInterpolator(itk::NearestNeighborInterpolateImageFunction<Shorts>::New())).on_device();
  warp.SETTINGS(f.SetInterpolator(itk::BSplineInterpolateImageFunction<Shorts>::New())).by_itk();

  const auto plane = sample<Plane>();
  Twins<clvox_itk::WarpImageFilter<Plane, Plane, PlaneVectors>> flat(plane);
  flat.SETTINGS(f.SetOutputParametersFromImage(plane); f.SetDisplacementField(field_like<PlaneVectors>(*plane, 2)))
      .on_device();
  flat.SETTINGS(f.SetInterpolator(
      itk::WindowedSincInterpolateImageFunction<Plane, 5, itk::Function::BlackmanWindowFunction<5>>::New()));
  flat.on_device(1e-6);
}

TEST_CASE("the filters of fields give ITK's") {
  const Session session(false, copying_context());
  check_fields<clvox_itk::ComposeDisplacementFieldsImageFilter<Vectors>>(field_like<Vectors>(*sample<Shorts>(), 1.5));
  check_fields<clvox_itk::ComposeDisplacementFieldsImageFilter<PlaneVectors>>(
      field_like<PlaneVectors>(*from_index_zero(sample<Plane>()), 1.5));

  using DoubleVectors = itk::Image<itk::Vector<double, 3>, 3>;
  Twins<clvox_itk::TransformToDisplacementFieldFilter<DoubleVectors>> field;
  field.SETTINGS(f.SetReferenceImage(sample<Shorts>()); f.UseReferenceImageOn(); f.SetTransform(bending_spline()))
      .on_device(1e-5);
}

TEST_CASE("Resample takes the windowed sinc, and the Gaussian for labels") {
  const Session session;
  const auto turn = itk::AffineTransform<double, 3>::New();
  turn->Rotate(0, 2, 0.1);
  const auto image = sample<Volume>(1, {13, 11, 9});
  using Zeros = itk::ConstantBoundaryCondition<Volume>;
  Twins<clvox_itk::ResampleImageFilter<Volume, Volume>> sinc(image);
  sinc.as_override().SETTINGS(f.SetOutputParametersFromImage(image); f.SetTransform(turn); f.SetDefaultPixelValue(3));
  sinc.SETTINGS(f.SetInterpolator(itk::WindowedSincInterpolateImageFunction<Volume, 3>::New())).on_device(1e-6);
  sinc.SETTINGS(f.SetInterpolator(
      itk::WindowedSincInterpolateImageFunction<Volume, 2, itk::Function::WelchWindowFunction<2>, Zeros>::New()));
  sinc.on_device(1e-6).SETTINGS(f.SetTransform(bending_spline())).on_device(1e-4);

  const auto labels = from_index_zero(sample<Shorts>(1, {13, 11, 9}));
  // Blocks, and a corner in which all pixels differ.
  for (itk::ImageRegionIteratorWithIndex<Shorts> pixel(labels, labels->GetBufferedRegion()); !pixel.IsAtEnd();
       ++pixel) {
    const auto index = pixel.GetIndex();
    if (index[0] < 9 || index[1] < 7)
      pixel.Set(static_cast<short>(index[0] / 4 - 5 * (index[1] / 4) + 20 * (index[2] / 5)));
  }
  const auto votes = [](double sigma, double alpha) {
    const auto interpolator = itk::LabelImageGaussianInterpolateImageFunction<Shorts>::New();
    interpolator->SetSigma(itk::FixedArray<double, 3>(sigma));
    interpolator->SetAlpha(alpha);
    return interpolator;
  };
  Twins<clvox_itk::ResampleImageFilter<Shorts, Shorts>> voted(labels);
  voted.as_override().SETTINGS(f.SetOutputParametersFromImage(labels); f.SetOutputSpacing(labels->GetSpacing() * 1.5));
  voted.SETTINGS(f.SetInterpolator(votes(1, 1))).on_device();  // Every other sample is a tie.
  voted.SETTINGS(f.SetInterpolator(votes(0.7, 4)); f.SetTransform(turn)).on_device();
  voted.SETTINGS(f.SetTransform(bending_spline())).by_itk();
  clvox_itk::allow_rounding();
  voted.SETTINGS(f.Modified()).on_device();
  clvox_itk::allow_rounding(false);
  voted.SETTINGS(f.SetInterpolator(itk::WindowedSincInterpolateImageFunction<Shorts, 3>::New())).by_itk();
}

TEST_CASE("N4 gives ITK's image, lattice and counts") {
  const Session session;
  using N4 = clvox_itk::N4BiasFieldCorrectionImageFilter<Plane>;
  const auto image = sample<Plane>();
  const auto mask = sample<Bytes>();
  const auto confidence = sample<Plane>(2);
  for (std::size_t i = 0; i < image->GetBufferedRegion().GetNumberOfPixels(); ++i) {
    float& pixel = image->GetBufferPointer()[i];
    pixel = i % 90 == 7 ? 0 : (pixel > 120 ? 9 : 5) * (1 + static_cast<float>(i) / 6000 + pixel / 3000);
    mask->GetBufferPointer()[i] = i % 3;
  }
  const auto check = [&](const std::function<void(N4::Superclass&)>& setup) {
    Twins<N4> n4(image);
    n4.SETTINGS(f.SetNumberOfFittingLevels(2); f.SetMaximumNumberOfIterations(itk::Array<unsigned>(2, 4)));
    n4.with(setup).on_device(1e-3);
    const auto* ours = n4.ours->GetLogBiasFieldControlPointLattice();
    const auto* stock = n4.stock->GetLogBiasFieldControlPointLattice();
    check_same_image(clvox_itk::detail::pixels_of(ours), clvox_itk::detail::pixels_of(stock), 5e-3);
    CHECK(n4.ours->GetElapsedIterations() == n4.stock->GetElapsedIterations());
    CHECK(n4.ours->GetCurrentLevel() == n4.stock->GetCurrentLevel());
    CHECK(std::abs(n4.ours->GetCurrentConvergenceMeasurement() / n4.stock->GetCurrentConvergenceMeasurement() - 1) <
          0.02);
  };
  check([](auto&) {});
  check([&](auto& filter) {
    filter.SetMaskImage(mask);
    filter.SetUseMaskLabel(true);
    filter.SetConfidenceImage(confidence);
    filter.SetSplineOrder(2);
    filter.SetNumberOfControlPoints(itk::FixedArray<unsigned, 2>({5, 3}));
  });
  check([&](auto& filter) {
    filter.SetMaskImage(mask);
    filter.SetConvergenceThreshold(0.5F);
  });
  for (const float threshold : {0.0F, 0.001F}) {
    Twins<N4> n4(image);
    n4.as_override().SETTINGS(f.SetMaximumNumberOfIterations(itk::Array<unsigned>(1, 2));
                              f.SetConvergenceThreshold(threshold));
    n4.on_device_if(threshold == 0, 1e-3);
  }
}

}  // namespace clvox::test
