#include <itkAffineTransform.h>
#include <itkBSplineTransform.h>
#include <itkCompositeTransform.h>
#include <itkDisplacementFieldTransform.h>
#include <itkNearestNeighborExtrapolateImageFunction.h>

#include "clvox/itk/geometry.hpp"
#include "clvox/itk/recursive.hpp"
#include "clvox/itk/resample.hpp"
#include "itk/classes/twins.hpp"

namespace clvox::test {

using namespace clvox_itk;

namespace {

itk::AffineTransform<double, 2>::Pointer small_turn() {
  const auto affine = itk::AffineTransform<double, 2>::New();
  affine->Rotate2D(0.137);
  affine->Translate(itk::Vector<double, 2>(1.234));
  return affine;
}

}  // namespace

TEST_CASE("the filters that move pixels equal ITK's classes") {
  const Session session;
  const auto image = sample<Plane>();
  const auto pad = [](auto twins) {
    return twins.on_device().SETTINGS(f.SetPadLowerBound({{3, 50}}), f.SetPadUpperBound({{0, 7}})).on_device();
  };
  pad(Twins<ConstantPadImageFilter<Plane, Plane>>(image)).SETTINGS(f.SetConstant(-4)).on_device();
  pad(Twins<ZeroFluxNeumannPadImageFilter<Plane, Plane>>(image));
  pad(Twins<WrapPadImageFilter<Plane, Plane>>(image));
  pad(Twins<MirrorPadImageFilter<Plane, Plane>>(image)).SETTINGS(f.SetDecayBase(0.8)).by_itk();
  Twins<CropImageFilter<Plane, Plane>>(image)
      .on_device()
      .SETTINGS(f.SetLowerBoundaryCropSize({{3, 0}}), f.SetUpperBoundaryCropSize({{1, 7}}))
      .on_device();
  Twins<FlipImageFilter<Plane>>(image)
      .on_device()
      .SETTINGS(f.SetFlipAxes(itk::FixedArray<bool, 2>(std::array{false, true})))
      .on_device()
      .SETTINGS(f.SetFlipAboutOrigin(false))
      .on_device();
  Twins<PermuteAxesImageFilter<Volume>>(sample<Volume>())
      .on_device()
      .SETTINGS(f.SetOrder(itk::FixedArray<unsigned, 3>(std::array{2U, 0U, 1U})))
      .on_device();

  Twins<ShrinkImageFilter<Plane, Plane>> shrink(image);
  Twins<BinShrinkImageFilter<Plane, Plane>> bins(image);
  for (const unsigned factor : {1, 2, 3, 4}) {
    shrink
        .SETTINGS(f.SetShrinkFactor(0, factor), f.SetShrinkFactor(1, factor / 2 + 1),
                  f.SetInput(sample<Plane>(1, {47, 42})))
        .on_device();
    if (factor % 2 == 1) bins.SETTINGS(f.SetShrinkFactor(0, factor)).on_device(1e-5);
  }
  Twins<MaximumProjectionImageFilter<Volume, Plane>>(sample<Volume>())
      .on_device()
      .SETTINGS(f.SetProjectionDimension(0))
      .by_itk();
  Twins<MeanProjectionImageFilter<Plane, Plane>>(image)
      .on_device(1e-5)
      .SETTINGS(f.SetProjectionDimension(0))
      .on_device(1e-5);

  using Series = itk::Image<float, 4>;
  const auto series = Series::New();
  series->SetRegions(Series::SizeType{{2, 1, 1, 2}});
  series->Allocate(true);
  const auto flip = after<FlipImageFilter<Series>>(series);
  CHECK(updated(flip).size() == 4);
  CHECK(take_report().rows.back().reason == "an image has more than three axes");
}

TEST_CASE("resampling equals ITK's class") {
  const Session session;
  const auto image = sample<Plane>();
  const auto spline = itk::BSplineTransform<double, 2, 3>::New();
  spline->SetTransformDomainOrigin(itk::Point<double, 2>(-60.0));
  spline->SetTransformDomainPhysicalDimensions(itk::Vector<double, 2>(140.0));
  itk::OptimizerParameters<double> parameters(spline->GetNumberOfParameters());
  for (unsigned i = 0; i < parameters.size(); ++i) parameters[i] = 4 * std::sin(i);
  spline->SetParametersByValue(parameters);

  using Warp = itk::DisplacementFieldTransform<float, 2>;
  const auto field = Warp::DisplacementFieldType::New();
  field->CopyInformation(image);
  field->SetRegions(image->GetBufferedRegion());
  field->Allocate();
  for (int i = 0; i < 47 * 41; ++i) field->GetBufferPointer()[i].Fill(0.013F * static_cast<float>(i % 47 + 1));
  const auto warp = Warp::New();
  warp->SetDisplacementField(field);
  Twins<ResampleImageFilter<Plane, Plane, double, float>>(image)
      .SETTINGS(f.SetOutputParametersFromImage(image), f.SetTransform(warp))
      .on_device(1e-4);

  const auto both = itk::CompositeTransform<double, 2>::New();
  both->AddTransform(spline);
  both->AddTransform(small_turn());
  const auto cubic = [] { return itk::BSplineInterpolateImageFunction<Plane>::New(); };
  Twins<ResampleImageFilter<Plane, Plane>> twins(image);
  twins.SETTINGS(f.SetSize({{30, 35}}))
      .on_device(1e-4)
      .SETTINGS(f.SetReferenceImage(sample<Plane>(1, {33, 52})), f.UseReferenceImageOn(), f.SetTransform(small_turn()),
                f.SetDefaultPixelValue(-9))
      .on_device(1e-4)
      .SETTINGS(f.SetInterpolator(itk::NearestNeighborInterpolateImageFunction<Plane>::New()))
      .on_device()
      .SETTINGS(f.SetInterpolator(cubic()))
      .on_device(1e-4)
      .SETTINGS(f.SetTransform(both))
      .on_device(1e-4)
      .SETTINGS(const auto quadratic = cubic(); quadratic->SetSplineOrder(2); f.SetInterpolator(quadratic))
      .by_itk()
      .SETTINGS(f.SetInterpolator(cubic()),
                f.SetExtrapolator(itk::NearestNeighborExtrapolateImageFunction<Plane, double>::New()))
      .by_itk();

  Twins<MultiResolutionPyramidImageFilter<Plane, Plane>>(test::to_itk<Plane>(waves(Grid({47, 41}), 1)))
      .on_device(1e-4)
      .SETTINGS(f.SetNumberOfLevels(3), f.SetMaximumError(0.02))
      .on_device(1e-4)
      .SETTINGS(f.SetUseShrinkImageFilter(true))
      .by_itk();
}

TEST_CASE("our images pass through ITK's composites, whose inner filters may be ours too") {
  using Smoother = SmoothingRecursiveGaussianImageFilter<Plane, Plane>;
  using Pyramid = MultiResolutionPyramidImageFilter<Plane, Plane>;
  using Resampler = ResampleImageFilter<Plane, Plane>;
  const auto image = test::to_itk<Plane>(waves(Grid({47, 41}), 1));
  const auto twice = [&] {
    const auto first = after<itk::FlipImageFilter<Plane>>(image);
    const auto smoother = after<Smoother::Superclass>(first);
    const auto pyramid = after<Pyramid::Superclass>(smoother);
    const auto resampler = after<Resampler::Superclass>(pyramid);
    resampler->SetSize({{30, 35}});
    resampler->SetTransform(small_turn());
    std::vector<double> values = updated(resampler);
    first->SetFlipAboutOrigin(false);
    first->SetFlipAxes(itk::FixedArray<bool, 2>(true));
    for (const double value : updated(resampler)) values.push_back(value);
    return values;
  };
  const auto expected = twice();
  for (const bool resident : {false, true}) {
    const Session session(resident);
    register_filters<FlipImageFilter<Plane>>();
    check_values(twice(), expected, 1e-4);
    register_filters<RecursiveGaussianImageFilter<Plane, Plane>, Resampler>();
    check_values(twice(), expected, 1e-4);
    register_filters<Smoother, Pyramid>();
    check_values(twice(), expected, 1e-4);
    CHECK(take_report().rows.size() == 5);
  }
}

}  // namespace clvox::test
