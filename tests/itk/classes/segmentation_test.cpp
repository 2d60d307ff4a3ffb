#include "clvox/itk/segmentation.hpp"

#include "itk/classes/twins.hpp"

namespace clvox::test {

using namespace clvox_itk;

TEST_CASE("the segmentation filters equal ITK's classes, also in what they report") {
  const Session session;
  const auto mask = sample<Bytes>();
  for (int i = 0; i < 47 * 41; ++i) {
    unsigned char& pixel = mask->GetBufferPointer()[i];
    pixel = pixel > 140 ? 255 : pixel < 70 ? 7 : 0;
  }
  const auto fully = [](auto& f) { f.SetFullyConnected(true); };
  Twins<ConnectedComponentImageFilter<Bytes, Bytes>> label(mask);
  label.on_device();
  CHECK(label.ours->GetObjectCount() == label.stock->GetObjectCount());
  const Bytes::Pointer labels = label.stock->GetOutput();
  labels->DisconnectPipeline();
  label.with(fully).on_device().SETTINGS(f.SetBackgroundValue(2)).by_itk();
  CHECK(label.ours->GetObjectCount() == label.stock->GetObjectCount());

  Twins<RelabelComponentImageFilter<Bytes, Bytes>> relabel(labels);
  for (const unsigned least : {0, 5, 6}) {
    relabel.SETTINGS(f.SetMinimumObjectSize(least), f.SetSortByObjectSize(least != 6)).on_device();
    CHECK(relabel.ours->GetNumberOfObjects() == relabel.stock->GetNumberOfObjects());
    CHECK(relabel.ours->GetOriginalNumberOfObjects() == relabel.stock->GetOriginalNumberOfObjects());
    CHECK(relabel.ours->GetSizeOfObjectsInPixels() == relabel.stock->GetSizeOfObjectsInPixels());
    CHECK(relabel.ours->GetSizeOfObjectInPhysicalUnits(2) == relabel.stock->GetSizeOfObjectInPhysicalUnits(2));
  }

  const auto open = [](auto twins) {
    twins.SETTINGS(f.SetLambda(4.5))
        .on_device()
        .SETTINGS(f.SetAttribute("NumberOfPixelsOnBorder"), f.SetLambda(0), f.SetReverseOrdering(true))
        .on_device()
        .SETTINGS(f.SetLambda(3))
        .by_itk();
  };
  open(Twins<BinaryShapeOpeningImageFilter<Bytes>>(mask).on_device().with(fully).SETTINGS(f.SetForegroundValue(7),
                                                                                          f.SetBackgroundValue(1)));
  open(Twins<LabelShapeOpeningImageFilter<Bytes>>(labels).on_device());
  Twins<BinaryFillholeImageFilter<Bytes>>(mask).on_device().with(fully).SETTINGS(f.SetForegroundValue(0)).on_device();
  Twins<RegionalMaximaImageFilter<Bytes, Bytes>>(sample<Bytes>())
      .on_device()
      .with(fully)
      .SETTINGS(f.SetForegroundValue(3), f.SetBackgroundValue(8), f.SetFlatIsMaxima(false))
      .on_device();
  if (test_context().device().has_doubles) {
    Twins<SignedMaurerDistanceMapImageFilter<Bytes, Plane>> exact(mask);
    exact.as_override().on_device().SETTINGS(f.SetInsideIsPositive(true), f.SetSquaredDistance(true)).on_device();
    exact.SETTINGS(f.SetBackgroundValue(1)).on_device().SETTINGS(f.SetSquaredDistance(false)).on_device();
  }
  mask->SetSpacing(std::array{0.5, 1.25}.data());  // ITK rounds positions to float, and these are exact.
  Twins<SignedMaurerDistanceMapImageFilter<Bytes, Plane>>(mask)
      .on_device(1e-6)
      .SETTINGS(f.SetBackgroundValue(255), f.SetInsideIsPositive(true), f.SetSquaredDistance(true),
                f.SetUseImageSpacing(false))
      .on_device(1e-6);
}

}  // namespace clvox::test
