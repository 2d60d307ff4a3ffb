// Histograms, floods, outlines and comparisons. Few types of image serve, since each class takes seconds to compile.

#include <algorithm>

#include "clvox/itk/canny.hpp"
#include "clvox/itk/fronts.hpp"
#include "clvox/itk/histogram.hpp"
#include "clvox/itk/labels.hpp"
#include "clvox/itk/watershed.hpp"
#include "itk/classes/twins.hpp"

namespace clvox::test {

using namespace clvox_itk;

namespace {

using Levels = itk::Image<short, 2>;

template <class Image, class Function>
typename Image::Pointer mapped_sample(unsigned seed, const Function& function) {
  const auto image = sample<Image>(seed);
  auto* const pixels = image->GetBufferPointer();
  std::transform(pixels, pixels + image->GetBufferedRegion().GetNumberOfPixels(), pixels,
                 [&](auto value) { return static_cast<typename Image::PixelType>(function(value)); });
  return image;
}

Bytes::Pointer sample_labels(unsigned seed) {
  return mapped_sample<Bytes>(seed, [](int value) { return value < 120 ? 0 : value / 40; });
}

template <class Histogram>
std::vector<double> bins_of(const Histogram* histogram) {
  std::vector<double> numbers;
  for (unsigned bin = 0; bin < histogram->GetSize(0); ++bin) {
    numbers.insert(numbers.end(), {static_cast<double>(histogram->GetBinMin(0, bin)),
                                   static_cast<double>(histogram->GetBinMax(0, bin)),
                                   static_cast<double>(histogram->GetFrequency(bin))});
  }
  return numbers;
}

}  // namespace

TEST_CASE("the thresholds of a histogram are ITK's, with a mask too") {
  const Session session;
  const auto check = [](auto twins) {
    const auto compare = [&] {
      twins.on_device();
      CHECK(twins.ours->GetThreshold() == twins.stock->GetThreshold());
      CHECK(twins.ours->GetCalculator()->GetThreshold() == twins.stock->GetThreshold());
    };
    compare();
    twins.SETTINGS(f.SetMaskImage(sample_labels(2)), f.SetMaskValue(3), f.SetInsideValue(9), f.SetOutsideValue(4));
    compare();
    twins.SETTINGS(f.SetMaskOutput(false), f.SetNumberOfHistogramBins(100));
    compare();
  };
  check(Twins<LiThresholdImageFilter<Plane, Bytes>>(sample<Plane>()));
  check(Twins<TriangleThresholdImageFilter<Plane, Bytes>>(sample<Plane>()).as_override());
  check(Twins<YenThresholdImageFilter<Bytes, Bytes>>(sample<Bytes>()));

  Twins<OtsuMultipleThresholdsImageFilter<Plane, Bytes>> classes(sample<Plane>());
  classes.on_device()
      .SETTINGS(f.SetNumberOfThresholds(2), f.SetLabelOffset(5), f.SetValleyEmphasis(true),
                f.SetReturnBinMidpoint(true))
      .on_device();
  const decltype(classes)::Stock& as_stock = *classes.ours;
  CHECK(as_stock.GetThresholds() == classes.stock->GetThresholds());
}

TEST_CASE("histogram matching gives ITK's pixels and histograms") {
  const Session session;
  const auto check = []<class Image>(const itk::SmartPointer<Image>& source) {
    const auto reference = mapped_sample<Image>(2, [](double value) { return value * value / 30 - 1000; });
    Twins<HistogramMatchingImageFilter<Image, Image>> match(source);
    match.as_override().SETTINGS(f.SetReferenceImage(reference)).on_device();
    for (const bool from_mean : {true, false}) {
      match
          .SETTINGS(f.SetNumberOfMatchPoints(15), f.SetNumberOfHistogramLevels(300),
                    f.SetThresholdAtMeanIntensity(from_mean))
          .on_device();
      CHECK(bins_of(match.ours->GetSourceHistogram()) == bins_of(match.stock->GetSourceHistogram()));
      CHECK(bins_of(match.ours->GetReferenceHistogram()) == bins_of(match.stock->GetReferenceHistogram()));
      CHECK(bins_of(match.ours->GetOutputHistogram()) == bins_of(match.stock->GetOutputHistogram()));
    }
    match.SETTINGS(f.GenerateReferenceHistogramFromImageOff()).by_itk();
  };
  if (!test_context().device().has_doubles) return;
  check(sample<Levels>());
  check(mapped_sample<Plane>(1, [](float value) { return std::round(value * 4) / 4; }));
}

TEST_CASE("reconstruction, h-extrema and the double threshold equal ITK's classes") {
  const Session session;
  const auto fully = [](auto& f) { f.SetFullyConnected(true); };
  const auto image = sample<Bytes>();
  const auto low = mapped_sample<Bytes>(1, [](int value) { return value % 7 == 0 ? value : 0; });
  Twins<ReconstructionByDilationImageFilter<Bytes, Bytes>> dilation(low);
  dilation.SETTINGS(f.SetMaskImage(image)).on_device().with(fully).on_device();
  Twins<ReconstructionByErosionImageFilter<Bytes, Bytes>>(image).SETTINGS(f.SetMaskImage(low)).on_device();
  dilation.SETTINGS(f.SetMarkerImage(image), f.SetMaskImage(low));
  CHECK_THROWS_WITH(dilation.ours->Update(), doctest::Contains("Marker pixels must be"));

  Twins<HMaximaImageFilter<Bytes, Bytes>>(image).on_device().with(fully).SETTINGS(f.SetHeight(90)).on_device();
  Twins<HMinimaImageFilter<Bytes, Bytes>>(image).SETTINGS(f.SetHeight(200)).on_device();
  Twins<DoubleThresholdImageFilter<Bytes, Bytes>>(image)
      .on_device()
      .SETTINGS(f.SetThreshold1(130), f.SetThreshold2(190), f.SetThreshold3(192), f.SetThreshold4(210))
      .on_device()
      .with(fully)
      .SETTINGS(f.SetInsideValue(7), f.SetOutsideValue(2))
      .on_device();
}

TEST_CASE("the watershed is ITK's without ties, and its override leaves the work to ITK") {
  const Session session;
  const auto markers = mapped_sample<Bytes>(2, [](int value) { return value > 215 ? value : 0; });
  const auto settings = [&](auto& f) { f.SetMarkerImage(markers), f.MarkWatershedLineOff(); };
  using Watershed = MorphologicalWatershedFromMarkersImageFilter<Plane, Bytes>;
  Twins<Watershed>(sample<Plane>()).with(settings).on_device().SETTINGS(f.MarkWatershedLineOn()).by_itk();
  Twins<Watershed>(sample<Plane>()).as_override().with(settings).by_itk();
}

TEST_CASE("Canny's edges are ITK's") {
  const Session session;
  const auto ours = after<CannyEdgeDetectionImageFilter<Plane, Plane>>(sample<Plane>());
  const auto stock = after<itk::CannyEdgeDetectionImageFilter<Plane, Plane>>(sample<Plane>());
  const auto set = [&](float lower) {
    ours->SetVariance(2.0), ours->SetLowerThreshold(lower), ours->SetUpperThreshold(15);
    stock->SetVariance(2.0), stock->SetLowerThreshold(lower), stock->SetUpperThreshold(15);
  };
  set(8);
  const std::vector<double> found = updated(ours);
  const std::vector<double> expected = updated(stock);
  CHECK(ours->RanOnDevice());
  int edges = 0;
  int wrong = 0;
  for (std::size_t y = 2; y < 41 - 2; ++y) {
    for (std::size_t i = 47 * y + 2; i < 47 * (y + 1) - 2; ++i) {
      edges += expected[i] == 1 ? 1 : 0;
      wrong += found[i] != expected[i] ? 1 : 0;
    }
  }
  CHECK(edges > 200);
  CHECK(wrong <= edges / 100);
  set(-1);
  CHECK(updated(ours) == updated(stock));
  CHECK_FALSE(ours->RanOnDevice());
}

TEST_CASE("outlines and votes equal ITK's classes") {
  const Session session;
  const auto fully = [](auto& f) { f.SetFullyConnected(true); };
  const auto labels = sample_labels(1);
  Twins<LabelContourImageFilter<Bytes, Bytes>> outlines(labels);
  outlines.on_device().with(fully).on_device().SETTINGS(f.SetBackgroundValue(3)).on_device();
  Twins<BinaryContourImageFilter<Bytes, Bytes>> outline(labels);
  outline.SETTINGS(f.SetForegroundValue(3)).on_device().with(fully).SETTINGS(f.SetBackgroundValue(9)).on_device();

  Twins<LabelVotingImageFilter<Bytes, Bytes>> votes(labels);
  votes.SETTINGS(f.SetInput(1, sample_labels(2)), f.SetInput(2, sample_labels(3))).on_device();
  CHECK(votes.ours->GetLabelForUndecidedPixels() == votes.stock->GetLabelForUndecidedPixels());
  votes.ours->Update();
  CHECK(take_report().rows.at(0).runs == 2);  // Those of the comparison. Finding the label has modified nothing.
  votes.SETTINGS(f.SetLabelForUndecidedPixels(0)).on_device().SETTINGS(f.UnsetLabelForUndecidedPixels()).on_device();
}

TEST_CASE("the distances and overlaps of two segmentations are ITK's") {
  const Session session;
  const auto source = sample_labels(1);
  const auto target = mapped_sample<Bytes>(2, [](int value) { return value < 170 ? 0 : value / 55; });
  const auto near = [](double value) { return doctest::Approx(value).epsilon(1e-6); };
  Twins<HausdorffDistanceImageFilter<Bytes, Bytes>> both(source);
  Twins<DirectedHausdorffDistanceImageFilter<Bytes, Bytes>> one(source);
  Twins<ContourMeanDistanceImageFilter<Bytes, Bytes>> contours(source);
  for (const bool physical : {true, false}) {
    const auto settings = [&](auto& f) { f.SetInput2(target), f.SetUseImageSpacing(physical); };
    both.with(settings).on_device();
    CHECK(both.ours->GetHausdorffDistance() == near(both.stock->GetHausdorffDistance()));
    CHECK(both.ours->GetAverageHausdorffDistance() == near(both.stock->GetAverageHausdorffDistance()));
    one.with(settings).on_device();
    CHECK(one.ours->GetDirectedHausdorffDistance() == near(one.stock->GetDirectedHausdorffDistance()));
    CHECK(one.ours->GetAverageHausdorffDistance() == near(one.stock->GetAverageHausdorffDistance()));
    contours.with(settings).on_device();
    CHECK(contours.ours->GetMeanDistance() == near(contours.stock->GetMeanDistance()));
  }

  Twins<LabelOverlapMeasuresImageFilter<Bytes>> overlap(source);
  overlap.SETTINGS(f.SetTargetImage(target)).on_device();
  const auto measures = [](auto& f, auto... label) {
    return std::vector<double>{f.GetJaccardCoefficient(label...), f.GetDiceCoefficient(label...),
                               f.GetVolumeSimilarity(label...),   f.GetFalseNegativeError(label...),
                               f.GetFalsePositiveError(label...), f.GetTotalOverlap()};
  };
  CHECK(measures(*overlap.ours) == measures(*overlap.stock));
  CHECK(overlap.ours->GetLabelSetMeasures().size() == overlap.stock->GetLabelSetMeasures().size());
  for (const auto& [label, counts] : overlap.stock->GetLabelSetMeasures()) {
    CHECK(measures(*overlap.ours, label) == measures(*overlap.stock, label));
    CHECK(overlap.ours->GetTargetOverlap(label) == overlap.stock->GetTargetOverlap(label));
    CHECK(overlap.ours->GetLabelSetMeasures().at(label).m_Union == counts.m_Union);
  }
}

TEST_CASE("fast marching gives ITK's times and labels") {
  const Session session;
  using Marching = FastMarchingImageFilter<Plane, Plane>;
  const auto points = [](float value, const std::vector<Plane::IndexType>& indices) {
    const auto nodes = Marching::NodeContainer::New();
    for (const Plane::IndexType& index : indices) {
      Marching::NodeType node;
      node.SetIndex(index);
      node.SetValue(value);
      nodes->push_back(node);
    }
    return nodes;
  };
  Twins<Marching> march(sample<Plane>());
  march.SETTINGS(f.SetTrialPoints(points(-2, {{{20, 5}}, {{40, 30}}})), f.SetNormalizationFactor(100)).on_device(1e-5);
  march.SETTINGS(f.SetOutsidePoints(points(7, {{{21, 5}}, {{21, 6}}, {{21, 4}}}))).on_device(1e-5);
  const auto kinds = [](const auto& filter) {
    const auto* const first = filter->GetLabelImage()->GetBufferPointer();
    return std::vector(first, first + 47 * 41);
  };
  CHECK(std::ranges::equal(kinds(march.ours), kinds(march.stock)));

  march.SETTINGS(f.SetStoppingValue(5));
  const std::vector<double> found = updated(march.ours);
  std::vector<double> expected = updated(march.stock);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (kinds(march.stock)[i] != Marching::LabelEnum::TrialPoint) continue;
    expected[i] = std::numeric_limits<float>::max() / 2;  // ITK leaves a rim of trial values.
  }
  CHECK(largest_difference(found, expected) < 1e-4);
  march
      .SETTINGS(f.SetInput(nullptr), f.SetSpeedConstant(3), f.SetStoppingValue(99),
                f.SetTrialPoints(points(0, {{{2, 5}}})))
      .on_device(1e-5);
  march.SETTINGS(f.CollectPointsOn()).by_itk();
}

TEST_CASE("a geodesic active contour moves as ITK's does") {
  const Session session;
  const auto by_radius = [](const auto& function) {
    auto image = sample<Plane>();
    image->SetDirection(Plane::DirectionType::GetIdentity());
    float* pixel = image->GetBufferPointer();
    for (int y = 0; y < 41; ++y) {
      for (int x = 0; x < 47; ++x)
        *pixel++ = static_cast<float>(function(std::hypot(0.7 * (x - 23.2), 1.1 * (y - 19.7))));
    }
    return image;
  };
  const auto speed = by_radius([](double radius) { return 1 - 0.95 * std::exp(-std::pow(radius - 10, 2) / 4); });
  Twins<GeodesicActiveContourLevelSetImageFilter<Plane, Plane>> contour(
      by_radius([](double radius) { return radius; }));
  contour.SETTINGS(f.SetFeatureImage(speed), f.SetIsoSurfaceValue(6), f.SetCurvatureScaling(0.5F),
                   f.SetAdvectionScaling(2), f.SetNumberOfIterations(20), f.SetMaximumRMSError(0));
  for (const bool reverse : {false, true}) {
    contour.SETTINGS(f.SetReverseExpansionDirection(reverse), f.SetNumberOfIterations(reverse ? 5 : 20))
        .on_device(1e-2);
    CHECK(contour.ours->GetElapsedIterations() == contour.stock->GetElapsedIterations());
    CHECK(contour.ours->GetRMSChange() == doctest::Approx(contour.stock->GetRMSChange()).epsilon(1e-2).scale(0));
  }
  contour.SETTINGS(f.UseMinimalCurvatureOn()).by_itk();
}

}  // namespace clvox::test
