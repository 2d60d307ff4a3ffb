#include "clvox/itk/arithmetic.hpp"
#include "clvox/itk/intensity.hpp"
#include "clvox/itk/statistics.hpp"
#include "clvox/itk/threshold.hpp"
#include "itk/classes/twins.hpp"

namespace clvox::test {

using namespace clvox_itk;

namespace {

using Signed = itk::Image<signed char, 2>;

/// A quarter of its pixels are 0, and the others from 1 to 3.
Bytes::Pointer few_values() {
  const auto image = sample<Bytes>(3);
  for (std::size_t i = 0; i < image->GetPixelContainer()->Size(); ++i) image->GetBufferPointer()[i] %= 4;
  return image;
}

}  // namespace

TEST_CASE("casts and arithmetic equal ITK's classes, which wrap") {
  const Session session;
  const auto bytes = sample<Bytes>();
  const auto reals = sample<Plane>();
  Twins<CastImageFilter<Plane, Bytes>>(reals).on_device();
  Twins<CastImageFilter<Bytes, Signed>>(bytes).on_device();
  const auto operands = [](auto twins, const auto& second, double tolerance) {
    twins.SETTINGS(f.SetInput2(second)).on_device(tolerance).SETTINGS(f.SetConstant2(77)).on_device(tolerance);
    if (full_run()) twins.SETTINGS(f.SetConstant1(200), f.SetInput2(second)).on_device(tolerance);
  };
  operands(Twins<AddImageFilter<Bytes>>(bytes), sample<Bytes>(2), 0);
  operands(Twins<MultiplyImageFilter<Plane, Bytes, Plane>>(reals), bytes, 1e-7);
  operands(Twins<DivideImageFilter<Bytes, Bytes, Bytes>>(bytes), few_values(), 0);
  operands(Twins<MinimumImageFilter<Plane>>(reals), sample<Plane>(2), 0);
  operands(Twins<MaximumImageFilter<Plane>>(reals), sample<Plane>(2), 0);
  Twins<SubtractImageFilter<Bytes>>().SETTINGS(f.SetConstant1(90), f.SetInput2(bytes)).on_device();

  using Vectors = itk::VectorImage<float, 2>;
  Twins<ComposeImageFilter<Plane>> compose(reals);
  compose.SETTINGS(f.SetInput2(sample<Plane>(2)), f.SetInput3(sample<Plane>(3))).on_device();
  const Vectors::Pointer vectors = compose.ours->GetOutput();
  const Session resident(true);
  Twins<VectorIndexSelectionCastImageFilter<Vectors, Plane>>(vectors).on_device().SETTINGS(f.SetIndex(2)).on_device();
  const auto select = after<VectorIndexSelectionCastImageFilter<Vectors, Plane>>(vectors);
  compose.ours->Modified();
  select->Update();
  CHECK(vectors->GetPixel({5, -3})[0] == reals->GetPixel({5, -3}));  // A VectorImage never stays.
  compose.SETTINGS(f.SetInput(3, reals), f.SetInput(4, reals)).by_itk();
}

TEST_CASE("the intensity filters equal ITK's classes, also in what they report") {
  const Session session;
  const auto image = sample<Plane>();
  Twins<ShiftScaleImageFilter<Plane, Bytes>> line(image);
  line.on_device(1);
  for (const auto& [shift, scale] : {std::pair{-90.0, 3.0}, {-170.0, -2.5}}) {
    line.with([&, by = shift, times = scale](auto& f) { f.SetShift(by), f.SetScale(times); }).on_device(1);
    CHECK(line.stock->GetUnderflowCount() * line.stock->GetOverflowCount() > 0);
    CHECK(line.ours->GetUnderflowCount() == line.stock->GetUnderflowCount());
    CHECK(line.ours->GetOverflowCount() == line.stock->GetOverflowCount());
  }

  const auto range = [](auto& f) { f.SetOutputMinimum(10), f.SetOutputMaximum(90); };
  const auto check_line = [](const auto& twins) {
    CHECK(twins.ours->GetScale() == doctest::Approx(twins.stock->GetScale()));
    CHECK(twins.ours->GetShift() == doctest::Approx(twins.stock->GetShift()));
  };
  Twins<RescaleIntensityImageFilter<Plane, Bytes>> rescale(image);
  check_line(rescale.on_device(1).with(range).on_device(1));
  CHECK(rescale.ours->GetInputMinimum() == rescale.stock->GetInputMinimum());
  CHECK(rescale.ours->GetInputMaximum() == rescale.stock->GetInputMaximum());
  check_line(Twins<IntensityWindowingImageFilter<Plane, Bytes>>(image)
                 .by_itk()
                 .with(range)
                 .SETTINGS(f.SetWindowLevel(80, 120))
                 .on_device(1));
  Twins<ClampImageFilter<Plane, Signed>>(image).on_device().SETTINGS(f.SetBounds(60, 100)).on_device();
}

TEST_CASE("the thresholds equal ITK's classes") {
  const Session session;
  const auto image = sample<Plane>();
  const auto marks = [](auto& f) { f.SetInsideValue(9), f.SetOutsideValue(4); };
  Twins<ThresholdImageFilter<Plane>>(image)
      .on_device()
      .SETTINGS(f.ThresholdOutside(90, 150), f.SetOutsideValue(-1))
      .on_device();
  Twins<BinaryThresholdImageFilter<Plane, Bytes>> binary(image);
  binary.on_device().with(marks).SETTINGS(f.SetLowerThreshold(90), f.SetUpperThreshold(150)).on_device();
  Twins<MaskImageFilter<Plane, Bytes>>(image)
      .SETTINGS(f.SetMaskImage(few_values()))
      .on_device()
      .SETTINGS(f.SetMaskingValue(2), f.SetOutsideValue(-5))
      .on_device()
      .SETTINGS(f.SetConstant2(2))
      .by_itk();

  Twins<OtsuThresholdImageFilter<Plane, Bytes>> otsu(image);
  otsu.SETTINGS(f.SetReturnBinMidpoint(false))
      .on_device()
      .with(marks)
      .SETTINGS(f.SetNumberOfHistogramBins(40))
      .on_device();
  CHECK(otsu.ours->GetThreshold() == otsu.stock->GetThreshold());
  CHECK(otsu.ours->GetModifiableCalculator()->GetThreshold() == otsu.stock->GetModifiableCalculator()->GetThreshold());
  otsu.SETTINGS(f.SetMaskImage(few_values()), f.SetMaskValue(1), f.SetReturnBinMidpoint(true)).on_device();
  CHECK(otsu.ours->GetThreshold() == otsu.stock->GetThreshold());

  // A threshold that is itself computed upstream, on the device.
  const auto measure = after<StatisticsImageFilter<Plane>>(sample<Plane>(2));
  binary.SETTINGS(f.SetUpperThresholdInput(measure->GetMaximumOutput())).on_device();
}

TEST_CASE("the reductions equal ITK's classes") {
  const Session session(true);
  const auto source = after<ThresholdImageFilter<Plane>>(sample<Plane>());
  const Plane::Pointer image = source->GetOutput();
  Twins<StatisticsImageFilter<Plane>> numbers(image);
  numbers.ours->Update();
  CHECK(clvox_itk::detail::residence_of(*image)->on_device());
  const auto all = [](const auto& f) {
    return std::vector<double>{f->GetMinimum(),  f->GetMaximum(), f->GetMean(),        f->GetSigma(),
                               f->GetVariance(), f->GetSum(),     f->GetSumOfSquares()};
  };
  const auto check_each = [](const std::vector<double>& actual, const std::vector<double>& expected) {
    for (std::size_t i = 0; i < expected.size(); ++i) CHECK(actual[i] == doctest::Approx(expected[i]).epsilon(1e-6));
  };
  numbers.on_device();
  check_each(all(numbers.ours), all(numbers.stock));
  numbers.SETTINGS(f.SetNumberOfStreamDivisions(3), source->Modified()).by_itk();
  check_each(all(numbers.ours), all(numbers.stock));

  Twins<ImageToHistogramFilter<Plane>> histogram(image);
  const auto bins = [](const auto& f) {
    std::vector<double> values;
    for (unsigned bin = 0; bin < f->GetOutput()->GetSize(0); ++bin) {
      values.insert(values.end(),
                    {static_cast<double>(f->GetOutput()->GetFrequency(bin)), f->GetOutput()->GetBinMax(0, bin)});
    }
    return values;
  };
  histogram.on_device();
  CHECK(bins(histogram.ours) == bins(histogram.stock));
  histogram
      .SETTINGS(f.SetHistogramSize(itk::Array<itk::SizeValueType>(1, 13)), f.SetAutoMinimumMaximum(false),
                f.SetHistogramBinMinimum(itk::Array<double>(1, 60)),
                f.SetHistogramBinMaximum(itk::Array<double>(1, 170)))
      .on_device();
  CHECK(bins(histogram.ours) == bins(histogram.stock));

  Twins<LabelStatisticsImageFilter<Plane, Bytes>> labels(image);
  const auto check_labels = [&] {
    CHECK(labels.ours->GetNumberOfLabels() == 4);
    CHECK(labels.ours->GetValidLabelValues().size() == 4);
    for (unsigned char label = 0; label < 5; ++label) {
      const auto row = [&](const auto& f) {
        return std::vector<double>{f->GetMinimum(label), f->GetMaximum(label), f->GetMean(label),
                                   f->GetSigma(label),   f->GetSum(label),     static_cast<double>(f->GetCount(label))};
      };
      check_each(row(labels.ours), row(labels.stock));
      CHECK(labels.ours->GetRegion(label) == labels.stock->GetRegion(label));
    }
  };
  labels.SETTINGS(f.SetLabelInput(few_values())).on_device();
  check_labels();
  labels.SETTINGS(f.SetHistogramParameters(10, 0, 255), f.Modified()).by_itk();
  check_labels();
}

}  // namespace clvox::test
