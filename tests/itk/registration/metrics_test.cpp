// The v4 metrics against ITK's.

#include "clvox/itk/registration/metrics.hpp"

#include <itkAffineTransform.h>
#include <itkBSplineTransform.h>
#include <itkEuler3DTransform.h>
#include <itkImageMaskSpatialObject.h>
#include <itkImageRegistrationMethodv4.h>
#include <itkNearestNeighborInterpolateImageFunction.h>
#include <itkRegularStepGradientDescentOptimizerv4.h>
#include <itkSimilarity3DTransform.h>
#include <itkTranslationTransform.h>

#include "itk/support.hpp"

namespace clvox::test {
namespace {

using Doubles = itk::Image<double, 2>;
using Squares = clvox_itk::MeanSquaresImageToImageMetricv4<Volume, Volume>;
using Correlation = clvox_itk::CorrelationImageToImageMetricv4<Volume, Volume>;
using Windows = clvox_itk::ANTSNeighborhoodCorrelationImageToImageMetricv4<Volume, Volume>;
using Mattes = clvox_itk::MattesMutualInformationImageToImageMetricv4<Volume, Volume>;
using PlaneWindows = clvox_itk::ANTSNeighborhoodCorrelationImageToImageMetricv4<Doubles, Doubles>;
using PlaneMattes = clvox_itk::MattesMutualInformationImageToImageMetricv4<Doubles, Doubles>;
using FloatWindows = clvox_itk::ANTSNeighborhoodCorrelationImageToImageMetricv4<Plane, Plane, Plane, float>;
using FloatMattes = clvox_itk::MattesMutualInformationImageToImageMetricv4<Plane, Plane, Plane, float>;

/// Waves, with a flat corner of a value that has no exact square.
template <class Image>
typename Image::Pointer scene(unsigned seed) {
  const auto image = Image::ImageDimension == 2 ? sample<Image>(seed, {71, 23}) : sample<Image>(seed, {15, 11, 9});
  auto corner = image->GetBufferedRegion();
  for (unsigned axis = 0; axis < Image::ImageDimension; ++axis) corner.SetSize(axis, 6);
  for (itk::ImageRegionIterator<Image> pixel(image, corner); !pixel.IsAtEnd(); ++pixel) pixel.Set(0.3F);
  return image;
}

template <class Transform>
itk::SmartPointer<Transform> nudged(const itk::SmartPointer<Transform>& transform, double reach) {
  std::mt19937 random(7);
  auto parameters = transform->GetParameters();
  for (auto& parameter : parameters) parameter += reach * (std::generate_canonical<float, 24>(random) - 0.5F);
  transform->SetParametersByValue(parameters);
  return transform;
}

template <class Real, class Image>
auto spline_over(const Image& image) {
  auto spline = itk::BSplineTransform<Real, Image::ImageDimension, 3>::New();
  auto extent = spline->GetTransformDomainPhysicalDimensions();
  auto mesh = spline->GetTransformDomainMeshSize();
  for (unsigned axis = 0; axis < Image::ImageDimension; ++axis) {
    // It ends exactly at the outer pixels, except that it leaves out the last two rows.
    extent[axis] = image.GetSpacing()[axis] * (image.GetBufferedRegion().GetSize(axis) - (axis == 1 ? 3 : 1));
    mesh[axis] = axis == 0 ? 2 : 1;
  }
  spline->SetTransformDomainOrigin(
      image.template TransformIndexToPhysicalPoint<Real>(image.GetBufferedRegion().GetIndex()));
  spline->SetTransformDomainDirection(image.GetDirection());
  spline->SetTransformDomainPhysicalDimensions(extent);
  spline->SetTransformDomainMeshSize(mesh);
  spline->SetIdentity();
  return spline;
}

template <class Image>
auto mask_over(const Image& image, int period) {
  const auto bytes = itk::Image<unsigned char, Image::ImageDimension>::New();
  bytes->CopyInformation(&image);
  bytes->SetRegions(image.GetBufferedRegion());
  bytes->Allocate();
  for (std::size_t i = 0; i < bytes->GetBufferedRegion().GetNumberOfPixels(); ++i)
    bytes->GetBufferPointer()[i] = i % period;
  auto mask = itk::ImageMaskSpatialObject<Image::ImageDimension>::New();
  mask->SetImage(bytes);
  mask->Update();
  return mask;
}

/// Ours beside ITK's, on the same images and transform.
template <class Ours>
struct Metrics {
  using Stock = typename Ours::Superclass;
  using Image = typename Stock::FixedImageType;
  using Real = typename Stock::MeasureType;
  static constexpr unsigned axes = Image::ImageDimension;

  Metrics() {
    chain->AddTransform(itk::AffineTransform<Real, axes>::New());
    with([&](Stock& metric) {
      metric.SetFixedImage(fixed);
      metric.SetMovingImage(moving);
      metric.SetMovingTransform(chain);
    });
  }

  Metrics& with(const std::function<void(Stock&)>& setup) {
    for (Stock* metric : {static_cast<Stock*>(ours.GetPointer()), stock.GetPointer()}) {
      setup(*metric);
      metric->Initialize();
    }
    return *this;
  }

  /// It alone is optimised, and is applied first.
  Metrics& after(typename Stock::MovingTransformType* transform) {
    chain->AddTransform(transform);
    chain->SetOnlyMostRecentTransformToOptimizeOn();
    return *this;
  }

  Metrics& check(const char* situation, bool on_device = true) {
    INFO(std::string(situation));
    std::array<typename Stock::DerivativeType, 3> derivatives;
    std::array<Real, 3> values{};
    stock->GetValue();  // ITK's Mattes keeps stale counts in its first value after the number of work units changes.
    stock->GetValueAndDerivative(values[0], derivatives[0]);
    ours->GetValueAndDerivative(values[1], derivatives[1]);
    const std::string report = clvox_itk::take_report().text();
    CHECK_MESSAGE(ours->RanOnDevice() == on_device, report);
    const auto doubles = [&](int i) { return std::vector<double>(derivatives.at(i).begin(), derivatives.at(i).end()); };
    const double tolerance = std::is_same_v<Real, float> ? 1e-4 : 1e-6;
    CHECK(std::abs(values[1] / values[0] - 1) <= tolerance);
    const bool has_own_gradients = stock->GetUseMovingImageGradientFilter();
    CHECK(relative_difference(doubles(1), doubles(0)) <= (has_own_gradients ? 1e-4 : tolerance));
    CHECK(ours->GetNumberOfValidPoints() == stock->GetNumberOfValidPoints());
    CHECK(ours->GetCurrentValue() == values[1]);
    if (!on_device) return *this;
    CHECK(ours->GetValue() == values[1]);
    ours->GetValueAndDerivative(values[2], derivatives[2]);
    CHECK(doubles(2) == doubles(1));
    return *this;
  }

  /// Its pixels' centres lie on the borders between the fixed image's.
  void shrink_domain(Stock& metric) const {
    auto region = fixed->GetBufferedRegion();
    itk::ContinuousIndex<double, axes> first;
    for (unsigned axis = 0; axis < axes; ++axis) {
      first[axis] = static_cast<double>(region.GetIndex(axis)) + 0.5 - 2 * axis;
      region.SetIndex(axis, axis);
      region.SetSize(axis, region.GetSize(axis) / 2);
    }
    metric.SetVirtualDomain(fixed->GetSpacing() * 2.0,
                            fixed->template TransformContinuousIndexToPhysicalPoint<double>(first),
                            fixed->GetDirection(), region);
  }

  auto scattered_points() const {
    auto points = Stock::FixedSampledPointSetType::New();
    std::mt19937 random(3);
    const auto region = fixed->GetBufferedRegion();
    for (unsigned i = 0; i < 300; ++i) {
      itk::ContinuousIndex<double, axes> index;
      for (unsigned axis = 0; axis < axes; ++axis)
        index[axis] =
            region.GetIndex(axis) - 1 + (region.GetSize(axis) + 1) * std::generate_canonical<double, 32>(random);
      points->SetPoint(i, fixed->template TransformContinuousIndexToPhysicalPoint<float>(index));
    }
    return points;
  }

  typename Image::Pointer fixed = scene<Image>(1);
  typename Image::Pointer moving = scene<Image>(2);
  typename itk::CompositeTransform<Real, axes>::Pointer chain = itk::CompositeTransform<Real, axes>::New();
  typename Ours::Pointer ours = Ours::New();
  typename Stock::Pointer stock = Stock::New();
};

}  // namespace

TEST_CASE_TEMPLATE("a metric has ITK's value and derivative", Ours, Squares, Correlation, Windows, Mattes, PlaneWindows,
                   PlaneMattes, FloatWindows, FloatMattes) {
  const Session session(false, copying_context());
  using Pair = Metrics<Ours>;
  using Stock = typename Pair::Stock;
  Pair pair;
  pair.check("the identity");
  pair.with([](Stock& metric) { metric.SetUseMovingImageGradientFilter(false); }).check("differences at the edges");
  pair.with([&, fixed = mask_over(*pair.fixed, 7), moving = mask_over(*pair.moving, 5)](Stock& metric) {
    metric.SetFixedImageMask(fixed);
    metric.SetMovingImageMask(moving);
    pair.shrink_domain(metric);
  });
  pair.check("samples on the masks' edges");
  nudged(pair.chain, 0.06);
  pair.check("an affine transform");
  const auto shift = nudged(itk::TranslationTransform<typename Pair::Real, Pair::axes>::New(), 2);
  pair.with([&](Stock& metric) {
    metric.SetUseMovingImageGradientFilter(true);
    metric.SetFixedTransform(shift);
    metric.SetVirtualDomainFromImage(pair.fixed);
  });
  pair.check("a fixed transform");
  shift->SetOffset(shift->GetOffset() * 0);
  pair.check("a fixed transform that has changed unannounced");
  const auto spline = spline_over<typename Pair::Real>(*pair.fixed);
  pair.after(spline).check("a spline at rest");
  pair.with([points = pair.scattered_points()](Stock& metric) {
    metric.SetFixedSampledPointSet(points);
    metric.SetUseSampledPointSet(true);
  });
  nudged(spline, 3);
  pair.check("a spline, at points");
  pair.chain->RemoveTransform();
  pair.after(shift).check("a shift, at points");
}

TEST_CASE("the metrics take any linear transform, and several at once") {
  const Session session;
  Metrics<Squares> pair;
  const auto rigid = itk::Euler3DTransform<double>::New();
  rigid->SetCenter(pair.fixed->GetOrigin());
  pair.after(nudged(rigid, 0.1)).check("angles");
  pair.after(nudged(itk::Similarity3DTransform<double>::New(), 0.05)).check("a versor");
  pair.chain->SetAllTransformsToOptimizeOn();
  pair.check("all three");
}

TEST_CASE("a metric uploads its images once, and sees them change") {
  const Session session(false, copying_context());
  Metrics<Mattes> pair;
  pair.check("with the default gradient filter");
  CHECK(values_of_itk(*pair.ours->GetMovingImageGradientImage()) ==
        values_of_itk(*pair.stock->GetMovingImageGradientImage()));
  pair.check("once that has run in ITK");
  pair.with([](auto& metric) { metric.SetUseMovingImageGradientFilter(false); }).check("without it");
  CHECK(relative_difference(values_of_itk(*pair.ours->GetJointPDF()), values_of_itk(*pair.stock->GetJointPDF())) <
        1e-6);
  nudged(pair.chain, 0.06);
  pair.ours->GetValue();
  CHECK(clvox_itk::take_report().rows.at(0).uploads == 0);
  for (Volume* image : {pair.fixed, pair.moving}) {
    std::fill_n(image->GetBufferPointer(), 500, 99.F);
    image->Modified();
    pair.check("after a change of pixels");
  }
  Metrics<Mattes>().with([](auto& metric) { metric.SetNumberOfHistogramBins(128); }).check("with more bins");
}

TEST_CASE("what a metric's kernels lack is left to ITK") {
  const Session session;
  Metrics<Squares>()
      .with([](auto& metric) {
        metric.SetMovingInterpolator(itk::NearestNeighborInterpolateImageFunction<Volume>::New());
      })
      .check("another interpolator", false);
  Metrics<Squares>().with([](auto& metric) { metric.UseFloatingPointCorrectionOn(); }).check("rounded terms", false);
  Metrics<Squares> pair;
  pair.after(spline_over<double>(*pair.fixed)).chain->SetAllTransformsToOptimizeOn();
  pair.check("a spline that is optimised with another transform", false);

  for (const bool in_fixed : {true, false}) {
    Metrics<Squares> spoilt;
    (in_fixed ? spoilt.fixed : spoilt.moving)->GetBufferPointer()[800] = NAN;
    CHECK(std::isnan(spoilt.ours->GetValue()));
    CHECK_FALSE(spoilt.ours->RanOnDevice());
  }
  Metrics<Mattes> apart;
  apart.after(nudged(itk::TranslationTransform<double, 3>::New(), 1e5));
  CHECK_THROWS_WITH(apart.ours->GetValue(), doctest::Contains("All samples map outside"));
  apart.chain->RemoveTransform();
  apart.chain->SetAllTransformsToOptimizeOn();
  apart.check("after it has come back");
}

TEST_CASE("an unchanged registration ends where ITK's does") {
  const Session session;
  const auto registered = [] {
    const auto metric = Mattes::Superclass::New();
    metric->SetNumberOfHistogramBins(12);
    const auto scales = itk::RegistrationParameterScalesFromPhysicalShift<Mattes::Superclass>::New();
    scales->SetMetric(metric);
    const auto optimizer = itk::RegularStepGradientDescentOptimizerv4<double>::New();
    optimizer->SetScalesEstimator(scales);
    optimizer->SetNumberOfIterations(6);
    optimizer->SetLearningRate(0.1);
    using Method = itk::ImageRegistrationMethodv4<Volume, Volume, itk::Euler3DTransform<double>>;
    const auto method = Method::New();
    method->SetFixedImage(scene<Volume>(1));
    method->SetMovingImage(scene<Volume>(1));
    method->SetMovingInitialTransform(nudged(itk::AffineTransform<double, 3>::New(), 0.05));
    method->SetMetric(metric);
    method->SetOptimizer(optimizer);
    method->SetMetricSamplingStrategy(Method::MetricSamplingStrategyEnum::REGULAR);
    method->MetricSamplingReinitializeSeed(5);
    method->Update();
    const auto* ours = dynamic_cast<const clvox_itk::DeviceMetric*>(metric.GetPointer());
    const auto& parameters = method->GetTransform()->GetParameters();
    return std::pair(std::vector<double>(parameters.begin(), parameters.end()), ours != nullptr && ours->RanOnDevice());
  };
  const auto [expected, before] = registered();
  clvox_itk::register_factories();
  const auto [found, after] = registered();
  CHECK((!before && after));
  CHECK(relative_difference(found, expected) < 1e-4);

  clvox_itk::set_always_on_device(false);
  Metrics<Squares> once;
  once.stock->GetValue();
  const auto* cheap = dynamic_cast<const clvox_itk::DeviceMetric*>(once.stock.GetPointer());
  CHECK((cheap != nullptr && !cheap->RanOnDevice()));
}

}  // namespace clvox::test
