// The cheap classes that keep a chain on the device.

#include "clvox/itk/geometry.hpp"
#include "clvox/itk/intensity.hpp"
#include "clvox/itk/maths.hpp"
#include "clvox/itk/statistics.hpp"
#include "clvox/itk/threshold.hpp"
#include "itk/classes/twins.hpp"

namespace clvox::test {

using namespace clvox_itk;

TEST_CASE("extracting, pasting, orienting and changing the information equal ITK's classes") {
  const Session session;
  const auto image = sample<Volume>();
  const Volume::RegionType box({{7, 0, 13}}, {{11, 9, 6}});
  Twins<RegionOfInterestImageFilter<Volume, Volume>>(image).SETTINGS(f.SetRegionOfInterest(box)).on_device();
  Twins<ExtractImageFilter<Volume, Volume>>(image).SETTINGS(f.SetExtractionRegion(box)).on_device();
  for (unsigned axis = 0; axis < 3; ++axis) {
    Volume::RegionType slice = box;
    slice.SetSize(axis, 0);
    Twins<ExtractImageFilter<Volume, Plane>>(image)
        .SETTINGS(f.SetExtractionRegion(slice), f.SetDirectionCollapseToIdentity())
        .on_device();
  }
  const auto other = sample<Volume>(2);
  Twins<PasteImageFilter<Volume>>(image)
      .SETTINGS(f.SetSourceImage(other), f.SetSourceRegion(box), f.SetDestinationIndex({{10, 2, 15}}))
      .on_device()
      .SETTINGS(f.SetDestinationIndex({{22, -7, 25}}))
      .on_device();
  const auto upright = sample<Volume>();
  upright->SetDirection(Volume::DirectionType(Volume::DirectionType::GetIdentity()));
  Twins<OrientImageFilter<Volume, Volume>>(upright)
      .SETTINGS(f.UseImageDirectionOn(), f.SetDesiredCoordinateOrientationToAxial())
      .on_device()
      .SETTINGS(f.SetDesiredCoordinateOrientationToCoronal())
      .on_device()
      .SETTINGS(f.SetDesiredCoordinateOrientationToSagittal())
      .on_device();
  Twins<ChangeInformationImageFilter<Volume>>(image)
      .SETTINGS(f.ChangeAll(), f.SetOutputSpacing(Volume::SpacingType(2.0)),
                f.SetOutputOffset(std::array<itk::OffsetValueType, 3>{4, 5, 6}.data()))
      .on_device();

  Twins<MinimumMaximumImageFilter<Volume>> range(image);
  range.on_device();
  CHECK(range.ours->GetMinimum() == range.stock->GetMinimum());
  CHECK(range.ours->GetMaximum() == range.stock->GetMaximum());
}

TEST_CASE("the functions of each pixel equal ITK's classes") {
  const Session session;
  const auto image = sample<Plane>();
  const auto other = sample<Plane>(2);
  const auto small = sample<Plane>();
  for (int i = 0; i < 47 * 41; ++i) small->GetBufferPointer()[i] = small->GetBufferPointer()[i] / 126 - 1;
  Twins<AbsImageFilter<Plane, Plane>>(small).on_device();
  Twins<ExpImageFilter<Plane, Plane>>(small).on_device(1e-6);
  Twins<LogImageFilter<Plane, Plane>>(image).on_device(1e-6);
  Twins<Log10ImageFilter<Plane, Plane>>(image).on_device(1e-6);
  Twins<SinImageFilter<Plane, Plane>>(image).on_device(1e-6);
  Twins<CosImageFilter<Plane, Plane>>(image).on_device(1e-6);
  Twins<TanImageFilter<Plane, Plane>>(small).on_device(1e-6);
  Twins<AsinImageFilter<Plane, Plane>>(small).on_device(1e-6);
  Twins<AcosImageFilter<Plane, Plane>>(small).on_device(1e-6);
  Twins<AtanImageFilter<Plane, Plane>>(small).on_device(1e-6);
  Twins<SigmoidImageFilter<Plane, Plane>>(image)
      .SETTINGS(f.SetAlpha(-20), f.SetBeta(120), f.SetOutputMinimum(2), f.SetOutputMaximum(9))
      .on_device(1e-6);
  Twins<PowImageFilter<Plane>>(image).SETTINGS(f.SetConstant2(1.7F)).on_device(1e-6);
  Twins<Atan2ImageFilter<Plane, Plane, Plane>>(small).SETTINGS(f.SetInput2(other)).on_device(1e-6);
  Twins<AbsoluteValueDifferenceImageFilter<Plane, Plane, Plane>>(image).SETTINGS(f.SetInput2(other)).on_device();

  const auto bytes = sample<Bytes>();
  const auto more = sample<Bytes>(2);
  Twins<SqrtImageFilter<Bytes, Bytes>>(bytes).on_device();
  Twins<SquareImageFilter<Bytes, Bytes>>(bytes).on_device();
  Twins<SquaredDifferenceImageFilter<Bytes, Bytes, Bytes>>(bytes).SETTINGS(f.SetInput2(more)).on_device();
  Twins<InvertIntensityImageFilter<Bytes>>(bytes).on_device().SETTINGS(f.SetMaximum(100)).on_device();
  Twins<AndImageFilter<Bytes>>(bytes)
      .SETTINGS(f.SetInput2(more))
      .on_device()
      .SETTINGS(f.SetConstant2(0x35))
      .on_device();
  Twins<OrImageFilter<Bytes>>(bytes).SETTINGS(f.SetInput2(more)).on_device();
  Twins<XorImageFilter<Bytes>>(bytes).SETTINGS(f.SetInput2(more)).on_device();
  for (int i = 0; i < 47 * 41; i += 3) more->GetBufferPointer()[i] = 0;
  Twins<NotImageFilter<Bytes, Bytes>>(more).on_device().SETTINGS(f.SetBackgroundValue(7)).on_device();
  Twins<MaskNegatedImageFilter<Bytes, Bytes>>(bytes).SETTINGS(f.SetMaskImage(more), f.SetOutsideValue(3)).on_device();
}

}  // namespace clvox::test
