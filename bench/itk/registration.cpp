// Times an ordinary ImageRegistrationMethodv4, with clvox's factories and then without. The moving image is the given
// volume, turned and shifted. The device is opened and the kernels are loaded within the first time.
//
//   clvox_bench_itk_registration VOLUME.mha CASE [--no-stock]

#include <fmt/core.h>
#include <itkANTSNeighborhoodCorrelationImageToImageMetricv4.h>
#include <itkAffineTransform.h>
#include <itkBSplineTransform.h>
#include <itkBSplineTransformInitializer.h>
#include <itkCorrelationImageToImageMetricv4.h>
#include <itkEuler3DTransform.h>
#include <itkImageFileReader.h>
#include <itkImageRegistrationMethodv4.h>
#include <itkMeanSquaresImageToImageMetricv4.h>
#include <itkRegularStepGradientDescentOptimizerv4.h>
#include <itkResampleImageFilter.h>

#include <chrono>
#include <map>

#include "clvox/itk/factories.hpp"

namespace {

using Image = itk::Image<float, 3>;
using Transform = itk::Transform<double, 3, 3>;
using Metric = itk::ImageToImageMetricv4<Image, Image>;
using Method = itk::ImageRegistrationMethodv4<Image, Image>;

enum class Motion { rigid, affine, spline };

struct Case {
  Metric::Pointer (*metric)();
  Motion motion;
  double sampling{1};
  bool gradient_filter{true};
  unsigned iterations{40};  ///< At most, at each of three levels.
};

template <class Class>
Metric::Pointer new_metric() {
  return Class::New();
}

const std::map<std::string, Case>& cases() {
  const auto mattes = new_metric<itk::MattesMutualInformationImageToImageMetricv4<Image, Image>>;
  static const std::map<std::string, Case> all{
      {"squares", {new_metric<itk::MeanSquaresImageToImageMetricv4<Image, Image>>, Motion::rigid}},
      {"correlation", {new_metric<itk::CorrelationImageToImageMetricv4<Image, Image>>, Motion::affine}},
      {"mattes", {mattes, Motion::affine}},
      {"mattes-sampled", {mattes, Motion::rigid, 0.25, false, 100}},
      {"neighbourhood",
       {new_metric<itk::ANTSNeighborhoodCorrelationImageToImageMetricv4<Image, Image>>, Motion::affine, 1, false, 10}},
      {"spline", {mattes, Motion::spline, 0.1, true, 10}}};
  return all;
}

Image::PointType point_in(const Image& image, const itk::Vector<double, 3>& shares) {
  itk::ContinuousIndex<double, 3> index;
  for (unsigned axis = 0; axis < 3; ++axis)
    index[axis] = shares[axis] * static_cast<double>(image.GetBufferedRegion().GetSize(axis) - 1);
  return image.TransformContinuousIndexToPhysicalPoint<double>(index);
}

template <class Linear>
typename Linear::Pointer centred(const Image& image) {
  const auto transform = Linear::New();
  transform->SetCenter(point_in(image, itk::Vector<double, 3>(0.5)));
  return transform;
}

Transform::Pointer identity(Motion motion, const Image& image) {
  if (motion == Motion::rigid) return centred<itk::Euler3DTransform<double>>(image);
  if (motion == Motion::affine) return centred<itk::AffineTransform<double, 3>>(image);
  using Spline = itk::BSplineTransform<double, 3, 3>;
  const auto spline = Spline::New();
  const auto initializer = itk::BSplineTransformInitializer<Spline, Image>::New();
  initializer->SetTransform(spline);
  initializer->SetImage(&image);
  initializer->SetTransformDomainMeshSize(Spline::MeshSizeType::Filled(4));
  initializer->InitializeTransform();
  return spline;
}

Image::Pointer moved(const Image& image) {
  const auto motion = centred<itk::Euler3DTransform<double>>(image);
  motion->SetRotation(0.06, -0.04, 0.1);
  motion->SetTranslation(image.GetSpacing() * 3.3);
  const auto resample = itk::ResampleImageFilter<Image, Image>::New();
  resample->SetInput(&image);
  resample->SetTransform(motion);
  resample->SetOutputParametersFromImage(&image);
  resample->SetDefaultPixelValue(image.GetBufferPointer()[0]);
  resample->Update();
  return resample->GetOutput();
}

struct Outcome {
  Transform::Pointer transform;
  double value;
  double seconds;
};

Outcome registered(const Case& wanted, const Image& fixed, const Image& moving) {
  const auto start = std::chrono::steady_clock::now();
  const Metric::Pointer metric = wanted.metric();
  metric->SetUseMovingImageGradientFilter(wanted.gradient_filter);
  const auto optimizer = itk::RegularStepGradientDescentOptimizerv4<double>::New();
  optimizer->SetNumberOfIterations(wanted.iterations);
  optimizer->SetMinimumStepLength(1e-3);
  optimizer->SetGradientMagnitudeTolerance(0);
  optimizer->SetDoEstimateLearningRateOnce(false);
  optimizer->SetLearningRate(wanted.motion == Motion::spline ? 10 : 1);
  if (wanted.motion != Motion::spline) {
    const auto scales = itk::RegistrationParameterScalesFromPhysicalShift<Metric>::New();
    scales->SetMetric(metric);
    optimizer->SetScalesEstimator(scales);
  }

  const Transform::Pointer transform = identity(wanted.motion, fixed);
  const auto method = Method::New();
  method->SetFixedImage(&fixed);
  method->SetMovingImage(&moving);
  method->SetMetric(metric);
  method->SetOptimizer(optimizer);
  method->SetInitialTransform(transform);
  Method::ShrinkFactorsArrayType factors(3);
  for (unsigned level = 0; level < 3; ++level) factors[level] = 4U >> level;
  method->SetShrinkFactorsPerLevel(factors);
  if (wanted.sampling < 1) method->SetMetricSamplingStrategy(Method::MetricSamplingStrategyEnum::REGULAR);
  method->SetMetricSamplingPercentage(wanted.sampling);
  method->MetricSamplingReinitializeSeed(1);
  method->Update();
  return {transform, optimizer->GetValue(),
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
}

/// In mm, over a lattice of points that spans the image.
double largest_distance(const Transform& a, const Transform& b, const Image& image) {
  double largest = 0;
  for (int i = 0; i < 125; ++i) {
    itk::Vector<double, 3> shares;
    for (int axis = 0, rest = i; axis < 3; ++axis, rest /= 5) shares[axis] = rest % 5 / 4.0;
    const Image::PointType point = point_in(image, shares);
    largest = std::max(largest, a.TransformPoint(point).EuclideanDistanceTo(b.TransformPoint(point)));
  }
  return largest;
}

}  // namespace

int main(int count, char** words) try {
  if (count < 3 || cases().count(words[2]) == 0) {
    fmt::print(stderr, "Give a volume, and one of these:\n");
    for (const auto& each : cases()) fmt::print(stderr, "  {}\n", each.first);
    return 2;
  }
  clvox_itk::register_factories();  // For its file formats.
  clvox_itk::unregister_factories();
  const Image::Pointer fixed = itk::ReadImage<Image>(words[1]);
  const Image::Pointer moving = moved(*fixed);

  clvox_itk::register_factories();
  const Outcome ours = registered(cases().at(words[2]), *fixed, *moving);
  fmt::print("{}clvox {:.2f} s, value {:.8g}\n", clvox_itk::take_report().text(), ours.seconds, ours.value);
  if (count > 3) return 0;
  clvox_itk::unregister_factories();
  const Outcome stock = registered(cases().at(words[2]), *fixed, *moving);
  fmt::print("ITK {:.2f} s, value {:.8g}\n{:.1f} times as fast; the transforms are {:.2g} mm apart\n", stock.seconds,
             stock.value, stock.seconds / ours.seconds, largest_distance(*ours.transform, *stock.transform, *fixed));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());  // NOLINT(cert-err33-c)
  return 1;
}
